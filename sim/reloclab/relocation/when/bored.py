"""The paper's "Bored"."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, part
from reloclab.relocation.step import Context, Step
from reloclab.relocation.when.trigger import Rho, Trigger
from reloclab.settings import setting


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
        change, rose = abs(step.after - step.before), int(step.after > step.before)
        if change > self.largest[rose]:
            self.largest[rose] = change
        return 0.5 * math.exp(-self.phi * change / self.largest[rose]) if change else 0.5
