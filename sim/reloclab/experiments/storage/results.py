"""A study's results. They are read from its stored runs as they are asked for, so memory does not grow with runs."""

import itertools
import math
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import Array
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.progress import TOTALS
from reloclab.errors import Cancelled, InputError, never, stop_if, suggest
from reloclab.experiments.analysis.statistics import (
    Band,
    Floats,
    Moments,
    arrival,
    pointwise_signs,
    smooth,
    suitable_window,
)
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.storage.store import RunStore, column, key_of
from reloclab.files import naming
from reloclab.version import __version__

MEASURE_TITLES = {
    "return": "Test return",
    "negative_steps": "Test performance (−steps)",
    "successful_steps": "Test performance (steps upright)",
}
RATE_STEPS = 500
ARRIVAL_REACH = 0.05
STATISTICS = {
    "mean": "Mean over the curve",
    "final": "Final performance",
    "early": "Mean over the first 30%",
    "late": "Mean over the last 20%",
}
_SCORES = (*STATISTICS, "success", *TOTALS, "cpu_seconds")
_CACHED_BANDS_PER_ARM = 6
_QUICK_STATES, _QUICK_CHECKS = 300_000, 100


class Results:
    """`arm` is an index into `arms`, or a label. Any thread may read, also while the study runs.

    Only the unbroken series of runs from 0 counts, so every figure is the same in whichever order the runs end.
    """

    def __init__(
        self, experiment: Experiment, store: RunStore, keys: Sequence[str] = (), release: str = __version__
    ) -> None:
        self.release = release
        """Which release computed the runs. Only that one replays them exactly."""
        self.experiment, self.store, self.arms = experiment, store, experiment.arms()
        self.keys = list(keys) or [key_of(arm.condition) for arm in self.arms]
        self.steps = self.arms[0].condition.checkpoints
        self.default_window = suitable_window(len(self.steps))
        self._counts = dict.fromkeys(self.keys, 0)
        self._ahead = {key: store.finished(key, experiment.runs, len(self.steps)) for key in self._counts}
        for key in self._counts:
            self._catch_up(key)
        self._lock = threading.RLock()
        self._moments: dict[tuple[str, str, int], Moments] = {}
        self._scores: dict[str, list[tuple[float, ...]]] = {key: [] for key in self.keys}
        self._arrivals: dict[tuple[str, float, int | None], list[float]] = {}
        self._optimum: list[float | None] = []

    def add(self, key: str, number: int, record: Array) -> None:
        """Store a finished run. One thread at a time may add."""
        self.store.save(key, number, record)
        self._ahead[key].add(number)
        self._catch_up(key)

    def has(self, key: str, number: int) -> bool:
        return number < self._counts[key] or number in self._ahead[key]

    def _catch_up(self, key: str) -> None:
        while self._counts[key] in self._ahead[key]:
            self._ahead[key].remove(self._counts[key])
            self._counts[key] += 1

    @property
    def total_runs(self) -> int:
        """Arms with equal settings share their runs, which count once."""
        return len(self._counts) * self.experiment.runs

    @property
    def stored_runs(self) -> int:
        return sum(self._counts.values()) + sum(map(len, self._ahead.values()))

    @property
    def complete(self) -> bool:
        return self.stored_runs == self.total_runs

    def index(self, arm: int | str) -> int:
        if not isinstance(arm, str):
            return arm
        labels = [one.label for one in self.arms]
        if arm not in labels:
            raise InputError(f'there is no method "{arm}". {suggest(arm, labels)}')
        return labels.index(arm)

    def count(self, arm: int | str) -> int:
        """The runs so far."""
        return self._counts[self.keys[self.index(arm)]]

    def record(self, arm: int | str, run: int) -> Array:
        key = self.keys[self.index(arm)]
        with naming(self.store.path(key, run)):
            return self.store.load(key, run)

    @property
    def quantities(self) -> dict[str, str]:
        """What a curve can show, with its axis label."""
        return {
            "performance": MEASURE_TITLES[self.arms[0].condition.measure],
            "success": "Share of test episodes that succeed",
            "training_return": "Return of training episodes",
            "relocation_rate": f"Relocations per {RATE_STEPS} charged steps",
            "relocations": "Relocations",
            "episodes": "Episodes",
            "actions": "Actions",
            "planning_updates": "Planning updates",
        }

    def curve(self, arm: int | str, run: int, quantity: str = "performance", window: int = 1) -> Floats:
        if quantity not in self.quantities:
            raise InputError(f'there is no quantity "{quantity}". {suggest(quantity, self.quantities)}')
        record = self.record(arm, run)
        if quantity == "relocation_rate":
            return smooth(record["relocations"] * (RATE_STEPS / np.diff(self.steps, prepend=0)), window)
        return smooth(column(record, quantity), window)

    def curves(self, arm: int | str, quantity: str = "performance") -> Floats:
        """Indexed [run, checkpoint]."""
        curves = [self.curve(arm, run, quantity) for run in range(self.count(arm))]
        return np.reshape(curves, (-1, len(self.steps)))

    def band(self, arm: int | str, quantity: str = "performance", window: int = 1) -> Band:
        """Each run is smoothed before the band is built."""
        with self._lock:
            return self.moments(arm, quantity, window).band()

    def significance(self, arm: int | str) -> NDArray[np.int8]:
        """The paper's pointwise test of unsmoothed performance against the arm's reference: 1 better, −1 worse."""
        reference = self.arms[self.index(arm)].reference
        if reference is None:
            return np.zeros(len(self.steps), np.int8)
        with self._lock:
            return pointwise_signs(self.moments(arm), self.moments(reference))

    def moments(self, arm: int | str, quantity: str = "performance", window: int = 1) -> Moments:
        entry = (self.keys[self.index(arm)], quantity, window)
        with self._lock:
            # The least recently used comes first, and makes room.
            moments = self._moments.pop(entry) if entry in self._moments else Moments(len(self.steps))
            self._moments[entry] = moments
            if len(self._moments) > _CACHED_BANDS_PER_ARM * len(self.arms):
                del self._moments[next(iter(self._moments))]
            for run in range(moments.runs, self.count(arm)):
                moments.add(self.curve(arm, run, quantity, window))
            return moments

    @property
    def statistics(self) -> dict[str, str]:
        """The numbers, one a run, by which methods can be judged."""
        threshold = self.experiment.threshold
        return STATISTICS | (
            {} if threshold is None else {"arrival": f"Steps to reach {threshold:g}".replace("-", "−")}
        )

    def scores(self, arm: int | str, statistic: str = "mean") -> Floats:
        """For each run, one of `statistics`, its mean `success`, a total such as `relocations`, or `cpu_seconds`."""
        if statistic == "arrival" and self.experiment.threshold is not None:
            return self.arrivals(arm, self.experiment.threshold)
        if statistic not in _SCORES:
            raise InputError(f'there is no statistic "{statistic}". {suggest(statistic, self.statistics)}')
        with self._lock:
            rows = self._scores[self.keys[self.index(arm)]]
            rows += [_score(self.record(arm, run)) for run in range(len(rows), self.count(arm))]
            place = _SCORES.index(statistic)
            return np.array([row[place] for row in rows], float)

    def arrivals(self, arm: int | str, threshold: float, window: int | None = None) -> Floats:
        """The step at which each run's smoothed performance first reaches the threshold, or NaN if it never does.

        Unless one is given, the window shrinks for early steps: a wide one would put a sudden early rise far too late.
        """
        furthest = 1.0 if window else ARRIVAL_REACH
        with self._lock:
            steps = self._arrivals.setdefault((self.keys[self.index(arm)], threshold, window), [])
            for run in range(len(steps), self.count(arm)):
                curve = smooth(self.curve(arm, run), window or self.default_window, furthest=furthest)
                steps.append(arrival(self.steps, curve, threshold))
            return np.array(steps, float)

    def cpu_seconds(self, arm: int | str) -> Floats:
        return self.scores(arm, "cpu_seconds")

    def optimal_score(self, cancelled: Callable[[], bool] = never) -> float | None:
        """What the optimal policy scores, if all arms share a map that is small enough to solve at once."""
        if not self._optimum:
            self._optimum.append(self._find_optimum(cancelled))
        return self._optimum[0]

    def _find_optimum(self, cancelled: Callable[[], bool]) -> float | None:
        condition = self.arms[0].condition
        world = condition.domain
        if not isinstance(world, GridWorld) or world.state_count > _QUICK_STATES:
            return None
        if any(arm.condition.domain != world for arm in self.arms):
            return None
        from reloclab.domains.grid.solver import optimal_score

        checks = itertools.count()

        def give_up() -> bool:
            # Counted in the solver's own checks, not in seconds, so that the figure is the same every time.
            return cancelled() or next(checks) > _QUICK_CHECKS

        with suppress(InputError, Cancelled):
            return optimal_score(world, condition.measure, condition.test.max_steps, give_up)
        stop_if(cancelled)
        return None


def _score(record: Array) -> tuple[float, ...]:
    curve = np.array(record["performance"])
    early, late = curve[: math.ceil(len(curve) * 3 / 10)], curve[-math.ceil(len(curve) / 5) :]
    totals = (record[name].sum() for name in TOTALS)
    scores = (curve.mean(), curve[-1], early.mean(), late.mean(), record["success"].mean(), *totals)
    return (*map(float, scores), float(record["cpu_seconds"]))
