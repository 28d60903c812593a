"""The table of where every move leads. The simulation and the exact solver both read it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.domain import CONTINUES
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile, Tiles

MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))
"""(dx, dy) of up, right, down and left."""

# An entry of the table is next situation << 3 | collided << 2 | ending.
ENDING_MASK, COLLIDED, SITUATION_SHIFT = 3, 4, 3
AT_GOAL_A, AT_GOAL_B, PUNISHED = 1, 2, 3

# A slip adds one of four equally likely offsets to the action's column. Columns 0 to 3 are the plain moves, and
# wrap round; 4 to 7 are those moves with a slide to their right, and 8 to 11 with a slide to their left.
SLIP_OFFSETS = {"random": (0, 1, 2, 3), "sideways": (1, 3, 1, 3), "diagonal": (4, 8, 4, 8)}


class Outcomes(NamedTuple):
    """A situation is `state << hidden_bits | active goal`: what the learner sees, and what it does not."""

    table: NDArray[np.uint32]
    """Indexed [situation, column]."""
    hidden_bits: int
    """1 when the active goal (0 for A, 1 for B) is drawn at random, else 0."""
    slip_offsets: tuple[int, int, int, int]
    column_mask: int
    """A slipped action's column is `(action + offset) & column_mask`."""
    starts: NDArray[np.uint32]
    """The equally likely first situations."""
    ending_rewards: tuple[float, float, float, float]
    """The mean reward that each ending adds."""


def tabulate(tiles: Tiles, rules: Rules) -> Outcomes:
    slides = rules.slip == "diagonal" and rules.slip_probability > 0
    landings, collisions = _landings(tiles, slides)
    active_sets = ("a", "b") if rules.hides_goal else (rules.active_goals,)
    hidden_bits = len(active_sets) - 1
    cells = np.arange(tiles.size, dtype=np.uint32)

    table = np.empty((len(rules.memories), tiles.size, len(active_sets), landings.shape[1]), np.uint32)
    for hidden, active in enumerate(active_sets):
        endings = np.zeros(len(Tile), np.uint32)
        endings[Tile.GOAL_A] = AT_GOAL_A if active != "b" else CONTINUES
        endings[Tile.GOAL_B] = AT_GOAL_B if active != "a" else CONTINUES
        endings[Tile.PUNISHMENT] = PUNISHED
        for memory in range(len(rules.memories)):
            remembered = np.full(len(Tile), memory, np.uint32)
            if len(rules.memories) > 1:
                inactive, name = (Tile.GOAL_B, "b") if active == "a" else (Tile.GOAL_A, "a")
                remembered[inactive] = rules.memories.index(name)
            situations = (remembered[tiles.ravel()] * tiles.size + cells) << hidden_bits | hidden
            arrivals = situations << SITUATION_SHIFT | endings[tiles.ravel()]
            table[memory, :, hidden] = arrivals[landings] | collisions * np.uint32(COLLIDED)

    start_cells = np.flatnonzero(tiles == Tile.START)
    return Outcomes(
        table=table.reshape(-1, landings.shape[1]),
        hidden_bits=hidden_bits,
        slip_offsets=SLIP_OFFSETS[rules.slip if rules.slip_probability > 0 else "random"],
        column_mask=15 if slides else 3,
        starts=(start_cells[:, None] << hidden_bits | np.arange(len(active_sets))).ravel().astype(np.uint32),
        ending_rewards=(0.0, rules.goal_a_reward, rules.goal_b_reward, rules.punishment_reward),
    )


def _landings(tiles: Tiles, slides: bool) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """For each cell and column, the cell where the agent ends up and whether something blocked it."""
    height, width = tiles.shape
    walls = np.pad(tiles == Tile.WALL, 1, constant_values=True)
    blocked = np.stack([walls[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width].ravel() for dx, dy in MOVES], axis=1)
    strides = np.array([dy * width + dx for dx, dy in MOVES], np.int32)
    moved = np.arange(tiles.size, dtype=np.int32)[:, None] + strides * ~blocked
    if not slides:
        return moved, blocked
    sides = [(np.arange(4) + turn) % 4 for turn in (1, 3)]
    return (
        np.hstack([moved, *(np.where(blocked, moved, moved[moved, side]) for side in sides)]),
        np.hstack([blocked, *(blocked | blocked[moved, side] for side in sides)]),
    )
