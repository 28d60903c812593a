"""Q-learning with tile coding (Sutton and Barto 1998), one of the paper's proposals."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part, uint32, uint64
from reloclab.domains.domain import Domain, Dynamics, State
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition, td_update
from reloclab.learning.rows import rank_mean, set_and_rank
from reloclab.learning.values import Values, pick_member
from reloclab.learning.variables import PERCEPT_BITS, Packing, check_variables, new_packing
from reloclab.learning.working import Update, new_working, written_out
from reloclab.settings import setting

TILINGS = 8
ROW_BITS = 17
"""Tiles are hashed into this many bits' worth of rows. An agent visits a small share of them."""
MOST_BITS = 10
"""For one variable. They go into the hash, so saved runs depend on this."""


class TileCoding(Exploring):
    """Q-learning on a world's continuous variables, through eight overlapping tilings in place of one table."""

    kind = "tile_coding"
    title = "Tile coding"

    tiles: int = setting(4, "Tiles", "The tiles across each variable's range, in each tiling.", ge=1, le=16)

    @property
    def values_layout(self) -> object:
        return self.kind, self.tiles

    def check(self, domain: Domain) -> None:
        # A shifted tiling has one more tile.
        check_variables(domain, f"tile coding with {self.tiles} tiles", ((self.tiles + 1) * TILINGS - 1).bit_length())

    def build_values(self, domain: Domain) -> Values:
        actions, places = len(domain.action_names), range(len(domain.variables))
        bits = min(MOST_BITS, PERCEPT_BITS // len(places))
        weights = np.zeros((2**ROW_BITS, actions))
        if self.initial_value:  # Zeros take no memory until they are touched.
            weights[:] = self.initial_value
        # Tiling t is shifted by t, 3t, 5t … eighths in turn, which spreads the tilings more evenly than equal shifts.
        shifts = tuple(sum(t * (2 * place + 1) % TILINGS << bits * place for place in places) for t in range(TILINGS))
        eighths = sum(TILINGS - 1 << bits * place for place in places)
        return Tilings(weights, new_packing(domain, self.tiles * TILINGS, bits), shifts, eighths, tuple(range(actions)))

    def build_rule(self, domain: Domain) -> Rule:
        return TiledRule(domain.discount, self.explorer(), new_working())


@part
class TiledRule(NamedTuple):
    """Q-learning that keeps its working, since an update changes the values of s′ too."""

    gamma: float
    explorer: Explorer
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        td_update(values, move, alpha, self.gamma, values.best(move.next_percept), self.working)
        return 0

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def explain(self, update: Update) -> str:
        return f"{written_out(update, self.working[0], 'max Q′')}, the mean of {TILINGS} tiles that all moved as far"


@part
class Tilings(NamedTuple):
    """Q(s, a) is the mean of the active tiles' values, so α means what it does in a table."""

    q: Array
    packing: Packing
    """A percept holds each variable in eighths of a tile."""
    shifts: tuple[int, ...]
    eighths: int
    """The bits of a percept that say where it is within its tile."""
    actions: tuple[int, ...]

    def perceive(self, domain: Dynamics, state: State) -> int:
        return self.packing.pack(domain, state)

    def row_count(self) -> int:
        return TILINGS

    def row(self, percept: int, which: int) -> int:
        tile = (percept + self.shifts[which] & ~self.eighths) + which
        mixed = uint64(tile) * uint64(0x9E3779B97F4A7C15)
        return uint32((mixed ^ mixed >> uint64(29)) * uint64(0xBF58476D1CE4E5B9) >> uint64(64 - ROW_BITS))

    def value(self, percept: int, action: int) -> float:
        total = 0.0
        for which in range(TILINGS):
            total += self.q.flat[uint64(int64(self.row(percept, which)) * len(self.actions) + action)]
        return total / TILINGS

    def ranked(self, percept: int) -> tuple[float, int]:
        first = self.row(percept, 0), self.row(percept, 1), self.row(percept, 2), self.row(percept, 3)
        last = self.row(percept, 4), self.row(percept, 5), self.row(percept, 6), self.row(percept, 7)
        return rank_mean(self.q, first + last, self.actions)

    def best(self, percept: int) -> float:
        return self.ranked(percept)[0]

    def greedy(self, percept: int, bits: int) -> int:
        return pick_member(self.ranked(percept)[1], len(self.actions), bits)

    def add(self, percept: int, action: int, change: float) -> None:
        for which in range(TILINGS):
            # The whole row is stored, or the processor would be slow to read it back.
            row = self.row(percept, which)
            set_and_rank(self.q, row, self.actions, action, self.q[row, action] + change)

    def room_for_policies(self) -> tuple[int, Array]:
        return 1, np.zeros(0)

    def freeze(self, policy: Array) -> None:
        pass

    def frozen_greedy(self, policies: Array, offset: int, percept: int, bits: int) -> int:
        return self.greedy(percept, bits)
