"""Scores across worlds, as Agarwal and others (2021) define them. Each sample is one world's normalised runs."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from reloclab.experiments.analysis.statistics import Floats
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.learning.working import counted
from reloclab.numbers import format_number

RESAMPLES, FEWER_RESAMPLES = 10_000, 2000
_NUMBERS_AT_ONCE = 2_000_000


class Interval(NamedTuple):
    """With its 95% interval from a stratified percentile bootstrap, which is NaN if a world has only one run."""

    value: float
    low: float
    high: float


class Aggregate(NamedTuple):
    label: str
    name: str
    settings: dict[str, Any]
    against: str
    worlds: int
    runs: int
    diverged: int
    iqm: Interval
    improvement: Interval
    """The chance that one of its runs beats one of the reference's in the same world. A tie counts half."""

    @property
    def sentence(self) -> str:
        if not self.runs:
            return f"{self.label} has no normalised score: that needs worlds whose optimal score is known."
        text = f"{self.label}: interquartile mean {_words(self.iqm)} over {counted(self.worlds, 'world')}"
        if self.against:
            text += f". Probability of improvement over {self.against}: {_words(self.improvement)}"
        return text + (f". It diverged in {counted(self.diverged, 'run')}." if self.diverged else ".")


_latest: WeakKeyDictionary[StoredResults, tuple[int, list[Aggregate]]] = WeakKeyDictionary()
"""With the number of runs that it rests on. Tables, figures and sentences all ask for it, and bootstraps are slow."""


class Profile(NamedTuple):
    """The share of runs that score above each level, with its pointwise 95% band."""

    label: str
    levels: Floats
    shares: Floats
    low: Floats
    high: Floats


def aggregate(results: StoredResults) -> list[Aggregate]:
    """One for each method and combination of swept values. A world with no normalised score is left out."""
    if _latest.get(results, (None,))[0] != (runs := results.stored_runs):
        _latest[results] = runs, _aggregate(results)
    return _latest[results][1]


def _aggregate(results: StoredResults) -> list[Aggregate]:
    rows = []
    for label, indices in _variants(results).items():
        first, samples = results.arms[indices[0]], _samples(results, indices)
        references = [index if (other := results.arms[index].reference) is None else other for index in indices]
        pairs = [pair for pair in zip(samples, _samples(results, references), strict=True) if all(map(len, pair))]
        against = "" if first.reference is None else results.arms[first.reference].variant
        improvement = probability_of_improvement(pairs) if against else Interval(0.5, math.nan, math.nan)
        samples = [sample for sample in samples if len(sample)]
        counts = len(samples), sum(map(len, samples)), sum(map(results.diverged, indices))
        iqm = interquartile_mean(samples)
        rows.append(Aggregate(label, first.name, first.settings, against, *counts, iqm, improvement))
    return rows


def profiles(results: StoredResults) -> list[Profile]:
    found = {label: list(filter(len, _samples(results, indices))) for label, indices in _variants(results).items()}
    top = max([1.0, *(sample.max() for samples in found.values() for sample in samples)])
    levels = np.linspace(0, top, 51)
    return [Profile(label, levels, *profile(samples, levels)) for label, samples in found.items() if samples]


def interquartile_mean(samples: Sequence[Floats]) -> Interval:
    from scipy.stats import trim_mean

    def statistic(*drawn: Floats) -> Floats:
        return np.asarray(trim_mean(np.concatenate(drawn, axis=-1), 0.25, axis=-1))

    return Interval(*map(float, _bootstrap(samples, statistic, RESAMPLES)))


def probability_of_improvement(pairs: Sequence[tuple[Floats, Floats]]) -> Interval:
    from scipy.stats import rankdata

    def wins(ours: Floats, theirs: Floats) -> Floats:
        """Mann and Whitney's U, as a share of the pairs."""
        count = ours.shape[-1]
        ranks = rankdata(np.concatenate([ours, theirs], axis=-1), axis=-1)[..., :count]
        return np.asarray((ranks.mean(axis=-1) - (count + 1) / 2) / theirs.shape[-1])

    def statistic(*drawn: Floats) -> Floats:
        return np.asarray(np.mean(list(map(wins, drawn[::2], drawn[1::2])), axis=0))

    samples = [sample for pair in pairs for sample in pair]
    return Interval(*map(float, _bootstrap(samples, statistic, FEWER_RESAMPLES)))


def profile(samples: Sequence[Floats], levels: Floats) -> tuple[Floats, Floats, Floats]:
    def statistic(*drawn: Floats) -> Floats:
        pooled = np.concatenate(drawn, axis=-1)
        return np.array([(pooled > level).mean(axis=-1) for level in levels])

    shares, low, high = _bootstrap(samples, statistic, FEWER_RESAMPLES)
    return shares, low, high


def _bootstrap(samples: Sequence[Floats], statistic: Callable[..., Floats], resamples: int) -> Any:
    """The statistic, and the ends of its interval when each sample is drawn again on its own."""
    from scipy.stats import bootstrap

    value = statistic(*samples) if samples else np.float64(np.nan)
    if min(map(len, samples), default=0) < 2:
        return value, value * np.nan, value * np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That all the runs score the same is no fault.
        interval = bootstrap(
            samples,
            lambda *drawn, axis: statistic(*drawn),
            n_resamples=resamples,
            batch=max(1, _NUMBERS_AT_ONCE // sum(map(len, samples))),
            method="percentile",
            random_state=np.random.default_rng(0),
        ).confidence_interval
    return value, interval.low, interval.high


def _variants(results: StoredResults) -> dict[str, list[int]]:
    variants: dict[str, list[int]] = {}
    for index, arm in enumerate(results.arms if results.worlds else ()):
        variants.setdefault(arm.variant, []).append(index)
    return variants


def _samples(results: StoredResults, indices: Sequence[int]) -> list[Floats]:
    return [scores[~np.isnan(scores)] for scores in (results.scores(one, "mean", "normalised") for one in indices)]


def _words(interval: Interval) -> str:
    value, low, high = (format_number(number, 3) for number in interval)
    return value if math.isnan(interval.low) else f"{value} (95% interval {low} to {high})"
