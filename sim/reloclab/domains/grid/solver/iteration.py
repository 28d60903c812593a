"""Raising values from a lower bound to the optimum.

Gauss-Seidel sweeps, outwards from the exits, settle most maps. Where they are slow (long corridors, much slip), the
current policy is evaluated exactly between sweeps, which is policy iteration.
"""

from collections.abc import Callable

import numpy as np

from reloclab.domains.grid.solver.backups import ENORMOUS, TIED, bellman_of, block_inputs, sweep
from reloclab.domains.grid.solver.graph import Routes
from reloclab.domains.grid.solver.linear import solve_linear
from reloclab.domains.grid.solver.model import Floats, Model
from reloclab.errors import stop_if

_LEAK = 2.0**-52
"""Keeps the linear system regular when an episode could last longer than floating point can count."""
_SWEEPS_PER_SAMPLE = 20
_UPDATES_BETWEEN_CHECKS = 2_000_000


class Iteration:
    """The states that have a route, renumbered in the routes' order. Any other is as bad as can be."""

    def __init__(self, model: Model, routes: Routes, cancelled: Callable[[], bool]) -> None:
        order = routes.order
        ranks = np.full(len(model.available), len(order), np.int32)
        ranks[order] = np.arange(len(order))
        successors = ranks.take(model.successors.take(order, axis=0))
        self._model = model._replace(successors=successors, kinds=model.kinds.take(order, axis=0))
        self._blocks = block_inputs(successors)
        self._memories = order // model.cells
        self._cancelled = cancelled
        self.policy = routes.policy[order]

    def improve(self, bounds: Floats, discount: float, patience: int, ceiling: float = np.inf) -> Floats:
        """The optimal values, given lower bounds. It gives up on those that pass the ceiling."""
        values = np.append(bounds, -ENORMOUS)
        evaluated = np.full(len(bounds), -ENORMOUS)
        settled = (self._extrapolate if discount < 0.9999 else self._sweep)(values, discount, patience)
        while not settled:
            policy, previous, evaluated = self.policy.copy(), evaluated, self.evaluate(discount)
            values[:-1] = evaluated if discount < 1 else np.maximum(values[:-1], evaluated)
            noise = TIED * (np.abs(evaluated) + self._model.move_scale)
            if (evaluated <= previous + noise)[evaluated < ceiling].all():
                break
            settled = self._sweep(values, discount, 1) or np.array_equal(policy, self.policy)
            settled = settled or self._sweep(values, discount, patience // 4)
        return values[:-1]

    def evaluate(self, discount: float) -> Floats:
        """The current policy's values, by sparse LU."""
        from scipy.sparse import csr_array, diags_array

        stop_if(self._cancelled)
        bellman, count = bellman_of(self._model, discount), len(self.policy)
        chances = bellman.chances.T[self.policy]
        rewards = (chances * bellman.rewards[bellman.kinds]).sum(axis=1)
        carried = bellman.carried[bellman.kinds]
        moves = chances * carried * (bellman.successors != np.arange(count)[:, None])
        # Adding up the ways out, rather than taking the chance of staying from 1, avoids cancellation.
        leaving = (moves.sum(axis=1) + (chances * (1 - carried)).sum(axis=1)) * (1 + _LEAK)
        rows, columns = (index.astype(np.int32) for index in np.nonzero(moves))
        matrix = csr_array((moves[rows, columns], (rows, bellman.successors[rows, columns])), shape=(count, count))
        system = diags_array(np.where(leaving > 0, leaving, 1), format="csr") - matrix
        del chances, carried, moves, rows, columns, matrix
        # Nothing is ever forgotten, so the memories can be solved one by one, which needs far less room.
        values = np.zeros(count)
        for memory in range(self._memories.max(initial=-1), -1, -1):
            block = np.flatnonzero(self._memories == memory)
            known = (rewards - system @ values)[block]
            values[block] = solve_linear(system[block][:, block].tocsc(), known, self._cancelled)
        return values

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
        bellman = bellman_of(self._model, discount)
        changed = np.zeros(len(self._blocks[0]) - 1, np.int32)
        done, budget = 0, sweeps * (len(self.policy) + len(changed))
        while budget > 0:
            stop_if(self._cancelled)
            batch = min(budget, _UPDATES_BETWEEN_CHECKS)
            done, work = sweep(bellman, *self._blocks, changed, done, batch, values, self.policy)
            if not work:
                return True
            budget -= work
        return not len(self.policy)
