"""Q-learning with tile coding on the Bicycle (Sutton and Barto 1998), one of the paper's proposals."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, int64, part, uint32, uint64
from reloclab.domains.bicycle.physics import FALLEN_TILT, HANDLEBAR_LIMIT
from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Domain, Dynamics, State
from reloclab.errors import InputError
from reloclab.learning.q_learning import QLearning
from reloclab.learning.values import Values, pick_tied, rank, tie_lists
from reloclab.settings import setting

TILINGS = 8
ROW_BITS = 17
"""Tiles are hashed into this many bits' worth of rows. A rider visits a small share of them."""
VARIABLES, VARIABLE_BITS = 6, 10
# A percept holds each variable in eighths of a tile. Tiling t is shifted by t, 3t, 5t … eighths in turn, which
# spreads the tilings more evenly than equal shifts do.
_SHIFTS = tuple(
    sum(tiling * (2 * variable + 1) % TILINGS << VARIABLE_BITS * variable for variable in range(VARIABLES))
    for tiling in range(TILINGS)
)
_EIGHTHS = sum(TILINGS - 1 << VARIABLE_BITS * variable for variable in range(VARIABLES))


class TileCoding(QLearning):
    """Q-learning on the Bicycle's continuous state, through eight overlapping tilings in place of the paper's bins."""

    kind = "tile_coding"
    title = "Tile coding"

    tiles: int = setting(4, "Tiles", "The tiles across each variable's range, in each tiling.", ge=1, le=16)

    @property
    def values_layout(self) -> object:
        return self.kind, self.tiles

    def check(self, domain: Domain) -> None:
        if not isinstance(domain, Bicycle):
            raise InputError("tile coding is for the Bicycle, whose state is continuous")

    def build_values(self, domain: Domain) -> Values:
        assert isinstance(domain, Bicycle)
        actions = len(domain.action_names)
        weights = np.zeros((2**ROW_BITS, actions))
        return Tilings(weights, tie_lists(actions), self.tiles * TILINGS, domain.lane_width / 2, tuple(range(actions)))


@part
class Tilings(NamedTuple):
    """Q(s, a) is the mean of the active tiles' values, so α means what it does in a table."""

    q: Array
    tie_lists: Array
    eighths: int
    half_lane: float
    actions: tuple[int, ...]

    def perceive(self, domain: Dynamics, state: State) -> int:
        percept = _append(0, state.theta / HANDLEBAR_LIMIT, self.eighths)
        percept = _append(percept, state.theta_dot / 6, self.eighths)
        percept = _append(percept, state.omega / FALLEN_TILT, self.eighths)
        percept = _append(percept, state.omega_dot / 0.75, self.eighths)
        percept = _append(percept, state.sin_psi, self.eighths)
        return _append(percept, state.x_front / self.half_lane, self.eighths)

    def row_count(self) -> int:
        return TILINGS

    def row(self, percept: int, which: int) -> int:
        tile = (percept + _SHIFTS[which] & ~_EIGHTHS) + which
        mixed = uint64(tile) * uint64(0x9E3779B97F4A7C15)
        return uint32((mixed ^ mixed >> uint64(29)) * uint64(0xBF58476D1CE4E5B9) >> uint64(64 - ROW_BITS))

    def value(self, percept: int, action: int) -> float:
        total = 0.0
        for which in range(TILINGS):
            total += self.q.flat[uint32(self.row(percept, which) * len(self.actions) + action)]
        return total / TILINGS

    def ranked(self, percept: int) -> tuple[float, int]:
        """The best value, and a bit mask of the actions that have it."""
        best, tied = -math.inf, 0
        for action in range(len(self.actions)):
            best, tied = rank(best, tied, action, self.value(percept, action))
        return best, tied

    def best(self, percept: int) -> float:
        return self.ranked(percept)[0]

    def greedy(self, percept: int, bits: int) -> int:
        return pick_tied(self.tie_lists[self.ranked(percept)[1]], len(self.actions), bits)

    def add(self, percept: int, action: int, change: float) -> None:
        for which in range(TILINGS):
            self.q[self.row(percept, which), action] += change

    def room_for_policies(self) -> tuple[int, Array]:
        return 1, np.zeros(0)

    def freeze(self, policy: Array) -> None:
        pass

    def frozen_greedy(self, policies: Array, offset: int, percept: int, bits: int) -> int:
        return self.greedy(percept, bits)


@inlined
def _append(percept: int, share: float, eighths: int) -> int:
    """Add a variable, given as a share of its range from −1 to 1. Anything beyond, or NaN, counts as an end."""
    share = min(share, 1.0) if share > -1 else -1.0
    return percept << VARIABLE_BITS | int64((share + 1) * (eighths / 2))
