"""What one picture shows, in 3D or in 2D."""

from typing import NamedTuple

import numpy as np

from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.worlds.bicycle.scene.pose import Pose
from reloclab_app.worlds.bicycle.scene.space import Floats

OWN_JERSEY, GHOST, ALARM = "#f5c518", "#8ff0ff", "#ff2e2e"
TRAIL_COLOURS = {1: "#23262d", 0: "#ffd24a"}
"""By tyre, in the order of painting: the back one's, and then the front one's."""


class Scene(NamedTuple):
    pose: Pose
    world: Bicycle
    along: float
    """How far along the lane the front tyre is."""
    jersey: str
    trails: Floats = np.zeros((0, 2, 2, 2))
    """Short lines, indexed [line, start or end, front or back tyre, x or y]."""
    ghost: Pose | None = None
    """Where the agent was when it last relocated."""
    crossed: int = 0
    """The side on which the rider has left the lane: 1 for the right, −1 for the left."""

    @property
    def lane_heading(self) -> float:
        return float(self.world.centre_line.heading(self.along))

    def crossed_kerb(self, offset: float) -> Floats:
        """Points along the stretch of it by the rider, so far from the lane's centre."""
        return self.world.centre_line.at(self.along + np.linspace(-2, 2, 9), self.crossed * offset)
