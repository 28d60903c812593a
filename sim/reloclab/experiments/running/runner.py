"""Computing the runs that are missing from some results."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import islice
from queue import Empty, SimpleQueue
from typing import NamedTuple

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.errors import stop_if
from reloclab.experiments.running.capacity import fitting_workers
from reloclab.experiments.running.workers import Threads, Workers
from reloclab.experiments.storage.results import Results

REPORT_SECONDS = 0.1


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    """Runs, like `done`."""
    fraction: float
    seconds_left: float | None
    results: Results


Report = Callable[[Progress], None]


def start_workers(results: Results, count: int | None, scheduler: str | None) -> Workers:
    if scheduler:
        from reloclab.experiments.running.cluster import Cluster

        return Cluster(scheduler)
    return Threads(fitting_workers(results.arms, count, results.experiment.runs))


def compute_missing(
    results: Results, count: int | None, scheduler: str | None, report: Report, cancelled: Callable[[], bool]
) -> None:
    """Each run is stored as it ends. All arms advance together, so that their curves fill in side by side."""
    done, total = results.stored_runs, results.total_runs
    report(Progress("Connecting" if scheduler else "Running", done, total, done / total, None, results))
    if done == total:
        return
    missing, pending = _missing(results), dict[Future[Array], tuple[str, int]]()
    ended: SimpleQueue[Future[Array]] = SimpleQueue()
    pace, reported, queue_length = Pace(), 0.0, 0
    with closing(start_workers(results, count, scheduler)) as workers:
        while done < total:
            stop_if(cancelled)
            if time.monotonic() >= reported + REPORT_SECONDS:
                reported, queue_length = time.monotonic(), workers.queue_length
                fraction = min(1, (done + workers.under_way) / total)
                report(Progress(workers.stage, done, total, fraction, pace.seconds_left(fraction), results))
            for key, number, condition in islice(missing, max(0, queue_length - len(pending))):
                future = workers.submit(condition, number)
                pending[future] = key, number
                future.add_done_callback(ended.put)
            try:
                future = ended.get(timeout=REPORT_SECONDS)
            except Empty:
                continue
            results.add(*pending.pop(future), future.result())
            done += 1


def _missing(results: Results) -> Iterator[tuple[str, int, Condition]]:
    conditions = {key: arm.condition for key, arm in zip(results.keys, results.arms, strict=True)}
    for number in range(results.experiment.runs):
        yield from ((key, number, condition) for key, condition in conditions.items() if not results.has(key, number))


class Pace:
    """The time left at the pace of the last half minute or so, which soon leaves compilation behind."""

    def __init__(self) -> None:
        self._marks: deque[tuple[float, float]] = deque(maxlen=300)

    def seconds_left(self, fraction: float) -> float | None:
        now = time.monotonic()
        if len(self._marks) == 1 and fraction == self._marks[0][1]:
            self._marks.clear()
        self._marks.append((now, fraction))
        since, earlier = self._marks[0]
        return (now - since) * (1 - fraction) / (fraction - earlier) if now > since + 1 and fraction > earlier else None
