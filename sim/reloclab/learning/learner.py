"""What every learner has."""

from typing import Any, ClassVar, NamedTuple, Protocol, Self

from reloclab.compiling import Array, inlined
from reloclab.domains.domain import Domain
from reloclab.learning.schedules import LearningRate, Rate
from reloclab.learning.values import Values, new_table
from reloclab.learning.working import keep_working
from reloclab.settings import LARGEST_NUMBER, Choice, setting
from reloclab.streams import below, remix, uniform

TABLE = "table"
_SETTINGS_OF_FORMAT_2 = ("initial_value", "temperature")
"""At 0 they are left out of files, and so of the keys of stored runs."""


class Transition(NamedTuple):
    percept: int
    action: int
    reward: float
    next_percept: int
    terminal: bool


class Rule(Protocol):
    """A learner as kernels see it.

    It may also have `finish(values)`, which is called when an episode has ended and returns a count like `learn`, and
    `explain(update)`, which writes out the last step's `working.Update` for people.
    """

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        """Update the values after a real step, and return how many planning updates were made besides."""

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        """The next action in training."""

    def interrupt(self) -> None:
        """The next step will not follow on from the last: the episode ended, or the agent relocated."""


class Learner(Choice):
    update_title: ClassVar[str] = "Q update"
    """Heads what its rule explains of a step."""
    why_no_relocation: ClassVar[str] = ""
    """Set only if it cannot be combined with relocation."""
    needs_episode_limit: ClassVar[bool] = False
    """If so and none is set, training episodes are cut where tests are."""

    alpha: LearningRate = setting(0.7, "Learning rate", "How far each update moves a value towards its target.", "α")
    epsilon: Rate = setting(0.1, "Exploration", "How often the agent acts at random in training.", "ε")
    initial_value: float = setting(
        0.0,
        "Initial value",
        "Where every value starts. A high one makes untried actions look good.",
        "Q₀",
        ge=-LARGEST_NUMBER,
        le=LARGEST_NUMBER,
    )

    def changed(self, /, **changes: object) -> Self:
        """What is unset stays so, for the world to suggest."""
        return self.parse({name: getattr(self, name) for name in self.model_fields_set} | changes)

    def check(self, domain: Domain) -> None:
        """Raise `InputError` if this learner cannot work in the domain."""

    def build_values(self, domain: Domain) -> Values:
        return new_table(domain, self.initial_value)

    def build_rule(self, domain: Domain) -> Rule:
        raise NotImplementedError

    @property
    def values_layout(self) -> object:
        """Learners whose layouts are equal can take over each other's values."""
        return TABLE

    @property
    def unused_settings(self) -> frozenset[str]:
        """Those that have no effect, given the others."""
        return frozenset()

    def to_table(self) -> dict[str, object]:
        unset = {name for name in _SETTINGS_OF_FORMAT_2 if not getattr(self, name, 0)}
        return {"kind": self.kind, **self.model_dump(exclude=unset)}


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
def td_update(values: Values, move: Transition, alpha: float, gamma: float, future: float, working: Array) -> float:
    """Move Q(s, a) towards r + γ × `future`, keep the working, and return the change."""
    value = values.value(move.percept, move.action)
    change = alpha * (move.reward + (0.0 if move.terminal else gamma * future) - value)
    values.add(move.percept, move.action, change)
    keep_working(working, value, future, value + change)
    return change


@inlined
def q_error(values: Values, move: Transition, gamma: float) -> float:
    """r + γ max Q(s′, ·) − Q(s, a). A terminal step does not bootstrap."""
    future = 0.0 if move.terminal else gamma * values.best(move.next_percept)
    return move.reward + future - values.value(move.percept, move.action)
