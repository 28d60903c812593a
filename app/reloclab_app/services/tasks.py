"""Background jobs, whose results come back on the interface thread."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from reloclab.errors import Cancelled, InputError
from reloclab.plugins import blaming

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


class _Refusals(QObject):
    reported = Signal(object)


refusals = _Refusals()
"""The window shows the bad input that jobs meet."""


def wait_until(ready: Callable[[], object]) -> None:
    """Keep the window drawn, but deaf to the user, until a job has brought something about."""
    flags = QEventLoop.ProcessEventsFlag
    QGuiApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        while not ready():
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)
    finally:
        QGuiApplication.restoreOverrideCursor()


def favour_the_interface() -> None:
    """While a job runs Python, as the compiler does, each of Qt's calls into Python would wait 5 ms for its turn."""
    sys.setswitchinterval(0.0005)


def reason(error: Exception) -> str:
    """What a job says of bad input. Any other error is raised, as an unexpected one."""
    if not isinstance(error, InputError | OSError):
        raise error
    return str(error)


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

    def is_running(self, key: str) -> bool:
        return any(task.key == key and not task.stop.is_set() for task in self._threads)

    def start(
        self,
        work: Callable[[Task], Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        progress: Callable[[Any], object] | None = None,
        key: str | None = None,
        alone: bool = True,
    ) -> Task:
        """Run `work(task)`. If it is to run `alone`, any earlier job with the same key is cancelled."""
        if key is not None and alone:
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
                with blaming():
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

    def run(self, work: Callable[[Task], Result]) -> Result:
        """Run a job whose result is needed before anything else is done, and raise what it raises."""
        results: list[Result] = []
        errors: list[Exception] = []
        task = self.start(work, results.append, errors.append)
        wait_until(lambda: task not in self._threads)
        if not results:
            raise errors[0] if errors else Cancelled
        return results[0]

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
        """Bad input goes to a dialog."""
        reason(error)
        refusals.reported.emit(error)

    def _call(self, function: Callable[[], None]) -> None:
        function()
