"""Computing runs: on threads here, or on a Dask cluster."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.engine.run import Run
from reloclab.errors import Cancelled
from reloclab.experiments.storage.store import pack

SLICE_SECONDS = 0.05


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def train_in_slices(run: Run, carry_on: Callable[[Run], bool]) -> float:
    """Train to the end, or until `carry_on`, asked several times a second, says no. Returns the CPU seconds."""
    started = before = time.thread_time()
    steps = 2000.0
    while not run.finished and carry_on(run):
        run.advance(steps)
        now = time.thread_time()
        steps *= min(8, SLICE_SECONDS / max(now - before, 1e-6))
        steps, before = max(steps, 1), now
    return before - started


def compute_run(condition: Condition, number: int, carry_on: Callable[[Run], bool] = lambda run: True) -> Array:
    run = Run(condition, number)
    seconds = train_in_slices(run, carry_on)
    if not run.finished:
        raise Cancelled
    return pack(run.curve, seconds)


class Workers(Protocol):
    @property
    def queue_length(self) -> int:
        """How many runs to have handed out at a time."""

    @property
    def stage(self) -> str:
        """What the workers are doing, in words."""

    @property
    def under_way(self) -> float:
        """The sum of the shares done of the unfinished runs, as far as that is known."""

    def submit(self, condition: Condition, number: int) -> Future[Array]: ...

    def close(self) -> None:
        """Drop the unfinished runs."""


class Threads:
    def __init__(self, count: int) -> None:
        self.queue_length = 4 * count
        self._executor = ThreadPoolExecutor(count, thread_name_prefix="reloclab-run")
        self._shares: dict[object, float] = {}
        self._preparing_since: dict[object, float] = {}
        self._closed = False

    @property
    def stage(self) -> str:
        slow = any(time.monotonic() > since + 1 for since in self._preparing_since.copy().values())
        return "Preparing (the first use of a method compiles it)" if slow else "Running"

    @property
    def under_way(self) -> float:
        return sum(self._shares.copy().values())

    def submit(self, condition: Condition, number: int) -> Future[Array]:
        return self._executor.submit(self._compute, condition, number)

    def _compute(self, condition: Condition, number: int) -> Array:
        ticket = object()
        self._preparing_since[ticket] = time.monotonic()

        def carry_on(run: Run) -> bool:
            self._preparing_since.pop(ticket, None)
            self._shares[ticket] = min(1, run.clock / condition.steps)
            return not self._closed

        try:
            return compute_run(condition, number, carry_on)
        finally:
            self._shares.pop(ticket, None)

    def close(self) -> None:
        self._closed = True
        # One test can take minutes, which is too long to wait after Ctrl+C.
        self._executor.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)
