"""A grid world: a map that can be played."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain, Problem, Suggestion
from reloclab.domains.grid import outcomes as table
from reloclab.domains.grid.dynamics import GridDynamics, grid_dynamics
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.model import model_of
from reloclab.domains.grid.numbering import Numbering, number_states, plain_states
from reloclab.domains.grid.outcomes import Outcomes
from reloclab.domains.grid.picture import draw_map
from reloclab.domains.grid.problems import can_end, find_policy_problems, find_problems
from reloclab.domains.grid.rules import MOVE_NAMES, Rules
from reloclab.domains.grid.states import Situation, States
from reloclab.domains.grid.suggestion import suggest_settings
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.words import describe_step
from reloclab.domains.pictures import Axes
from reloclab.domains.solver.model import Model
from reloclab.domains.solver.solution import Solution
from reloclab.errors import InputError, never

_LARGEST_PICTURE = 10**8
_ENDING_NAMES = {
    table.AT_GOAL_A: "reached goal A",
    table.AT_GOAL_B: "reached goal B",
    table.PUNISHED: "was punished",
    table.AT_OWN_GOAL: "reached a goal",
    table.FAILED: "failed",
    table.BOXES_PLACED: "put every box on a target",
}


class GridWorld(Layout, Domain):
    """A map with its rules. State (situation · height + y) · width + x is the tile at (x, y).

    With boxes, or where that would pass the limit, only the states that can be reached have a number.
    """

    kind = "grid"
    title = "Grid world"

    _versions: tuple[Layout, ...] = ()
    """The timed versions whose numbering it shares, if that is not the one that it would have alone."""
    _version = 0
    _numbered: Numbering | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GridWorld) and super().__eq__(other) and self._versions == other._versions

    __hash__ = Layout.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"_versions": self._versions, "_version": self._version}

    @property
    def settings(self) -> Rules:
        return self.rules

    @property
    def discount(self) -> float:
        return self.rules.gamma

    @property
    def action_names(self) -> tuple[str, ...]:
        return MOVE_NAMES

    # The outcome table

    def number_states(self, cancelled: Callable[[], bool] = never) -> Numbering:
        """Find the states and where every move leads, once. With many situations, this takes a second or two."""
        if self._numbered is None:
            self._numbered = number_states(self._versions or (self,), cancelled)
        return self._numbered

    @property
    def outcomes(self) -> Outcomes:
        return self.number_states().outcomes[self._version]

    def dynamics(self) -> GridDynamics:
        return self._dynamics

    @cached_property
    def _dynamics(self) -> GridDynamics:
        return grid_dynamics(self.outcomes, self.rules)

    def model(self, cancelled: Callable[[], bool] = never) -> Model:
        self.number_states(cancelled)
        return model_of(self.outcomes, self.states, self.rules, cancelled)

    def intended_successors(self, states: Array, goal: int = 0) -> tuple[Array, Array]:
        """Where each action leads without a slip, and whether it ends the episode, indexed [row of `states`, action].

        `goal` is the hidden one, if any. A teleport with several destinations leads to the first.
        """
        outcomes = self.outcomes
        entries = outcomes.table[states << outcomes.hidden_bits | goal & outcomes.hidden_bits, : len(MOVE_NAMES)]
        rows = (entries >> outcomes.shift).astype(np.int64)
        successors, chosen = rows >> outcomes.hidden_bits, rows >= len(outcomes.table)
        successors[chosen] = outcomes.destinations[rows[chosen] - len(outcomes.table) + 1]
        return successors, entries & table.ENDING_MASK > 0

    # States

    @cached_property
    def states(self) -> States:
        return self.number_states().states if self._versions or self.has_situations else plain_states(self)

    @property
    def state_count(self) -> int:
        return self.states.count

    @property
    def situation_count(self) -> int:
        return self.states.situation_count

    @property
    def start_situation(self) -> int:
        return self.number_states().start_situations[self._version] if self._versions else 0

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of the arrays that `on_map` gives."""
        return self.situation_count, self.height, self.width

    @property
    def can_act(self) -> Array:
        return self.outcomes.can_act

    def situation(self, number: int) -> Situation:
        return self.states.situation(int(number), self._version)

    def states_in(self, situation: int) -> Array:
        """The state at each [y, x], or −1."""
        return self.states.within(situation)

    def locate_states(self, states: Array) -> tuple[Array, Array, Array]:
        """The situation, y and x of one state or of many."""
        return self.states.locate(states)

    def locate(self, snapshots: Array) -> tuple[Array, Array, Array]:
        """The situation, y and x of one snapshot or of many."""
        return self.states.locate(snapshots[..., 0] >> self.states.hidden_bits)

    def on_map(self, by_state: Array, blank: float = np.nan) -> Array:
        """Anything with an entry for each state, indexed [situation, y, x]."""
        if self.states.places is not None:
            if (size := int(np.prod(self.shape))) > _LARGEST_PICTURE:
                raise InputError(f"{self.situation_count:,} situations are too many to lay out at once: use states_in")
            spread = np.full((size, *by_state.shape[1:]), blank, by_state.dtype)
            spread[self.states.places], by_state = by_state, spread
        return by_state.reshape(*self.shape, *by_state.shape[1:])

    def new_snapshots(self, count: int) -> Array:
        return np.zeros((count, 1), np.uint32)

    def active_goal(self, snapshot: Array) -> str:
        """Which goals pay in the snapshot's episode: "a", "b" or "both"."""
        return ("a", "b")[snapshot[0] & 1] if self.rules.hides_goal else self.rules.active_goals

    def are_states(self, snapshots: Array) -> bool:
        return bool((snapshots < self.state_count << self.states.hidden_bits).all())

    def playable(self, snapshots: Array) -> Array:
        return np.asarray(self.outcomes.playable[snapshots[:, 0]])

    def shares_states_with(self, other: Domain) -> bool:
        return isinstance(other, GridWorld) and self.states.agree_with(other.states)

    def numbered_with(self, later: Sequence[Domain]) -> tuple[Domain, ...]:
        worlds = [world for world in (self, *later) if isinstance(world, GridWorld)]
        if len(worlds) <= len(later) or any(world.tiles.shape != self.tiles.shape for world in worlds):
            raise InputError(f"a change must keep the map's size, which is {self.width:,} × {self.height:,} tiles")
        if not later or all(not world.has_situations and self.shares_states_with(world) for world in worlds):
            return tuple(worlds)
        layouts = tuple(Layout(world.tiles, world.rules, world.kinds) for world in worlds)
        versions = tuple(world.changed() for world in worlds)
        for number, version in enumerate(versions):
            version._versions, version._version = layouts, number
        return versions

    def suggestion(self) -> Suggestion:
        return self._suggestion

    @cached_property
    def _suggestion(self) -> Suggestion:
        return suggest_settings(self)

    # Checks

    def check_ready(self) -> None:
        if not len(self.start_cells):
            raise InputError(f"the map has no start tile ({Tile.START.symbol})")

    def problems(self, cancelled: Callable[[], bool] = never) -> list[Problem]:
        return find_problems(self, self.number_states, cancelled)

    def policy_problems(self, solution: Solution) -> list[Problem]:
        return find_policy_problems(self, self.states, solution)

    @cached_property
    def can_end(self) -> bool:
        return can_end(self)

    # Words and columns

    @property
    def summary(self) -> str:
        return f"A map of {self.width:,} × {self.height:,} tiles, on which the agent moves up, right, down or left."

    @property
    def ending_names(self) -> Mapping[int, str]:
        return _ENDING_NAMES

    def draw(self, axes: Axes, q: Array | None = None) -> bool:
        return draw_map(axes, self, None if q is None else self.states_in(self.start_situation), q)

    def describe_state(self, snapshot: Array) -> str:
        _, y, x = self.locate(snapshot)
        return f"({x}, {y})"

    def describe_step(self, before: Array, action: int, after: Array) -> str:
        return describe_step(self, self.states, self.outcomes, int(before[0]), int(action), int(after[0]))

    def solution_columns(self, states: Array) -> dict[str, Array]:
        situations, y, x = self.locate_states(states)
        present, which = np.unique(situations, return_inverse=True)
        names = np.array([self.situation(number).name for number in present.tolist()], object)
        return {"x": x, "y": y, "memory": names[which]}

    def state_columns(self, snapshots: Array) -> dict[str, Array]:
        return self.solution_columns(snapshots[:, 0] >> self.states.hidden_bits)

    def observed_columns(self, states: Array) -> dict[str, Array]:
        situation, y, x = self.locate_states(states)
        named = {"memory": self.solution_columns(states)["memory"]} if self.has_situations else {}
        return {"x": x, "y": y, "memory_index": situation, **named}
