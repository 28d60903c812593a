"""The one table of what a curve can show. Plots, verdicts, tables and figures all take their names from it."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.progress import TOTALS
from reloclab.experiments.analysis.statistics import Floats
from reloclab.experiments.storage.outline import ArmOutline
from reloclab.experiments.storage.store import MEASURED, column, holds

RATE_STEPS = 500
MEASURE_TITLES = {
    "return": "Test return",
    "negative_steps": "Test performance (−steps)",
    "successful_steps": "Test performance (steps upright)",
}
EXACT = ("value_error", "start_value", "regret")


class Source(NamedTuple):
    """One stored run."""

    record: Array
    arm: ArmOutline
    yardstick: Callable[[str], Floats]
    """The "random" or the "optimal" policy's score in each version of its world."""


class Quantity(NamedTuple):
    title: str
    better: int
    """1 if more is better, −1 if less is, and 0 if neither."""
    read: Callable[[Source], Floats] | None = None
    """Without one, it is the stored column of its name."""
    needs: str = ""
    """What a study must have recorded to offer it."""

    @property
    def per_episode(self) -> bool:
        """Whether it has a value for each training episode, and not for each checkpoint."""
        return self.needs == "episode_log"


def _charged_steps(run: Source) -> Floats:
    if run.arm.unit == "steps":
        return run.arm.checkpoints.astype(float)
    return np.asarray(column(run.record, "actions") + run.arm.cost * run.arm.checkpoints)


def _relocation_rate(run: Source) -> Floats:
    return np.asarray(run.record["relocations"] * (RATE_STEPS / np.diff(_charged_steps(run), prepend=0)))


def _cpu_seconds(run: Source) -> Floats:
    """The time is read at a few checkpoints, since reading it at all would slow the run."""
    whole = np.array([[run.arm.budget], [run.record["cpu_seconds"]]])
    spent, seconds = run.record["cpu_marks"] if holds(run.record, "cpu_marks") else whole
    return np.asarray(np.interp(run.arm.checkpoints, np.r_[0, spent], np.r_[0, seconds]))


def _normalised(run: Source) -> Floats:
    versions = np.searchsorted(run.arm.changes, _charged_steps(run))
    worst, best = run.yardstick("random")[versions], run.yardstick("optimal")[versions]
    return np.asarray(np.maximum(0, (run.record["performance"] - worst) / np.where(best > worst, best - worst, np.nan)))


QUANTITIES = {
    "performance": Quantity("Test performance", 1),
    "normalised": Quantity("Normalised test score", 1, _normalised, "worlds"),
    "success": Quantity("Share of test episodes that succeed", 1),
    "training_return": Quantity("Return of training episodes", 1),
    "episode_return": Quantity("Return of each training episode", 1, needs="episode_log"),
    "episode_steps": Quantity("Steps of each training episode", 0, needs="episode_log"),
    "cumulative_reward": Quantity(
        "Cumulative reward", 1, lambda run: column(run.record, "total_reward"), "total_reward"
    ),
    "regret": Quantity("Regret of the greedy policy", -1, needs="exact"),
    "value_error": Quantity("Error of the values (root mean square)", -1, needs="exact"),
    "start_value": Quantity("Learnt value of the start", 0, needs="exact"),
    "relocation_rate": Quantity(f"Relocations per {RATE_STEPS} charged steps", 0, _relocation_rate),
    "relocations": Quantity("Relocations", 0),
    "episodes": Quantity("Episodes", 0),
    "actions": Quantity("Actions", 0),
    "planning_updates": Quantity("Planning updates", 0),
    "steps": Quantity("Charged training steps", 0, _charged_steps),
    "cpu_seconds": Quantity("CPU seconds", -1, _cpu_seconds),
}
AXES = ("steps", "episodes", "cpu_seconds")
"""What the others can be plotted against."""


def title_of(quantity: str, measure: str) -> str:
    return MEASURE_TITLES[measure] if quantity == "performance" else QUANTITIES[quantity].title


def name_in_files(quantity: str, measure: str) -> str:
    """What a table's `measure` column says."""
    return measure if quantity == "performance" else quantity


def read(quantity: str, run: Source) -> Floats:
    reader = QUANTITIES[quantity].read
    return reader(run) if reader else column(run.record, quantity)


def stored_shapes(arm: ArmOutline, recorded: Collection[str]) -> dict[str, tuple[int, ...]]:
    """The columns that a whole run has."""
    names = [*MEASURED, *TOTALS, *(EXACT if "exact" in recorded else ()), *({"total_reward"} & set(recorded))]
    logged = ("episode_steps", "episode_return") if "episode_log" in recorded else ()
    return {"cpu_seconds": ()} | dict.fromkeys(names, (arm.checkpoint_count,)) | dict.fromkeys(logged, (arm.budget,))
