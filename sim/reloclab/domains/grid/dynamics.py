"""A grid world's step: one look-up in its outcome table.

What a map does not use is None, and is left out when the step is compiled. Further look-ups are avoided where a few
comparisons can do, because in vector code each costs nearly half as much as the whole of a plain step.
"""

import math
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

_FEW = (4, 8)
"""Amounts are padded to one of these lengths, since each is compiled anew."""
_LINEAR, _CUBIC = 6.487940156e-03, 4.664903603e-09


class GridState(NamedTuple):
    row: int


class Amounts(NamedTuple):
    """A number for each payment, in one of two forms."""

    few: tuple[float, ...] | None
    many: Array | None


class Payments(NamedTuple):
    """For tiles that pay."""

    shift: np.uint32
    mask: np.uint32
    means: Amounts
    """Of the whole step, but for a collision."""
    collision_reward: float


class Teleports(NamedTuple):
    """For those with several destinations."""

    rows: np.uint32
    destinations: Array
    ways: np.uint32 | None
    """How many destinations each has, if that is the same for all."""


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
    slip_ways: np.uint32 | None
    """How many offsets there are, unless that is four."""
    payments: Payments | None
    deviations: Amounts | None
    slips_below: Array | None
    """For each row, in place of `slip_below`."""
    teleports: Teleports | None

    def start(self, bits: int) -> GridState:
        return GridState(self.starts[below(bits, len(self.starts))])

    def step(self, state: GridState, action: int, bits: int) -> tuple[GridState, float, int]:
        slips = uint32(bits >> 1) < _slip_below(self, self.slips_below, state.row)
        offset = uint32(self.slip_offsets >> _slip_way(self.slip_ways, bits) * 8) if slips else uint32(0)
        outcome = self.table[index31(state.row * self.columns + (action + offset & self.column_mask))]
        row, payment, reward = _pay(self, self.payments, outcome)
        row = _teleport(self, self.teleports, state.row, row, bits)
        return GridState(row), _add_noise(self.deviations, payment, reward, bits), uint32(outcome & ENDING_MASK)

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
def _slip_below(grid: GridDynamics, by_row: Array | None, row: int) -> int:
    if by_row is None:
        return uint32(grid.slip_below)
    return uint32(by_row[index31(row)])


@inlined
def _slip_way(ways: np.uint32 | None, bits: int) -> int:
    if ways is None:
        return uint32(bits & 3)
    # The product's high bits are uniform however few values of `bits` slip.
    return uint32(uint32((uint32(bits * 0x9E3779B1) >> 8) * ways) >> 24)


@inlined
def _pay(grid: GridDynamics, payments: Payments | None, outcome: int) -> tuple[int, int, float]:
    """The next row, the payment and the mean reward."""
    if payments is None:
        return (
            uint32(outcome >> PAYMENT_SHIFT),
            uint32(0),
            grid.collided_reward if outcome & COLLIDED else grid.step_reward,
        )
    payment = uint32(uint32(outcome >> PAYMENT_SHIFT) & payments.mask)
    mean = _amount(payments.means.few, payments.means.many, payment)
    reward = mean + payments.collision_reward if outcome & COLLIDED else mean
    return uint32(outcome >> (payments.shift & 31)), payment, reward


@inlined
def _amount(few: tuple[float, ...] | None, many: Array | None, payment: int) -> float:
    amount = 0.0
    if few is not None:
        odd, second = payment & 1 != 0, payment & 2 != 0
        amount = _one_of_four(few[0], few[1], few[2], few[3], odd, second)
        # With only four, these are the same again, which the compiler sees.
        upper = _one_of_four(few[-4], few[-3], few[-2], few[-1], odd, second)
        amount = upper if payment & 4 else amount
    if many is not None:
        amount = many[index31(payment)]
    return amount


@inlined
def _one_of_four(a: float, b: float, c: float, d: float, odd: bool, second: bool) -> float:
    low, high = b if odd else a, d if odd else c
    return high if second else low


@inlined
def _teleport(grid: GridDynamics, teleports: Teleports | None, origin: int, row: int, bits: int) -> int:
    if teleports is None:
        return row
    if row < teleports.rows:
        return row
    at = index31(row - teleports.rows)
    choice = below(draw32(bits, 1), _count(teleports.ways, teleports.destinations, at))
    return uint32(
        teleports.destinations[index31(at + 1 + choice)] << (grid.hidden_bits & 1) | origin & grid.hidden_bits
    )


@inlined
def _count(ways: np.uint32 | None, destinations: Array, at: int) -> int:
    if ways is None:
        return uint32(destinations[at])
    return uint32(ways)


@inlined
def _add_noise(deviations: Amounts | None, payment: int, reward: float, bits: int) -> float:
    if deviations is None:
        return reward
    return reward + _amount(deviations.few, deviations.many, payment) * nearly_normal(draw32(bits, 2))


@inlined
def nearly_normal(bits: int) -> float:
    """The sum of four random bytes, with its tails stretched as Cornish and Fisher's series says.

    Its mean is 0, its variance 1, and its distribution within 0.002 of the normal. A logarithm would not vectorise.
    """
    pairs = uint32((bits & 0xFF00FF) + (uint32(bits >> 8) & 0xFF00FF))
    total = np.int32(uint32(pairs + (pairs >> 16)) & 0xFFFF) - 510.0
    return float(total * (_LINEAR + _CUBIC * total * total))


def _amounts(amounts: Array) -> Amounts:
    if size := next((size for size in _FEW if size >= len(amounts)), 0):
        return Amounts(tuple(np.resize(amounts, size).tolist()), None)
    return Amounts(None, constant(amounts.copy()))


def grid_dynamics(outcomes: Outcomes, rules: Rules) -> GridDynamics:
    slips_below = np.array([round(chance * 2**31) for chance in outcomes.slip_probabilities], np.uint32)
    spreads = np.array([payment.deviation for payment in outcomes.payments])
    payments = teleports = by_row = None
    if len(outcomes.payments) > 1:
        mask, means = (1 << outcomes.shift - PAYMENT_SHIFT) - 1, outcomes.rewards[:: 1 << PAYMENT_SHIFT]
        payments = Payments(np.uint32(outcomes.shift), np.uint32(mask), _amounts(means), float(rules.collision_reward))
    if outcomes.profiles is not None:
        by_row = constant(slips_below[outcomes.profiles].repeat(1 << outcomes.hidden_bits))
    if len(destinations := outcomes.destinations):
        same = destinations[0] if (destinations[:: destinations[0] + 1] == destinations[0]).all() else None
        teleports = Teleports(np.uint32(len(outcomes.table)), constant(destinations), same)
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
        slip_ways=None if len(outcomes.slip_offsets) == 4 else np.uint32(len(outcomes.slip_offsets)),
        payments=payments,
        deviations=_amounts(spreads) if spreads.any() else None,
        slips_below=by_row,
        teleports=teleports,
    )
