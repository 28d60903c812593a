"""Action values: what holders of them offer, and the plain table."""

import math
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from reloclab.compiling import Array, constant, index31, inlined, int64, lowest_bit, part, uint32, uint64
from reloclab.domains.domain import Domain, Dynamics, State
from reloclab.learning.rows import set_and_rank

MOST_LISTED = 15
"""Up to so many actions, a set of them is quicker to pick from as a list."""
CACHE_LINE = 64
# Frozen policies must fit the processor's second cache, or copying them costs more than it saves.
MOST_POLICIES, POLICY_BYTES = 32, 2**20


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

    def room_for_policies(self) -> tuple[int, Array]:
        """How many greedy policies can be frozen at a time, and room for them. One needs none: it is used at once."""

    def freeze(self, policy: Array) -> None: ...

    def frozen_greedy(self, policies: Array, offset: int, percept: int, bits: int) -> int:
        """Like `greedy`, for the frozen policy that starts at this offset."""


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
        return float(self.q.flat[uint64(int64(uint32(percept)) * len(self.actions) + action)])

    def best(self, percept: int) -> float:
        return float(self.maxima[uint32(percept)])

    def greedy(self, percept: int, bits: int) -> int:
        return pick_tied(self.best_actions[uint32(percept)], len(self.actions), bits)

    def add(self, percept: int, action: int, change: float) -> None:
        value = self.value(percept, action) + change
        best, tied = set_and_rank(self.q, uint32(percept), self.actions, action, value)
        self.maxima[uint32(percept)] = best
        self.best_actions[uint32(percept)] = self.tie_lists[tied] if len(self.actions) <= MOST_LISTED else tied

    def room_for_policies(self) -> tuple[int, Array]:
        count = min(MOST_POLICIES, POLICY_BYTES // self.best_actions.nbytes)
        return max(count, 1), np.zeros(count * len(self.q) if count > 1 else 0, self.best_actions.dtype)

    def freeze(self, policy: Array) -> None:
        for state in range(uint64(len(policy))):
            policy[state] = self.best_actions[state]

    def frozen_greedy(self, policies: Array, offset: int, percept: int, bits: int) -> int:
        tie_lists = policies if len(policies) else self.best_actions
        return pick_tied(tie_lists[index31(offset + percept)], len(self.actions), bits)

    def rank_afresh(self) -> None:
        """For Python, after it has written to `q`."""
        self.maxima[:] = self.q.max(axis=1)
        masks = (self.q == self.maxima[:, None]) @ (np.uint64(1) << np.array(self.actions, np.uint64))
        self.best_actions[:] = self.tie_lists[masks] if len(self.actions) <= MOST_LISTED else masks

    def are_tie_lists(self, words: Array) -> bool:
        if len(self.actions) <= MOST_LISTED:
            return bool(np.isin(words, self.tie_lists).all())
        return int(words.max(initial=0)) < 1 << len(self.actions)

    def is_sound(self, values: Values) -> bool:
        return self.are_tie_lists(self.best_actions)


def new_table(domain: Domain, initial_value: float = 0.0) -> Table:
    states, actions = domain.state_count, len(domain.action_names)
    # Beyond the lists, a state's word is the mask itself.
    lists = tie_lists(actions) if actions <= MOST_LISTED else constant(np.array([2**actions - 1], np.uint64))
    q, maxima = aligned_zeros((states, actions), np.float64), np.zeros(states)
    if initial_value:  # Zeros take no memory until they are touched.
        q[:] = maxima[:] = initial_value
    return Table(q, maxima, np.full(states, lists[-1]), lists, tuple(range(actions)))


def aligned_zeros(shape: tuple[int, ...], kind: type[np.generic], unit: int = CACHE_LINE) -> Array:
    """They begin on a line of the processor's cache, so that as few rows as possible lie across two."""
    memory = np.zeros(math.prod(shape) * np.dtype(kind).itemsize + 2 * unit, np.uint8)
    return np.ndarray(shape, kind, memory, -memory.ctypes.data % unit)


@cache
def tie_lists(action_count: int) -> Array:
    """For each set of actions as a bit mask, a word that `pick_tied` can pick a member from.

    With up to four actions, it has 12 places of 2 bits, which any number of members fill evenly. With more, it has
    the number of members and then each of them, in 4 bits.
    """
    lists = np.zeros(2**action_count, np.uint32 if action_count <= 4 else np.uint64)
    for mask in range(1, len(lists)):
        tied = [action for action in range(action_count) if mask >> action & 1]
        width, places = (2, tied * (12 // len(tied))) if action_count <= 4 else (4, [len(tied), *tied])
        lists[mask] = sum(number << width * place for place, number in enumerate(places))
    return constant(lists)


@inlined
def pick_tied(tie_list: int, action_count: int, bits: int) -> int:
    if action_count <= 4:
        return uint32(tie_list >> 2 * (uint32((bits >> 8) * 12) >> 24) & 3)
    if action_count <= MOST_LISTED:
        return uint32(tie_list >> 4 >> 4 * (uint32((bits >> 8) * (tie_list & 15)) >> 24) & 15)
    return _pick_bit(int64(tie_list), action_count, bits)


_FOUR_LISTS = tie_lists(4)


@inlined
def pick_member(mask: int, action_count: int, bits: int) -> int:
    """One of the actions in a bit mask, at random: the same as `pick_tied` gives. With none, it is action 0."""
    if action_count <= 4:
        return pick_tied(_FOUR_LISTS[uint32(mask)], action_count, bits)
    return _pick_bit(int64(mask), action_count, bits)


@inlined
def _pick_bit(mask: int, action_count: int, bits: int) -> int:
    if mask and not mask & mask - 1:
        return uint32(lowest_bit(mask))
    members = 0
    for action in range(action_count):
        members += mask >> action & 1
    wanted, passed, chosen = int64(bits >> 8) * members >> 24, 0, 0
    for action in range(action_count):
        passed += mask >> action & 1
        chosen += passed <= wanted
    return uint32(chosen if members else 0)


@inlined
def rank(best: float, tied: int, action: int, value: float) -> tuple[float, int]:
    """Take one more action into the best value so far and the bit mask of the actions that have it."""
    return value if value > best else best, tied & -int(value <= best) | int(value >= best) << action


def are_percepts(values: Values, numbers: Array) -> bool:
    """For checking saved runs. A tile coding hashes any number to a row."""
    return not isinstance(values, Table) or within(numbers, len(values.q))


def within(numbers: Array, stop: int) -> bool:
    """Whether all are from 0 to below `stop`."""
    return bool(((numbers >= 0) & (numbers < stop)).all())
