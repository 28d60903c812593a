"""The Bicycle domain's settings."""

from typing import ClassVar

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.dynamics import BicycleDynamics
from reloclab.domains.bicycle.physics import BicycleState
from reloclab.domains.domain import Domain, Measure, discount_setting
from reloclab.settings import Settings, setting

BINS = {"theta": 6, "theta_dot": 4, "omega": 6, "omega_dot": 6, "omega_ddot": 4, "distance": 3, "wall": 2}
"""The variables that the learner sees and their numbers of bins. A state's number has them as digits, in this order."""


class Bicycle(Settings, Domain):
    lane_width: float = setting(4.0, "Lane width", "The width of the lane in metres.", gt=0, le=1e6)
    gamma: float = discount_setting(0.999)

    kind: ClassVar[str] = "bicycle"
    default_alpha: ClassVar[float] = 0.2
    measures: ClassVar[tuple[Measure, ...]] = ("successful_steps", "return")

    @property
    def discount(self) -> float:
        return self.gamma

    @property
    def state_count(self) -> int:
        return 3456 * 3 * 2

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(f"T {torque} d {shift}" for torque in ("-2", "0", "+2") for shift in ("-0.02", "0", "+0.02"))

    def dynamics(self) -> BicycleDynamics:
        return BicycleDynamics(self.lane_width / 2)

    def new_snapshots(self, count: int) -> Array:
        return np.zeros((count, len(BicycleState._fields)))

    def playable(self, snapshots: Array) -> Array:
        return np.asarray(abs(BicycleState(*snapshots.T).x_front) <= self.lane_width / 2)
