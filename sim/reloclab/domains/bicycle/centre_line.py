"""The centre of a lane: a cubic spline through a track's points, sampled evenly along its length."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, constant

Points = tuple[tuple[float, float], ...]

SPACING = 0.25
"""The most metres between two samples."""
X, Y, SINE, COSINE, CURVATURE = range(5)
"""A sample's columns. The heading runs from +y towards −x, like the bicycle's. Left bends have positive curvature."""


class CentreLine(NamedTuple):
    samples: Array
    """From one spacing before the start to one after the end. Those two continue a loop, or else are straight."""
    spacing: float
    length: float
    closed: bool
    knots: Array
    """How far along each of the track's points is."""

    @property
    def tightest_radius(self) -> float:
        return 1 / sharpest if (sharpest := float(abs(self.samples[:, CURVATURE]).max())) else math.inf

    def at(self, along: Array | float, offset: Array | float = 0.0) -> Array:
        """The (x, y) of the places so many metres along the lane, and so many to the right of its centre."""
        sample, beyond = self._sample_near(along)
        heading, offset = self.heading(along), np.asarray(offset)
        halfway = np.arctan2(sample[SINE], sample[COSINE]) + beyond * sample[CURVATURE] / 2
        x = sample[X] - beyond * np.sin(halfway) + offset * np.cos(heading)
        y = sample[Y] + beyond * np.cos(halfway) + offset * np.sin(heading)
        return np.stack([x, y], -1)

    def heading(self, along: Array | float) -> Array:
        sample, beyond = self._sample_near(along)
        return np.asarray(np.arctan2(sample[SINE], sample[COSINE]) + beyond * sample[CURVATURE])

    def curvature(self, along: Array | float) -> Array:
        return np.asarray(self._sample_near(along)[0][CURVATURE])

    def seen_from(self, along: Array | float, x: Array, y: Array) -> Array:
        """Points as complex numbers, in metres to the right of the line there and metres ahead."""
        return np.asarray((x + 1j * y - self.at(along) @ (1, 1j)) * np.exp(-1j * self.heading(along)))

    def stations(self, step: float = SPACING) -> Array:
        """Distances from the start to the end, evenly spread and at most a step apart."""
        return np.linspace(0, self.length, math.ceil(self.length / step) + 1)

    def row_near(self, along: Array | float) -> Array:
        return np.asarray(np.clip(np.rint(self._in_lap(along) / self.spacing) + 1, 0, len(self.samples) - 1), int)

    def _in_lap(self, along: Array | float) -> Array:
        return np.asarray(np.mod(along, self.length) if self.closed else along)

    def _sample_near(self, along: Array | float) -> tuple[Array, Array]:
        """Its columns, and the distance that remains from it."""
        row = self.row_near(along)
        return self.samples.T[:, row], self._in_lap(along) - (row - 1) * self.spacing


@lru_cache(32)
def trace(points: Points, closed: bool) -> CentreLine:
    """The spline is by chord length: natural at open ends, and periodic in a loop."""
    from scipy.integrate import cumulative_trapezoid
    from scipy.interpolate import CubicSpline

    corners = np.array(points + points[:1] * closed)
    chords = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
    spline = CubicSpline(chords, corners, bc_type="periodic" if closed else "natural")
    fine = np.linspace(0, chords[-1], 1000 + int(4 * chords[-1] / SPACING))
    along = cumulative_trapezoid(np.hypot(*spline(fine, 1).T), fine, initial=0)
    length = float(along[-1])
    count = max(math.ceil(length / SPACING), 8)
    spacing = length / count

    # Every other place is a sample. Those between give its curvature, which so stays finite even at a cusp.
    wanted = np.arange(-3, 2 * count + 4) * spacing / 2
    within = np.mod(wanted, length) if closed else np.clip(wanted, 0, length)
    parameter = np.interp(within, along, fine)
    dx, dy = spline(parameter, 1).T
    heading = np.unwrap(np.arctan2(-dx, dy))
    sine, cosine, beyond = np.sin(heading), np.cos(heading), (wanted - within) * (not closed)
    x, y = spline(parameter).T + beyond * (-sine, cosine)
    samples = np.column_stack([x[1::2], y[1::2], sine[1::2], cosine[1::2], np.diff(heading[::2]) / spacing])
    knots = np.interp(chords[: len(points)], fine, along)
    return CentreLine(constant(samples), spacing, length, closed, constant(knots))


def straight_line() -> CentreLine:
    """The paper's lane, along +y."""
    samples = np.array([(0, y, 0, 1, 0) for y in (-1, 0, 1, 2)], float)
    return CentreLine(constant(samples), 1.0, 1.0, False, constant(np.zeros(0)))
