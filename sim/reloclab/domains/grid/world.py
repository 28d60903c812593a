"""A grid world: a map that can be played."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.domains.grid.dynamics import GridDynamics, grid_dynamics
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.outcomes import AT_GOAL_A, AT_GOAL_B, PUNISHED, Outcomes, tabulate
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile
from reloclab.errors import InputError


class GridWorld(Layout, Domain):
    """A map with its rules. It may be unfinished. State (memory · height + y) · width + x is the tile at (x, y)."""

    kind = "grid"
    title = "Grid world"
    default_alpha = 0.7

    @property
    def settings(self) -> Rules:
        return self.rules

    @property
    def shape(self) -> tuple[int, int, int]:
        """Reshapes anything with an entry per state to [memory, y, x]."""
        return len(self.rules.memories), self.height, self.width

    @property
    def discount(self) -> float:
        return self.rules.gamma

    @property
    def state_count(self) -> int:
        return len(self.rules.memories) * self.tiles.size

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("up", "right", "down", "left")

    @cached_property
    def outcomes(self) -> Outcomes:
        return tabulate(self.tiles, self.rules)

    def dynamics(self) -> GridDynamics:
        return grid_dynamics(self.outcomes, self.rules)

    def new_snapshots(self, count: int) -> Array:
        return np.zeros((count, 1), np.uint32)

    def locate(self, snapshots: Array) -> tuple[Array, Array, Array]:
        """The memory, y and x of one snapshot or of many."""
        memory, y, x = np.unravel_index(snapshots[..., 0] >> self.rules.hides_goal, self.shape)
        return memory, y, x

    def active_goal(self, snapshot: Array) -> str:
        """Which goals pay in the snapshot's episode: "a", "b" or "both"."""
        return ("a", "b")[snapshot[0] & 1] if self.rules.hides_goal else self.rules.active_goals

    def shares_states_with(self, other: Domain) -> bool:
        return (
            isinstance(other, GridWorld)
            and other.shape == self.shape
            and other.rules.hides_goal == self.rules.hides_goal
        )

    def playable(self, snapshots: Array) -> Array:
        _, y, x = self.locate(snapshots)
        tiles = self.tiles[y, x]
        if self.rules.hides_goal:
            on_active_goal = tiles == Tile.GOAL_A + (snapshots[:, 0] & 1)
        else:
            goals = {"a": [Tile.GOAL_A], "b": [Tile.GOAL_B]}.get(self.rules.active_goals, [Tile.GOAL_A, Tile.GOAL_B])
            on_active_goal = np.isin(tiles, goals)
        return np.asarray(~(np.isin(tiles, [Tile.WALL, Tile.PUNISHMENT]) | on_active_goal))

    def check_ready(self) -> None:
        if not (self.tiles == Tile.START).any():
            raise InputError(f"the map has no start tile ({Tile.START.symbol})")

    def are_states(self, snapshots: Array) -> bool:
        return bool((snapshots < self.state_count << self.rules.hides_goal).all())

    @property
    def summary(self) -> str:
        return f"A map of {self.width:,} × {self.height:,} tiles, on which the agent moves up, right, down or left."

    @property
    def has_goal(self) -> bool:
        return any(kind.ends == "goal" or kind.box for kind in self.used)

    @property
    def ending_names(self) -> Mapping[int, str]:
        return {AT_GOAL_A: "reached goal A", AT_GOAL_B: "reached goal B", PUNISHED: "was punished"}

    def describe_state(self, snapshot: Array) -> str:
        _, y, x = self.locate(snapshot)
        return f"({x}, {y})"

    def state_columns(self, snapshots: Array) -> dict[str, Array]:
        memory, y, x = self.locate(snapshots)
        return {"x": x, "y": y, "memory": np.array(self.rules.memories)[memory]}

    def observed_columns(self, states: Array) -> dict[str, Array]:
        memory, y, x = np.unravel_index(states, self.shape)
        return {"x": x, "y": y, "memory_index": memory}
