"""The table of where every move leads. Training, tests, the exact solver and Gymnasium all read it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import Array
from reloclab.domains.domain import CONTINUES
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.rules import MOVES, SLIP_OFFSETS, slip_chances
from reloclab.domains.grid.tiles import Tile, Tiles

# An entry of the table is next row << shift | effect, and an effect is payment << 4 | collided << 3 | ending.
ENDING_MASK, COLLIDED, PAYMENT_SHIFT = 7, 8, 4
AT_GOAL_A, AT_GOAL_B, PUNISHED, AT_OWN_GOAL, FAILED, BOXES_PLACED = range(1, 7)
SUCCESSES = (AT_GOAL_A, AT_GOAL_B, AT_OWN_GOAL, BOXES_PLACED)


class Payment(NamedTuple):
    """What a tile of one's own adds to a step's reward."""

    mean: float = 0.0
    deviation: float = 0.0
    alone: bool = False
    """It is all that the step pays."""


class Outcomes(NamedTuple):
    """A row is `state << hidden_bits | active goal`: what the learner sees, and what it does not."""

    table: NDArray[np.uint32]
    """Indexed [row, column]."""
    shift: int
    hidden_bits: int
    """1 when the active goal (0 for A, 1 for B) is drawn at random, else 0."""
    starts: NDArray[np.uint32]
    """The equally likely first rows."""
    destinations: NDArray[np.uint32]
    """A next row of `len(table) + n` is a teleport's choice: entry n here counts the states that follow it."""
    rewards: NDArray[np.float64]
    """The mean of each effect's."""
    payments: tuple[Payment, ...]
    ending_rewards: tuple[float, ...]
    """The mean reward that each ending adds."""
    slip_offsets: tuple[int, ...]
    column_mask: int
    """A slipped action's column is `(action + offset) & column_mask`, with one of the equally likely offsets."""
    slip_probabilities: tuple[float, ...]
    profiles: NDArray[np.uint8] | None
    """Which of those probabilities holds in each state, if there are several."""
    can_act: NDArray[np.bool_]
    """By state."""
    playable: NDArray[np.bool_]
    """By row."""

    @property
    def chances(self) -> NDArray[np.float64]:
        """The chance that an action has a column's outcome, indexed [profile, column, action]."""
        columns = self.table.shape[1]
        return np.stack([slip_chances(self.slip_offsets, columns, chance) for chance in self.slip_probabilities])

    def next_states(self, entry: int) -> Array:
        """The equally likely states that an entry leads to."""
        row = int(entry) >> self.shift
        if (at := row - len(self.table)) < 0:
            return np.array([row >> self.hidden_bits])
        return self.destinations[at + 1 : at + 1 + self.destinations[at]]


def slip_probabilities(layout: Layout) -> tuple[list[float], NDArray[np.uint8]]:
    """The different ones on the map, and which of them holds for each tile number."""
    usual = layout.rules.slip_probability
    by_number = [usual if kind.slip_probability is None else kind.slip_probability for kind in layout.palette]
    found = list(
        dict.fromkeys([usual, *(chance for chance, count in zip(by_number, layout.counts, strict=True) if count)])
    )
    return found, np.array([found.index(chance) if chance in found else 0 for chance in by_number], np.uint8)


def slip_of(layout: Layout) -> str:
    """A map on which nothing slips needs no columns for it."""
    return layout.rules.slip if any(slip_probabilities(layout)[0]) else "random"


def effect_bits(payments: Sequence[Payment]) -> int:
    return PAYMENT_SHIFT + (len(payments) - 1).bit_length()


def assemble(
    layout: Layout,
    table: Array,
    hidden_bits: int,
    starts: Array,
    can_act: Array,
    playable: Array,
    payments: Sequence[Payment] = (Payment(),),
    destinations: Array | None = None,
    profiles: Array | None = None,
) -> Outcomes:
    """Add what follows from the rules to a filled table. `starts` are states."""
    rules, shift = layout.rules, effect_bits(payments)
    effects = np.arange(len(payments) << PAYMENT_SHIFT)
    means, _, alone = np.array(payments, float)[effects >> PAYMENT_SHIFT].T
    rewards = np.where(alone, 0, rules.step_reward) + means + np.where(effects & COLLIDED, rules.collision_reward, 0)
    paid = {AT_GOAL_A: rules.goal_a_reward, AT_GOAL_B: rules.goal_b_reward, PUNISHED: rules.punishment_reward}
    paid[BOXES_PLACED] = rules.goal_a_reward
    return Outcomes(
        table=table,
        shift=shift,
        hidden_bits=hidden_bits,
        starts=(starts[:, None] << hidden_bits | np.arange(1 << hidden_bits)).ravel().astype(np.uint32),
        destinations=np.zeros(0, np.uint32) if destinations is None else destinations,
        rewards=rewards,
        payments=tuple(payments),
        ending_rewards=tuple(paid.get(ending, 0.0) for ending in range(ENDING_MASK + 1)),
        slip_offsets=SLIP_OFFSETS[slip_of(layout)],
        column_mask=3 if table.shape[1] == len(MOVES) else 15,
        slip_probabilities=tuple(slip_probabilities(layout)[0]),
        profiles=profiles,
        can_act=can_act,
        playable=playable,
    )


def tabulate_built_in(layout: Layout) -> Outcomes:
    """For a map of the six built-in tiles. It gives what the general search would, with nothing to compile."""
    tiles, rules = layout.tiles.ravel(), layout.rules
    landings, collisions = _landings(layout.tiles, slip_of(layout))
    active_sets = ("a", "b") if rules.hides_goal else (rules.active_goals,)
    hidden_bits = len(active_sets) - 1
    cells = np.arange(tiles.size, dtype=np.uint32)

    table = np.empty((len(rules.memories), tiles.size, len(active_sets), landings.shape[1]), np.uint32)
    playable = np.empty(table.shape[:3], bool)
    for hidden, active in enumerate(active_sets):
        endings = np.zeros(len(Tile), np.uint32)
        endings[Tile.GOAL_A] = AT_GOAL_A if active != "b" else CONTINUES
        endings[Tile.GOAL_B] = AT_GOAL_B if active != "a" else CONTINUES
        endings[Tile.PUNISHMENT] = PUNISHED
        playable[:, :, hidden] = (endings[tiles] == CONTINUES) & (tiles != Tile.WALL)
        for memory in range(len(rules.memories)):
            remembered = np.full(len(Tile), memory, np.uint32)
            if len(rules.memories) > 1:
                inactive, name = (Tile.GOAL_B, "b") if active == "a" else (Tile.GOAL_A, "a")
                remembered[inactive] = rules.memories.index(name)
            rows = (remembered[tiles] * tiles.size + cells) << hidden_bits | hidden
            arrivals = rows << PAYMENT_SHIFT | endings[tiles]
            table[memory, :, hidden] = arrivals[landings] | collisions * np.uint32(COLLIDED)

    can_act = playable[:, :, 0] | playable[:, :, -1]
    if len(rules.memories) > 1:
        # Visiting one goal in vain shows that the other is active.
        can_act[0] = playable[0].all(axis=1)
        can_act[1] = playable[1, :, 1] & (layout.counts[Tile.GOAL_A] > 0)
        can_act[2] = playable[2, :, 0] & (layout.counts[Tile.GOAL_B] > 0)
    by_row = table.reshape(-1, landings.shape[1])
    return assemble(layout, by_row, hidden_bits, layout.start_cells, can_act.ravel(), playable.ravel())


def _landings(tiles: Tiles, slip: str) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """For each cell and column, the cell where the agent ends up and whether something blocked it."""
    height, width = tiles.shape
    walls = np.pad(tiles == Tile.WALL, 1, constant_values=True)
    blocked = np.stack([walls[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width].ravel() for dx, dy in MOVES], axis=1)
    strides = np.array([dy * width + dx for dx, dy in MOVES], np.int32)
    cells = np.arange(tiles.size, dtype=np.int32)[:, None]
    moved = cells + strides * ~blocked
    if slip == "stay":
        return np.hstack([moved, cells.repeat(4, axis=1)]), np.hstack([blocked, np.zeros_like(blocked)])
    if slip != "diagonal":
        return moved, blocked
    sides = [(np.arange(4) + turn) % 4 for turn in (1, 3)]
    return (
        np.hstack([moved, *(np.where(blocked, moved, moved[moved, side]) for side in sides)]),
        np.hstack([blocked, *(blocked | blocked[moved, side] for side in sides)]),
    )
