"""Background jobs, whose results come back on the interface thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from reloclab.errors import Cancelled, InputError
from reloclab_app.widgets.dialogs import show_error

Result = TypeVar("Result")


@dataclass(eq=False)
class Task:
    """A job's handle. After `cancel`, none of its callbacks is called."""

    key: str | None
    report: Callable[[object], None] = field(init=False)
    """Sends a value from the job to its `progress` callback."""
    stop: threading.Event = field(default_factory=threading.Event)

    def cancel(self) -> None:
        self.stop.set()

    def check(self) -> None:
        if self.stop.is_set():
            raise Cancelled


class Tasks(QObject):
    """The jobs of one owner, each in a thread of its own."""

    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads: dict[Task, threading.Thread] = {}
        self._shut = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._threads)

    def start(
        self,
        work: Callable[[Task], Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        progress: Callable[[Any], object] | None = None,
        key: str | None = None,
    ) -> Task:
        """Run `work(task)`, cancelling any earlier job with the same key."""
        if key is not None:
            self.cancel(key)
        task = Task(key)
        if self._shut:
            # A timer that was already due can still ask for a job.
            task.cancel()
            return task

        def deliver(callback: Callable[[Any], object] | None, value: object, last: bool) -> None:
            if last and (thread := self._threads.pop(task, None)):
                thread.join()
            if callback and not task.stop.is_set():
                callback(value)

        def run() -> None:
            outcome: tuple[Callable[[Any], object] | None, object]
            try:
                outcome = done, work(task)
            except Cancelled:
                outcome = None, None
            except Exception as error:
                outcome = failed or self.report_failure, error
            self._posted.emit(lambda: deliver(outcome[0], outcome[1], last=True))

        task.report = lambda value: self._posted.emit(lambda: deliver(progress, value, last=False))
        self._threads[task] = threading.Thread(target=run, name=f"reloclab {key or 'task'}")
        self._threads[task].start()
        return task

    def cancel(self, key: str | None = None) -> None:
        """Cancel the jobs with this key, or all of them."""
        for task in self._threads:
            if key in (None, task.key):
                task.cancel()

    def shut_down(self) -> None:
        """Cancel every job and wait for its thread. No job starts afterwards."""
        self._shut = True
        self.cancel()
        while self._threads:
            self._threads.popitem()[1].join()

    def report_failure(self, error: Exception) -> None:
        """Show bad input in a dialog, and raise anything else as an unexpected error."""
        if not isinstance(error, InputError | OSError):
            raise error
        owner = self.parent()
        show_error(owner if isinstance(owner, QWidget) else None, error)

    def _call(self, function: Callable[[], None]) -> None:
        function()
