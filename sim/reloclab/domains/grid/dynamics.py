"""A grid world's step: one look-up in its outcome table."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, constant, index31, part, uint32
from reloclab.domains.grid.outcomes import AT_GOAL_A, AT_GOAL_B, COLLIDED, ENDING_MASK, SITUATION_SHIFT, Outcomes
from reloclab.domains.grid.rules import Rules
from reloclab.streams import below, normal


class GridState(NamedTuple):
    situation: int


@part
class GridDynamics(NamedTuple):
    table: Array
    columns: np.uint32
    column_mask: np.uint32
    hidden_bits: np.uint32
    slip_below: np.uint32
    """A move slips when 31 random bits are below this."""
    slip_offsets: np.uint32
    """A byte for each of the four."""
    starts: Array
    step_reward: float
    collided_reward: float
    ending_rewards: tuple[float, ...]
    ending_deviations: tuple[float, ...]
    reward_floor: float

    def start(self, bits: int) -> GridState:
        return GridState(self.starts[below(bits, len(self.starts))])

    def step(self, state: GridState, action: int, bits: int) -> tuple[GridState, float, int]:
        offset = uint32(self.slip_offsets >> (bits & 3) * 8) if uint32(bits >> 1) < self.slip_below else uint32(0)
        outcome = self.table[index31(state.situation * self.columns + (action + offset & self.column_mask))]
        reward = self.collided_reward if outcome & COLLIDED else self.step_reward
        return GridState(uint32(outcome >> SITUATION_SHIFT)), reward, uint32(outcome & ENDING_MASK)

    def final_reward(self, ending: int, key: int) -> float:
        mean, deviation = self.ending_rewards[ending], self.ending_deviations[ending]
        return mean + deviation * normal(key) if deviation else mean

    def succeeded(self, ending: int) -> bool:
        return ending in (AT_GOAL_A, AT_GOAL_B)

    def observe(self, state: GridState) -> int:
        return uint32(state.situation >> (self.hidden_bits & 1))

    def restore(self, snapshot: Array) -> GridState:
        return GridState(snapshot[0])


def grid_dynamics(outcomes: Outcomes, rules: Rules) -> GridDynamics:
    return GridDynamics(
        table=constant(outcomes.table.ravel()),
        columns=np.uint32(outcomes.table.shape[1]),
        column_mask=np.uint32(outcomes.column_mask),
        hidden_bits=np.uint32(outcomes.hidden_bits),
        slip_below=np.uint32(round(rules.slip_probability * 2**31)),
        slip_offsets=np.uint32(int.from_bytes(bytes(outcomes.slip_offsets), "little")),
        starts=constant(outcomes.starts),
        step_reward=rules.step_reward,
        collided_reward=rules.step_reward + rules.collision_reward,
        ending_rewards=outcomes.ending_rewards,
        ending_deviations=(0.0, rules.goal_a_sd, rules.goal_b_sd, 0.0),
        reward_floor=-math.inf if rules.reward_floor is None else rules.reward_floor,
    )
