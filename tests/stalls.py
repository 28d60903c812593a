"""Finds where the interface thread was held up."""

import sys
import threading
import time
import traceback
from pathlib import Path
from typing import NamedTuple


class Stall(NamedTuple):
    seconds: float
    own_seconds: float
    """The interface thread's CPU time, which other programs do not inflate."""
    after: str
    place: str


class StallFinder:
    """Call `beat` from a timer. A longer gap than `least` seconds is kept in `found`."""

    def __init__(self, least):
        self.found, self._least, self._place = [], least, ""
        self._last = time.perf_counter(), time.thread_time()
        self._ended, self._thread = threading.Event(), threading.Thread(target=self._look)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._thread.join()

    def beat(self, after):
        before, self._last = self._last, (time.perf_counter(), time.thread_time())
        seconds, own = (round(now - then, 2) for now, then in zip(self._last, before, strict=True))
        if seconds > self._least:
            self.found.append(Stall(seconds, own, after, self._place))
        self._place = ""

    def _look(self):
        while not self._ended.wait(self._least / 5):
            if not self._place and time.perf_counter() - self._last[0] > self._least / 2:
                stack = traceback.walk_stack(sys._current_frames()[threading.main_thread().ident])
                own = [frame.f_code for frame, _ in stack if "reloclab" in frame.f_code.co_filename]
                self._place = " < ".join(f"{Path(code.co_filename).stem}.{code.co_name}" for code in own[:9]) or "Qt"
