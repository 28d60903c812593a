"""Random tracks that can be ridden."""

import math

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.centre_line import CentreLine, Points, trace
from reloclab.domains.bicycle.checks import check_track
from reloclab.settings import Settings, setting

ROOM = 6.0
"""A lane of this width still passes the checks."""


class Recipe(Settings):
    seed: int = setting(1, "Seed", "Each number gives another track.", ge=0, le=2**63 - 1)
    closed: bool = setting(True, "Circuit", "A closed loop, or else a winding road.")
    radius: float = setting(8.0, "Tightest bend (m)", "The radius of the tightest bend, in metres.", ge=4, le=100)

    def points(self) -> Points:
        """They start at the origin and along +y, as the straight lane does."""
        random = np.random.default_rng(self.seed)
        while True:
            shape = _circuit(random) if self.closed else _road(random)
            line = self._trace(shape)[1]
            turn = np.exp(-1j * line.heading(0.0)) * 1.03 * self.radius / line.tightest_radius
            places = (shape - shape[0]) @ (1, 1j) * turn
            points, line = self._trace(np.column_stack([places.real, places.imag]).round(2))
            if self.radius <= line.tightest_radius and line.length <= 25 * self.radius and not check_track(line, ROOM):
                return points

    def _trace(self, shape: Array) -> tuple[Points, CentreLine]:
        points = tuple((x, y) for x, y in shape.tolist())
        return points, trace(points, self.closed)


def _circuit(random: np.random.Generator) -> Array:
    """A circle with a few waves in its radius."""
    angle = np.linspace(0, math.tau, 12, endpoint=False) * random.choice((-1, 1))
    waves = [random.uniform(0.15, 0.7) / count * np.cos(count * angle + random.uniform(0, 7)) for count in (2, 3, 4)]
    return np.asarray(30 * (1 + np.sum(waves, 0))[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]))


def _road(random: np.random.Generator) -> Array:
    heading = np.cumsum(random.uniform(-1.1, 1.1, 9))
    return np.asarray(np.cumsum(14 * np.column_stack([-np.sin(heading), np.cos(heading)]), axis=0))
