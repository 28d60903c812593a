"""What triggers and targets are told."""

from typing import NamedTuple

from reloclab.domains.domain import Domain, State
from reloclab.learning.learner import Transition
from reloclab.learning.values import Values
from reloclab.relocation.readings import Switches


class Step(NamedTuple):
    """One action from s to s′, after the learner's update."""

    number: int
    """How many actions the run has taken, this one included."""
    state: State
    """The whole state of the domain in s."""
    return_so_far: float
    """The episode's return in s."""
    move: Transition
    ended: bool
    before: float
    """Q(s, a) before the update."""
    after: float
    """Q(s, a) after it."""
    next_best: float
    """max Q(s′, ·) after it."""


class Context(NamedTuple):
    """The run that a trigger or a target is built for."""

    domain: Domain
    values: Values
    switches: Switches
    cost: float
