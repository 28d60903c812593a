"""What every rule for where to relocate has."""

from typing import ClassVar, NamedTuple, Protocol

from reloclab.compiling import Array
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import Snapshots
from reloclab.relocation.step import Context, Step
from reloclab.settings import Choice

GREEDY = -1


class Jump(NamedTuple):
    slot: int
    """Which of the target's snapshots to restore."""
    action: int
    """The action to take there, or `GREEDY`."""
    score: float
    """What the place was chosen by, for display."""


class Destinations(Protocol):
    """A target as kernels see it."""

    @property
    def snapshots(self) -> Snapshots: ...

    def visit(self, values: Values, step: Step) -> int:
        """Take note of a step, and return how many planning updates that took."""

    def on_offer(self) -> int:
        """How many places the agent could relocate to now."""

    def choose(self, values: Values, bits: int) -> Jump:
        """Called only when a place is on offer, and the agent goes there."""

    def end_episode(self) -> None: ...

    def drop(self, slot: int) -> None:
        """Stop offering a snapshot that an edit of the world has made impossible."""

    def offered(self) -> Array:
        """The slots on offer, for display. Kernels do not call this."""


class Target(Choice):
    needs_table: ClassVar[bool] = False
    """Whether it models the domain state by state, which tile coding does not allow."""

    def build(self, context: Context) -> Destinations:
        raise NotImplementedError
