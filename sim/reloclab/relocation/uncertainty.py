"""The paper's uncertainty: the width of a 95% t interval for the gap between a state's two best actions."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, constant, inlined, int64, part, records, uint32, uint64
from reloclab.compiling.hints import either, prefetch
from reloclab.learning.rows import two_best
from reloclab.learning.values import Values, within
from reloclab.relocation.step import Step

# Student's t at 0.975 for 1 to 11 degrees of freedom.
_FIRST_QUANTILES = (
    12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836, 2.446911851,
    2.364624252, 2.306004135, 2.262157163, 2.228138852, 2.200985160,
)  # fmt: skip


@inlined
def _expansion(freedom: float) -> float:
    """Fisher's expansion of t (Abramowitz and Stegun, 26.7.5)."""
    x = 1 / freedom
    return 1.959963985 + x * (2.372271230 + x * (2.822498616 + x * (2.555849680 + x * (1.589534053 + x * 0.7329))))


_QUANTILES = constant(np.array([math.inf, *_FIRST_QUANTILES, *map(_expansion, range(len(_FIRST_QUANTILES) + 1, 2048))]))


@part
class Uncertainty(NamedTuple):
    samples: Array
    """For each row and action, the values that it has had: their count, mean and sum of squared deviations."""

    def note(self, values: Values, step: Step) -> None:
        """Add the updated value to its pair's samples, in Welford's form."""
        for which in range(values.row_count()):
            index = _pair(values, step.move.percept, which, step.move.action)
            pair, value = self.samples.flat[index], values.q.flat[index]
            count, deviation = pair["count"] + 1, value - pair["mean"]
            mean = pair["mean"] + deviation / count
            pair["count"], pair["mean"] = count, mean
            pair["squares"] += deviation * (value - mean)

    def prefetch(self, values: Values, percept: int, action: int) -> None:
        for which in range(values.row_count()):
            prefetch(self.samples, _pair(values, percept, which, action))

    def score(self, values: Values, percept: int) -> float:
        """Summed over the percept's rows: one in a table, and one for each active tile with tile coding."""
        first, second = two_best(values, percept)
        total = 0.0
        for which in range(values.row_count()):
            x = self.samples.flat[_pair(values, percept, which, first)]
            y = self.samples.flat[_pair(values, percept, which, second)]
            total += interval_width(x["count"], y["count"], x["squares"] + y["squares"])
        return total

    def is_sound(self, values: Values) -> bool:
        return within(self.samples["count"], 2**53)


def new_uncertainty(values: Values) -> Uncertainty:
    return Uncertainty(records(values.q.size, count=float, mean=float, squares=float).reshape(values.q.shape))


@inlined
def interval_width(m: float, n: float, squares: float) -> float:
    """The pooled interval for samples of sizes m and n. It is infinite until both have two values."""
    freedom = m + n - 2 if m + n > 3 else 1.0
    width = 2 * t_quantile(freedom) * math.sqrt(squares * (m + n) / (freedom * m * n + (m * n == 0)))
    return either((m < 2) | (n < 2), math.inf, width)


@inlined
def t_quantile(freedom: float) -> float:
    """Student's t at 0.975, to 1e-6."""
    if freedom < len(_QUANTILES):
        return float(_QUANTILES[uint32(freedom)])
    return _expansion(freedom)


@inlined
def _pair(values: Values, percept: int, which: int, action: int) -> int:
    return uint64(int64(values.row(percept, which)) * len(values.actions) + action)
