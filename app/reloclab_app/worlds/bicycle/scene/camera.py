"""Where the scene is seen from."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reloclab_app.worlds.bicycle.scene.scene import Scene
from reloclab_app.worlds.bicycle.scene.sky import HORIZON
from reloclab_app.worlds.bicycle.scene.space import Floats, cross, moved, unit

FIELD_OF_VIEW = math.radians(40)
NEAREST = 0.3


class Orbit(NamedTuple):
    bearing: float
    """The direction of looking, in degrees to the left of the lane's."""
    elevation: float
    distance: float


ORBITS = {
    "Chase": Orbit(12, 14, 4.5),
    "Side": Orbit(90, 6, 3.9),
    "Top": Orbit(90, 90, 8),
    "Free": Orbit(140, 14, 4.2),
}


@dataclass
class Camera:
    """Every camera keeps the bicycle in the middle and turns with the lane. The chase camera also swings behind it."""

    name: str = "Chase"
    orbit: Orbit = ORBITS["Chase"]
    _swing: float = 0.0

    def choose(self, name: str) -> None:
        self.name, self.orbit, self._swing = name, ORBITS[name], 0.0

    def turn(self, across: float, up: float) -> None:
        """Turning any camera, by degrees, makes it the free one."""
        bearing, elevation, distance = self.orbit
        self.place(Orbit(bearing + self._swing + across, elevation + up, distance))
        self.name, self._swing = "Free", 0.0

    def zoom(self, factor: float) -> None:
        self.place(self.orbit._replace(distance=self.orbit.distance / factor))

    def place(self, orbit: Orbit) -> None:
        self.orbit = Orbit(orbit.bearing % 360, min(max(orbit.elevation, 1), 90), min(max(orbit.distance, 2), 40))

    def follow(self, scene: Scene, seconds: float) -> None:
        """Lag behind the heading, or the picture would shake with every wobble."""
        if self.name == "Chase":
            behind = math.remainder(math.degrees(scene.pose.heading - scene.lane_heading) - self._swing, 360)
            self._swing += behind * (1 - math.exp(-seconds / 1.2))

    def frame(self, scene: Scene, aspect: float) -> tuple[Floats, Floats]:
        """The eye's position, and the transform from the world to the picture."""
        bearing = scene.lane_heading + math.radians(self.orbit.bearing + self._swing)
        elevation = math.radians(self.orbit.elevation)
        right = np.array([math.cos(bearing), math.sin(bearing), 0])
        back = unit((math.sin(bearing), -math.cos(bearing), math.tan(elevation)))
        eye = np.add(scene.pose.centre, (0, 0, 0.85)) + self.orbit.distance * back
        view = np.eye(4)
        view[:3, :3] = right, cross(back, right), back
        # A tall view widens, so that the whole bicycle still fits.
        zoom, farthest = min(aspect, 1) / math.tan(FIELD_OF_VIEW / 2), 2 * HORIZON
        lens = np.diag([zoom / aspect, zoom, (farthest + NEAREST) / (NEAREST - farthest), 0])
        lens[2, 3], lens[3, 2] = 2 * farthest * NEAREST / (NEAREST - farthest), -1
        return eye, lens @ view @ moved(-eye)
