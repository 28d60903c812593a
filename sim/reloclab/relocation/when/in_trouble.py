"""The paper's "In Trouble"."""

import math
from typing import NamedTuple

from reloclab.compiling import part
from reloclab.domains.domain import Domain
from reloclab.relocation.readings import Reading
from reloclab.relocation.step import Context, Step
from reloclab.relocation.when.trigger import RHO_LIMIT, Rho, Trigger
from reloclab.settings import setting


class InTrouble(Trigger):
    """Relocate more often while the values of the states that the agent passes through are falling."""

    kind = "in_trouble"
    title = "In Trouble"

    mu: float = setting(0.1, "Base urge", "The value of ρ at the start and after each relocation.", "μ", ge=0, le=1)
    nu: float = setting(0.1, "Sensitivity", "How much ρ grows for each unit of value lost.", "ν", ge=0, le=1e6)

    def reading_in(self, domain: Domain) -> Reading:
        """The text is left only where it cannot give the paper's main result."""
        return "literal" if domain.default_reading == "literal" else self.default_reading

    def build(self, context: Context) -> Rho:
        return self.in_trouble(context)

    def in_trouble(self, context: Context) -> "InTroubleRho":
        switches = context.switches
        return InTroubleRho(self.mu, self.nu, switches.value_before_update, 0.0 if switches.clip_rho else -math.inf)


@part
class InTroubleRho(NamedTuple):
    mu: float
    nu: float
    value_before_update: bool
    lowest: float

    def fresh(self) -> float:
        return self.mu

    def update(self, rho: float, step: Step, relocated: bool) -> float:
        if relocated:
            return self.mu
        value = step.before if self.value_before_update else step.after
        return max(self.lowest, min(RHO_LIMIT, rho + self.nu * (value - step.next_best)))
