"""A grid world's step: one look-up in its outcome table.

What a map does not use is None, and is left out when the step is compiled. Further look-ups are avoided where a few
comparisons can do, because in vector code each costs nearly half as much as the whole of a plain step.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from reloclab.compiling import Array, constant, index31, inlined, part, uint32
from reloclab.compiling.hints import seldom
from reloclab.domains.domain import State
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


class IcyState(NamedTuple):
    row: int
    slip_below: tuple[int]
    """It follows from the row. Snapshots leave out a tuple."""


class Amounts(NamedTuple):
    """A short list of numbers, in one of two forms."""

    few: tuple[float, ...] | None
    many: Array | None


class Payments(NamedTuple):
    """For tiles that pay."""

    shift: np.uint32
    mask: np.uint32
    means: Amounts
    """Of the whole step, but for a collision."""
    collision_reward: float


@part
class EvenFloor(NamedTuple):
    slip_below: np.uint32
    """A move slips when 31 random bits are below this."""

    def limit(self, state: GridState) -> int:
        return uint32(self.slip_below)

    def at(self, row: int) -> GridState:
        return GridState(row)

    def arrive(self, landing: int) -> GridState:
        return GridState(landing)


@part
class IcyFloor(NamedTuple):
    """For tiles that differ in slip. A landing is then a row followed by some bits, which say how it slips."""

    bits: np.uint32
    slips_below: Amounts
    landings: Array
    """For each row."""

    def limit(self, state: IcyState) -> int:
        return state.slip_below[0]

    def at(self, row: int) -> IcyState:
        return self.arrive(self.landings[index31(row)])

    def arrive(self, landing: int) -> IcyState:
        profile = uint32(landing & (1 << (self.bits & 31)) - 1)
        slip_below = uint32(_amount(self.slips_below.few, self.slips_below.many, profile))
        return IcyState(uint32(landing >> (self.bits & 31)), (slip_below,))


class Teleports(NamedTuple):
    """For those with several destinations."""

    first: np.uint32
    """A landing from this one on is a place in `destinations`."""
    destinations: Array
    hidden_shift: np.uint32
    """Where a landing has the active goal, which the agent takes along."""
    ways: np.uint32 | None
    """How many destinations each has, if that is the same for all."""


@part
class GridDynamics(NamedTuple):
    table: Array
    columns: np.uint32
    column_mask: np.uint32
    hidden_bits: np.uint32
    floor: Any
    """Even or icy."""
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
    teleports: Teleports | None

    def start(self, bits: int) -> State:
        return self.floor.at(self.starts[below(bits, len(self.starts))])

    def step(self, state: State, action: int, bits: int) -> tuple[State, float, int]:
        slips = uint32(bits >> 1) < self.floor.limit(state)
        offset = uint32(self.slip_offsets >> _slip_way(self.slip_ways, bits) * 8) if slips else uint32(0)
        outcome = self.table[index31(state.row * self.columns + (action + offset & self.column_mask))]
        landing, payment, reward = _pay(self, self.payments, outcome)
        landed = self.floor.arrive(_teleport(self.teleports, state.row & self.hidden_bits, landing, bits))
        return landed, _add_noise(self.deviations, payment, reward, bits), uint32(outcome & ENDING_MASK)

    def final_reward(self, ending: int, key: int) -> float:
        mean, deviation = self.ending_rewards[ending], self.ending_deviations[ending]
        return mean + deviation * normal(key) if seldom(deviation != 0) else mean

    def succeeded(self, ending: int) -> bool:
        return ending in SUCCESSES

    def observe(self, state: State) -> int:
        return uint32(state.row >> (self.hidden_bits & 1))

    def restore(self, snapshot: Array) -> State:
        return self.floor.at(snapshot[0])


@inlined
def _slip_way(ways: np.uint32 | None, bits: int) -> int:
    if ways is None:
        return uint32(bits & 3)
    # The product's high bits are uniform however few values of `bits` slip.
    return uint32(uint32((uint32(bits * 0x9E3779B1) >> 8) * ways) >> 24)


@inlined
def _pay(grid: GridDynamics, payments: Payments | None, outcome: int) -> tuple[int, int, float]:
    """The landing, the payment and the mean reward."""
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
def _amount(few: tuple[float, ...] | None, many: Array | None, payment: int) -> Any:
    amount: Any = uint32(0)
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
def _teleport(teleports: Teleports | None, hidden: int, landing: int, bits: int) -> int:
    if teleports is None:
        return landing
    if landing < teleports.first:
        return landing
    at = index31(landing - teleports.first)
    choice = below(draw32(bits, 1), _count(teleports.ways, teleports.destinations, at))
    return uint32(teleports.destinations[index31(at + 1 + choice)] | hidden << (teleports.hidden_shift & 31))


@inlined
def _count(ways: np.uint32 | None, destinations: Array, at: int) -> int:
    if ways is None:
        return uint32(destinations[at])
    return uint32(ways)


@inlined
def _add_noise(deviations: Amounts | None, payment: int, reward: float, bits: int) -> float:
    if deviations is None:
        return reward
    return reward + float(_amount(deviations.few, deviations.many, payment)) * nearly_normal(draw32(bits, 2))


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
        return Amounts(tuple(np.resize(amounts, size)), None)
    return Amounts(None, constant(amounts.copy()))


def _floor(outcomes: Outcomes) -> tuple[EvenFloor | IcyFloor, int]:
    """Also returns how many bits follow the row in a landing."""
    slips_below = np.array([round(chance * 2**31) for chance in outcomes.slip_probabilities], np.uint32)
    if outcomes.profiles is None:
        return EvenFloor(slips_below[0]), 0
    bits, profiles = (len(slips_below) - 1).bit_length(), outcomes.profiles.repeat(1 << outcomes.hidden_bits)
    landings = np.arange(len(profiles), dtype=np.uint32) << bits | profiles
    return IcyFloor(np.uint32(bits), _amounts(slips_below), constant(landings)), bits


def _teleports(outcomes: Outcomes, floor: EvenFloor | IcyFloor, bits: int) -> Teleports | None:
    if not len(listed := outcomes.destinations):
        return None
    rows, next_rows = len(outcomes.table), outcomes.table >> outcomes.shift
    counts, landings = next_rows[next_rows >= rows] - rows, listed << outcomes.hidden_bits
    if isinstance(floor, IcyFloor):
        landings = floor.landings.take(landings, mode="clip")
    landings[counts] = listed[counts]
    same = listed[0] if (listed[:: listed[0] + 1] == listed[0]).all() else None
    return Teleports(np.uint32(rows << bits), constant(landings), np.uint32(bits), same)


def _table(outcomes: Outcomes, floor: EvenFloor | IcyFloor, bits: int) -> Array:
    """The outcomes, with landings in place of next rows."""
    table, rows, choices = outcomes.table.ravel(), len(outcomes.table), len(outcomes.destinations)
    if isinstance(floor, EvenFloor):
        return table
    kind = np.uint32 if (rows << bits) + choices <= 1 << 32 - outcomes.shift else np.uint64
    landings = np.append(floor.landings, (rows << bits) + np.arange(choices)).astype(kind)
    return np.asarray(landings[table >> outcomes.shift] << outcomes.shift | table & (1 << outcomes.shift) - 1)


def grid_dynamics(outcomes: Outcomes, rules: Rules) -> GridDynamics:
    spreads, payments = np.array([payment.deviation for payment in outcomes.payments]), None
    if len(outcomes.payments) > 1:
        mask, means = (1 << outcomes.shift - PAYMENT_SHIFT) - 1, outcomes.rewards[:: 1 << PAYMENT_SHIFT]
        payments = Payments(np.uint32(outcomes.shift), np.uint32(mask), _amounts(means), float(rules.collision_reward))
    floor, bits = _floor(outcomes)
    deviations = {AT_GOAL_A: rules.goal_a_sd, AT_GOAL_B: rules.goal_b_sd, BOXES_PLACED: rules.goal_a_sd}
    return GridDynamics(
        table=constant(_table(outcomes, floor, bits)),
        columns=np.uint32(outcomes.table.shape[1]),
        column_mask=np.uint32(outcomes.column_mask),
        hidden_bits=np.uint32(outcomes.hidden_bits),
        floor=floor,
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
        teleports=_teleports(outcomes, floor, bits),
    )
