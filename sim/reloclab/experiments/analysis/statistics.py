"""Statistics on plain arrays. SciPy is imported late, and mostly its small `special` package."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
LEVEL = 0.05
Z_CRITICAL = 1.959963984540054
STAYING_SHARE = 0.9
ROUNDING = 1e-12
"""A difference below this share of the numbers' size says nothing: sums in another order differ by as much."""
STATISTICS = {
    "mean": "Mean over the curve",
    "final": "Final value",
    "early": "Mean over the first 30%",
    "late": "Mean over the last 20%",
}


def summarise(curve: Floats) -> tuple[float, ...]:
    """Each of `STATISTICS`, leaving out NaN."""
    early, late = curve[: math.ceil(len(curve) * 3 / 10)], curve[-math.ceil(len(curve) / 5) :]
    parts = (curve, curve[~np.isnan(curve)][-1:], early, late)
    return tuple(known_mean(part) for part in parts)


def known_mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def unit_of(values: ArrayLike) -> float:
    """A power of two of the values' size. In that unit their squares neither vanish nor overflow."""
    sizes = np.abs(values)
    largest = float(sizes.max(initial=0, where=np.isfinite(sizes)))
    return math.ldexp(1, max(-1000, math.frexp(largest)[1] - 1)) if largest else 2.0**-1000


def smooth(curve: ArrayLike, window: int, *, furthest: float = 1.0) -> Floats:
    """A centred moving mean that leaves out NaN. In an even window, the two outermost points count half.

    Towards the ends the window narrows on both sides, since a lopsided one would pull a rising curve up or down.
    It reaches no further from a point than `furthest` times that point's distance from the start.
    """
    values = np.asarray(curve, float)
    if window < 2:
        return values
    places = np.arange(len(values))
    room = np.minimum((places * furthest).astype(int), places[::-1])
    reaches = [np.minimum(room, reach) for reach in {window // 2, (window - 1) // 2}]

    def window_sums(terms: ArrayLike) -> Floats:
        running = np.concatenate(([0.0], np.cumsum(terms)))
        return np.asarray(sum(running[places + reach + 1] - running[places - reach] for reach in reaches))

    known = ~np.isnan(values)
    # Sums of the distance from one of the values keep a flat curve exactly flat.
    origin = values[known.argmax()] if known.any() else 0.0
    with np.errstate(invalid="ignore"):
        return np.asarray(origin + window_sums(np.where(known, values - origin, 0)) / window_sums(known))


def suitable_window(checkpoints: int) -> int:
    """A fortieth of the curve, as the paper's 100 checkpoints are of the Maze's 4,000."""
    return max(1, checkpoints // 40)


def arrival(steps: ArrayLike, curve: Floats, threshold: float, *, stay: bool = True) -> float:
    """The first step at which the curve is at the threshold, and is so at 90% of the steps from there on, or NaN."""
    reached = curve >= threshold
    if stay:
        reached &= np.cumsum(reached[::-1])[::-1] >= STAYING_SHARE * np.arange(len(curve), 0, -1) - 1e-9
    return float(np.asarray(steps)[reached.argmax()]) if reached.any() else np.nan


class Band(NamedTuple):
    """The mean over runs at each checkpoint, with its 95% t interval. That is NaN with fewer than two runs."""

    mean: Floats
    low: Floats
    high: Floats
    runs: int
    counts: Floats
    """How many of the runs have a value at each checkpoint."""


class Moments:
    """The mean and variance at each checkpoint of curves that come one at a time (Welford), leaving out NaN."""

    def __init__(self, checkpoints: int) -> None:
        self.runs = 0
        self._counts = np.zeros(checkpoints)
        self._mean = np.zeros(checkpoints)
        self._squares = np.zeros(checkpoints)
        self._unit = unit_of(0.0)

    def add(self, curve: Floats) -> None:
        known = np.isfinite(curve)
        values = np.where(known, curve, self._mean)
        if (unit := unit_of(values)) > self._unit:
            self._squares *= (self._unit / unit) ** 2
            self._unit = unit
        self.runs += 1
        self._counts += known
        distance = values - self._mean
        self._mean += distance / np.maximum(self._counts, 1)
        self._squares += distance / self._unit * ((values - self._mean) / self._unit)

    @property
    def mean(self) -> Floats:
        return np.where(self._counts > 0, self._mean, np.nan)

    @property
    def error(self) -> Floats:
        """The standard error of the mean."""
        return self._unit * np.sqrt(self._squares / np.where(self._counts > 1, self._counts**2 - self._counts, np.nan))

    def band(self) -> Band:
        counts, places = np.unique(self._counts, return_inverse=True)
        half_width = t_critical(counts - 1)[places] * self.error
        return Band(self.mean, self.mean - half_width, self.mean + half_width, self.runs, self._counts.copy())


def t_critical(freedom: ArrayLike, level: float = LEVEL) -> Floats:
    from scipy.special import stdtrit

    return np.asarray(stdtrit(freedom, 1 - level / 2))


def pointwise_signs(method: Moments, reference: Moments) -> NDArray[np.int8]:
    """The paper's z-test at each checkpoint: 1 where the method is better, −1 where it is worse, else 0."""
    difference = method.mean - reference.mean
    clear = abs(difference) > Z_CRITICAL * np.hypot(method.error, reference.error) + ROUNDING * abs(method.mean)
    return np.asarray(np.where(clear, np.sign(difference), 0), np.int8)


class Difference(NamedTuple):
    """With its 95% interval and two-sided p-value, which are NaN with fewer than two runs.

    Where no sample varies there is no interval, and p is the chance that the runs would fall apart so cleanly.
    """

    value: float
    low: float
    high: float
    p: float


def welch(sample: Floats, reference: Floats) -> Difference:
    return contrast([sample, reference], [1, -1])


def contrast(samples: Sequence[Floats], weights: Sequence[float]) -> Difference:
    """A weighted sum of the samples' means, with Welch and Satterthwaite's degrees of freedom."""
    from scipy.special import stdtr

    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() == 0:
        return Difference(np.nan, np.nan, np.nan, np.nan)
    unit = unit_of(np.concatenate(samples))
    scaled = [sample / unit for sample in samples]
    # Measured from one of the values, equal samples differ by exactly 0, whatever their sizes.
    origin = scaled[0][0]
    value = float(np.dot(weights, [np.mean(sample - origin) for sample in scaled]) + origin * sum(weights))
    value *= abs(value) > ROUNDING
    if sizes.min() == 1:
        return Difference(value * unit, np.nan, np.nan, np.nan)
    variances = np.square(weights) * [np.var(sample - sample[0], ddof=1) for sample in scaled] / sizes
    if (error := float(np.sqrt(variances.sum()))) < ROUNDING / 10:
        few, total = int(sizes.min()), int(sizes.sum())
        chance = math.exp(math.lgamma(few + 1) + math.lgamma(total - few + 1) - math.lgamma(total + 1))
        return Difference(value * unit, np.nan, np.nan, min(1, 2 * chance)) if value else Difference(0, 0, 0, 1)
    freedom = 1 / np.sum((variances / variances.sum()) ** 2 / (sizes - 1))
    half_width, p = float(t_critical(freedom)) * error, float(2 * stdtr(freedom, -abs(value) / error))
    return Difference(value * unit, (value - half_width) * unit, (value + half_width) * unit, p)


def compare_arrivals(sample: Floats, reference: Floats, budget: float) -> Difference:
    """NaN is a run that had not arrived by the budget. With any such, the test is the log-rank test.

    The difference then counts those runs at the budget, so it is not the true one, and it has no interval.
    """
    ours, theirs = (np.nan_to_num(times, nan=budget) for times in (sample, reference))
    difference = welch(ours, theirs)
    if math.isnan(difference.p) or not (np.isnan(sample).any() or np.isnan(reference).any()):
        return difference
    if np.isnan(sample).all() and np.isnan(reference).all():
        return Difference(np.nan, np.nan, np.nan, np.nan)
    from scipy.stats import CensoredData, logrank

    test = logrank(*(CensoredData.right_censored(a, np.isnan(b)) for a, b in ((ours, sample), (theirs, reference))))
    # Where curves cross, the test and the difference may disagree on which is sooner.
    agreed = test.statistic * difference.value < 0
    return Difference(difference.value, np.nan, np.nan, float(test.pvalue) if agreed else 1.0)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjusted p-values. NaN stays NaN, and does not count as a test."""
    given = np.asarray(p_values, float)
    order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
    adjusted = np.full(len(given), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(given[order] * np.arange(len(order), 0, -1)))
    return adjusted
