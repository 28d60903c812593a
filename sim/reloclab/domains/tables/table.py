"""A checked table of outcomes, from which the simulation's step and the solver's model both follow."""

import hashlib
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from reloclab.compiling import Array, constant
from reloclab.domains.domain import CONTINUES, MAX_ACTIONS, MAX_STATES
from reloclab.domains.solver.graph import reachable
from reloclab.domains.solver.model import Flags, Model
from reloclab.domains.tables.dynamics import FAILED, SUCCEEDED, TableDynamics
from reloclab.errors import InputError
from reloclab.settings import LARGEST_NUMBER

MAX_OUTCOMES = 50_000_000
_TOLERANCE = 1e-5


class Table:
    """Outcome i follows from pair `pairs[i]`, which is state × actions + action. The pairs come in rising order."""

    def __init__(
        self,
        actions: int,
        start: Array,
        terminal: Flags,
        pairs: Array,
        chances: Array,
        successors: Array,
        rewards: Array,
        ends: Flags,
    ) -> None:
        check_size(len(start), actions, len(pairs))
        self.states, self.actions, self.start, self.terminal = len(start), actions, start, terminal
        kept = (chances != 0) & ~terminal[pairs // actions]
        self.pairs, self.chances, self.rewards, self.ends = pairs[kept], chances[kept], rewards[kept], ends[kept]
        self.successors = successors[kept]
        self._check_start()
        self._check_outcomes()
        self.successors = self.successors.astype(np.int32)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # Leaves what is cached behind.
        return type(self), (self.actions, *self._arrays())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def _arrays(self) -> tuple[Array, ...]:
        return self.start, self.terminal, self.pairs, self.chances, self.successors, self.rewards, self.ends

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(f"{self.states} {self.actions}".encode())
        for array in self._arrays():
            digest.update((array + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def reachable(self) -> Flags:
        """The states in which an agent can come to act."""
        return reachable(self._without_goals)

    @property
    def possible(self) -> Flags:
        """For each outcome, whether it can happen."""
        possible: Flags = self.reachable[self.pairs // self.actions]
        return possible

    @cached_property
    def model(self) -> Model:
        """A table does not say which endings are goals. Of those that can happen, the best paid count as such."""
        best = self.rewards[self.ends & self.possible].max(initial=-np.inf)
        return self._without_goals._replace(successes=self.ends & (self.rewards >= best))

    @cached_property
    def _without_goals(self) -> Model:
        pairs = self.states * self.actions
        first = np.searchsorted(self.pairs, np.arange(pairs + 1)).astype(np.int32)
        chances, largest = self.chances / np.bincount(self.pairs, self.chances)[self.pairs], np.zeros(pairs)
        np.maximum.at(largest, self.pairs, chances)
        starts = np.flatnonzero(self.start).astype(np.int32)
        return Model(
            first=first,
            successors=self.successors,
            kinds=np.arange(len(chances), dtype=np.int32),
            lines=first,
            chances=chances[:, None],
            likely=(chances >= largest[self.pairs] / 2)[:, None],
            rewards=self.rewards,
            ends=self.ends,
            successes=self.ends,
            acts=~self.terminal,
            starts=starts,
            start_chances=self.start[starts] / self.start.sum(),
            actions=self.actions,
            discount=1.0,
            reward_floor=-math.inf,
        )

    @cached_property
    def dynamics(self) -> TableDynamics:
        # A terminal state's rows are empty. A step from there takes the next row's first outcome, and is never used.
        model, nothing = self.model, np.zeros(len(self.model.starts))
        row_starts = np.append(model.first, len(model.successors) + len(model.starts)).astype(np.int64)
        totals = np.cumsum(np.concatenate([[0], model.chances[:, 0], model.start_chances]))
        endings = np.where(model.ends, np.where(model.successes, SUCCEEDED, FAILED), CONTINUES)
        arrays = (
            row_starts,
            (totals[1:] - totals[row_starts[:-1]].repeat(np.diff(row_starts))) * 2.0**32,
            np.append(model.successors, model.starts).astype(np.uint32),
            np.append(model.rewards, nothing),
            np.append(endings, nothing).astype(np.uint8),
        )
        return TableDynamics._make([*map(constant, arrays), self.states, self.actions, -math.inf])

    def _check_start(self) -> None:
        start = self.start
        _refuse(~(start >= 0), lambda state: f"start[{state}]: {start[state]:g} is not a chance")
        if not abs(start.sum() - 1) <= _TOLERANCE:
            raise InputError(f"start: the chances must add up to 1, not {start.sum():.8g}")
        _refuse(
            (start > 0) & self.terminal, lambda state: f"start[{state}]: an episode cannot start in a terminal state"
        )

    def _check_outcomes(self) -> None:
        def row(name: str, pair: int) -> str:
            return _name_row(name, pair, self.actions)

        pairs, chances, successors, rewards = self.pairs, self.chances, self.successors, self.rewards
        _refuse(~(chances > 0), lambda at: f"{row('P', pairs[at])}: {chances[at]:g} is not a chance")
        _refuse(
            ~((successors >= 0) & (successors < self.states) & (successors % 1 == 0)),
            lambda at: f"{row('P', pairs[at])}: there is no state {successors[at]:g}",
        )
        _refuse(~(abs(rewards) <= LARGEST_NUMBER), lambda at: bad_reward(pairs[at], self.actions, rewards[at]))
        sums = np.bincount(pairs, chances, self.states * self.actions)
        _refuse(
            ~(abs(sums - 1) <= _TOLERANCE) & ~self.terminal.repeat(self.actions),
            lambda pair: f"{row('P', pair)}: the chances must add up to 1, not {sums[pair]:.8g}",
        )


def check_size(states: int, actions: int, outcomes: int = 0) -> None:
    sizes = {"states": (states, MAX_STATES), "actions": (actions, MAX_ACTIONS), "outcomes": (outcomes, MAX_OUTCOMES)}
    for name, (count, limit) in sizes.items():
        if count > limit:
            raise InputError(f"the table has {count:,} {name}, and the limit is {limit:,}")
    if not states or not actions:
        raise InputError("a table needs at least one state and one action")


def _name_row(array: str, pair: int, actions: int) -> str:
    state, action = divmod(pair, actions)
    return f"{array}[{state}, {action}] (state {state}, action {action})"


def bad_reward(pair: int, actions: int, reward: float) -> str:
    return f"{_name_row('R', pair, actions)}: a reward must be a number within ±{LARGEST_NUMBER:g}, not {reward:g}"


def _refuse(wrong: Flags, explain: Callable[[int], str]) -> None:
    if wrong.any():
        raise InputError(explain(int(wrong.argmax())))
