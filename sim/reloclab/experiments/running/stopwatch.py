"""Timing one thread's work."""

import sys
import time

_TICK_SECONDS = 1 / 64 if sys.platform == "win32" else 0
"""Windows counts CPU time in whole ticks, which are longer than many a run."""


class Stopwatch:
    """It starts when it is made, and is read in the same thread."""

    def __init__(self) -> None:
        self._cpu, self._wall = time.thread_time(), time.perf_counter()

    def cpu_seconds(self) -> float:
        """The time that has passed, as far as the thread can have been working."""
        return min(time.thread_time() - self._cpu + _TICK_SECONDS, time.perf_counter() - self._wall)
