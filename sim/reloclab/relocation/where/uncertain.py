"""The paper's target."""

from reloclab.relocation.step import Context
from reloclab.relocation.uncertainty import new_uncertainty
from reloclab.relocation.where.candidates import new_candidates
from reloclab.relocation.where.target import Destinations, Target


class Uncertain(Target):
    """The candidate in which the agent is least sure of the best action."""

    kind = "uncertain"
    title = "Most uncertain"

    def build(self, context: Context) -> Destinations:
        return new_candidates(context, new_uncertainty(context.values))
