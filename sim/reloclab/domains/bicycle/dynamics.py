"""The bicycle in the straight lane, and the bins through which the learner sees it."""

import math
from typing import NamedTuple

from reloclab.compiling import Array, inlined, part, uint32
from reloclab.compiling.hints import seldom
from reloclab.domains.bicycle.physics import FALLEN_TILT, STRIDE, WHEELBASE, BicycleState, ride
from reloclab.domains.domain import CONTINUES, CUT
from reloclab.streams import uniform

FELL, LEFT_LANE = 1, 2
FAILURE_REWARD = -1000.0
TORQUE, SHIFT, SHIFT_NOISE = 2.0, 0.02, 0.02
NEAR, NEARING = 5 * STRIDE, 30 * STRIDE
"""The metres ahead at which D looks."""

# The positive edges of each variable's bins. They are mirrored about an edge at 0.
THETA_EDGES = (0.2, 1.0)
THETA_DOT_EDGES = (2.0,)
OMEGA_EDGES = (0.06, 0.15)
OMEGA_DOT_EDGES = (0.25, 0.5)
OMEGA_DDOT_EDGES = (2.0,)

BINS = {"theta": 6, "theta_dot": 4, "omega": 6, "omega_dot": 6, "omega_ddot": 4, "distance": 3, "wall": 2}
"""The variables that the learner sees and their numbers of bins. A state's number has them as digits, in this order."""
THETA, THETA_DOT, OMEGA, OMEGA_DOT, OMEGA_DDOT, DISTANCE = (
    math.prod([*BINS.values()][later:]) for later in range(1, len(BINS))
)
"""What one bin of each is worth in that number."""

UPRIGHT = BicycleState(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, WHEELBASE, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)


@part
class BicycleDynamics(NamedTuple):
    half_lane: float
    reward_floor: float = -math.inf

    def start(self, bits: int) -> BicycleState:
        return UPRIGHT

    def step(self, state: BicycleState, action: int, bits: int) -> tuple[BicycleState, float, int]:
        state = act(state, action, bits)
        return state, 0.0, ending_of(state, state.x_front, self.half_lane)

    def final_reward(self, ending: int, key: int) -> float:
        return FAILURE_REWARD

    def succeeded(self, ending: int) -> bool:
        return ending == CUT

    def observe(self, state: BicycleState) -> int:
        stays_near = abs(state.x_front - NEAR * state.sin_psi) <= self.half_lane
        stays_far = abs(state.x_front - NEARING * state.sin_psi) <= self.half_lane
        return state_number(state, stays_near, stays_far, state.x_front >= 0, state.cos_psi >= 0)

    def variables(self, state: BicycleState) -> tuple[float, ...]:
        return state.theta, state.theta_dot, state.omega, state.omega_dot, state.sin_psi, state.x_front

    def restore(self, snapshot: Array) -> BicycleState:
        s = snapshot
        return BicycleState(s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9], s[10], s[11], s[12], s[13])


@inlined
def controls(action: int) -> tuple[float, float]:
    """The torque T and the displacement d, before noise, of an action from 0 to 8."""
    row = int(action >= 3) + int(action >= 6)
    return TORQUE * (row - 1), SHIFT * (action - 3 * row - 1)


@inlined
def act(state: BicycleState, action: int, bits: int) -> BicycleState:
    torque, shift = controls(action)
    return ride(state, torque, shift + SHIFT_NOISE * (2 * uniform(bits) - 1))


@inlined
def ending_of(state: BicycleState, offset: float, half_lane: float) -> int:
    ending = LEFT_LANE if abs(offset) > half_lane else CONTINUES
    return uint32(FELL if abs(state.omega) > FALLEN_TILT else ending)


@inlined
def state_number(state: BicycleState, stays_near: bool, stays_far: bool, on_right: bool, forwards: bool) -> int:
    """What the learner sees. The sum is grouped so that what a step works out last is added last."""
    lane = uint32(2 * DISTANCE + on_right)
    # A branch lets a single run carry on without waiting for the new heading.
    if seldom(not (stays_near & stays_far & forwards)):
        lane = uint32(DISTANCE * (int(stays_near) + int(stays_far)) + (on_right == forwards))
    steering = _bin(state.theta, THETA_EDGES, THETA) + _bin(state.theta_dot, THETA_DOT_EDGES, THETA_DOT)
    tilting = _bin(state.omega_dot, OMEGA_DOT_EDGES, OMEGA_DOT) + _bin(state.omega_ddot, OMEGA_DDOT_EDGES, OMEGA_DDOT)
    return uint32(steering + tilting + lane + _bin(state.omega, OMEGA_EDGES, OMEGA))


@inlined
def _bin(value: float, edges: tuple[float, ...], worth: int) -> int:
    """The value's bin, times its worth in a state's number. A value on an edge belongs to the upper bin."""
    digit = uint32(worth * (value >= 0))
    for edge in edges:
        digit = uint32(digit + worth * (value >= -edge) + worth * (value >= edge))
    return digit
