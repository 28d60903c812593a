"""A control for the paper's target."""

from reloclab.relocation.step import Context
from reloclab.relocation.where.candidates import Unranked, new_candidates
from reloclab.relocation.where.target import Destinations, Target


class RandomCandidate(Target):
    """Any of the paper's candidates, at random."""

    kind = "random"
    title = "Random candidate"

    def build(self, context: Context) -> Destinations:
        return new_candidates(context, Unranked(), at_random=True)
