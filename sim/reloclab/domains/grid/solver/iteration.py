"""Raising values from a lower bound to the optimum.

Gauss-Seidel sweeps, outwards from the exits, settle most maps. Where they are slow (long corridors, much slip), the
current policy is evaluated exactly between sweeps, which is policy iteration.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import inlined, kernel
from reloclab.domains.grid.solver.graph import Routes
from reloclab.domains.grid.solver.linear import solve_linear, stop_if
from reloclab.domains.grid.solver.model import GOES_ON, ActionSets, Floats, Model, Policy, States

ENORMOUS = 1e200
"""Stands for infinity in kernels, where it must survive being multiplied by a chance of 0."""

_SETTLED, _TIED = 1e-14, 1e-10
"""Relative differences below which a value has stopped changing, and two actions are equally good."""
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
        self._successors = ranks.take(model.successors.take(order, axis=0))
        self._kinds = model.kinds.take(order, axis=0)
        self._memories = order // model.cells
        self._reach = _farthest_successor(self._successors)
        self._model, self._cancelled = model, cancelled
        self._rewards = model.move_rewards + model.ending_rewards
        self.policy = routes.policy[order]

    def improve(self, bounds: Floats, discount: float, patience: int, ceiling: float = np.inf) -> Floats:
        """The optimal values, given lower bounds. It gives up on those that pass the ceiling."""
        values = np.append(bounds, -ENORMOUS)
        evaluated = np.full(len(bounds), -ENORMOUS)
        settled = (self._extrapolate if discount < 0.9999 else self._sweep)(values, discount, patience)
        while not settled:
            policy, previous, evaluated = self.policy.copy(), evaluated, self.evaluate(discount)
            values[:-1] = evaluated if discount < 1 else np.maximum(values[:-1], evaluated)
            noise = _TIED * (np.abs(evaluated) + self._model.move_scale)
            if (evaluated <= previous + noise)[evaluated < ceiling].all():
                break
            settled = self._sweep(values, discount, 1) or np.array_equal(policy, self.policy)
            settled = settled or self._sweep(values, discount, patience // 4)
        return values[:-1]

    def evaluate(self, discount: float) -> Floats:
        """The current policy's values, by sparse LU."""
        from scipy.sparse import csr_array, diags_array

        stop_if(self._cancelled)
        count = len(self.policy)
        chances = self._model.chances.T[self.policy]
        rewards = (chances * self._rewards[self._kinds]).sum(axis=1)
        carried = discount * GOES_ON[self._kinds]
        moves = chances * carried * (self._successors != np.arange(count)[:, None])
        # Adding up the ways out, rather than taking the chance of staying from 1, avoids cancellation.
        leaving = (moves.sum(axis=1) + (chances * (1 - carried)).sum(axis=1)) * (1 + _LEAK)
        rows, columns = (index.astype(np.int32) for index in np.nonzero(moves))
        matrix = csr_array((moves[rows, columns], (rows, self._successors[rows, columns])), shape=(count, count))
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
            with np.errstate(all="ignore"):
                ratios = (values - samples[1]) / (samples[1] - samples[0])
            ratios[~((ratios > 0) & (ratios <= discount ** (_SWEEPS_PER_SAMPLE - 0.1)))] = 0
            values += (values - samples[1]) * ratios / (1 - ratios)
        return False

    def _sweep(self, values: Floats, discount: float, sweeps: int) -> bool:
        tables = self._successors, self._kinds, self._model.chances, self._rewards, discount * GOES_ON
        first, last, budget = 0, len(self.policy) - 1, sweeps * len(self.policy)
        while first <= last and budget > 0:
            stop_if(self._cancelled)
            limits = first, last, self._reach, min(budget, _UPDATES_BETWEEN_CHECKS)
            first, last, updates = _sweep(*tables, self._model.move_scale, discount < 1, *limits, values, self.policy)
            budget -= updates
        return first > last


def best_actions(model: Model, values: Floats, discount: float) -> ActionSets:
    """All the actions that are as good as the best, to rounding error."""
    finite = np.clip(np.where(model.available, values, 0), -ENORMOUS, ENORMOUS)
    rewards = model.move_rewards + model.ending_rewards
    tables = model.successors, model.kinds, model.chances, rewards, discount * GOES_ON
    actions = _best_actions(*tables, model.move_scale, finite)
    actions[values == -np.inf] = 15
    return actions & model.available


@inlined
def _action_values(
    successors: States,
    kinds: NDArray[np.uint8],
    chances: Floats,
    rewards: Floats,
    carried: Floats,
    values: Floats,
    state: int,
) -> tuple[float, float, float, float]:
    up = right = down = left = 0.0
    for column in range(len(chances)):
        kind = kinds[state, column]
        outcome = rewards[kind] + carried[kind] * values[np.uint32(successors[state, column])]
        up += chances[column, 0] * outcome
        right += chances[column, 1] * outcome
        down += chances[column, 2] * outcome
        left += chances[column, 3] * outcome
    return up, right, down, left


@kernel
def _sweep(
    successors: States,
    kinds: NDArray[np.uint8],
    chances: Floats,
    rewards: Floats,
    carried: Floats,
    scale: float,
    discounted: bool,
    first: int,
    last: int,
    reach: int,
    budget: int,
    values: Floats,
    policy: Policy,
) -> tuple[int, int, int]:
    """Sweep the states within reach of those from `first` to `last`, which are the ones that last changed.

    Undiscounted, values only rise and an action is replaced only for a gain, so that no idle loop can form.
    """
    updates = 0
    while first <= last and updates < budget:
        begin, end = max(first - reach, 0), last + reach
        first, last = len(policy), -1
        for state in range(begin, len(policy)):
            if state > end:
                break
            worth = _action_values(successors, kinds, chances, rewards, carried, values, state)
            best, old = max(max(worth[0], worth[1]), max(worth[2], worth[3])), values[state]
            noise = _SETTLED * (abs(best) + scale)
            if best > worth[policy[state]] + noise and (discounted or best > old):
                for action in range(4):
                    if worth[action] == best:
                        policy[state] = action
            values[state] = best if discounted else max(best, old)
            if abs(values[state] - old) > noise:
                first, last, end = min(first, state), state, max(end, state + reach)
            updates += 1
    return first, last, updates


@kernel
def _farthest_successor(successors: States) -> int:
    reach = 0
    for state in range(len(successors)):
        for column in range(successors.shape[1]):
            if successors[state, column] < len(successors):
                reach = max(reach, abs(successors[state, column] - state))
    return reach


@kernel
def _best_actions(
    successors: States,
    kinds: NDArray[np.uint8],
    chances: Floats,
    rewards: Floats,
    carried: Floats,
    scale: float,
    values: Floats,
) -> ActionSets:
    actions = np.zeros(len(values), np.uint8)
    for state in range(len(values)):
        worth = _action_values(successors, kinds, chances, rewards, carried, values, state)
        best = max(max(worth[0], worth[1]), max(worth[2], worth[3]))
        least = ENORMOUS**0.5 if best > ENORMOUS**0.5 else best - _TIED * (abs(best) + scale)
        for action in range(4):
            actions[state] |= (worth[action] >= least) << action
    return actions
