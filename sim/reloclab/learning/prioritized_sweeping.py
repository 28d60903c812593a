"""Prioritized sweeping (Moore and Atkeson 1993)."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, part
from reloclab.domains.domain import Domain
from reloclab.learning.experience import Model, new_model
from reloclab.learning.heap import IndexedHeap, new_heap
from reloclab.learning.learner import Learner, Rule, Transition, epsilon_greedy, planning_setting
from reloclab.learning.values import Values
from reloclab.settings import LARGEST_NUMBER, setting


class PrioritizedSweeping(Learner):
    """Learns a model, and spreads each change of value backwards through it, the largest first."""

    kind = "prioritized_sweeping"
    title = "Prioritized sweeping"

    planning: int = planning_setting()
    threshold: float = setting(
        0.01,
        "Threshold",
        "How far a value must move before the change is spread.",
        "θ",
        ge=0,
        le=LARGEST_NUMBER,
    )

    def build_rule(self, domain: Domain) -> Rule:
        states = domain.state_count
        return SweepingRule(new_model(domain), new_heap(states), np.zeros(states), self.planning, self.threshold)


@part
class SweepingRule(NamedTuple):
    model: Model
    queue: IndexedHeap
    spread: Array
    """Each state's value when the pairs that lead to it were last updated."""
    planning: int
    threshold: float

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        self.back_up(values, self.model.note(move), alpha)
        updates = 0
        while updates < self.planning and self.queue.size():
            state = self.queue.item(0)
            self.queue.remove(state)
            self.spread[state] = values.best(state)
            edge = self.model.arrivals[state]
            while edge:
                self.back_up(values, self.model.edges[edge]["pair"], alpha)
                edge, updates = self.model.edges[edge]["other_arrival"], updates + 1
        return updates

    def back_up(self, values: Values, pair: int, alpha: float) -> None:
        state, action = self.model.split(pair)
        values.add(state, action, alpha * self.model.expected_error(values, pair))
        unspread = abs(values.best(state) - self.spread[state])
        if unspread > self.threshold and unspread != self.queue.priority(state):
            self.queue.put(state, unspread, 0)

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return epsilon_greedy(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass
