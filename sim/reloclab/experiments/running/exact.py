"""A run's values and greedy policy, compared with the exact solution of its world."""

from collections.abc import Callable

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.solver.model import only
from reloclab.domains.solver.score import score
from reloclab.domains.solver.solution import Solution
from reloclab.engine.condition import Condition
from reloclab.engine.state import RunState
from reloclab.errors import InputError
from reloclab.experiments.analysis.statistics import unit_of
from reloclab.files import naming
from reloclab.learning.learner import TABLE

MOST_REMEMBERED = 4096


def check_exact(condition: Condition) -> None:
    with naming("exact"):
        if condition.effective_learner.values_layout != TABLE:
            raise InputError(f'"{condition.method.name}" keeps no table of values to compare')
        if any(version.model() is None for version in condition.versions):
            raise InputError("this world has no table of outcomes, so it has no exact solution")


class Examiner:
    def __init__(self, condition: Condition, cancelled: Callable[[], bool]) -> None:
        self._condition, self._cancelled = condition, cancelled
        self._solutions: dict[int, Solution] = {}
        self._scores: dict[tuple[int, int], float] = {}

    def measure(self, run: RunState, step: float) -> tuple[float, float, float]:
        """`quantities.EXACT` at a test. The regret is what a test loses on average to the optimal policy."""
        version = sum(change.at < step for change in self._condition.changes)
        if version not in self._solutions:
            self._solutions[version] = self._condition.versions[version].solve(self._cancelled)
        solution = self._solutions[version]
        model, values = solution.model, run.q.max(axis=1)
        if not np.isfinite(values).all():
            return np.nan, np.nan, np.nan
        compared = solution.reachable & np.isfinite(solution.values)
        errors = (values - solution.values)[compared]
        error = unit_of(errors) * np.sqrt(np.mean((errors / unit_of(errors)) ** 2)) if len(errors) else np.nan
        best = self._score(version, only(solution.policy, model.actions))
        regret = best - self._score(version, run.q == values[:, None])
        return float(error), float(values[model.starts] @ model.start_chances), regret

    def _score(self, version: int, chosen: Array) -> float:
        """Early and late in a run, one test after another has the same policy."""
        entry = version, hash(np.packbits(chosen).tobytes())
        if entry not in self._scores:
            if len(self._scores) > MOST_REMEMBERED:
                self._scores.clear()
            condition, model = self._condition, self._solutions[version].model
            self._scores[entry] = score(model, chosen, condition.measure, condition.test.max_steps, self._cancelled)
        return self._scores[entry]
