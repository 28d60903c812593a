"""The bicycle on a track. Near each sample, the centre line is taken to be the circle that fits it there."""

import math
from collections import namedtuple
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from reloclab.compiling import Array, constant, index31, inlined, part
from reloclab.domains.bicycle.centre_line import Points, trace
from reloclab.domains.bicycle.dynamics import (
    FAILURE_REWARD,
    NEAR_STEPS,
    NEARING_STEPS,
    UPRIGHT,
    act,
    ending_of,
    state_number,
)
from reloclab.domains.bicycle.physics import STRIDE, WHEELBASE, BicycleState
from reloclab.domains.domain import CUT

NEAR, NEARING = NEAR_STEPS * STRIDE, NEARING_STEPS * STRIDE
METRES, SHARE, PER_METRE = 2.0**-16, 2.0**-19, 2.0**-17
"""The units in which a sample's place, heading and curvature are packed."""


class Tracking(NamedTuple):
    """What a state on a track adds: the front tyre and the heading, seen from the nearest point of the centre line."""

    offset: float
    """Metres to the right."""
    sine: float
    cosine: float
    """As in a `Sighting`."""
    curvature: float
    row: float
    """The nearest sample. It moves by one at most in a step, so a rider cannot skip to another part of the track."""
    far_row: float
    """The sample nearest to where the rider would soon be by going straight on."""
    lapped: float
    """The metres in the whole laps so far."""


TrackState: Any = cast(Any, namedtuple)("TrackState", BicycleState._fields + Tracking._fields)
"""Flat, as the engine needs. It serves wherever either of the two is wanted."""


class Sighting(NamedTuple):
    """The front tyre and the heading, seen from the circle of one sample."""

    curvature: float
    ahead: float
    left: float
    sine: float
    cosine: float
    """Of the heading less the circle's, each times the tyre's distance from its middle, in radii."""


@part
class TrackDynamics(NamedTuple):
    half_lane: float
    packed: Array
    """Two words for each sample, since a vector's look-ups cost far more than its arithmetic."""
    origin: tuple[float, float]
    rows_per_metre: float
    last_row: float
    lap_rows: float
    lap_metres: float
    """Both are 0 on an open track."""
    first: tuple[float, ...]
    reward_floor: float = -math.inf

    def start(self, bits: int) -> TrackState:
        return TrackState(*self.first)

    def step(self, state: TrackState, action: int, bits: int) -> tuple[TrackState, float, int]:
        state = self.placed(act(state, action, bits), state)
        return state, 0.0, ending_of(state, state.offset, self.half_lane)

    def final_reward(self, ending: int, key: int) -> float:
        return FAILURE_REWARD

    def succeeded(self, ending: int) -> bool:
        return ending == CUT

    def observe(self, state: TrackState) -> int:
        here = Sighting(state.curvature, 0.0, -state.offset, state.sine, state.cosine)
        stays_near = self.stays(here, NEAR)
        stays_far = stays_near & self.clears_inner_edge(here) & self.stays(self.sight(state.far_row, state), NEARING)
        return state_number(state, int(stays_near) + int(stays_far), (state.offset >= 0) == (state.cosine >= 0))

    def variables(self, state: TrackState) -> tuple[float, ...]:
        heading_error = state.sine * _stretch(state.curvature, state.offset)
        return state.theta, state.theta_dot, state.omega, state.omega_dot, heading_error, state.offset

    def restore(self, snapshot: Array) -> TrackState:
        s = snapshot
        return TrackState(
            s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9], s[10], s[11], s[12], s[13],
            s[14], s[15], s[16], s[17], s[18], s[19], s[20],
        )  # fmt: skip

    def placed(self, bicycle: BicycleState, before: Tracking) -> TrackState:
        """Divisions and look-ups use the step before, so that they need not wait for the physics."""
        here = self.sight(before.row, bicycle)
        stretch = _stretch(here.curvature, before.offset)
        offset, rows = (
            here.curvature * stretch * 0.5 * here.ahead * here.ahead - here.left,
            stretch * self.rows_per_metre,
        )
        row, laps = self.move(before.row, min(max(rows * here.ahead, -1.0), 1.0))
        far_row, _ = self.move(before.row, rows * stretch * NEARING * before.cosine)
        row, lapped = min(max(row, 0.0), self.last_row), before.lapped + laps * self.lap_metres
        return TrackState(*(bicycle[:] + (offset, here.sine, here.cosine, here.curvature, row, far_row, lapped)))  # noqa: RUF005

    def sight(self, row: float, bicycle: BicycleState) -> Sighting:
        # This way round, a rider whose episode has long ended and whose numbers are NaN stays inside the table.
        row = min(row, self.last_row) if row > 0 else 0.0
        place, bearing = self.packed[index31(2 * row)], self.packed[index31(2 * row + 1)]
        x = bicycle.x_front - (_unpack(place, 0, 32) * METRES + self.origin[0])
        y = bicycle.y_front - (_unpack(place, 32, 32) * METRES + self.origin[1])
        sine, cosine = _unpack(bearing, 0, 21) * SHARE, _unpack(bearing, 21, 21) * SHARE
        curvature = _unpack(bearing, 42, 22) * PER_METRE
        sin_circle, cos_circle = sine + curvature * y, cosine + curvature * x
        return Sighting(
            curvature,
            y * cosine - x * sine,
            -x * cosine - y * sine,
            bicycle.sin_psi * cos_circle - bicycle.cos_psi * sin_circle,
            bicycle.cos_psi * cos_circle + bicycle.sin_psi * sin_circle,
        )

    def stays(self, seen: Sighting, metres: float) -> bool:
        """Whether the tyre is in the lane after going straight on. It compares squared radii, to spare a root."""
        half, side = self.half_lane, math.copysign(1.0, seen.curvature)
        squares = seen.ahead * seen.ahead + seen.left * seen.left + (metres * metres - half * half)
        inwards = side * (seen.left - 0.5 * seen.curvature * squares) + side * metres * seen.sine
        has_no_inner_edge = abs(seen.curvature) * half >= 1
        return (inwards >= -half) & ((inwards <= half) | has_no_inner_edge)

    def clears_inner_edge(self, seen: Sighting) -> bool:
        """A straight path can cut across it and come back. It is deepest where it runs parallel to the lane."""
        sharpness, towards = abs(seen.curvature), math.copysign(1.0, seen.curvature) * seen.sine
        return (towards <= 0) | (towards >= NEARING * sharpness) | (abs(seen.cosine) >= 1 - sharpness * self.half_lane)

    def move(self, row: float, rows: float) -> tuple[float, float]:
        """The row so many further on, and whether that is into the next lap (1) or the last (−1)."""
        row += np.rint(rows)
        laps = 1.0 if row > self.lap_rows else -1.0 if row < 1 else 0.0
        return row - laps * self.lap_rows, laps


@inlined
def _stretch(curvature: float, offset: float) -> float:
    """The metres of the centre line that a metre of riding passes, which are more inside a bend."""
    return 1 / max(1 + curvature * offset, 0.125)


@inlined
def _unpack(word: int, first_bit: int, bits: int) -> float:
    return float(np.int32(word << 64 - first_bit - bits >> 64 - bits))


def _pack(columns: Array, widths: tuple[int, ...]) -> Array:
    """A word for each row, with its first column in the lowest bits."""
    limits = 2 ** (np.array(widths) - 1) - 1
    whole = np.clip(np.rint(columns), -limits, limits).astype(np.int64)
    return np.asarray(np.bitwise_or.reduce((whole & 2 * limits + 1) << np.cumsum((0, *widths[:-1])), axis=1))


@lru_cache(32)
def track_dynamics(points: Points, closed: bool, half_lane: float) -> TrackDynamics:
    line = trace(points, closed)
    x, y, sine, cosine, _ = line.samples[1].tolist()
    units = (line.samples - (x, y, 0, 0, 0)) / (METRES, METRES, SHARE, SHARE, PER_METRE)
    packed = np.column_stack([_pack(units[:, :2], (32, 32)), _pack(units[:, 2:], (21, 21, 22))]).flatten()
    count = len(line.samples) - 3.0
    lap = (count, line.length) if closed else (0.0, 0.0)
    dynamics = TrackDynamics(half_lane, constant(packed), (x, y), 1 / line.spacing, count + 2, *lap, ())
    front = {"x_front": x - WHEELBASE * sine, "y_front": y + WHEELBASE * cosine}
    bicycle = UPRIGHT._replace(**front, x_back=x, y_back=y, sin_psi=sine, cos_psi=cosine)
    return dynamics._replace(first=settle(dynamics, bicycle, 1.0))


def settle(dynamics: TrackDynamics, bicycle: BicycleState, row: float) -> tuple[float, ...]:
    """The whole state of a bicycle that has been put down within a few metres of this row."""
    state = TrackState(*bicycle, 0.0, 0.0, 1.0, 0.0, row, row, 0.0)
    for _ in range(12):
        before, state = state, dynamics.placed(bicycle, state)
        if state == before:
            break
    return tuple(map(float, state))
