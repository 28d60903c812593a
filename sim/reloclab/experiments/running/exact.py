"""A run's values and greedy policy, compared with the exact solution of its world."""

from collections.abc import Callable

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.solver.many_scores import TOGETHER, scores
from reloclab.domains.solver.model import Flags, only
from reloclab.domains.solver.solution import Solution
from reloclab.engine.condition import Condition
from reloclab.engine.state import RunState
from reloclab.errors import InputError
from reloclab.experiments.analysis.statistics import unit_of
from reloclab.files import naming
from reloclab.learning.learner import TABLE

_MOST_WAITING_BYTES = 2**24
_Entry = tuple[int, int]
"""A version of the world, and the hash of a policy in it."""


def check_exact(condition: Condition) -> None:
    with naming("exact"):
        if condition.effective_learner.values_layout != TABLE:
            raise InputError(f'"{condition.method.name}" keeps no table of values to compare')
        if any(version.model() is None for version in condition.versions):
            raise InputError("this world has no table of outcomes, so it has no exact solution")


class Examiner:
    """It works out `quantities.EXACT`. The regret is what a test loses on average to the optimal policy."""

    def __init__(self, condition: Condition, cancelled: Callable[[], bool]) -> None:
        self._condition, self._cancelled = condition, cancelled
        self._solutions: dict[int, Solution] = {}
        self._tests: list[tuple[float, float, _Entry | None, _Entry | None]] = []
        self._waiting: dict[_Entry, Flags] = {}
        """Policies are scored several at a time, and only once, though one test after another has the same."""
        self._scores: dict[_Entry | None, float] = {None: np.nan}
        self._best: dict[int, _Entry] = {}

    def examine(self, run: RunState, step: float) -> None:
        version = sum(change.at < step for change in self._condition.changes)
        if version not in self._solutions:
            solution = self._solutions[version] = self._condition.versions[version].solve(self._cancelled)
            self._best[version] = self._enter(version, only(solution.policy, solution.model.actions))
        solution = self._solutions[version]
        model, values = solution.model, run.q.max(axis=1)
        if not np.isfinite(values).all():
            self._tests.append((np.nan, np.nan, None, None))
            return
        errors = (values - solution.values)[solution.reachable & np.isfinite(solution.values)]
        error = unit_of(errors) * np.sqrt(np.mean((errors / unit_of(errors)) ** 2)) if len(errors) else np.nan
        greedy = self._enter(version, run.q == values[:, None])
        self._tests.append((error, values[model.starts] @ model.start_chances, self._best[version], greedy))

    def findings(self) -> Array:
        """A row for each call of `examine`."""
        self._score_waiting()
        return np.array([(*own, self._scores[best] - self._scores[greedy]) for *own, best, greedy in self._tests])

    def _enter(self, version: int, chosen: Flags) -> _Entry:
        if (entry := (version, hash(np.packbits(chosen).tobytes()))) not in self._scores:
            self._waiting[entry] = chosen
            if len(self._waiting) == TOGETHER or len(self._waiting) * chosen.size > _MOST_WAITING_BYTES:
                self._score_waiting()
        return entry

    def _score_waiting(self) -> None:
        measure, max_steps = self._condition.measure, self._condition.test.max_steps
        for version in {version for version, _ in self._waiting}:
            entries = [entry for entry in self._waiting if entry[0] == version]
            policies = np.array([self._waiting.pop(entry) for entry in entries])
            found = scores(self._solutions[version].model, policies, measure, max_steps, self._cancelled)
            self._scores |= zip(entries, found.tolist(), strict=True)
