"""Action values: what holders of them offer, and the plain table."""

from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from reloclab.compiling import Array, constant, inlined, int64, part, uint32
from reloclab.domains.domain import Domain, Dynamics, State


class Values(Protocol):
    """Q(s, a) is the mean of some rows of `q`. A percept is the whole number that stands for s."""

    @property
    def q(self) -> Array:
        """Indexed [row, action]."""

    @property
    def actions(self) -> tuple[int, ...]:
        """0 … n − 1. The length of a tuple is part of its type, so loops over it are unrolled."""

    def perceive(self, domain: Dynamics, state: State) -> int: ...

    def row_count(self) -> int: ...

    def row(self, percept: int, which: int) -> int:
        """One of the percept's rows. Row 0 names the percept among candidates and snapshots."""

    def value(self, percept: int, action: int) -> float: ...

    def best(self, percept: int) -> float: ...

    def greedy(self, percept: int, bits: int) -> int:
        """A best action, with ties broken by the random bits."""

    def add(self, percept: int, action: int, change: float) -> None: ...


@part
class Table(NamedTuple):
    """A row for each state. Each row's maximum and best actions are kept ready, as they are read most."""

    q: Array
    maxima: Array
    best_actions: Array
    tie_lists: Array
    actions: tuple[int, ...]

    def perceive(self, domain: Dynamics, state: State) -> int:
        return int64(domain.observe(state))

    def row_count(self) -> int:
        return 1

    def row(self, percept: int, which: int) -> int:
        return uint32(percept)

    def value(self, percept: int, action: int) -> float:
        return float(self.q[uint32(percept), uint32(action)])

    def best(self, percept: int) -> float:
        return float(self.maxima[uint32(percept)])

    def greedy(self, percept: int, bits: int) -> int:
        return pick_tied(self.best_actions[uint32(percept)], bits)

    def add(self, percept: int, action: int, change: float) -> None:
        row = self.q[uint32(percept)]
        row[uint32(action)] += change
        best, tied = maximum_and_ties(row, len(self.actions))
        self.maxima[uint32(percept)] = best
        self.best_actions[uint32(percept)] = self.tie_lists[tied]


def new_table(domain: Domain) -> Table:
    states, actions = domain.state_count, len(domain.action_names)
    lists = tie_lists(actions)
    return Table(
        np.zeros((states, actions)), np.zeros(states), np.full(states, lists[-1]), lists, tuple(range(actions))
    )


@cache
def tie_lists(action_count: int) -> Array:
    """For each set of actions as a bit mask, its size and then its members, in 4 bits each."""
    lists = np.zeros(2**action_count, np.uint32 if action_count < 8 else np.uint64)
    for mask in range(len(lists)):
        tied = [action for action in range(action_count) if mask >> action & 1]
        lists[mask] = sum(number << 4 * place for place, number in enumerate([len(tied), *tied]))
    return constant(lists)


@inlined
def maximum_and_ties(row: Array, count: int) -> tuple[float, int]:
    """The largest of the first `count` values, and a bit mask of those that equal it."""
    best, tied = row[0], 0
    for action in range(1, count):
        best = row[action] if row[action] > best else best
    for action in range(count):
        tied |= (row[action] == best) << action
    return best, uint32(tied)


@inlined
def pick_tied(tie_list: int, bits: int) -> int:
    place = uint32((bits >> 8) * (tie_list & 15)) >> 24
    return uint32(tie_list >> 4 >> 4 * place & 15)
