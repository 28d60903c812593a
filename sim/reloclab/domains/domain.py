"""What the engine asks of a domain."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

from reloclab.settings import setting

Measure = Literal["return", "negative_steps", "successful_steps"]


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

    def check_ready(self) -> None:  # noqa: B027 - most domains always are
        """Raise `InputError` if no episode can be played yet."""
