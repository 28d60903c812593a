"""Where the scene is seen from."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reloclab.domains.bicycle.physics import BicycleState
from reloclab_app.worlds.bicycle.scene.scenery import HORIZON
from reloclab_app.worlds.bicycle.scene.space import Floats, cross, moved, unit

FIELD_OF_VIEW = math.radians(40)
NEAREST = 0.3


class Orbit(NamedTuple):
    bearing: float
    """The direction of looking, in degrees from +y towards −x."""
    elevation: float
    distance: float


ORBITS = {
    "Chase": Orbit(14, 12, 4.2),
    "Side": Orbit(90, 6, 3.9),
    "Top": Orbit(90, 90, 8),
    "Free": Orbit(140, 14, 4.2),
}


@dataclass
class Camera:
    """Every camera keeps the bicycle in the middle. The chase camera also swings round behind it."""

    name: str = "Chase"
    orbit: Orbit = ORBITS["Chase"]
    _swing: float = 0.0

    def choose(self, name: str) -> None:
        self.name, self.orbit, self._swing = name, ORBITS[name], 0.0

    def turn(self, across: float, up: float) -> None:
        """Turning any camera, by degrees, makes it the free one."""
        bearing, elevation, distance = self.orbit
        self.orbit = Orbit(bearing + self._swing + across, min(max(elevation + up, 1), 90), distance)
        self.name, self._swing = "Free", 0.0

    def zoom(self, factor: float) -> None:
        self.orbit = self.orbit._replace(distance=min(max(self.orbit.distance / factor, 2), 40))

    def follow(self, state: BicycleState, seconds: float) -> None:
        """Lag behind the heading, or the picture would shake with every wobble."""
        if self.name == "Chase":
            behind = math.remainder(math.degrees(math.atan2(state.sin_psi, state.cos_psi)) - self._swing, 360)
            self._swing += behind * (1 - math.exp(-seconds / 1.2))

    def frame(self, centre: Floats, aspect: float) -> tuple[Floats, Floats]:
        """The eye's position, and the transform from the world to the picture."""
        bearing, elevation = math.radians(self.orbit.bearing + self._swing), math.radians(self.orbit.elevation)
        right = np.array([math.cos(bearing), math.sin(bearing), 0])
        back = unit((math.sin(bearing), -math.cos(bearing), math.tan(elevation)))
        eye = np.add(centre, (0, 0, 0.85)) + self.orbit.distance * back
        view = np.eye(4)
        view[:3, :3] = right, cross(back, right), back
        # A tall view widens, so that the whole bicycle still fits.
        zoom, farthest = min(aspect, 1) / math.tan(FIELD_OF_VIEW / 2), 2 * HORIZON
        lens = np.diag([zoom / aspect, zoom, (farthest + NEAREST) / (NEAREST - farthest), 0])
        lens[2, 3], lens[3, 2] = 2 * farthest * NEAREST / (NEAREST - farthest), -1
        return eye, lens @ view @ moved(-eye)
