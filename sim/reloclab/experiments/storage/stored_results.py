"""A study's runs. They are read from disk as they are asked for, so memory does not grow with their number."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.engine.progress import TOTALS
from reloclab.errors import InputError, never, suggest
from reloclab.experiments import quantities, yardsticks
from reloclab.experiments.analysis.statistics import (
    STATISTICS,
    Band,
    Floats,
    Moments,
    arrival,
    pointwise_signs,
    smooth,
    suitable_window,
    summarise,
)
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import FORMAT, parse_experiment
from reloclab.experiments.quantities import AXES, QUANTITIES, title_of
from reloclab.experiments.storage.outline import ArmOutline, Outline, outline_of
from reloclab.experiments.storage.store import RunStore, holds
from reloclab.files import naming, parse_toml
from reloclab.numbers import format_number

ARRIVAL_REACH = 0.05
_TOTALS = ("success", *TOTALS, "cpu_seconds", "diverged")
_CACHED_BANDS_PER_ARM = 6


class StoredResults:
    """`arm` is an index into `arms`, or a label. Any thread may read, also while the study runs.

    Every run that is stored whole counts, and no figure of a finished arm depends on the order in which its runs ended.
    """

    def __init__(
        self,
        study: Experiment | Outline,
        store: RunStore,
        experiment: Experiment | None = None,
        tuned: Experiment | None = None,
    ) -> None:
        """An outline's `experiment` and its `tuned` form need not be given: they are read when they are asked for."""
        if isinstance(study, Experiment):
            experiment = study
            study = outline_of(experiment)
        self.outline, self.store, self._experiment, self._tuned = study, store, experiment, tuned
        self.arms, self.runs, self.threshold, self.trials = study.arms, study.runs, study.threshold, study.trials
        self.release = study.version
        """Which release computed the runs. Only that one replays them exactly."""
        self.keys = [arm.key for arm in self.arms]
        self._stored = {
            key: dict.fromkeys(sorted(store.finished(key, self.runs, quantities.stored_shapes(arm, study.recorded))))
            for key, arm in dict(zip(self.keys, self.arms, strict=True)).items()
        }
        """By key, the numbers of its runs in the order in which they came."""
        self._lock = threading.RLock()
        self._moments: dict[tuple[str, str, int, bool], Moments] = {}
        self._per_run: dict[tuple[object, ...], dict[int, tuple[float, ...]]] = {}
        self._yardsticks = dict(study.yardsticks)

    # The study

    @property
    def experiment(self) -> Experiment:
        """Raises `InputError` if it uses a kind of the user's own that is not loaded."""
        self._experiment = self._experiment or self._parsed(self.outline.experiment)
        return self._experiment

    def condition(self, arm: int | str) -> Condition:
        return self._conditions[self.index(arm)]

    @cached_property
    def _conditions(self) -> list[Condition]:
        experiment = self._tuned or (self._parsed(self.outline.tuned) if self.outline.tuned else self.experiment)
        arms = experiment.search_arms() if self.outline.searching else experiment.arms()
        if len(arms) != len(self.arms):
            raise InputError("the results do not fit their experiment")
        return [arm.condition for arm in arms]

    def _parsed(self, text: str) -> Experiment:
        folder = self.store.folder.parent if self.outline.companions else None
        with naming("the results' experiment"):
            return parse_experiment(parse_toml(text, FORMAT), folder, runnable=False)

    def index(self, arm: int | str) -> int:
        if not isinstance(arm, str):
            return arm
        labels = [one.label for one in self.arms]
        if arm not in labels:
            raise InputError(f'there is no method "{arm}". {suggest(arm, labels)}')
        return labels.index(arm)

    def arm(self, arm: int | str) -> ArmOutline:
        return self.arms[self.index(arm)]

    @property
    def worlds(self) -> list[str]:
        return list(dict.fromkeys(arm.world for arm in self.arms if arm.world))

    @cached_property
    def steps(self) -> NDArray[np.int64]:
        """The first arm's checkpoints. Only among several worlds can another's differ."""
        return self.arms[0].checkpoints

    def positions(self, arm: int | str, quantity: str = "performance") -> NDArray[np.int64]:
        """Where a curve has its values: at the checkpoints, or at each episode."""
        outline = self.arm(arm)
        return np.arange(1, outline.budget + 1) if QUANTITIES[quantity].per_episode else outline.checkpoints

    # Its runs

    def add(self, key: str, number: int, record: Array) -> None:
        """Store a finished run. One thread at a time may add."""
        self.store.save(key, number, record)
        self._stored[key][number] = None

    def has(self, key: str, number: int) -> bool:
        return number in self._stored[key]

    def run_numbers(self, arm: int | str) -> list[int]:
        return sorted(self._stored[self.arm(arm).key])

    def count(self, arm: int | str) -> int:
        """The runs so far."""
        return len(self._stored[self.arm(arm).key])

    @property
    def total_runs(self) -> int:
        """Arms with equal settings share their runs, which count once."""
        return len(self._stored) * self.runs

    @property
    def stored_runs(self) -> int:
        return sum(map(len, self._stored.values()))

    @property
    def complete(self) -> bool:
        return self.stored_runs == self.total_runs and not self.outline.searching

    @property
    def completeness(self) -> str:
        """Such as "5 of 6 runs", or nothing if all are there."""
        what = "tuning runs" if self.outline.searching else "runs"
        return "" if self.complete else f"{self.stored_runs:,} of {self.total_runs:,} {what}"

    def record(self, arm: int | str, run: int) -> Array:
        if not self.has(self.arm(arm).key, run):
            raise InputError(f'"{self.arm(arm).label}" has no run {run}')
        return self.store.load(self.arm(arm).key, run)

    # Curves

    @cached_property
    def quantities(self) -> dict[str, str]:
        """What a curve can show here, with its axis label."""
        names = [name for name, one in QUANTITIES.items() if one.needs in ("", *self.outline.recorded)]
        titles = {name: title_of(name, self.arms[0].measure) for name in names if name != "steps"}
        mixed = any(arm.measure != self.arms[0].measure for arm in self.arms)
        return titles | ({"performance": QUANTITIES["performance"].title} if mixed else {})

    @property
    def axes(self) -> dict[str, str]:
        """What curves can be plotted against, the budget's unit first."""
        return {name: QUANTITIES[name].title for name in (self.arms[0].unit, *AXES)}

    def check_quantity(self, quantity: str) -> None:
        if quantity in QUANTITIES and quantity not in (*self.quantities, *AXES):
            needs = {"episode_log": "a budget in episodes", "exact": "exact = true", "worlds": "a list of worlds"}
            lacks = needs.get(QUANTITIES[quantity].needs, "a newer release")
            raise InputError(f'these results have no "{quantity}". It is recorded only with {lacks}')
        if quantity not in QUANTITIES:
            raise InputError(f'there is no quantity "{quantity}". {suggest(quantity, self.quantities)}')

    def curve(self, arm: int | str, run: int, quantity: str = "performance", window: int = 1) -> Floats:
        self.check_quantity(quantity)
        return smooth(self.read(arm, self.record(arm, run), quantity), window)

    def read(self, arm: int | str, record: Array, quantity: str) -> Floats:
        source = quantities.Source(record, self.arm(arm), lambda policy: self.yardstick(arm, policy))
        return quantities.read(quantity, source)

    def curves(self, arm: int | str, quantity: str = "performance") -> Floats:
        """Indexed [run, checkpoint], with the runs of `run_numbers`."""
        self.check_quantity(quantity)
        curves = [self.curve(arm, run, quantity) for run in self.run_numbers(arm)]
        return np.reshape(curves, (-1, len(self.positions(arm, quantity))))

    def band(self, arm: int | str, quantity: str = "performance", window: int = 1) -> Band:
        """Each run is smoothed before the band is built."""
        with self._lock:
            return self.moments(arm, quantity, window).band()

    def significance(self, arm: int | str) -> NDArray[np.int8]:
        """The paper's pointwise test of unsmoothed performance against the arm's reference: 1 better, −1 worse."""
        if (reference := self.arm(arm).reference) is None:
            return np.zeros(self.arm(arm).checkpoint_count, np.int8)
        with self._lock:
            return pointwise_signs(self.moments(arm), self.moments(reference))

    def moments(self, arm: int | str, quantity: str = "performance", window: int = 1) -> Moments:
        self.check_quantity(quantity)
        key = self.arm(arm).key
        with self._lock:
            # Runs are added as they come, and then once more in their own order, since sums depend on it.
            numbers = list(self._stored[key])
            entry = (key, quantity, window, finished := len(numbers) == self.runs)
            # The least recently used comes first, and makes room.
            moments = self._moments.pop(entry, None) or Moments(len(self.positions(arm, quantity)))
            self._moments[entry] = moments
            if len(self._moments) > _CACHED_BANDS_PER_ARM * len(self.arms):
                del self._moments[next(iter(self._moments))]
            for run in (range(self.runs) if finished else numbers)[moments.runs :]:
                moments.add(self.curve(arm, run, quantity, window))
            return moments

    # One number a run

    @property
    def statistics(self) -> dict[str, str]:
        """The numbers by which methods can be judged. Arrival is of performance alone."""
        if self.threshold is None:
            return dict(STATISTICS)
        unit, level = self.arms[0].unit.capitalize(), format_number(self.threshold, 6)
        return STATISTICS | {"arrival": f"{unit} to reach {level} and stay there"}

    def scores(self, arm: int | str, statistic: str = "mean", quantity: str = "performance") -> Floats:
        """For each of `run_numbers`, one of `statistics` of a quantity.

        It may also be the mean `success`, a total such as `relocations`, `cpu_seconds`, or whether it `diverged`.
        """
        self.check_quantity(quantity)
        if statistic == "arrival" and self.threshold is not None:
            if quantity != "performance":
                raise InputError(f'the threshold is of performance, so "{quantity}" has no arrival')
            return self.arrivals(arm, self.threshold)
        if statistic in _TOTALS:
            return self._each_run(arm, ("totals",), _totals, _TOTALS.index(statistic))
        if statistic not in STATISTICS:
            raise InputError(f'there is no statistic "{statistic}". {suggest(statistic, self.statistics)}')
        place = list(STATISTICS).index(statistic)
        return self._each_run(arm, (quantity,), lambda record: summarise(self.read(arm, record, quantity)), place)

    def arrivals(self, arm: int | str, threshold: float, window: int | None = None, *, stay: bool = True) -> Floats:
        """When each run's smoothed performance reaches the threshold and stays there, or NaN if it never does.

        Unless one is given, the window shrinks for early steps: a wide one would put a sudden early rise far too late.
        """
        steps = self.positions(arm)
        width, furthest = (window, 1.0) if window else (suitable_window(len(steps)), ARRIVAL_REACH)

        def arrive(record: Array) -> tuple[float]:
            return (arrival(steps, smooth(record["performance"], width, furthest=furthest), threshold, stay=stay),)

        return self._each_run(arm, ("arrival", threshold, window, stay), arrive, 0)

    def _each_run(
        self, arm: int | str, name: tuple[object, ...], compute: Callable[[Array], tuple[float, ...]], place: int
    ) -> Floats:
        numbers = self.run_numbers(arm)
        with self._lock:
            known = self._per_run.setdefault((self.arm(arm).key, *name), {})
            known |= {run: compute(self.record(arm, run)) for run in numbers if run not in known}
            return np.array([known[run][place] for run in numbers], float)

    def cpu_seconds(self, arm: int | str) -> Floats:
        return self.scores(arm, "cpu_seconds")

    def diverged(self, arm: int | str) -> int:
        """How many of its runs have values that grew without bound."""
        return int(self.scores(arm, "diverged").sum())

    # Yardsticks

    def yardstick(self, arm: int | str, policy: str, cancelled: Callable[[], bool] = never) -> Floats:
        """The "optimal" or the "random" policy's test score in each version of the arm's world, NaN where unknown."""
        outline = self.arm(arm)
        name, count = f"{policy} {outline.task}", len(outline.changes) + 1
        if name not in self._yardsticks:
            with suppress(InputError):  # Its code may be absent.
                self._yardsticks[name] = _measure(self.condition(arm), policy, not outline.world, cancelled)
        scores = self._yardsticks.setdefault(name, ())
        return np.array(scores, float) if len(scores) == count else np.full(count, np.nan)

    def optimal_score(self, cancelled: Callable[[], bool] = never) -> float | None:
        """What the optimal policy scores, if all arms share a world that never changes and is quickly solved."""
        if len({arm.task for arm in self.arms}) > 1 or self.arms[0].changes:
            return None
        score = float(self.yardstick(0, "optimal", cancelled)[0])
        return None if np.isnan(score) else score

    def measured_outline(self, cancelled: Callable[[], bool] = never) -> Outline:
        """The outline with the yardsticks that figures and tables need, so that they can do without the world."""
        if self.worlds or len({arm.task for arm in self.arms}) == 1:
            for index, arm in enumerate(self.arms):
                for policy in ("optimal", "random") if arm.world else ("optimal",):
                    self.yardstick(index, policy, cancelled)
        known = {name: scores for name, scores in self._yardsticks.copy().items() if scores}
        return self.outline.model_copy(update={"yardsticks": known})


def _measure(condition: Condition, policy: str, quick: bool, cancelled: Callable[[], bool]) -> tuple[float | None, ...]:
    if policy == "random":
        return tuple(yardsticks.random_score(condition, world, cancelled) for world in condition.versions)
    return tuple(yardsticks.optimal_score(condition, world, quick, cancelled) for world in condition.versions)


def _totals(record: Array) -> tuple[float, ...]:
    totals = (record[name].sum() for name in TOTALS)
    diverged = holds(record, "diverged") and record["diverged"].any()
    return tuple(map(float, (record["success"].mean(), *totals, record["cpu_seconds"], diverged)))
