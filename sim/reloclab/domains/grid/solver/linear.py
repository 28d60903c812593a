"""Solving a policy's linear equations in a way that can be cancelled."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from reloclab.domains.grid.solver.model import Floats
from reloclab.errors import Cancelled

_QUICK_SIZE = 100_000


def stop_if(cancelled: Callable[[], bool]) -> None:
    if cancelled():
        raise Cancelled


def solve_linear(system: Any, rewards: Floats, cancelled: Callable[[], bool]) -> Floats:
    """SuperLU cannot be interrupted, so a large system gets a thread, which a cancel leaves to finish alone."""
    from scipy.sparse.linalg import splu

    if not len(rewards):
        return rewards
    result: Future[Floats] = Future()

    def work() -> None:
        try:
            # Diagonal dominance makes pivoting needless.
            factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, options={"SymmetricMode": True})
            result.set_result(factors.solve(rewards))
        except Exception as error:
            result.set_exception(error)

    if len(rewards) <= _QUICK_SIZE:
        work()
    else:
        threading.Thread(target=work, name="sparse LU", daemon=True).start()
    while not wait([result], timeout=0.05).done:
        stop_if(cancelled)
    return result.result()
