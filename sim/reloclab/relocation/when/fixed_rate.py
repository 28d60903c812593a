"""A control for the paper's triggers."""

from typing import NamedTuple

from reloclab.compiling import part
from reloclab.relocation.step import Context, Step
from reloclab.relocation.when.trigger import Rho, Trigger
from reloclab.settings import setting


class FixedRate(Trigger):
    """Relocate equally often, whatever happens."""

    kind = "fixed_rate"
    title = "Fixed rate"

    rho: float = setting(0.1, "Rate", "The chance of relocating at c = 0, when there is a candidate.", "ρ", ge=0, le=1)

    def build(self, context: Context) -> Rho:
        return FixedRho(self.rho)


@part
class FixedRho(NamedTuple):
    rho: float

    def fresh(self) -> float:
        return self.rho

    def update(self, rho: float, step: Step, relocated: bool) -> float:
        return self.rho
