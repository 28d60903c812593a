"""Judging a search: which combinations to drop, which to choose, and how much each setting matters."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from reloclab.errors import InputError
from reloclab.experiments.analysis.statistics import Floats, Moments, t_critical, unit_of
from reloclab.experiments.storage.outline import Trial
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.experiments.sweeps import format_value

FEWEST_PAIRS = 6
DROP_LEVEL = 0.002
"""Two-sided, so a combination as good as the leader is dropped about once in a thousand looks."""


class Combination(NamedTuple):
    method: str
    settings: dict[str, Any]
    arms: list[int]
    """One for each world."""


class Sensitivity(NamedTuple):
    """For each value of one setting, a method's best trial with that value."""

    method: str
    setting: str
    values: list[str]
    trials: list[Trial]


class _Number(NamedTuple):
    """A plain number, or the one in a rate such as {visits = 50}. Only those with the same unit compare."""

    unit: str
    number: float


def combinations(search: StoredResults) -> dict[str, list[Combination]]:
    """By method."""
    found: dict[str, dict[str, Combination]] = {}
    for index, arm in enumerate(search.arms):
        own = found.setdefault(arm.name, {})
        own.setdefault(arm.variant, Combination(arm.name, arm.settings, [])).arms.append(index)
    return {method: list(own.values()) for method, own in found.items()}


def scored_quantity(search: StoredResults) -> str:
    return "normalised" if search.worlds else "performance"


def _scores(search: StoredResults, combination: Combination, runs: int) -> Floats:
    """Indexed [world, run], without the worlds that have no normalised score."""
    scores = np.array([search.scores(arm, "mean", scored_quantity(search))[:runs] for arm in combination.arms])
    if not (known := ~np.isnan(scores).any(axis=1)).any():
        raise InputError("tune: scores in several worlds are normalised, but no world's optimal score is known")
    return np.asarray(scores[known])


def _diverged(search: StoredResults, combination: Combination, runs: int) -> bool:
    return any(search.scores(arm, "diverged")[:runs].any() for arm in combination.arms)


def leader(search: StoredResults, rivals: Sequence[Combination], runs: int) -> Combination:
    """The best over the first runs, and the first listed among equals. One that diverged comes last."""
    return max(rivals, key=lambda one: (not _diverged(search, one, runs), _scores(search, one, runs).mean()))


def survivors(search: StoredResults, rivals: Sequence[Combination], runs: int) -> list[Combination]:
    """Those that are not clearly behind the leader, by a paired t test over the same worlds and seeds."""
    first = leader(search, rivals, runs)
    best = _scores(search, first, runs)

    def is_behind(rival: Combination) -> bool:
        gaps = (best - _scores(search, rival, runs)).ravel()
        gaps /= unit_of(gaps)
        if len(gaps) < FEWEST_PAIRS:
            return False
        return bool(gaps.mean() > t_critical(len(gaps) - 1, DROP_LEVEL) * gaps.std(ddof=1) / math.sqrt(len(gaps)))

    return [rival for rival in rivals if rival is first or not is_behind(rival)]


def trial_of(search: StoredResults, combination: Combination, runs: int, chosen: bool) -> Trial:
    moments = Moments(1)
    for mean in _scores(search, combination, runs).mean(axis=0):
        moments.add(np.array([mean]))
    score, low, high = (None if math.isnan(value[0]) else float(value[0]) for value in moments.band()[:3])
    diverged = _diverged(search, combination, runs)
    method, settings, _ = combination
    return Trial(
        method=method, settings=settings, runs=runs, score=score, low=low, high=high, diverged=diverged, chosen=chosen
    )


def sensitivity(results: StoredResults) -> list[Sensitivity]:
    """For each method and each of its tuned settings."""
    found = []
    for method, name, by_value in _by_value(results.trials):
        best = [max(trials, key=_merit) for trials in by_value.values()]
        found.append(Sensitivity(method, name, list(by_value), best))
    return found


def edge_warnings(results: StoredResults) -> list[str]:
    warnings = []
    for method, name, values, trials in sensitivity(results):
        numbers = [_as_number(trial.settings[name]) for trial in trials]
        for value, own, trial in zip(values, numbers, trials, strict=True):
            if not (trial.chosen and own):
                continue
            alike = [other.number for other in numbers if other and other.unit == own.unit]
            if len(alike) > 1 and own.number in (min(alike), max(alike)):
                side = "larger" if own.number == max(alike) else "smaller"
                warnings.append(
                    f"{method}: the best {name}, {value}, is at the edge of its range. Try {side} values if it has any."
                )
    return warnings


def _by_value(trials: Sequence[Trial]) -> Iterator[tuple[str, str, dict[str, list[Trial]]]]:
    groups: dict[tuple[str, str], dict[str, list[Trial]]] = {}
    for trial in trials:
        for name, value in trial.settings.items():
            groups.setdefault((trial.method, name), {}).setdefault(format_value(value), []).append(trial)
    for (method, name), by_value in groups.items():
        numbers = {value: _as_number(group[0].settings[name]) or _Number("~", 0) for value, group in by_value.items()}
        yield method, name, dict(sorted(by_value.items(), key=lambda item: numbers[item[0]]))


def _merit(trial: Trial) -> tuple[bool, bool, float]:
    return trial.chosen, not trial.diverged, -math.inf if trial.score is None else trial.score


def _as_number(value: object) -> _Number | None:
    unit, number = next(iter(value.items())) if isinstance(value, dict) and len(value) == 1 else ("", value)
    return _Number(unit, number) if isinstance(number, int | float) and not isinstance(number, bool) else None
