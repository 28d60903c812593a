"""A grid world's step: one look-up in its outcome table. What a map does not use is left out when it is compiled."""

import math
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, constant, index31, inlined, part, uint32
from reloclab.domains.grid.outcomes import (
    AT_GOAL_A,
    AT_GOAL_B,
    BOXES_PLACED,
    COLLIDED,
    ENDING_MASK,
    PAYMENT_SHIFT,
    SUCCESSES,
    Outcomes,
)
from reloclab.domains.grid.rules import Rules
from reloclab.streams import below, draw32, normal

_QUANTILE_BITS = 12


class GridState(NamedTuple):
    row: int


class Ground(NamedTuple):
    """For tiles that pay or are slippery, and for slips whose number of ways is not four."""

    slips_below: Array
    row_mask: np.uint32
    """0 where every row has the first entry of `slips_below`."""
    slip_ways: np.uint32
    shift: np.uint32
    effect_mask: np.uint32
    rewards: Array


class Luck(NamedTuple):
    """For tiles whose reward is noisy, and teleports with several destinations."""

    rows: np.uint32
    destinations: Array
    deviations: Array
    quantiles: Array


@part
class GridDynamics(NamedTuple):
    table: Array
    columns: np.uint32
    column_mask: np.uint32
    hidden_bits: np.uint32
    slip_below: np.uint32
    """A move slips when 31 random bits are below this."""
    slip_offsets: np.uint32
    """A byte for each."""
    starts: Array
    step_reward: float
    collided_reward: float
    ending_rewards: tuple[float, ...]
    ending_deviations: tuple[float, ...]
    reward_floor: float
    ground: Ground | None
    luck: Luck | None

    def start(self, bits: int) -> GridState:
        return GridState(self.starts[below(bits, len(self.starts))])

    def step(self, state: GridState, action: int, bits: int) -> tuple[GridState, float, int]:
        slip_below, way = _slip(self, self.ground, state.row, bits)
        offset = uint32(self.slip_offsets >> way * 8) if uint32(bits >> 1) < slip_below else uint32(0)
        outcome = self.table[index31(state.row * self.columns + (action + offset & self.column_mask))]
        row, effect, reward = _unpack(self, self.ground, outcome)
        row, reward = _try_luck(self, self.luck, state.row, row, effect, reward, bits)
        return GridState(row), reward, uint32(outcome & ENDING_MASK)

    def final_reward(self, ending: int, key: int) -> float:
        mean, deviation = self.ending_rewards[ending], self.ending_deviations[ending]
        return mean + deviation * normal(key) if deviation else mean

    def succeeded(self, ending: int) -> bool:
        return ending in SUCCESSES

    def observe(self, state: GridState) -> int:
        return uint32(state.row >> (self.hidden_bits & 1))

    def restore(self, snapshot: Array) -> GridState:
        return GridState(snapshot[0])


@inlined
def _slip(grid: GridDynamics, ground: Ground | None, row: int, bits: int) -> tuple[int, int]:
    if ground is None:
        return uint32(grid.slip_below), uint32(bits & 3)
    # The product's high bits are uniform however few values of `bits` slip.
    way = uint32(uint32((uint32(bits * 0x9E3779B1) >> 8) * ground.slip_ways) >> 24)
    return uint32(ground.slips_below[index31(row & ground.row_mask)]), way


@inlined
def _unpack(grid: GridDynamics, ground: Ground | None, outcome: int) -> tuple[int, int, float]:
    if ground is None:
        reward = grid.collided_reward if outcome & COLLIDED else grid.step_reward
        return uint32(outcome >> PAYMENT_SHIFT), uint32(0), reward
    effect = index31(outcome & ground.effect_mask)
    return uint32(outcome >> (ground.shift & 31)), effect, ground.rewards[effect]


@inlined
def _try_luck(
    grid: GridDynamics, luck: Luck | None, origin: int, row: int, effect: int, reward: float, bits: int
) -> tuple[int, float]:
    if luck is None:
        return row, reward
    if row >= luck.rows:
        at = index31(row - luck.rows)
        state = luck.destinations[index31(at + 1 + below(draw32(bits, 1), luck.destinations[at]))]
        row = uint32(state << (grid.hidden_bits & 1) | origin & grid.hidden_bits)
    deviation = luck.deviations[effect]
    if deviation > 0:
        reward += deviation * luck.quantiles[index31(draw32(bits, 2) >> 32 - _QUANTILE_BITS)]
    return row, reward


@cache
def _quantiles() -> Array:
    """Equally likely values of a standard normal number. A logarithm in the step would keep it out of vector code."""
    count = 1 << _QUANTILE_BITS
    values = np.array([NormalDist().inv_cdf((index + 0.5) / count) for index in range(count)])
    return constant(values / values.std())


def grid_dynamics(outcomes: Outcomes, rules: Rules) -> GridDynamics:
    slips_below = np.array([round(chance * 2**31) for chance in outcomes.slip_probabilities], np.uint32)
    ways, profiles = len(outcomes.slip_offsets), outcomes.profiles
    ground = luck = None
    if len(outcomes.destinations) or outcomes.deviations.any():
        tables = constant(outcomes.destinations), constant(outcomes.deviations), _quantiles()
        luck = Luck(np.uint32(len(outcomes.table)), *tables)
    if luck or ways != 4 or profiles is not None or outcomes.shift > PAYMENT_SHIFT:
        ground = Ground(
            constant(slips_below if profiles is None else slips_below[profiles].repeat(1 << outcomes.hidden_bits)),
            np.uint32(0 if profiles is None else 2**31 - 1),
            np.uint32(ways),
            np.uint32(outcomes.shift),
            np.uint32((1 << outcomes.shift) - 1),
            constant(outcomes.rewards),
        )
    deviations = {AT_GOAL_A: rules.goal_a_sd, AT_GOAL_B: rules.goal_b_sd, BOXES_PLACED: rules.goal_a_sd}
    return GridDynamics(
        table=constant(outcomes.table.ravel()),
        columns=np.uint32(outcomes.table.shape[1]),
        column_mask=np.uint32(outcomes.column_mask),
        hidden_bits=np.uint32(outcomes.hidden_bits),
        slip_below=slips_below[0],
        slip_offsets=np.uint32(int.from_bytes(bytes(outcomes.slip_offsets), "little")),
        starts=constant(outcomes.starts),
        step_reward=rules.step_reward,
        collided_reward=rules.step_reward + rules.collision_reward,
        ending_rewards=outcomes.ending_rewards,
        ending_deviations=tuple(deviations.get(ending, 0.0) for ending in range(ENDING_MASK + 1)),
        reward_floor=-math.inf if rules.reward_floor is None else rules.reward_floor,
        ground=ground,
        luck=luck,
    )
