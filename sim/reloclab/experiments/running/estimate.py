"""The time and disk that a study will need, before it starts."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reloclab.errors import Cancelled, never, stop_if
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.results import Results
from reloclab.experiments.running.capacity import disk_needed, format_bytes
from reloclab.experiments.running.limits import core_count
from reloclab.experiments.running.runner import abandonable, capacity_for, grouped, missing_runs
from reloclab.experiments.running.stopwatch import Stopwatch
from reloclab.experiments.running.study import open_results, planned
from reloclab.experiments.running.workers import Job, compute_runs
from reloclab.experiments.storage.folder import read_outline
from reloclab.experiments.storage.store import RunStore

PILOT_SECONDS = 0.25
STORING_SECONDS, ROW_SECONDS, FIGURE_SECONDS = 0.001, 1e-6, 1


class Estimate(NamedTuple):
    seconds: float
    disk_bytes: int
    runs_left: int
    at_most: bool = False
    """Tuning drops some of its runs."""

    @property
    def text(self) -> str:
        runs = f"{'At most ' * self.at_most}{self.runs_left:,} run{'s' * (self.runs_left != 1)} to do"
        return f"{runs}: about {format_duration(self.seconds)}, and {format_bytes(self.disk_bytes)} on disk"


def estimate(
    experiment: Experiment,
    out: str | Path | None = None,
    workers: int | None = None,
    cancelled: Callable[[], bool] = never,
) -> Estimate:
    """The time is scaled up from a short pilot of each method. Raises `InputError` if the study will not fit."""
    return abandonable(lambda: _estimate(experiment, out, workers, cancelled), cancelled)


def _estimate(
    experiment: Experiment, out: str | Path | None, workers: int | None, cancelled: Callable[[], bool]
) -> Estimate:
    stages = [planned(experiment, out, workers)]
    if experiment.tune:
        held = read_outline(Path(out)) if out else None
        if out and held and held.tuned and held.experiment == stages[0].outline.experiment:
            stages = [open_results(out)]
        else:
            stages.append(Results(experiment.changed(tune=None), RunStore.temporary()))
    final = stages[-1]
    rows = final.runs * sum(arm.checkpoint_count for arm in final.arms)
    seconds, disk, runs = 0.0 if out is None else FIGURE_SECONDS + ROW_SECONDS * rows, 0, 0
    pilots: dict[object, float] = {}
    for results in stages:
        room, left = capacity_for(results, workers), results.total_runs - results.stored_runs
        for _, job in grouped(results, missing_runs(results), room):
            condition, method = job.condition, job.condition.method
            kind = method.name, method.when.kind, method.where.kind, condition.effective_learner.kind
            if (entry := (*kind, condition.domain.kind, job.exact)) not in pilots:
                pilots[entry] = _pilot(job, cancelled)
            seconds += len(job.numbers) * condition.budget * pilots[entry] / min(room.workers, core_count())
        seconds += left * STORING_SECONDS
        disk, runs = disk + disk_needed(results.outline, left, out is not None), runs + left
    return Estimate(seconds, disk, runs, len(stages) > 1)


def _pilot(job: Job, cancelled: Callable[[], bool]) -> float:
    """The CPU seconds of one step or episode of one run."""
    watch: Stopwatch | None = None
    done = 1.0

    def enough(share: float) -> bool:
        nonlocal watch, done
        watch = watch or Stopwatch()
        if stop := cancelled() or watch.cpu_seconds() > PILOT_SECONDS:
            done = share
        return stop

    with suppress(Cancelled):
        compute_runs(job, enough)
    stop_if(cancelled)
    seconds = watch.cpu_seconds() if watch else 0
    return seconds / len(job.numbers) / max(done * job.condition.budget, 1)


def format_duration(seconds: float) -> str:
    for unit, size, limit in (("s", 1, 90), ("min", 60, 90), ("hours", 3600, 48)):
        if seconds < size * limit:
            return f"{max(1, seconds / size):.0f} {unit}"
    return f"{seconds / 86400:,.0f} days"
