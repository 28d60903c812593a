"""A trigger that leaves the decision to the target."""

from reloclab.relocation.step import Context
from reloclab.relocation.when.fixed_rate import FixedRho
from reloclab.relocation.when.trigger import Rho, Trigger


class Always(Trigger):
    """Relocate whenever a place is on offer, at any cost. It suits the targets that weigh the cost themselves."""

    kind = "always"
    title = "Whenever on offer"

    def build(self, context: Context) -> Rho:
        return FixedRho(1 + context.cost)
