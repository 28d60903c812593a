"""A number for each action that is linear in a domain's continuous variables."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, part
from reloclab.domains.domain import Domain, Dynamics, State
from reloclab.learning.values import pick_member, rank
from reloclab.learning.variables import PERCEPT_BITS, Packing, new_packing

FEWEST_BITS, MOST_BITS = 4, 20
"""For each variable."""


@part
class Linear(NamedTuple):
    q: Array
    """The weights, [feature, action]. The features are the variables, each from −1 to 1, and then a constant 1."""
    packing: Packing
    actions: tuple[int, ...]

    def perceive(self, domain: Dynamics, state: State) -> int:
        return self.packing.pack(domain, state)

    def row_count(self) -> int:
        return 1

    def row(self, percept: int, which: int) -> int:
        return 0

    def value(self, percept: int, action: int) -> float:
        variables, actions = len(self.packing.middles), len(self.actions)
        total = self.q.flat[variables * actions + action]
        for index in range(variables):
            total += self.q.flat[index * actions + action] * self.packing.share(percept, index)
        return float(total)

    def ranked(self, percept: int) -> tuple[float, int]:
        """The best value, and a bit mask of the actions that have it."""
        best, tied = -math.inf, 0
        for action in range(len(self.actions)):
            best, tied = rank(best, tied, action, self.value(percept, action))
        return best, tied

    def best(self, percept: int) -> float:
        return self.ranked(percept)[0]

    def greedy(self, percept: int, bits: int) -> int:
        return pick_member(self.ranked(percept)[1], len(self.actions), bits)

    def add(self, percept: int, action: int, change: float) -> None:
        """The smallest change of the weights that does it."""
        variables, squares = len(self.packing.middles), 1.0
        for index in range(variables):
            squares += self.packing.share(percept, index) ** 2
        for index in range(variables):
            self.q[index, action] += change / squares * self.packing.share(percept, index)
        self.q[variables, action] += change / squares

    def room_for_policies(self) -> tuple[int, Array]:
        return 1, np.zeros(0)

    def freeze(self, policy: Array) -> None:
        pass

    def frozen_greedy(self, policies: Array, offset: int, percept: int, bits: int) -> int:
        return self.greedy(percept, bits)


def new_linear(domain: Domain) -> Linear:
    variables, actions = len(domain.variables), len(domain.action_names)
    bits = min(MOST_BITS, PERCEPT_BITS // variables)
    return Linear(np.zeros((variables + 1, actions)), new_packing(domain, 2**bits - 1, bits), tuple(range(actions)))
