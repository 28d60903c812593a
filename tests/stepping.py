"""Drives learners, triggers and targets by hand. Their kernels run as plain Python here, so nothing is compiled."""

import numpy as np

from reloclab import GridWorld
from reloclab.domains.grid.dynamics import GridState
from reloclab.learning.learner import Transition
from reloclab.learning.values import new_table
from reloclab.relocation.readings import READINGS
from reloclab.relocation.step import Context, Step

CORRIDOR = GridWorld.from_text("S....A", gamma=0.5)
UP, RIGHT, DOWN, LEFT = range(4)
KEY = np.uint64(1)


def move(state, action, reward, next_state, terminal=False):
    return Transition(state, action, reward, next_state, terminal)


def context(reading="literal", cost=0.0, initial_value=0.0):
    return Context(CORRIDOR, new_table(CORRIDOR, initial_value), READINGS[reading], cost)


def step(before=0.0, after=0.0, next_best=0.0, transition=None, number=1):
    transition = transition or move(0, RIGHT, -1.0, 1)
    return Step(number, GridState(transition.percept), 0.0, transition, transition.terminal, before, after, next_best)


class Visitor:
    """Shows a target steps, each of which leaves its pair with a given value."""

    def __init__(self, target, **settings):
        built_for = context(**settings)
        self.values, self.target, self.steps = built_for.values, target.build(built_for), 0
        self.target.end_episode()

    def visit(self, state, action, value, next_state=0, reward=0.0, terminal=False):
        before = self.values.value(state, action)
        self.values.add(state, action, value - before)
        self.steps += 1
        transition = move(state, action, reward, next_state, terminal)
        self.target.visit(self.values, step(before, value, transition=transition, number=self.steps))

    def choice(self, bits=0):
        """The state, action and score of the next jump."""
        assert self.target.on_offer()
        slot, action, score = self.target.choose(self.values, bits)
        return self.target.snapshots.states[slot, 0], action, score
