"""What the engine asks of a domain."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from reloclab.compiling import Array
from reloclab.errors import InputError
from reloclab.settings import setting

Measure = Literal["return", "negative_steps", "successful_steps"]

State = Any
"""A NamedTuple of numbers of one type that holds everything about a moment in an episode."""

CONTINUES = 0
"""A step's ending when the episode goes on. A domain numbers its own endings from 1."""
CUT = 255
"""The ending of an episode that fell below the reward floor or ran out of steps. It is not terminal."""


class Dynamics(Protocol):
    """A domain as kernels see it. `bits` is 32 random bits, and `key` names a random stream."""

    @property
    def reward_floor(self) -> float: ...

    def start(self, bits: int) -> State: ...

    def step(self, state: State, action: int, bits: int) -> tuple[State, float, int]:
        """The next state, the reward and the ending. It has no loops or calls, so that it runs in vector lanes."""

    def final_reward(self, ending: int, key: int) -> float:
        """What an ending adds to its step's reward."""

    def succeeded(self, ending: int) -> bool: ...

    def observe(self, state: State) -> int:
        """The number of the state that the learner sees."""

    def restore(self, snapshot: Array) -> State:
        """The state whose fields are in `snapshot`."""


def discount_setting(default: float) -> Any:
    return setting(default, "Discount", "How much a reward one step later is worth now.", "γ", ge=0, le=1)


class Domain(ABC):
    """An immutable description of a world."""

    kind: ClassVar[str]
    default_alpha: ClassVar[float]
    measures: ClassVar[tuple[Measure, ...]]
    """The measures of performance that make sense here, the default first."""

    @property
    @abstractmethod
    def discount(self) -> float: ...

    @property
    @abstractmethod
    def state_count(self) -> int:
        """How many states the learner can tell apart."""

    @property
    @abstractmethod
    def action_names(self) -> tuple[str, ...]: ...

    @abstractmethod
    def dynamics(self) -> Dynamics: ...

    @abstractmethod
    def new_snapshots(self, count: int) -> Array:
        """Room for states, a row each."""

    def shares_states_with(self, other: "Domain") -> bool:
        """Whether a run can carry on in the other domain."""
        return type(other) is type(self) and other.state_count == self.state_count

    def playable(self, snapshots: Array) -> Array:
        """For each row, whether the agent can act there. After an edit, some are inside walls."""
        return np.ones(len(snapshots), bool)

    def check_action(self, action: int) -> None:
        if action not in range(len(self.action_names)):
            raise InputError(f"an action is a whole number from 0 to {len(self.action_names) - 1}, not {action}")

    def check_ready(self) -> None:  # noqa: B027 - most domains always are
        """Raise `InputError` if no episode can be played yet."""
