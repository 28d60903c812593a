"""Several runs of one condition, trained side by side. Each has the numbers that it would have alone."""

import math
from collections.abc import Callable, Iterable

from reloclab.engine.condition import Condition
from reloclab.engine.driver import Driver
from reloclab.engine.parts import build_parts, can_lie_side_by_side, memory_needed
from reloclab.engine.state import RunState
from reloclab.errors import never

FEWEST_RUNS, MOST_RUNS = 4, 32
"""Fewer are faster one after another."""
MOST_BYTES = 2**29


def group_size(condition: Condition) -> int:
    """How many runs train fastest together. They need that many times one run's memory."""
    # A run that waits for the others at a checkpoint in episodes may never reach the step of a timed change.
    if condition.episodes and condition.changes:
        return 1
    size = min(MOST_RUNS, MOST_BYTES // memory_needed(condition))
    return size if size >= FEWEST_RUNS else 1


class Group:
    """Its methods are those of a `Run`, and `runs` has each run's curve, values and counts."""

    def __init__(self, condition: Condition, numbers: Iterable[int]) -> None:
        self.condition = condition
        self.runs: list[RunState] = []
        self._drivers: list[Driver] = []
        left = list(numbers)
        size = group_size(condition) if len(left) >= FEWEST_RUNS else 1
        while left:
            count = min(size, len(left)) if len(left) >= FEWEST_RUNS else 1
            parts = build_parts(condition, runs=count)
            if count > 1 and not can_lie_side_by_side(parts):
                size = 1
                continue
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
