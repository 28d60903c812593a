"""The bicycle on a track. Near each sample, the centre line is taken to be the circle that fits it there."""

import math
from collections import namedtuple
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from reloclab.compiling import Array, constant, index31, inlined, part
from reloclab.domains.bicycle.centre_line import CURVATURE, CentreLine, Points, trace
from reloclab.domains.bicycle.dynamics import FAILURE_REWARD, NEAR, NEARING, UPRIGHT, act, ending_of, state_number
from reloclab.domains.bicycle.physics import WHEELBASE, BicycleState
from reloclab.domains.domain import CUT

DIRECTION_UNIT, CURVATURE_UNIT, DRIFT_UNIT = 2.0**-18, 2.0**-11, 2.0**-12
PLACE_BITS, DIRECTION_BITS, CURVATURE_BITS, DRIFT_BITS = 27, 20, 14, 10


class Tracking(NamedTuple):
    """What a state on a track adds: the front tyre and the heading, seen from the circle of the nearest sample."""

    offset: float
    """Metres to the right."""
    sine: float
    cosine: float
    """Of the heading less the circle's, each times the tyre's distance from the circle's middle, in radii."""
    curvature: float
    drift: float
    """How far the lane lies to the left of the circle, where the rider would soon be by going straight on."""
    row: float
    """The nearest sample. It moves by one at most in a step, so a rider cannot skip to another part of the track."""
    lapped: float
    """The metres in the whole laps so far."""


TrackState: Any = cast(Any, namedtuple)("TrackState", BicycleState._fields + Tracking._fields)
"""Flat, as the engine needs. It serves wherever either of the two is wanted."""


class Ends(NamedTuple):
    """The rows that a rider can be at, and where it goes from them: round a loop, or else nowhere."""

    first: float
    last: float
    before_first: float
    after_last: float
    lap_metres: float


@part
class TrackDynamics(NamedTuple):
    """A sample is packed into two words, since a vector's look-ups cost far more than its arithmetic.

    The lane's drift from a sample's circle is taken to grow as the cube of the distance, at one rate ahead and at
    another behind.
    """

    half_lane: float
    places: Array
    """The rate of drift ahead, x and y."""
    bearings: Array
    """The rate of drift behind, the heading's sine and cosine, and the curvature."""
    origin: tuple[float, float]
    place_unit: float
    rows_per_metre: float
    ends: Ends
    first_state: tuple[float, ...]
    reward_floor: float = -math.inf

    def start(self, bits: int) -> TrackState:
        return TrackState(*self.first_state)

    def step(self, state: TrackState, action: int, bits: int) -> tuple[TrackState, float, int]:
        state = self.placed(act(state, action, bits), state)
        return state, 0.0, ending_of(state, state.offset, self.half_lane)

    def final_reward(self, ending: int, key: int) -> float:
        return FAILURE_REWARD

    def succeeded(self, ending: int) -> bool:
        return ending == CUT

    def observe(self, state: TrackState) -> int:
        """`inwards` is towards the middle of the bend, and ±half at the edges. Squared radii spare it a root."""
        half, sharpness = self.half_lane, abs(state.curvature)
        side = math.copysign(1.0, state.curvature)
        towards = side * state.sine
        inwards = 0.5 * sharpness * (half * half - state.offset * state.offset) - side * state.offset
        near = inwards + NEAR * (towards - (0.5 * NEAR) * sharpness)
        far = inwards + NEARING * (towards - (0.5 * NEARING) * sharpness) - side * state.drift
        inner_share = 1 - sharpness * half
        has_no_inner_edge = inner_share <= 0
        # A straight path can cut across the inner edge and come back. It is deepest where it runs along the lane.
        clears = (towards <= 0) | (towards >= NEARING * sharpness) | (abs(state.cosine) >= inner_share)
        stays_near = (near >= -half) & ((near <= half) | has_no_inner_edge)
        stays_far = stays_near & clears & (far >= -half) & ((far <= half) | has_no_inner_edge)
        return state_number(state, stays_near, stays_far, state.offset >= 0, state.cosine >= 0)

    def variables(self, state: TrackState) -> tuple[float, ...]:
        heading_error = state.sine * _stretch(state.curvature, state.offset)
        return state.theta, state.theta_dot, state.omega, state.omega_dot, heading_error, state.offset

    def restore(self, snapshot: Array) -> TrackState:
        s = snapshot
        # A snapshot may be from a longer track.
        row = min(s[19], self.ends.last) if s[19] > 0 else 0.0
        return TrackState(
            s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9], s[10], s[11], s[12], s[13],
            s[14], s[15], s[16], s[17], s[18], row, s[20],
        )  # fmt: skip

    def placed(self, bicycle: BicycleState, before: Tracking) -> TrackState:
        """The look-up and the division use the step before, so that they need not wait for the physics."""
        place, bearing = self.places[index31(before.row)], self.bearings[index31(before.row)]
        x = bicycle.x_front - (_unpack(place, DRIFT_BITS, PLACE_BITS) * self.place_unit + self.origin[0])
        y = bicycle.y_front - (_unpack(place, DRIFT_BITS + PLACE_BITS, PLACE_BITS) * self.place_unit + self.origin[1])
        sin_lane = _unpack(bearing, DRIFT_BITS, DIRECTION_BITS) * DIRECTION_UNIT
        cos_lane = _unpack(bearing, DRIFT_BITS + DIRECTION_BITS, DIRECTION_BITS) * DIRECTION_UNIT
        curvature = _unpack(bearing, DRIFT_BITS + 2 * DIRECTION_BITS, CURVATURE_BITS) * CURVATURE_UNIT

        stretch, ahead = _stretch(curvature, before.offset), y * cos_lane - x * sin_lane
        offset = (x * cos_lane + y * sin_lane) + (0.5 * curvature * stretch) * (ahead * ahead)
        sin_circle, cos_circle = sin_lane + curvature * y, cos_lane + curvature * x
        sine = bicycle.sin_psi * cos_circle - bicycle.cos_psi * sin_circle
        cosine = bicycle.cos_psi * cos_circle + bicycle.sin_psi * sin_circle
        reach = ahead + NEARING * stretch * before.cosine
        rate = _unpack(place if reach >= 0 else bearing, 0, DRIFT_BITS) * (DRIFT_UNIT * stretch * stretch)
        drift = (rate * reach) * (reach * reach)

        rows, ends = stretch * self.rows_per_metre * ahead, self.ends
        row, lapped = before.row + 1 if rows > 0.5 else before.row - 1 if rows < -0.5 else before.row, before.lapped
        if row > ends.last:
            row, lapped = ends.after_last, lapped + ends.lap_metres
        if row < ends.first:
            row, lapped = ends.before_first, lapped - ends.lap_metres
        return TrackState(*(bicycle[:] + (offset, sine, cosine, curvature, drift, row, lapped)))  # noqa: RUF005


@inlined
def _stretch(curvature: float, offset: float) -> float:
    """The metres of the centre line that a metre of riding passes, which are more inside a bend."""
    return 1 / max(1 + curvature * offset, 0.125)


@inlined
def _unpack(word: int, first_bit: int, bits: int) -> float:
    return float(np.int32(word << 64 - first_bit - bits >> 64 - bits))


def _pack(*fields: tuple[Array, int]) -> Array:
    """Words from pairs of numbers and their width in bits, with the first pair in the lowest bits."""
    words = np.zeros(len(fields[0][0]), np.int64)
    for numbers, bits in reversed(fields):
        limit = 2 ** (bits - 1) - 1
        words = words << bits | np.clip(np.rint(numbers), -limit, limit).astype(np.int64) & 2 * limit + 1
    return constant(words)


def _drift_rates(line: CentreLine, reach: float) -> Array:
    """They are exact so many metres along the lane from each sample."""
    along = (np.arange(len(line.samples)) - 1) * line.spacing
    seen = line.seen_from(along, *line.at(along + reach).T)
    return np.asarray((-seen.real - 0.5 * line.samples[:, CURVATURE] * abs(seen) ** 2) / reach**3)


@lru_cache(32)
def track_dynamics(points: Points, closed: bool, half_lane: float) -> TrackDynamics:
    line = trace(points, closed)
    x, y, sine, cosine, curvature = line.samples.T
    origin = float(x[1]), float(y[1])
    unit = 2.0 ** (math.frexp(np.hypot(x - origin[0], y - origin[1]).max() + 1)[1] + 1 - PLACE_BITS)
    ahead, behind = (_drift_rates(line, reach) / DRIFT_UNIT for reach in (1.0, -1.0))
    places = _pack((ahead, DRIFT_BITS), ((x - origin[0]) / unit, PLACE_BITS), ((y - origin[1]) / unit, PLACE_BITS))
    direction = (sine / DIRECTION_UNIT, DIRECTION_BITS), (cosine / DIRECTION_UNIT, DIRECTION_BITS)
    bearings = _pack((behind, DRIFT_BITS), *direction, (curvature / CURVATURE_UNIT, CURVATURE_BITS))
    last = len(line.samples) - 1.0
    ends = Ends(1.0, last - 2, last - 2, 1.0, line.length) if closed else Ends(0.0, last, 0.0, last, 0.0)
    dynamics = TrackDynamics(half_lane, places, bearings, origin, unit, 1 / line.spacing, ends, ())
    front = {"x_front": x[1] - WHEELBASE * sine[1], "y_front": y[1] + WHEELBASE * cosine[1]}
    bicycle = UPRIGHT._replace(**front, x_back=x[1], y_back=y[1], sin_psi=sine[1], cos_psi=cosine[1])
    return dynamics._replace(first_state=settle(dynamics, bicycle, 1.0))


def settle(dynamics: TrackDynamics, bicycle: BicycleState, row: float) -> tuple[float, ...]:
    """The whole state of a bicycle that has been put down within a few metres of this row."""
    state = TrackState(*bicycle, 0.0, 0.0, 1.0, 0.0, 0.0, row, 0.0)
    for _ in range(12):
        before, state = state, dynamics.placed(bicycle, state)
        if state == before:
            break
    return tuple(map(float, state))
