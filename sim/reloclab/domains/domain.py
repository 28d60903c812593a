"""What the lab asks of a domain."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from inspect import cleandoc
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.pictures import Axes, as_png
from reloclab.domains.solver.model import Model, only
from reloclab.domains.solver.score import score
from reloclab.domains.solver.solution import Solution, solve
from reloclab.errors import InputError, never
from reloclab.settings import Settings, setting

Measure = Literal["return", "negative_steps", "successful_steps"]

State = Any
"""A NamedTuple of numbers of one type that holds everything about a moment in an episode."""

MAX_ACTIONS, MAX_STATES = 64, 4_000_000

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
        """The next state, the reward and the ending. It is fastest with no branches, loops or calls."""

    def final_reward(self, ending: int, key: int) -> float:
        """What an ending adds to its step's reward."""

    def succeeded(self, ending: int) -> bool: ...

    def observe(self, state: State) -> int:
        """The number of the state that the learner sees."""

    def restore(self, snapshot: Array) -> State:
        """The state whose fields are in `snapshot`."""


class ContinuousDynamics(Dynamics, Protocol):
    """The dynamics of a domain that has `variables`."""

    def variables(self, state: State) -> tuple[float, ...]:
        """A float for each of the domain's variables, in their order and units."""


class Variable(NamedTuple):
    """A continuous quantity that a learner may see, with the range in which it matters."""

    name: str
    low: float
    high: float


class Suggestion(NamedTuple):
    """Settings that learn a world, for whatever the user leaves unset. Rates are given as files have them."""

    alpha: float | dict[str, float] = 0.1
    epsilon: float | dict[str, float] = 0.1
    steps: int = 1_000_000
    test_every: int = 5000
    max_steps: int = 2000
    measure: Measure | None = None
    episode_limit: int | None = None
    learner: str | None = None
    """The kind of a learner that masters the world, where Q-learning does not."""


def round_up(number: float) -> int:
    """The next of 1, 2, 3, 5, 10, 20 and so on, for a suggested budget or limit."""
    power: int = 10 ** math.floor(math.log10(number))
    return next(digit * power for digit in (1, 2, 3, 5, 10) if digit * power >= number)


class Problem(NamedTuple):
    message: str
    places: tuple[Any, ...] = ()
    """Where it lies, the most telling first, in the domain's own terms: (x, y) on a map."""
    blocks_running: bool = False


def discount_setting(default: float) -> Any:
    return setting(default, "Discount", "How much a reward one step later is worth now.", "γ", ge=0, le=1)


class Domain(ABC):
    """An immutable description of a world. Only its `kind` and the abstract members have no default."""

    kind: ClassVar[str]
    title: ClassVar[str] = "World"
    file_kind: ClassVar[str] = ""
    """The `kind` in a file that holds the world alone, if that is not its own."""
    default_reading: ClassVar[Literal["literal", "fitted"]] = "fitted"
    """How In Trouble reads the paper here."""
    measures: ClassVar[tuple[Measure, ...]] = ("return", "negative_steps")
    """The measures of performance that make sense here, the default first."""
    seconds_per_step: ClassVar[float | None] = None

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

    # Files and settings

    @classmethod
    def from_table(cls, table: dict[str, Any], folder: Path = Path()) -> Self:
        """Read an experiment's `[domain]`, less its `kind`. Relative paths start from `folder`."""
        if not issubclass(cls, Settings):
            raise InputError(f"a {cls.kind} domain cannot be read from a file: its class must derive from Settings")
        return cls.parse(table)

    def to_table(self) -> dict[str, Any]:
        """The whole `[domain]`, with its `kind`. It names no file but its `companions`, so it reopens anywhere."""
        if not isinstance(self, Settings):
            raise InputError(f"a {self.kind} domain cannot be described in a file: its class must derive from Settings")
        return {"kind": self.kind, **self.model_dump(exclude_none=True)}

    def companions(self) -> Mapping[str, bytes]:
        """Files to save beside `to_table`, by name, for data that is too large to go inside it."""
        return {}

    @classmethod
    def from_document(cls, document: dict[str, Any], folder: Path = Path()) -> Self:
        """Read a file that holds the world alone, such as a map, less its `format` and `kind`."""
        return cls.from_table(document, folder)

    def to_document(self) -> dict[str, Any]:
        """Such a file, less its `format`."""
        return self.to_table() | {"kind": self.file_kind or self.kind}

    @classmethod
    def built_in(cls) -> Mapping[str, Path]:
        """The files of the ready-made worlds of this kind, by name."""
        return {}

    @classmethod
    def generators(cls) -> Mapping[str, dict[str, Any]]:
        """By title, `[domain]` tables that make a new world for each `seed` that is added to them."""
        return {}

    @property
    def file_format(self) -> int:
        """The oldest format that can hold this world."""
        return 1

    @property
    def content_hash(self) -> str:
        """Names whatever decides a run's numbers but is not in `to_table`, such as another library's table."""
        return ""

    @property
    def settings(self) -> Settings | None:
        """What forms show and sweeps vary."""
        return self if isinstance(self, Settings) else None

    def changed(self, /, **changes: object) -> Self:
        """A validated copy with some keys of its `[domain]` replaced."""
        return self.from_table({key: value for key, value in self.to_table().items() if key != "kind"} | changes)

    def suggestion(self) -> Suggestion:
        """It is asked for often, so it must be quick or cached, and must not raise for an unfinished world."""
        return Suggestion()

    # Checks

    def check_ready(self) -> None:  # noqa: B027 - most domains always are
        """Raise `InputError` if no episode can be played yet."""

    def problems(self, cancelled: Callable[[], bool] = never) -> list[Problem]:
        """What its author should know, such as a goal that cannot be reached. It solves nothing."""
        return []

    @property
    def can_end(self) -> bool:
        """Whether an episode can end by itself."""
        return True

    def check_action(self, action: int) -> None:
        if action not in range(len(self.action_names)):
            raise InputError(f"an action is a whole number from 0 to {len(self.action_names) - 1}, not {action}")

    def are_states(self, snapshots: Array) -> bool:
        """Whether kernels can safely step from all these rows, which came from a file. Unused rows are zero."""
        if snapshots.dtype.kind == "f":
            return bool((abs(snapshots) < 1e100).all())
        return bool(((snapshots >= 0) & (snapshots < self.state_count)).all())

    # Changes during a run

    def shares_states_with(self, other: "Domain") -> bool:
        """Whether a run can carry on in the other domain."""
        same_sizes = (other.state_count, len(other.action_names)) == (self.state_count, len(self.action_names))
        return type(other) is type(self) and same_sizes

    def numbered_with(self, later: Sequence["Domain"]) -> tuple["Domain", ...]:
        """This world and its later versions, all with one numbering of states."""
        if not all(self.shares_states_with(version) for version in later):
            raise InputError("a change must keep the world's states and actions")
        return (self, *later)

    def playable(self, snapshots: Array) -> Array:
        """For each row, whether the agent can act there. After an edit, some are inside walls."""
        return np.ones(len(snapshots), bool)

    # Continuous variables

    @property
    def variables(self) -> tuple[Variable, ...]:
        """What tile coding and policy search see. A domain that has any has `ContinuousDynamics`."""
        return ()

    def variable_values(self, snapshots: Array) -> Array:
        """Indexed [row, variable]."""
        dynamics: Any = self.dynamics()
        rows = [dynamics.variables(dynamics.restore(row)) for row in snapshots] if self.variables else []
        return np.array(rows, float).reshape(len(snapshots), len(self.variables))

    def snapshots_at(self, variable_values: Array) -> Array | None:
        """The reverse, for pictures of the values, if a state can be made from its variables."""
        return None

    # Exact answers

    def model(self, cancelled: Callable[[], bool] = never) -> Model | None:
        """Its table of outcomes, if it has one. Raises `InputError` where that has no exact solution."""
        return None

    def exact_model(self, cancelled: Callable[[], bool] = never) -> Model:
        """Like `model`, for a caller that needs one."""
        if (model := self.model(cancelled)) is None:
            raise InputError(f"a {self.kind} domain has no table of outcomes, so it cannot be solved exactly")
        return model

    def solve(self, cancelled: Callable[[], bool] = never) -> Solution:
        """The optimal values and actions. Raises `Cancelled` once `cancelled()` is true."""
        return solve(self.exact_model(cancelled), cancelled)

    def policy_problems(self, solution: Solution) -> list[Problem]:
        """What is surprising about the best policy, in a world that has no other problem."""
        return []

    def optimal_score(self, measure: Measure, max_steps: int, cancelled: Callable[[], bool] = never) -> float | None:
        """The optimal policy's exact mean score in a test, if there is a table."""
        self.check_ready()
        if (model := self.model(cancelled)) is None:
            return None
        return score(model, only(solve(model, cancelled).policy, model.actions), measure, max_steps, cancelled)

    def random_score(self, measure: Measure, max_steps: int, cancelled: Callable[[], bool] = never) -> float | None:
        """The same for the uniform random policy."""
        model = self.model(cancelled)
        return model and score(model, model.all_actions(), measure, max_steps, cancelled)

    # Pictures

    def draw(self, axes: Axes, q: Array | None = None) -> bool:
        """Draw the world on matplotlib axes, with the greedy policy of these values. Returns whether it could."""
        return False

    def _repr_png_(self) -> bytes | None:
        return as_png(self.draw)

    # Words and columns

    @property
    def summary(self) -> str:
        """A plain sentence on what the world is."""
        return cleandoc(type(self).__doc__ or "").partition("\n\n")[0].replace("\n", " ")

    @property
    def has_goal(self) -> bool:
        """Whether success means reaching something, so that a run may never have done so."""
        return False

    @property
    def ending_names(self) -> Mapping[int, str]:
        """What follows "The agent", for each of the domain's endings."""
        return {}

    def ending_name(self, ending: int) -> str:
        return {CONTINUES: "", CUT: "was cut short", **self.ending_names}.get(ending, "reached an end")

    def describe_state(self, snapshot: Array) -> str:
        """What follows "from" or "to" in a sentence."""
        dynamics = self.dynamics()
        return f"state {dynamics.observe(dynamics.restore(snapshot))}"

    def describe_step(self, before: Array, action: int, after: Array) -> str:
        """Sentences on anything else that happened between two snapshots, such as a slip."""
        return ""

    def state_columns(self, snapshots: Array) -> dict[str, Array]:
        """Named columns for whole states, in a CSV file."""
        names = [variable.name for variable in self.variables]
        return dict(zip(names, self.variable_values(snapshots).T, strict=True)) or {"state": snapshots[:, 0]}

    def observed_columns(self, states: Array) -> dict[str, Array]:
        """Named columns that explain the numbers of the states that a learner sees."""
        return {}

    def solution_columns(self, states: Array) -> dict[str, Array]:
        """The columns that name those states in the output of `solve`."""
        return {"state": states}

    def action_columns(self, actions: Array) -> dict[str, Array]:
        """Named columns that explain the numbers of actions."""
        return {}
