"""A slice through the bicycle's states: two variables run over their bins while the rest stand still."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle import dynamics
from reloclab.domains.bicycle.physics import BicycleState
from reloclab.domains.bicycle.world import Bicycle, LanePlace

TITLES = {
    "omega": "Lean",
    "omega_dot": "Lean rate",
    "omega_ddot": "Lean acceleration",
    "theta": "Steer",
    "theta_dot": "Steer rate",
    "offset": "Offset",
    "heading_error": "Heading",
}
_UNITS = {"omega_dot": "rad/s", "theta_dot": "rad/s", "omega_ddot": "rad/s²", "offset": "m"}
_EDGES = {
    "omega": dynamics.OMEGA_EDGES,
    "omega_dot": dynamics.OMEGA_DOT_EDGES,
    "omega_ddot": dynamics.OMEGA_DDOT_EDGES,
    "theta": dynamics.THETA_EDGES,
    "theta_dot": dynamics.THETA_DOT_EDGES,
    "heading_error": (0.3, 0.8),
}


class Axis(NamedTuple):
    variable: str
    edges: Array
    """The learner's own where it has them. It sees position and heading only through D and W."""

    @classmethod
    def of(cls, variable: str, world: Bicycle) -> "Axis":
        positive = np.array(_EDGES.get(variable) or (0.3 * world.lane_width, 0.4 * world.lane_width))
        return cls(variable, np.concatenate([-positive[::-1], [0], positive]))

    @property
    def label(self) -> str:
        return f"{TITLES[self.variable]} ({_UNITS.get(self.variable, 'rad')})"

    @property
    def samples(self) -> Array:
        """A value inside each bin."""
        outer = 1.2 * self.edges[-1]
        return np.array([-outer, *(self.edges[:-1] + self.edges[1:]) / 2, outer])

    def bin_of(self, world: Bicycle, snapshot: Array) -> int:
        return int(np.searchsorted(self.edges, world.state_columns(snapshot[None])[self.variable][0], "right"))

    def put(self, world: Bicycle, snapshot: Array, value: float) -> Array:
        if self.variable in LanePlace._fields:
            place = world.lane_places(snapshot)._replace(**{self.variable: np.array(value)})
            return world.put(snapshot, *map(float, place))
        changed = snapshot.copy()
        changed[BicycleState._fields.index(self.variable)] = value
        return changed


class Slice(NamedTuple):
    world: Bicycle
    across: Axis
    up: Axis
    around: Array

    def snapshots(self) -> Array:
        """A row for each cell, along `across` first."""
        rows = [self.up.put(self.world, self.around, value) for value in self.up.samples]
        return np.array([self.across.put(self.world, row, value) for row in rows for value in self.across.samples])

    def cell_of(self, snapshot: Array) -> tuple[int, int]:
        return self.up.bin_of(self.world, snapshot), self.across.bin_of(self.world, snapshot)
