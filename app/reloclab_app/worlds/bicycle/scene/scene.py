"""What one picture shows, in 3D or in 2D."""

from typing import NamedTuple

from reloclab_app.worlds.bicycle.scene.pose import Pose
from reloclab_app.worlds.bicycle.scene.space import Floats

FRONT_TRACK, BACK_TRACK, GHOST, ALARM = "#ffd24a", "#23262d", "#8ff0ff", "#ff2e2e"


class Scene(NamedTuple):
    pose: Pose
    half_lane: float
    jersey: str
    tracks: Floats
    """Short lines, indexed [line, start or end, front or back tyre, x or y]."""
    ghost: Pose | None = None
    """Where the agent was when it last relocated."""
    left_lane: bool = False
