"""Raising values from a lower bound to the optimum.

Gauss-Seidel sweeps, outwards from the exits, settle most worlds. Where they are slow (long corridors, much slip), the
current policy is evaluated exactly between sweeps, which is policy iteration.
"""

from collections.abc import Callable

import numpy as np

from reloclab.domains.solver.backups import BLOCK, ENORMOUS, TIED, action_values, bellman_of, blocks_of, sweep
from reloclab.domains.solver.graph import Routes
from reloclab.domains.solver.linear import evaluate
from reloclab.domains.solver.model import Floats, Model, only
from reloclab.errors import stop_if

FAR_SIGHTED = 0.9999
"""From this discount up, errors fade by reaching an ending, and hardly by the discount."""
_SWEEPS_PER_SAMPLE = 20
_WINDOW, _WINDOW_SWEEPS, _PASSES = 4096, 40, 3
"""The window is counted in blocks. A world that has more is large, and its exact evaluations take seconds."""
_OUTCOMES_BETWEEN_CHECKS = 8_000_000


class Iteration:
    """The states that have a route, renumbered in the routes' order. Any other is as bad as can be."""

    def __init__(self, model: Model, routes: Routes, cancelled: Callable[[], bool]) -> None:
        self._model = model.restricted(routes.order, cancelled)
        stop_if(cancelled)
        self._blocks = blocks_of(self._model)
        self._cancelled, self._unchecked = cancelled, 0
        self._between_checks = _OUTCOMES_BETWEEN_CHECKS * len(self._blocks.stale) / max(len(self._model.successors), 1)
        self.policy = routes.policy[routes.order]

    def improve(self, bounds: Floats, discount: float, patience: int, ceiling: float = np.inf) -> Floats:
        """The optimal values, given lower bounds or, with a discount, any guess. It gives up past the ceiling."""
        values, is_large = np.append(bounds, -ENORMOUS), len(self._blocks.stale) > _WINDOW
        if is_large and self._advance_front(values, discount):
            return values[:-1]
        if is_large and (overshot := self._overshoot(values, discount, 2 * patience)) is not None:
            values = overshot
            settled = self._sweep(values, discount, patience // 4)
        else:
            settled = (self._extrapolate if discount < FAR_SIGHTED else self._sweep)(values, discount, patience)
        evaluated = np.full(len(bounds), -ENORMOUS)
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

    def _advance_front(self, values: Floats, discount: float) -> bool:
        """Settle a window of states before moving it outwards, since sweeps beyond it would work on guesses."""
        stale = self._blocks.stale
        stale[:] = True
        for _ in range(_PASSES):
            for begin in range(0, len(stale), _WINDOW // 2):
                window = range(begin, min(begin + _WINDOW, len(stale)))
                self._sweep_blocks(values, discount, _WINDOW_SWEEPS, window, begin + _WINDOW // 2)
            if not stale.any() or stale.mean() > 0.9:
                break
        return not stale.any()

    def _overshoot(self, bounds: Floats, discount: float, sweeps: int) -> Floats | None:
        """Where much slip slows the sweeps, successive over-relaxation is many times faster, unless it is unstable.

        It needs every step to cost something, so that there is one solution. Returns that, or else better lower
        bounds, or None.
        """
        model, policy = self._model._replace(discount=discount), self.policy.copy()
        sample = [(state, *model.outcomes(state, int(policy[state]))) for state in range(0, len(policy), 997)]
        chances_onwards = [chances[successors < state].sum() for state, chances, successors, _ in sample]
        # Among many walls it gains little, and exact evaluations are cheaper there.
        least, onwards = np.quantile(chances_onwards, [0.05, 0.8])
        if discount < 0.999 or not 0.5 < least <= onwards < 0.85 or (model.rewards[~model.ends] >= 0).any():
            return None

        def unrest(values: Floats) -> float:
            return float(np.abs(np.maximum.reduce(list(action_values(model, values[:-1]).T)) - values[:-1]).max())

        # A stride of 1 / onwards would carry a value all the way out in one sweep.
        for share in (0.91, 0.6):
            values, stride = np.append(np.zeros(len(policy)), -ENORMOUS), 1 + share * (1 / onwards - 1)
            limit = 100 * unrest(values)
            for _ in range(sweeps // 100):
                if self._sweep(values, discount, 100, stride):
                    return values
                if not unrest(values) < limit:
                    break
            else:
                values[:-1] = self.evaluate(discount)
                if discount < 1 or (values >= bounds).all():
                    return values
                break
        self.policy = policy
        return None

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

    def _sweep(self, values: Floats, discount: float, sweeps: int, stride: float = 1.0) -> bool:
        """Whether the values settled, within the work of so many full sweeps."""
        stale = self._blocks.stale
        stale[:] = True
        self._sweep_blocks(values, discount, sweeps, range(len(stale)), len(stale), stride)
        return not stale.any()

    def _sweep_blocks(
        self, values: Floats, discount: float, sweeps: int, blocks: range, wanted: int, stride: float = 1.0
    ) -> None:
        """Until those before `wanted` have settled."""
        bellman, worth = bellman_of(self._model, discount), np.empty(self._model.actions)
        manner, budget = (discount == 1 and stride == 1, stride), float(sweeps * len(blocks))
        while budget > 0 and self._blocks.stale[blocks.start : wanted].any():
            swept = sweep(bellman, self._blocks, blocks.start, blocks.stop, *manner, values, self.policy, worth)
            # Looking for stale blocks is work too.
            budget -= swept + len(blocks) / BLOCK
            self._unchecked += swept
            if self._unchecked > self._between_checks:
                self._unchecked = 0
                stop_if(self._cancelled)
