"""Double Q-learning (van Hasselt 2010)."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part
from reloclab.domains.domain import Domain
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition
from reloclab.learning.values import Values, pick_member, rank
from reloclab.learning.working import Update, keep_working, new_working, written_out
from reloclab.numbers import format_number
from reloclab.streams import halves


class DoubleQ(Exploring):
    """Keeps two tables. One picks the best next action and the other values it, so luck is not taken for merit."""

    kind = "double_q"
    title = "Double Q-learning"

    def build_rule(self, domain: Domain) -> Rule:
        gaps = np.zeros((domain.state_count, len(domain.action_names)))
        return DoubleRule(domain.discount, self.explorer(), gaps, new_working())


@part
class DoubleRule(NamedTuple):
    """The run's values are the mean of the two tables, which is what the agent acts on: Q₁ = Q + gap, Q₂ = Q − gap."""

    gamma: float
    explorer: Explorer
    gaps: Array
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        coin, tie_bits = halves(key)
        side, best, tied = 1 - 2 * int64(coin & 1), -math.inf, 0
        for action in range(len(values.actions)):
            best, tied = rank(best, tied, action, self.in_table(side, values, move.next_percept, action))
        future = self.in_table(-side, values, move.next_percept, pick_member(tied, len(values.actions), tie_bits))
        value = self.in_table(side, values, move.percept, move.action)
        change = alpha * (move.reward + (0.0 if move.terminal else self.gamma * future) - value)
        values.add(move.percept, move.action, change / 2)
        self.gaps[move.percept, move.action] += side * change / 2
        keep_working(self.working, value, future, value + change)
        self.working[0]["choice"] = side
        return 0

    def in_table(self, side: int, values: Values, percept: int, action: int) -> float:
        return float(values.value(percept, action) + side * self.gaps[percept, action])

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def explain(self, update: Update) -> str:
        own, other = ("Q₁", "Q₂") if self.working[0]["choice"] > 0 else ("Q₂", "Q₁")
        worked = written_out(update, self.working[0], f"{other}(s′, argmax {own})", own)
        return f"{worked}, so the mean of the two tables is {format_number(update.after)}"
