"""The baseline."""

from reloclab.relocation.step import Context
from reloclab.relocation.when.fixed_rate import FixedRho
from reloclab.relocation.when.trigger import Rho, Trigger


class Never(Trigger):
    """Never relocate: the paper's baseline."""

    kind = "never"
    title = "Never"

    def build(self, context: Context) -> Rho:
        return FixedRho(0.0)
