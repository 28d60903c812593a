"""A world's outcome table as a Markov decision process over the states that the learner sees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.domain import CONTINUES
from reloclab.domains.grid import outcomes
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError

Floats = NDArray[np.float64]
States = NDArray[np.int32]
Policy = NDArray[np.int8]
ActionSets = NDArray[np.uint8]
"""For each state, a number whose bit a stands for action a."""

ALL_ACTIONS = np.uint8(15)
BITS = np.array([1, 2, 4, 8], np.uint8)

# An outcome's kind is the table's ending and collision bits, and one more for a goal that may not be the active one.
UNSURE = 1 << outcomes.SITUATION_SHIFT
KINDS = np.arange(2 * UNSURE)
ENDINGS = KINDS & outcomes.ENDING_MASK
ENDS: NDArray[np.bool_] = ENDINGS != CONTINUES
AT_GOAL = ENDS & (ENDINGS != outcomes.PUNISHED)
GOES_ON = np.where(ENDS, np.where(KINDS & UNSURE, 0.5, 0.0), 1.0)
"""The chance that the episode goes on after each kind of outcome."""


class Model(NamedTuple):
    successors: States
    """Indexed [state, column]."""
    kinds: NDArray[np.uint8]
    """Indexed [state, column]."""
    chances: Floats
    """The chance that an action has a column's outcome, indexed [column, action]."""
    move_rewards: Floats
    """For each kind of outcome, the step and collision rewards."""
    ending_rewards: Floats
    """For each kind of outcome, the expected reward of the goal or punishment."""
    available: ActionSets
    """All actions where the agent can act, and none elsewhere."""
    starts: States
    cells: int
    """The number of states in each memory."""

    @property
    def move_scale(self) -> float:
        return float(np.abs(self.move_rewards).max())

    def expect(self, by_kind: NDArray[np.generic], states: States | slice = slice(None)) -> Floats:
        """The mean of a number that depends on the outcome's kind, indexed [state, action]."""
        # Not matmul, whose threads would compete with the window's.
        means: Floats = np.einsum("sc,ca->sa", by_kind.astype(float)[self.kinds[states]], self.chances)
        return means


def action_sets(chosen: NDArray[np.bool_]) -> ActionSets:
    """Pack flags indexed [state, action]."""
    return np.packbits(chosen, axis=1, bitorder="little")[:, 0]


def model_of(world: GridWorld) -> Model:
    rules, table = world.rules, world.outcomes
    if rules.hides_goal and not rules.memory:
        raise InputError(
            "random goals without memory have no exact solution, because the best action then depends on more than "
            "the state. Turn memory on, or choose the active goals."
        )
    entries = _merge_hidden(table.table, world.tiles.size) if rules.hides_goal else table.table
    kinds = (entries & UNSURE - 1).astype(np.uint8)
    if rules.hides_goal:
        unvisited = kinds[: world.tiles.size]
        unvisited[AT_GOAL[unvisited]] |= UNSURE

    chances = np.zeros((entries.shape[1], 4))
    for action in range(4):
        chances[action, action] = 1 - rules.slip_probability
        for offset in table.slip_offsets:
            chances[(action + offset) & table.column_mask, action] += rules.slip_probability / 4
    return Model(
        successors=(entries >> outcomes.SITUATION_SHIFT + table.hidden_bits).astype(np.int32),
        kinds=kinds,
        chances=chances,
        move_rewards=rules.step_reward + rules.collision_reward * (KINDS & outcomes.COLLIDED > 0),
        ending_rewards=np.array(table.ending_rewards)[ENDINGS] * (1 - GOES_ON),
        available=_can_act(world).ravel() * ALL_ACTIONS,
        starts=np.flatnonzero(world.tiles == Tile.START).astype(np.int32),
        cells=world.tiles.size,
    )


def _merge_hidden(table: NDArray[np.uint32], cells: int) -> NDArray[np.uint32]:
    """Visiting one goal in vain shows that the other is active. Before that, either is with chance ½."""
    by_memory = table.reshape(3, cells, 2, -1)
    a_active, b_active = by_memory[0, :, 0], by_memory[0, :, 1]
    goes_on = np.where(a_active & outcomes.ENDING_MASK, b_active, a_active)
    unvisited = goes_on | (a_active | b_active) & outcomes.ENDING_MASK
    return np.concatenate([unvisited, by_memory[1, :, 1], by_memory[2, :, 0]])


def _can_act(world: GridWorld) -> NDArray[np.bool_]:
    tiles, active = world.tiles, world.rules.active_goals
    floor = (tiles == Tile.FLOOR) | (tiles == Tile.START)
    goal_a, goal_b = tiles == Tile.GOAL_A, tiles == Tile.GOAL_B
    if world.rules.hides_goal:
        return np.stack([floor, (floor | goal_a) & goal_a.any(), (floor | goal_b) & goal_b.any()])
    can_act: NDArray[np.bool_] = floor | goal_a & (active == "b") | goal_b & (active == "a")
    return can_act
