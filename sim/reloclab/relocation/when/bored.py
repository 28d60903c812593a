"""The paper's "Bored"."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, constant, inlined, part, uint32
from reloclab.compiling.hints import seldom
from reloclab.relocation.step import Context, Step
from reloclab.relocation.when.trigger import Rho, Trigger
from reloclab.settings import setting

_FINENESS, _FURTHEST = 64, 32
_ROUNDER = 2.0**52 / _FINENESS
"""Adding it rounds a number to the table's fineness."""
_HALF_DECAYS = constant(np.array([0.5 * math.exp(-step / _FINENESS) for step in range(_FURTHEST * _FINENESS + 1)]))
_TINY = 1e-300


class Bored(Trigger):
    """Relocate more often when an update changes little."""

    kind = "bored"
    title = "Bored"
    default_reading = "literal"

    phi: float = setting(25.0, "Patience", "The larger it is, the smaller a change must be to bore.", "φ", ge=0, le=1e6)

    def build(self, context: Context) -> Rho:
        return self.bored()

    def bored(self) -> "BoredRho":
        return BoredRho(self.phi, np.zeros(2))


@part
class BoredRho(NamedTuple):
    phi: float
    largest: Array
    """The largest fall and the largest rise of any value so far."""

    def fresh(self) -> float:
        return 0.0

    def update(self, rho: float, step: Step, relocated: bool) -> float:
        fall, rise, largest = step.before - step.after, step.after - step.before, self.largest
        if seldom(fall > largest[0] or rise > largest[1]):
            largest[0], largest[1] = max(largest[0], fall), max(largest[1], rise)
        # One of the two is not positive. This way, both divisions can be done before the change is known.
        falling, rising = fall * (self.phi / max(largest[0], _TINY)), rise * (self.phi / max(largest[1], _TINY))
        return half_decay(max(falling, rising))


@inlined
def half_decay(x: float) -> float:
    """½ exp(−x) for x ≥ 0, to 12 digits. A call to the library would take a third of a step's time."""
    if seldom(not x < _FURTHEST):
        return 0.5 * math.exp(-x)
    rounded = x + _ROUNDER
    rest = rounded - _ROUNDER - x
    square = rest * rest
    series = (1 + rest) + square * ((1 / 2 + rest * (1 / 6)) + square * (1 / 24))
    return float(_HALF_DECAYS[uint32(np.float64(rounded).view(np.int64))] * series)
