"""The paper's target."""

from reloclab.relocation.where.target import Target


class Uncertain(Target):
    """The candidate of this episode in which the agent is least sure of the best action."""

    kind = "uncertain"
    title = "Most uncertain"
