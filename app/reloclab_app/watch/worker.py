"""What the training thread does: it owns a race, carries out commands and makes frames. There is no Qt here."""

import math
import threading
from collections import deque
from collections.abc import Callable
from time import perf_counter

from reloclab.compiling import Array
from reloclab.engine.run import Run
from reloclab.experiments.watching.narration import narrate
from reloclab.experiments.watching.race import Race
from reloclab_app.watch.pacing import TICK, Pacer
from reloclab_app.worlds.frames import CURVE_POINTS, Frame, RunFrame

Command = Callable[[Pacer], object]

_PROBE_SHARE = 0.05
"""The share of the time that probes may take from training."""
_making = threading.Lock()
"""Only one thread can compile at a time, and a race that was replaced while it waited should not."""


class Worker:
    """Another thread may append to `commands`, and set `probe`, `closed` and `frame_under_way`."""

    def __init__(self, make_race: Callable[[], Race], probe: Callable[[Run], object]) -> None:
        self.commands: deque[Command] = deque()
        self.probe = probe
        self.closed = False
        """It then carries out the commands that are left, and nothing more."""
        self.frame_under_way = False
        """While the last frame has not been shown, training makes no other."""
        self.pacer: Pacer | None = None
        self._make_race = make_race
        self._stop = threading.Event()
        self._shown: object = None
        self._probed: list[object] = []
        self._probe_due = 0.0

    def work(self, publish: Callable[[Frame], object], stop: threading.Event) -> None:
        """Returns when there is nothing left to do. It can be called again."""
        self._stop = stop
        if (pacer := self.pacer) is None:
            with _making:
                if self.closed or stop.is_set():
                    self.commands.clear()
                    return
                pacer = self.pacer = Pacer(self._make_race(), self._interrupted)
        while True:
            start = perf_counter()
            while self.commands:
                self.commands.popleft()(pacer)
                self._shown, self._probe_due = None, 0.0
            if self.closed or stop.is_set():
                return
            if pacer.programme is None or next(pacer.programme, True):
                pacer.begin(None)
                self._probe_due = 0.0
                publish(self._frame(pacer))
                return
            busy = perf_counter() - start
            moment = (pacer.race.leader.clock, pacer.greedy_step, pacer.caption)
            if moment != self._shown and not self.frame_under_way:
                self._shown = moment
                publish(self._frame(pacer))
            if pacer.speed < math.inf and busy < TICK / 2:
                stop.wait(start + TICK - perf_counter())

    def let_go(self) -> None:
        """Its tables may be large, and the collector of cycles may be slow to come."""
        self.pacer, self._probed = None, []

    def _interrupted(self) -> bool:
        return bool(self.commands) or self.closed or self._stop.is_set()

    def _frame(self, pacer: Pacer) -> Frame:
        race, start = pacer.race, perf_counter()
        if start >= self._probe_due:
            self._probed = [self.probe(run) for run in race.runs]
            # The first probe may compile, which says nothing about the next.
            self._probe_due = start + min((perf_counter() - start) / _PROBE_SHARE, 2.0)
        runs = tuple(
            RunFrame(
                run.condition,
                run.domain,
                int(run.progress["changes"]),
                run.clock,
                run.spent,
                run.diverged,
                run.actions,
                run.episodes,
                run.relocations,
                run.snapshot,
                *run.recorder.recent(),
                _thinned(run.curve)[0],
                *_thinned(run.episode_log),
                probed=self._probed[index],
                greedy=pacer.greedy[index] if pacer.greedy else None,
            )
            for index, run in enumerate(race.runs)
        )
        self.frame_under_way = True
        return Frame(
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


def _thinned(rows: Array) -> tuple[Array, int]:
    """Every 2ⁿth row, so that the points stay put from frame to frame, and that stride."""
    stride = 1 << (max(len(rows) - 1, 0) // CURVE_POINTS).bit_length()
    return rows[stride - 1 :: stride].copy(), stride
