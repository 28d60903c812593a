"""The thread that owns a race. The window sends it commands and gets frames back."""

from collections import deque
from collections.abc import Callable
from functools import partial
from time import perf_counter

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Signal

from reloclab.compiling import Array
from reloclab.errors import InputError
from reloclab.experiments.watching.narration import narrate
from reloclab.experiments.watching.race import Race
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.watch.pacing import TICK, Pacer, Programme
from reloclab_app.worlds.frames import CURVE_POINTS, Frame, RunFrame
from reloclab_app.worlds.stage import Probe

Command = Callable[[Pacer], object]

_PROBE_SHARE = 0.05
"""The share of the time that probes may take from training."""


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
        self._tasks, self._make_race, self._probe = tasks, make_race, probe
        self._pacer: Pacer | None = None
        self._commands: deque[Command] = deque()
        self._running = self._closed = self._frame_under_way = False
        self._plays = 0
        self._report: Callable[[Callable[[], object]], None] = lambda callback: None
        self._shown: object = None
        self._probed: list[object] = []
        self._probe_due = 0.0
        # A race that is replaced at once, as when a study's run is replayed, then compiles nothing.
        QTimer.singleShot(0, self, self._wake)

    def send(self, command: Command, done: Callable[[], object] | None = None, waiting_for: str = "") -> None:
        """Run a command in the thread, after those sent before it. `done` is called back in the interface thread."""

        def carry_out(pacer: Pacer) -> None:
            command(pacer)
            if done:
                self._report(done)

        self._commands.append(carry_out)
        if waiting_for and not self.waiting_for:
            self.waiting_for = waiting_for
            self.state_changed.emit()
        self._wake()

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
        self._probe = probe
        self.send(lambda pacer: None)

    def finish(self) -> None:
        """Pause, and return once the commands sent so far have been carried out or have failed."""
        self.pause()
        flags = QEventLoop.ProcessEventsFlag
        while self._running:
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def close(self) -> None:
        """Commands that have been sent, such as saving, are still carried out."""
        self.blockSignals(True)
        self.pause()
        self._closed = True
        if not self._running:
            self._slept(None)

    def _set_playing(self, playing: bool) -> None:
        self.playing = playing
        self.state_changed.emit()

    def _programme_ended(self, play: int) -> None:
        if play == self._plays:
            self._set_playing(False)

    def _wake(self) -> None:
        if not self._running and (self._commands or not self._closed):
            self._running = True
            self._tasks.start(self._work, self._slept, self._failed, lambda callback: callback())

    def _slept(self, _: object) -> None:
        self._running = False
        if self._commands:
            self._wake()
        elif self._closed:
            # Its tables may be large, and the collector of cycles may be slow to come.
            self._pacer, self._probed = None, []

    def _failed(self, error: Exception) -> None:
        self.waiting_for = ""
        self._set_playing(False)
        if self._pacer is None:
            self._commands.clear()
            if isinstance(error, InputError):
                self.refused.emit(str(error))
                return
        else:
            self._commands.append(Pacer.pause)
            # A frame that failed would fail again, so only bad input is followed by one.
            self._running = False
            if isinstance(error, InputError):
                self._wake()
        self._tasks.report_failure(error)

    def _deliver(self, frame: Frame) -> None:
        self._frame_under_way = False
        if self.waiting_for and not self._commands:
            self.waiting_for = ""
            self.state_changed.emit()
        self.frame_ready.emit(frame)

    # The rest runs in the thread.

    def _work(self, task: Task) -> None:
        self._report = task.report
        pacer = self._pacer = self._pacer or Pacer(self._make_race())
        while True:
            start = perf_counter()
            while self._commands:
                self._commands.popleft()(pacer)
                self._shown, self._probe_due = None, 0.0
            task.check()
            if self._closed:
                return
            if pacer.programme is None or next(pacer.programme, True):
                pacer.begin(None)
                self._probe_due = 0.0
                self._publish(pacer)
                return
            busy = perf_counter() - start
            moment = (pacer.race.watched.clock, pacer.greedy_step, pacer.caption)
            if moment != self._shown and not self._frame_under_way:
                self._shown = moment
                self._publish(pacer)
            if pacer.speed < float("inf") and busy < TICK / 2:
                task.stop.wait(start + TICK - perf_counter())

    def _publish(self, pacer: Pacer) -> None:
        race, start = pacer.race, perf_counter()
        if start >= self._probe_due:
            self._probed = [self._probe(run) for run in race.runs]
            # The first probe may compile, which says nothing about the next.
            self._probe_due = start + min((perf_counter() - start) / _PROBE_SHARE, 2.0)
        runs = tuple(
            RunFrame(
                run.condition,
                run.condition.domain,
                run.clock,
                run.actions,
                run.episodes,
                run.relocations,
                run.snapshot,
                *run.recorder.recent(),
                curve=_thinned(run.curve),
                probed=self._probed[index],
                greedy=pacer.greedy[index] if pacer.greedy else None,
            )
            for index, run in enumerate(race.runs)
        )
        frame = Frame(
            runs=runs,
            speed=pacer.speed,
            greedy_step=pacer.greedy_step,
            finished=race.finished,
            marks=tuple(race.marks),
            envelope=race.watched.recorder.whole_run(),
            story=narrate(race),
            caption=pacer.caption,
            close_up=pacer.close_up,
        )
        self._frame_under_way = True
        self._report(partial(self._deliver, frame))


def _thinned(curve: Array) -> Array:
    """Every 2ⁿth test, so that the points stay put from frame to frame."""
    stride = 1 << (max(len(curve) - 1, 0) // CURVE_POINTS).bit_length()
    return curve[stride - 1 :: stride].copy()
