"""The time and disk that a study will need, before it starts."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from reloclab.engine.condition import Condition
from reloclab.engine.run import Run
from reloclab.errors import never, stop_if
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.running.capacity import check_disk, disk_needed, fitting_workers, format_bytes
from reloclab.experiments.running.workers import core_count, train_in_slices
from reloclab.experiments.storage.folder import STORE, check_folder
from reloclab.experiments.storage.store import RunStore, key_of

PILOT_SECONDS = 0.25
STORING_SECONDS, ROW_SECONDS, FIGURE_SECONDS = 0.001, 1e-6, 1


class Estimate(NamedTuple):
    seconds: float
    disk_bytes: int
    runs_left: int

    @property
    def text(self) -> str:
        runs = f"{self.runs_left:,} run{'s' * (self.runs_left != 1)} to do"
        return f"{runs}: about {format_duration(self.seconds)}, and {format_bytes(self.disk_bytes)} on disk"


def estimate(
    experiment: Experiment,
    out: str | Path | None = None,
    workers: int | None = None,
    cancelled: Callable[[], bool] = never,
) -> Estimate:
    """The time is scaled up from a short pilot run of each method. Raises `InputError` if the study will not fit."""
    arms, runs = experiment.arms(), experiment.runs
    workers = min(fitting_workers(arms, workers, runs), core_count())
    conditions = {key_of(arm.condition): arm.condition for arm in arms}
    checkpoints = arms[0].condition.checkpoint_count
    left = dict.fromkeys(conditions, runs)
    if out is not None:
        check_folder(Path(out), experiment)
        left = {key: runs - len(RunStore(Path(out) / STORE).finished(key, runs, checkpoints)) for key in left}
    disk = disk_needed(arms, runs, sum(left.values()), out is not None)
    check_disk(Path(out or tempfile.gettempdir()), disk)
    pilots: dict[object, float] = {}
    seconds = 0.0 if out is None else FIGURE_SECONDS + ROW_SECONDS * len(arms) * runs * checkpoints
    for key, condition in conditions.items():
        method = condition.method
        kind = method.name, method.when.kind, method.where.kind, condition.effective_learner.kind
        if left[key] and kind not in pilots:
            pilots[kind] = _pilot(condition, cancelled)
        seconds += left[key] * (pilots.get(kind, 0) / workers + STORING_SECONDS)
    return Estimate(seconds, disk, sum(left.values()))


def _pilot(condition: Condition, cancelled: Callable[[], bool]) -> float:
    """The CPU seconds of one run."""
    run = Run(condition)
    deadline = time.thread_time() + PILOT_SECONDS
    seconds = train_in_slices(run, lambda run: time.thread_time() < deadline and not cancelled())
    stop_if(cancelled)
    return seconds * condition.steps / max(run.clock, 1)


def format_duration(seconds: float) -> str:
    for unit, size, limit in (("s", 1, 90), ("min", 60, 90), ("hours", 3600, 48)):
        if seconds < size * limit:
            return f"{max(1, seconds / size):.0f} {unit}"
    return f"{seconds / 86400:,.0f} days"
