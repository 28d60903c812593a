"""The paper's "Bored"."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, constant, inlined, int64, part, uint32
from reloclab.compiling.hints import seldom
from reloclab.relocation.step import Context, Step
from reloclab.relocation.when.trigger import Rho, Trigger
from reloclab.settings import setting

_FINENESS, _FURTHEST = 16, 40
_DECAYS = constant(np.array([math.exp(-step / _FINENESS) for step in range(_FURTHEST * _FINENESS + 1)]))
_SMALLEST = math.ulp(0.0)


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
        change, rose = abs(step.after - step.before), uint32(step.after > step.before)
        if seldom(change > self.largest[rose]):
            self.largest[rose] = change
        return 0.5 * decay(self.phi * change / max(self.largest[rose], _SMALLEST))


@inlined
def decay(x: float) -> float:
    """exp(−x) for x ≥ 0, to 14 digits. A call to the library would take a third of a step's time."""
    if seldom(not x < _FURTHEST):
        return math.exp(-x)
    nearest = int64(x * _FINENESS + 0.5)
    rest = nearest / _FINENESS - x
    square = rest * rest
    series = (1 + rest) + square * (
        (1 / 2 + rest * (1 / 6)) + square * (1 / 24 + rest * (1 / 120) + square * (1 / 720))
    )
    return float(_DECAYS[uint32(nearest)] * series)
