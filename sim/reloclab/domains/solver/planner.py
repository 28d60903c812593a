"""Planning that can go back, and that keeps the figures for a plot of its error."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reloclab.domains.solver.model import Flags, Floats, Model
from reloclab.domains.solver.planning import Algorithm, PlanningState
from reloclab.domains.solver.solution import policy_values, solve
from reloclab.errors import never, stop_if

_HISTORY_BYTES, _LONGEST_HISTORY = 2**28, 5000
MOST_STATES_SOLVED = 100_000
"""In a larger world the exact values would hold up the first sweep, so there is no error to plot."""


class Point(NamedTuple):
    """The figures after one move."""

    sweeps: int
    change: float
    error: float
    """The largest distance from the exact values that are finite, or not a number."""
    improvements: int


class Planner:
    """One thread at a time may use it. A move that is cancelled leaves it as it was."""

    def __init__(self, model: Model, algorithm: Algorithm, policy: Flags | None = None) -> None:
        self.plan = PlanningState.begin(model, algorithm, policy)
        self.first_policy = self.plan.policy
        self.points: list[Point] = []
        self.altered = False
        """Whether the rules or the policy changed on the way, so that sweeping again would not lead here."""
        self._earlier: deque[PlanningState] = deque(
            maxlen=min(_HISTORY_BYTES // (12 * len(model.acts)), _LONGEST_HISTORY)
        )
        self._exact: tuple[Model, Flags | None, Floats] | None = None

    @property
    def can_go_back(self) -> bool:
        return bool(self.plan.updated or self._earlier)

    def restart(self, algorithm: Algorithm | None = None) -> None:
        self.plan = PlanningState.begin(self.plan.model, algorithm or self.plan.algorithm, self.first_policy)
        self.points, self.altered = [], False
        self._earlier.clear()

    def sweep(self, cancelled: Callable[[], bool] = never) -> None:
        self._move_to(self.plan.sweep(), cancelled)

    def step(self, states: int = 1, cancelled: Callable[[], bool] = never) -> None:
        self._move_to(self.plan.step(states), cancelled)

    def sweep_to(self, sweeps: int, improvements: int = 0, cancelled: Callable[[], bool] = never) -> None:
        while self.plan.sweeps < sweeps or (self.plan.improvements < improvements and self.plan.improves_next):
            stop_if(cancelled)
            self.sweep(cancelled)

    def next_policy(self, cancelled: Callable[[], bool] = never) -> None:
        """In policy iteration, finish evaluating the policy, and improve it if it can be."""
        wanted = self.plan.improvements + 1
        while self.plan.algorithm == "policy_iteration" and self.plan.improvements < wanted and not self.plan.finished:
            stop_if(cancelled)
            self.sweep(cancelled)

    def sweep_back(self) -> None:
        if self.plan.updated:
            self.plan = replace(self.plan, updated=0)
        elif self._earlier:
            earlier, now = self._earlier.pop(), self.plan
            # The world and a painted policy are the user's, and stay as they are now.
            policy = now.policy if now.algorithm == "policy_evaluation" else earlier.policy
            unchanged = earlier.model is now.model and policy is earlier.policy
            self.plan = earlier if unchanged else earlier.changed(model=now.model, policy=policy)
            self.points.pop()

    def step_back(self) -> None:
        if self.plan.updated:
            self.plan = replace(self.plan, updated=self.plan.updated - 1)
        else:
            sweeps = self.plan.sweeps
            self.sweep_back()
            self.plan = replace(self.plan, updated=max(len(self.plan.order) - 1, 0) * (self.plan.sweeps < sweeps))

    def set_model(self, model: Model) -> None:
        """Other rules or tiles, with the same states."""
        self._alter(self.plan.changed(model=model))
        self.first_policy = self.plan.changed(policy=self.first_policy).policy

    def set_actions(self, states: list[int] | slice, actions: Flags | bool) -> None:
        """Paint the policy, from now on and for the next restart."""
        policy, self.first_policy = self.plan.policy.copy(), self.first_policy.copy()
        policy[states] = self.first_policy[states] = actions
        self._alter(self.plan.changed(policy=policy))

    def _alter(self, plan: PlanningState) -> None:
        self.altered |= bool(self.plan.sweeps or self.plan.updated)
        self.plan = plan

    def _move_to(self, plan: PlanningState, cancelled: Callable[[], bool]) -> None:
        if not plan.updated:
            error = self._error(plan, cancelled)
            self.points.append(Point(plan.sweeps, plan.change, error, plan.improvements))
            # The copy leaves its cached backups behind.
            self._earlier.append(replace(self.plan, updated=0))
        self.plan = plan

    def _error(self, plan: PlanningState, cancelled: Callable[[], bool]) -> float:
        model, policy = plan.model, plan.policy if plan.algorithm == "policy_evaluation" else None
        if len(plan.order) > MOST_STATES_SOLVED:
            return np.nan
        if self._exact is None or self._exact[0] is not model or self._exact[1] is not policy:
            exact = solve(model, cancelled).values if policy is None else policy_values(model, policy, cancelled)
            self._exact = model, policy, np.where(np.isfinite(exact), exact, np.nan)
        return float(np.fmax.reduce(np.abs(plan.old_values - self._exact[2]), initial=np.nan))
