"""What every rule for when to relocate has."""

from typing import ClassVar, Protocol

from reloclab.domains.domain import Domain
from reloclab.relocation.readings import Reading
from reloclab.relocation.step import Context, Step
from reloclab.settings import Choice

RHO_LIMIT = 0.9
"""The paper's limit on In Trouble's ρ. Runs count the steps that end with ρ this high."""


class Rho(Protocol):
    """A trigger as kernels see it. The agent relocates with probability ρ / (1 + c)."""

    def fresh(self) -> float:
        """ρ at the start of an episode."""

    def update(self, rho: float, step: Step, relocated: bool) -> float:
        """ρ for the next step. It is called after an episode's last step too, where the result is not used."""


class Trigger(Choice):
    default_reading: ClassVar[Reading] = "fitted"

    def reading_in(self, domain: Domain) -> Reading:
        """The reading of a method that names none."""
        return self.default_reading

    def build(self, context: Context) -> Rho:
        raise NotImplementedError
