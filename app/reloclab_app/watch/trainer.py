"""The window's side of the training thread. It sends commands, and gets frames back."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from reloclab.compiling.mistakes import CodeError
from reloclab.errors import InputError
from reloclab.experiments.watching.race import Race
from reloclab_app.services.tasks import Task, Tasks, wait_until
from reloclab_app.watch.pacing import Pacer, Programme
from reloclab_app.watch.worker import Command, Worker
from reloclab_app.worlds.frames import Frame
from reloclab_app.worlds.stage import Probe

Result = TypeVar("Result")


class Trainer(QObject):
    """Its thread lives only while there is work to do."""

    frame_ready = Signal(Frame)
    state_changed = Signal()
    """`playing` or `waiting_for` has changed."""
    refused = Signal(str)
    """The race could not be made."""

    def __init__(self, tasks: Tasks, make_race: Callable[[], Race], probe: Probe) -> None:
        super().__init__()
        self.playing = False
        self.waiting_for = "Preparing the run. The first time, the simulation is compiled, which takes a few seconds…"
        self._tasks, self._worker = tasks, Worker(make_race, probe)
        self._running = False
        self._plays = 0
        self._report: Callable[[Callable[[], object]], None] = lambda callback: None
        # A race that is replaced at once, as when a study's run is replayed, then compiles nothing.
        QTimer.singleShot(0, self, self._wake)

    def send(self, command: Command, done: Callable[[], object] | None = None, waiting_for: str = "") -> None:
        """Run a command in the thread, after those sent before it. `done` is called back in the interface thread."""

        def carry_out(pacer: Pacer) -> None:
            command(pacer)
            if done:
                self._report(done)

        self._worker.commands.append(carry_out)
        if waiting_for and not self.waiting_for:
            self.waiting_for = waiting_for
            self.state_changed.emit()
        self._wake()

    def ask(self, question: Callable[[Race], Result]) -> Result | None:
        """Wait for the thread to answer, and raise the bad input that it meets. None if the thread has failed."""
        answers: list[Result | InputError] = []
        arrived: list[bool] = []

        def answer(pacer: Pacer) -> None:
            try:
                answers.append(question(pacer.race))
            except InputError as error:
                answers.append(error)

        self.send(answer, partial(arrived.append, True))
        wait_until(lambda: arrived or not self._running)
        for given in answers:
            if isinstance(given, InputError):
                raise given
            return given
        return None

    def wait_for_frame(self) -> None:
        """Once paused, wait until the last frame has been shown."""
        wait_until(lambda: self.playing or not self._running)

    def play(self, programme: Callable[[Pacer], Programme]) -> None:
        self._plays += 1
        ended = partial(self._programme_ended, self._plays)

        def to_its_end(pacer: Pacer) -> Programme:
            yield from programme(pacer)
            self._report(ended)

        self.send(lambda pacer: pacer.begin(to_its_end(pacer)))
        self._set_playing(True)

    def pause(self) -> None:
        if self.playing:
            self.send(Pacer.pause)
            self._set_playing(False)

    def set_probe(self, probe: Probe) -> None:
        self._worker.probe = probe
        self.send(lambda pacer: None)

    def close(self) -> None:
        """Commands that have been sent, such as an export, are still carried out."""
        self.blockSignals(True)
        self.pause()
        self._worker.closed = True
        if not self._running:
            self._slept(None)

    def _set_playing(self, playing: bool) -> None:
        self.playing = playing
        self.state_changed.emit()

    def _programme_ended(self, play: int) -> None:
        if play == self._plays:
            self._set_playing(False)

    def _wake(self) -> None:
        if not self._running and (self._worker.commands or not self._worker.closed):
            self._running = not self._tasks.start(self._work, self._slept, self._failed, _call).stop.is_set()

    def _work(self, task: Task) -> None:
        self._report = task.report
        self._worker.work(lambda frame: task.report(partial(self._deliver, frame)), task.stop)

    def _slept(self, _: object) -> None:
        self._running = False
        if self._worker.commands:
            self._wake()
        elif self._worker.closed:
            self._worker.let_go()

    def _failed(self, error: Exception) -> None:
        self.waiting_for = ""
        self._set_playing(False)
        self._running = False
        if self._worker.pacer is None or isinstance(error, CodeError):
            # A mistake in a user's part would only come again.
            self._worker.commands.clear()
            self._worker.closed = True
            if isinstance(error, InputError):
                self.refused.emit(str(error))
                return
        else:
            self._worker.commands.append(Pacer.pause)
            # A frame that failed would fail again, so only bad input is followed by one.
            if isinstance(error, InputError):
                self._wake()
        self._tasks.report_failure(error)

    def _deliver(self, frame: Frame) -> None:
        self._worker.frame_under_way = False
        if self.waiting_for and not self._worker.commands:
            self.waiting_for = ""
            self.state_changed.emit()
        self.frame_ready.emit(frame)


def _call(callback: Callable[[], object]) -> None:
    callback()
