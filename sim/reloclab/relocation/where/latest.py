"""A control for the paper's target."""

from reloclab.relocation.step import Context
from reloclab.relocation.where.candidates import Unranked, new_candidates
from reloclab.relocation.where.target import Destinations, Target


class Latest(Target):
    """The one of the paper's candidates that was visited last."""

    kind = "latest"
    title = "Latest candidate"

    def build(self, context: Context) -> Destinations:
        return new_candidates(context, Unranked())
