"""A policy's values, from its linear equations."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from itertools import pairwise
from threading import Thread
from typing import Any

import numpy as np

from reloclab.domains.solver.backups import expect
from reloclab.domains.solver.graph import components
from reloclab.domains.solver.model import Floats, Indices, Model
from reloclab.errors import stop_if

_LEAK = 2.0**-52
"""Keeps the equations regular when an episode could last longer than floating point can count."""
_BLOCK_SIZE = 100_000


def mean_rewards(model: Model) -> Floats:
    """Indexed [state, action]. Rewards that cancel but for rounding give exactly 0."""
    means = expect(model, model.rewards)
    means[np.abs(means) < 1e-14 * expect(model, np.abs(model.rewards))] = 0
    return means


def evaluate(process: Model, discount: float, cancelled: Callable[[], bool]) -> Floats:
    """The values of a process with one action, by sparse LU."""
    from scipy.sparse import diags_array

    stop_if(cancelled)
    rewards, carried = mean_rewards(process)[:, 0], discount * ~process.ends
    moves = process.links(process.chances[:, 0] * carried[process.kinds] * (process.successors != process.owners()))
    # Adding up the ways out, rather than taking the chance of staying from 1, avoids cancellation.
    leaving = (moves.sum(axis=1) + expect(process, 1 - carried)[:, 0]) * (1 + _LEAK)
    stop_if(cancelled)
    system = diags_array(np.where(leaving > 0, leaving, 1), format="csr") - moves
    values = np.zeros(len(rewards))
    for block in _blocks(process):
        stop_if(cancelled)
        equations = system[block]
        values[block] = _solve(equations[:, block].tocsc(), rewards[block] - equations @ values, cancelled)
    return values


def _blocks(process: Model) -> list[Indices]:
    """Groups of states that lead only to themselves and to earlier groups. One at a time needs far less room."""
    count = len(process.acts)
    if count <= _BLOCK_SIZE:
        return [np.arange(count, dtype=np.int32)] if count else []
    # SciPy labels a component only after all those that it leads to.
    labels = components(process)
    order, ends = np.argsort(labels, kind="stable").astype(np.int32), np.cumsum(np.bincount(labels))
    cuts = np.unique([0, *ends[np.searchsorted(ends, np.arange(_BLOCK_SIZE, count, _BLOCK_SIZE))], count])
    return [np.sort(order[begin:end]) for begin, end in pairwise(cuts)]


def _solve(system: Any, rewards: Floats, cancelled: Callable[[], bool]) -> Floats:
    """SuperLU cannot be interrupted, so it gets a thread, which a cancel or an exit leaves behind."""
    from scipy.sparse.linalg import splu

    result: Future[Floats] = Future()

    def work() -> None:
        try:
            # Diagonal dominance makes pivoting needless.
            options = {"diag_pivot_thresh": 0, "relax": 1, "panel_size": 4, "options": {"SymmetricMode": True}}
            result.set_result(splu(system, "MMD_AT_PLUS_A", **options).solve(rewards))
        except Exception as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()
    while not wait([result], timeout=0.2).done:
        stop_if(cancelled)
    return result.result()
