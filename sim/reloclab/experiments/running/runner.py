"""Computing the runs that are missing from some results."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice, zip_longest
from queue import Empty, SimpleQueue
from typing import NamedTuple, TypeVar

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.group import group_size
from reloclab.errors import stop_if
from reloclab.experiments.results import Results
from reloclab.experiments.running.capacity import Capacity, capacity, size_class
from reloclab.experiments.running.workers import Job, Threads, Workers

REPORT_SECONDS = 0.1
SMALL_GROUP = 8
T = TypeVar("T")


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    """Runs, like `done`."""
    fraction: float
    seconds_left: float | None
    results: Results


Report = Callable[[Progress], None]


def abandonable(work: Callable[[], T], cancelled: Callable[[], bool]) -> T:
    """Do work that cannot be interrupted, such as compiling or connecting, and stop waiting for it on a cancel."""
    executor = ThreadPoolExecutor(1, thread_name_prefix="reloclab-prepare")
    future = executor.submit(work)
    executor.shutdown(wait=False)
    while not wait([future], REPORT_SECONDS).done:
        stop_if(cancelled)
    return future.result()


def capacity_for(results: Results, workers: int | None) -> Capacity:
    return capacity(results.outline, map(results.condition, range(len(results.arms))), workers)


def start_workers(results: Results, count: int | None, scheduler: str | None) -> Workers:
    if scheduler:
        from reloclab.experiments.running.cluster import Cluster

        return Cluster(scheduler)
    return Threads(capacity_for(results, count))


def missing_runs(results: Results, wanted: Mapping[str, int] | None = None) -> dict[str, list[int]]:
    """By key. `wanted` has fewer keys or runs than the results do."""
    wanted = dict.fromkeys(results.keys, results.runs) if wanted is None else wanted
    missing = {key: [run for run in range(runs) if not results.has(key, run)] for key, runs in wanted.items()}
    return {key: numbers for key, numbers in missing.items() if numbers}


def compute_missing(
    results: Results,
    count: int | None,
    scheduler: str | None,
    report: Report,
    cancelled: Callable[[], bool],
    wanted: Mapping[str, int] | None = None,
) -> None:
    """Runs are stored as they end. All arms advance together, so that their curves fill in side by side."""
    missing, done = missing_runs(results, wanted), results.stored_runs
    total = done + sum(map(len, missing.values()))
    report(Progress("Connecting" if scheduler else "Running", done, total, done / total, None, results))
    if not missing:
        return
    pending = dict[Future[list[Array]], tuple[str, Job]]()
    ended: SimpleQueue[Future[list[Array]]] = SimpleQueue()
    pace, reported, queue_length = Pace(), 0.0, 0
    with closing(abandonable(lambda: start_workers(results, count, scheduler), cancelled)) as workers:
        jobs = grouped(results, missing, workers.capacity)
        while done < total:
            stop_if(cancelled)
            if time.monotonic() >= reported + REPORT_SECONDS:
                reported, queue_length = time.monotonic(), 3 * workers.capacity.workers
                fraction = min(1, (done + workers.under_way) / total)
                report(Progress(workers.stage, done, total, fraction, pace.seconds_left(fraction), results))
            for key, job in islice(jobs, max(0, queue_length - len(pending))):
                future = workers.submit(job)
                pending[future] = key, job
                future.add_done_callback(ended.put)
            try:
                future = ended.get(timeout=REPORT_SECONDS)
            except Empty:
                continue
            key, job = pending.pop(future)
            for number, record in zip(job.numbers, future.result(), strict=True):
                results.add(key, number, record)
                done += 1


def grouped(results: Results, missing: Mapping[str, list[int]], room: Capacity) -> Iterator[tuple[str, Job]]:
    """Groups train fastest when they are large, but there must be enough of them to keep every worker busy."""
    share = sum(map(len, missing.values())) / room.workers
    largest = min(room.runs_each, math.ceil(share), max(SMALL_GROUP, math.ceil(share / 2)))
    sizes: dict[object, int] = {}
    queues = []
    for key, index in {key: index for index, key in enumerate(results.keys) if key in missing}.items():
        condition, numbers = results.condition(index), missing[key]
        if (kind := size_class(condition)) not in sizes:
            sizes[kind] = min(largest, group_size(condition))
        groups = np.array_split(numbers, math.ceil(len(numbers) / sizes[kind]))
        queues.append([(key, Job(condition, group.tolist(), "exact" in results.outline.recorded)) for group in groups])
    return (job for turn in zip_longest(*queues) for job in turn if job)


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
