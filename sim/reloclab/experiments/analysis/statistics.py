"""Statistics on plain arrays. SciPy is imported late, and only its small `special` package."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
LEVEL = 0.05
Z_CRITICAL = 1.959963984540054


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


def arrival(steps: ArrayLike, curve: Floats, threshold: float) -> float:
    """The first step at which the curve reaches the threshold, or NaN if it never does."""
    reached = curve >= threshold
    return float(np.asarray(steps)[reached.argmax()]) if reached.any() else np.nan


class Band(NamedTuple):
    """The mean over runs at each checkpoint, with its 95% t interval. That is NaN with fewer than two runs."""

    mean: Floats
    low: Floats
    high: Floats
    runs: int


class Moments:
    """The mean and variance at each checkpoint of curves that come one at a time (Welford), leaving out NaN."""

    def __init__(self, checkpoints: int) -> None:
        self.runs = 0
        self._counts = np.zeros(checkpoints)
        self._mean = np.zeros(checkpoints)
        self._squares = np.zeros(checkpoints)

    def add(self, curve: Floats) -> None:
        known = ~np.isnan(curve)
        values = np.where(known, curve, self._mean)
        self.runs += 1
        self._counts += known
        distance = values - self._mean
        self._mean += distance / np.maximum(self._counts, 1)
        self._squares += distance * (values - self._mean)

    @property
    def mean(self) -> Floats:
        return np.where(self._counts > 0, self._mean, np.nan)

    @property
    def squared_error(self) -> Floats:
        """The variance of the mean."""
        return self._squares / np.where(self._counts > 1, self._counts * (self._counts - 1), np.nan)

    def band(self) -> Band:
        counts, places = np.unique(self._counts, return_inverse=True)
        half_width = t_critical(counts - 1)[places] * np.sqrt(self.squared_error)
        return Band(self.mean, self.mean - half_width, self.mean + half_width, self.runs)


def t_critical(freedom: ArrayLike) -> Floats:
    from scipy.special import stdtrit

    return np.asarray(stdtrit(freedom, 1 - LEVEL / 2))


def pointwise_signs(method: Moments, reference: Moments) -> NDArray[np.int8]:
    """The paper's z-test at each checkpoint: 1 where the method is better, −1 where it is worse, else 0."""
    difference = method.mean - reference.mean
    clear = abs(difference) > Z_CRITICAL * np.sqrt(method.squared_error + reference.squared_error)
    return np.asarray(np.where(clear, np.sign(difference), 0), np.int8)


class Difference(NamedTuple):
    """With its 95% interval and two-sided p-value, which are NaN with fewer than two runs."""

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
    # Measured from one of the values, equal samples differ by exactly 0, whatever their sizes.
    origin = samples[0][0]
    value = float(np.dot(weights, [np.mean(sample - origin) for sample in samples]) + origin * sum(weights))
    if sizes.min() == 1:
        return Difference(value, np.nan, np.nan, np.nan)
    variances = np.square(weights) * [np.var(sample - sample[0], ddof=1) for sample in samples] / sizes
    if not variances.any():
        return Difference(value, value, value, float(value == 0))
    error = float(np.sqrt(variances.sum()))
    freedom = 1 / np.sum((variances / variances.sum()) ** 2 / (sizes - 1))
    half_width = float(t_critical(freedom)) * error
    return Difference(value, value - half_width, value + half_width, float(2 * stdtr(freedom, -abs(value) / error)))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjusted p-values. NaN stays NaN, and does not count as a test."""
    given = np.asarray(p_values, float)
    order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
    adjusted = np.full(len(given), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(given[order] * np.arange(len(order), 0, -1)))
    return adjusted
