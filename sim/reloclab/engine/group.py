"""Several runs of one condition, trained side by side. Each has the numbers that it would have alone."""

import math
from collections.abc import Callable, Iterable

from llvmlite.binding import get_host_cpu_features

from reloclab.engine.condition import Condition
from reloclab.engine.driver import Driver
from reloclab.engine.layout import can_lie_side_by_side, suits_excerpts
from reloclab.engine.parts import build_parts, memory_needed, sample_parts
from reloclab.engine.seats import BLOCK, SEATS
from reloclab.engine.state import RunState
from reloclab.errors import never

MOST_RUNS = SEATS if get_host_cpu_features().get("avx512f") else SEATS // 2
"""Eight vectors keep a processor busy. More runs would only crowd its caches."""
MOST_BYTES = 2**28


def group_size(condition: Condition) -> int:
    """How many runs train fastest together. They need that many times one run's memory."""
    size = min(MOST_RUNS, MOST_BYTES // memory_needed(condition) // BLOCK * BLOCK)
    return size if _fewest_together(condition) <= size else 1


def _fewest_together(condition: Condition) -> float:
    """Company pays where a step is mostly arithmetic. Elsewhere a run does better with the caches to itself."""
    # A run that waits for the others at a checkpoint in episodes may never reach the step of a timed change.
    if condition.episodes and condition.changes:
        return math.inf
    parts = sample_parts(condition)
    if not can_lie_side_by_side(parts):
        return math.inf
    return 3 if parts.snapshot.dtype.kind == "f" else BLOCK if suits_excerpts(parts) else math.inf


class Group:
    """Its methods are those of a `Run`, and `runs` has each run's curve, values and counts."""

    def __init__(self, condition: Condition, numbers: Iterable[int]) -> None:
        self.condition = condition
        self.runs: list[RunState] = []
        self._drivers: list[Driver] = []
        left = list(numbers)
        size = group_size(condition) if len(left) > 2 else 1
        fewest = _fewest_together(condition) if size > 1 else math.inf
        while left:
            count = min(size, len(left)) if len(left) >= fewest else 1
            parts = build_parts(condition, runs=count)
            runs, left = [RunState(condition, number, parts) for number in left[:count]], left[count:]
            self._drivers.append(Driver(runs))
            self.runs += runs

    def advance(self, steps: float = math.inf, cancelled: Callable[[], bool] = never) -> None:
        for driver in self._drivers:
            driver.advance(steps, cancelled)

    def advance_to(self, spent: float, cancelled: Callable[[], bool] = never) -> None:
        for driver in self._drivers:
            driver.advance_to(spent, cancelled)

    @property
    def finished(self) -> bool:
        return all(run.finished for run in self.runs)
