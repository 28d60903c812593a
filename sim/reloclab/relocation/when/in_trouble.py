"""The paper's "In Trouble"."""

from reloclab.relocation.when.trigger import Trigger
from reloclab.settings import setting


class InTrouble(Trigger):
    """Relocate more often while the values of the states that the agent passes through are falling."""

    kind = "in_trouble"
    title = "In Trouble"

    mu: float = setting(0.1, "Fresh ρ", "The value of ρ at the start and after each relocation.", "μ", ge=0, le=1)
    nu: float = setting(0.1, "Sensitivity", "How much ρ grows for each unit of value lost.", "ν", ge=0, le=1e6)
