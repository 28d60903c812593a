"""Raising values from a lower bound to the optimum.

Gauss-Seidel sweeps, outwards from the exits, settle most worlds. Where they are slow (long corridors, much slip), the
current policy is evaluated exactly between sweeps, which is policy iteration.
"""

from collections.abc import Callable

import numpy as np

from reloclab.domains.solver.backups import ENORMOUS, TIED, bellman_of, block_inputs, sweep
from reloclab.domains.solver.graph import Routes
from reloclab.domains.solver.linear import evaluate
from reloclab.domains.solver.model import Floats, Model, only
from reloclab.errors import stop_if

_SWEEPS_PER_SAMPLE = 20
_OUTCOMES_BETWEEN_CHECKS = 8_000_000


class Iteration:
    """The states that have a route, renumbered in the routes' order. Any other is as bad as can be."""

    def __init__(self, model: Model, routes: Routes, cancelled: Callable[[], bool]) -> None:
        stop_if(cancelled)
        self._model = model.restricted(routes.order)
        self._blocks = block_inputs(self._model)
        self._cancelled = cancelled
        self.policy = routes.policy[routes.order]

    def improve(self, bounds: Floats, discount: float, patience: int, ceiling: float = np.inf) -> Floats:
        """The optimal values, given lower bounds. It gives up on those that pass the ceiling."""
        values = np.append(bounds, -ENORMOUS)
        evaluated = np.full(len(bounds), -ENORMOUS)
        settled = (self._extrapolate if discount < 0.9999 else self._sweep)(values, discount, patience)
        while not settled:
            policy, previous, evaluated = self.policy.copy(), evaluated, self.evaluate(discount)
            values[:-1] = evaluated if discount < 1 else np.maximum(values[:-1], evaluated)
            noise = TIED * (np.abs(evaluated) + self._model.step_scale)
            if (evaluated <= previous + noise)[evaluated < ceiling].all():
                break
            settled = self._sweep(values, discount, 1) or np.array_equal(policy, self.policy)
            settled = settled or self._sweep(values, discount, patience // 4)
        return values[:-1]

    def evaluate(self, discount: float) -> Floats:
        """The current policy's values."""
        return evaluate(self._model.following(only(self.policy, self._model.actions)), discount, self._cancelled)

    def _extrapolate(self, values: Floats, discount: float, sweeps: int) -> bool:
        """Far from any exit, errors shrink only by the discount. Aitken's method leaps to the end of that series."""
        if self._sweep(values, discount, 3 * _SWEEPS_PER_SAMPLE):
            return True
        for _ in range(sweeps // (2 * _SWEEPS_PER_SAMPLE)):
            samples = []
            for _ in range(2):
                samples.append(values.copy())
                if self._sweep(values, discount, _SWEEPS_PER_SAMPLE):
                    return True
            # One ratio for all states: with its own for each, neighbours leap apart and must be swept together again.
            earlier, later = samples[1] - samples[0], values - samples[1]
            fit = (later * earlier).sum() / max((earlier * earlier).sum(), 1 / ENORMOUS)
            ratio = min(max(fit, 0), discount**_SWEEPS_PER_SAMPLE)
            values += later * ratio / (1 - ratio)
        return False

    def _sweep(self, values: Floats, discount: float, sweeps: int) -> bool:
        """Whether the values settled, within the work of so many full sweeps."""
        model, bellman = self._model, bellman_of(self._model, discount)
        changed, worth = np.zeros(len(self._blocks[0]) - 1, np.int32), np.empty(model.actions)
        done, budget = 0, sweeps * (len(self.policy) + len(changed))
        between_checks = 1 + _OUTCOMES_BETWEEN_CHECKS * len(self.policy) // max(len(model.successors), 1)
        while budget > 0:
            stop_if(self._cancelled)
            batch = min(budget, between_checks)
            done, work = sweep(bellman, *self._blocks, changed, done, batch, discount == 1, values, self.policy, worth)
            if not work:
                return True
            budget -= work
        return not len(self.policy)
