"""What every learner has."""

from typing import Any, NamedTuple, Protocol, Self

from reloclab.compiling import inlined
from reloclab.domains.domain import Domain
from reloclab.learning.schedules import LearningRate, Rate
from reloclab.learning.values import Values, new_table
from reloclab.settings import Choice, setting
from reloclab.streams import below, remix, uniform

TABLE = "table"


class Transition(NamedTuple):
    percept: int
    action: int
    reward: float
    next_percept: int
    terminal: bool


class Rule(Protocol):
    """A learner as kernels see it."""

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        """Update the values after a real step, and return how many planning updates were made besides."""

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        """The next action in training."""

    def interrupt(self) -> None:
        """The next step will not follow on from the last: the episode ended, or the agent relocated."""


class Learner(Choice):
    alpha: LearningRate = setting(0.7, "Learning rate", "How far each update moves a value towards its target.", "α")
    epsilon: Rate = setting(0.1, "Exploration", "How often the agent acts at random in training.", "ε")

    def changed(self, /, **changes: object) -> Self:
        """What is unset stays so, for the world to suggest."""
        return self.parse({name: getattr(self, name) for name in self.model_fields_set} | changes)

    def check(self, domain: Domain) -> None:
        """Raise `InputError` if this learner cannot work in the domain."""

    def build_values(self, domain: Domain) -> Values:
        return new_table(domain)

    def build_rule(self, domain: Domain) -> Rule:
        raise NotImplementedError

    @property
    def values_layout(self) -> object:
        """Learners whose layouts are equal can take over each other's values."""
        return TABLE

    def to_table(self) -> dict[str, object]:
        return {"kind": self.kind, **self.model_dump()}


def planning_setting() -> Any:
    return setting(10, "Planning", "The updates made from memory after each real step.", "n", ge=0, le=10**5)


@inlined
def epsilon_greedy(values: Values, percept: int, epsilon: float, bits: int) -> int:
    return explore_or(values.greedy(percept, remix(bits)), len(values.actions), epsilon, bits)


@inlined
def explore_or(action: int, action_count: int, epsilon: float, bits: int) -> int:
    """With probability ε, any action in place of the one given."""
    return below(remix(bits), action_count) if uniform(bits) < epsilon else action


@inlined
def q_update(values: Values, move: Transition, alpha: float, gamma: float) -> None:
    values.add(move.percept, move.action, alpha * q_error(values, move, gamma))


@inlined
def q_error(values: Values, move: Transition, gamma: float) -> float:
    """r + γ max Q(s′, ·) − Q(s, a). A terminal step does not bootstrap."""
    future = 0.0 if move.terminal else gamma * values.best(move.next_percept)
    return move.reward + future - values.value(move.percept, move.action)
