"""Computing runs, a group at a time, on threads here."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.engine.group import Group
from reloclab.errors import stop_if
from reloclab.experiments.quantities import EXACT
from reloclab.experiments.running.capacity import Capacity
from reloclab.experiments.running.exact import Examiner
from reloclab.experiments.running.stopwatch import Stopwatch
from reloclab.experiments.storage.store import pack
from reloclab.plugins import blaming

CPU_MARKS = 12


class Job(NamedTuple):
    condition: Condition
    numbers: Sequence[int]
    exact: bool = False


def compute_runs(job: Job, cancelled: Callable[[float], bool] = lambda share: False) -> list[Array]:
    """A record for each run. `cancelled` is told the share that is done, many times a second."""
    condition, checkpoints = job.condition, job.condition.checkpoints
    # They lie closer together at the start, where methods differ most.
    marks = np.unique(checkpoints[(np.linspace(0, 1, CPU_MARKS) ** 2 * (len(checkpoints) - 1)).astype(int)])
    with blaming():
        group = Group(condition, job.numbers)
        runs = group.runs

        def asked_to_stop() -> bool:
            return cancelled(min(1, (runs[0].spent + runs[-1].spent) / 2 / condition.budget))

        examiner = Examiner(condition, asked_to_stop) if job.exact else None
        stops, seconds = checkpoints if examiner else marks, []
        for stop in stops.tolist():
            stop_if(asked_to_stop)
            watch = Stopwatch()
            group.advance_to(stop, asked_to_stop)
            seconds.append(watch.cpu_seconds() / len(runs))
            if examiner:
                for run in runs:
                    examiner.examine(run, run.clock if condition.episodes else stop)
        findings = examiner.findings().reshape(len(stops), len(runs), -1) if examiner else None
    times = np.cumsum(seconds)[np.isin(stops, marks)]
    records = []
    for place, run in enumerate(runs):
        others: dict[str, Any] = {"cpu_marks": [marks, times]}
        others |= {} if findings is None else dict(zip(EXACT, findings[:, place].T, strict=True))
        if condition.episodes:
            others |= {"episode_steps": run.episode_log["steps"], "episode_return": run.episode_log["return"]}
        records.append(pack(run.curve, times[-1], others))
    return records


class Workers(Protocol):
    @property
    def capacity(self) -> Capacity: ...

    @property
    def stage(self) -> str:
        """What the workers are doing, in words."""

    @property
    def under_way(self) -> float:
        """The sum of the shares done of the unfinished runs, as far as that is known."""

    def submit(self, job: Job) -> Future[list[Array]]: ...

    def close(self) -> None:
        """Drop the unfinished runs, without waiting for them."""


class Threads:
    def __init__(self, capacity: Capacity) -> None:
        self.capacity = capacity
        self._executor = ThreadPoolExecutor(capacity.workers, thread_name_prefix="reloclab-run")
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

    def submit(self, job: Job) -> Future[list[Array]]:
        return self._executor.submit(self._compute, job)

    def _compute(self, job: Job) -> list[Array]:
        ticket = object()
        self._preparing_since[ticket] = time.monotonic()

        def cancelled(share: float) -> bool:
            self._preparing_since.pop(ticket, None)
            self._shares[ticket] = share * len(job.numbers)
            return self._closed

        try:
            return compute_runs(job, cancelled)
        finally:
            self._shares.pop(ticket, None)
            self._preparing_since.pop(ticket, None)

    def close(self) -> None:
        self._closed = True
        # A worker stops within a moment, unless it is compiling, which cannot be interrupted.
        self._executor.shutdown(wait=False, cancel_futures=True)
