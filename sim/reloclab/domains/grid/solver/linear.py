"""Solving a policy's linear equations in a way that can be cancelled."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from reloclab.domains.grid.solver.model import Floats
from reloclab.errors import stop_if

_QUICK_SIZE = 100_000


def solve_linear(system: Any, rewards: Floats, cancelled: Callable[[], bool]) -> Floats:
    """SuperLU cannot be interrupted, so a large system gets a thread, which a cancel leaves to finish alone."""
    from scipy.sparse.linalg import splu

    def work() -> Floats:
        # Diagonal dominance makes pivoting needless.
        factors = splu(
            system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=4, options={"SymmetricMode": True}
        )
        values: Floats = factors.solve(rewards)
        return values

    if len(rewards) <= _QUICK_SIZE:
        return work() if len(rewards) else rewards
    pool = ThreadPoolExecutor(1)
    result = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([result], timeout=0.05).done:
        stop_if(cancelled)
    return result.result()
