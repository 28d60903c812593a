"""The one long computation that Study runs at a time."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from reloclab.errors import Cancelled
from reloclab.experiments.running.estimate import format_duration
from reloclab.experiments.running.limits import core_count
from reloclab.experiments.running.runner import Progress
from reloclab_app.services.tasks import Task, Tasks


def worker_count() -> int:
    """Leaves a core for the window where there is one to spare."""
    return core_count() - (core_count() > 2)


class Job(QObject):
    """It counts as running until its thread has let go of the results folder, also after `stop`."""

    changed = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.running = False
        self.progress: Progress | None = None
        self._tasks = tasks
        self._stop = threading.Event()

    @property
    def text(self) -> str:
        if self._stop.is_set() or self.progress is None:
            return "Stopping…" if self._stop.is_set() else "Starting…"
        stage, done, total, _, seconds_left, _ = self.progress
        left = "" if seconds_left is None else f" · about {format_duration(seconds_left)} left"
        return f"{stage} · {done:,} of {total:,} runs{left}"

    def start(
        self,
        compute: Callable[..., object],
        scheduler: str,
        advanced: Callable[[Progress], object] | None,
        ended: Callable[[Any], object],
    ) -> None:
        """`compute` takes the options of `run_experiment`. `ended` gets its result, or None if it did not finish."""
        self.running, self.progress = True, None
        self._stop.clear()

        def work(task: Task) -> object:
            def cancelled() -> bool:
                return self._stop.is_set() or task.stop.is_set()

            try:
                return compute(
                    workers=worker_count(), scheduler=scheduler or None, progress=task.report, cancelled=cancelled
                )
            except Cancelled:
                return None

        def advance(progress: Progress) -> None:
            self.progress = progress
            if advanced:
                advanced(progress)
            self.changed.emit()

        def end(outcome: object) -> None:
            self.running = False
            ended(outcome)
            self.changed.emit()

        def fail(error: Exception) -> None:
            end(None)
            self._tasks.report_failure(error)

        self._tasks.start(work, end, fail, advance, key="study")
        self.changed.emit()

    def stop(self) -> None:
        self._stop.set()
        self.changed.emit()
