"""A world of one's own, as one class with a `start` and a `step`."""

import math
from abc import abstractmethod
from collections import namedtuple
from collections.abc import Callable, Mapping
from functools import lru_cache
from numbers import Real
from types import FunctionType
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numba.extending import overload
from numba.np.unsafe.ndarray import to_fixed_tuple
from pydantic import ConfigDict

from reloclab.compiling import Array, constant, int64, part, uint32, users_part
from reloclab.compiling.content import is_users
from reloclab.compiling.mistakes import CodeError, at_line, blame
from reloclab.domains.checker import check_steps
from reloclab.domains.domain import CUT, MAX_STATES, Domain, Measure, Problem, Suggestion, Variable, discount_setting
from reloclab.errors import never
from reloclab.numbers import format_number
from reloclab.settings import Settings

GOAL, FAILURE = 1, 2
Numbers = tuple[float, ...]


class Simulator(Settings, Domain):
    """Subclass it, and give a `kind`, `actions`, `variables`, `start` and `step`.

    A state is a tuple of numbers that begins with the variables. Any numbers after them are hidden from the learner.
    `start` and `step` are compiled, and can use the class's numbers, its settings and its other methods.
    """

    # Plain constants, such as POWER = 0.001, are not settings.
    model_config = ConfigDict(ignored_types=(int, float, str, tuple, list, np.ndarray))

    kind: ClassVar[str]
    title: ClassVar[str] = "Simulator"
    actions: ClassVar[tuple[str, ...]]
    variables: ClassVar[tuple[Variable, ...]] = ()
    bins: ClassVar[tuple[int, ...]] = ()
    """How many equal parts a learner with a table cuts each variable's range into. By default, up to 32."""
    measures: ClassVar[tuple[Measure, ...]] = ("return", "negative_steps", "successful_steps")

    gamma: float = discount_setting(0.99)

    @abstractmethod
    def start(self, bits: int) -> Numbers:
        """The first state. `bits` is 32 random bits."""

    @abstractmethod
    def step(self, state: Numbers, action: int, bits: int) -> tuple[Numbers, float, int]:
        """The next state, the reward, and `CONTINUES`, `GOAL` or `FAILURE`."""

    @property
    def discount(self) -> float:
        return self.gamma

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(map(str, self.actions))

    @property
    def bin_counts(self) -> tuple[int, ...]:
        count = len(self.variables)
        return tuple(self.bins) or (min(32, max(2, int(50_000 ** (1 / max(count, 1))))),) * count

    @property
    def state_count(self) -> int:
        return math.prod(self.bin_counts)

    def new_snapshots(self, count: int) -> Array:
        return np.zeros((count, len(self._first_state())))

    def dynamics(self) -> "SimulatorDynamics":
        self.check_ready()
        members = {
            name: value for cls in type(self).__mro__[::-1] if is_users(cls) for name, value in vars(cls).items()
        }
        numbers = {name: _as_number(value) for name, value in (members | dict(self)).items() if name[0] != "_"}
        numbers = {name: value for name, value in numbers.items() if value is not None}
        methods = tuple((name, value) for name, value in members.items() if _is_own_method(name, value))
        return SimulatorDynamics(
            _own_part(type(self), tuple(numbers), methods)(*numbers.values()),
            (0.0,) * len(self._first_state()),
            tuple(float(variable.low) for variable in self.variables),
            tuple(n / (each.high - each.low) for n, each in zip(self.bin_counts, self.variables, strict=True)),
            tuple(map(int, self.bin_counts)),
            GOAL if self._aims_for_goal else CUT,
        )

    def check_ready(self) -> None:
        name, variables = type(self).__name__, self.variables
        if not isinstance(getattr(self, "kind", None), str):
            raise CodeError(f'{name} needs a name for files, as in kind = "my_world"')
        if not isinstance(getattr(self, "actions", None), tuple | list) or not self.actions:
            raise CodeError(f'{name} needs the names of its actions, as in actions = ("left", "right")')
        if not variables or not all(isinstance(variable, Variable) for variable in variables):
            raise CodeError(f'{name} needs a tuple of variables, as in variables = (Variable("x", 0.0, 1.0),)')
        for variable in variables:
            if not -math.inf < variable.low < variable.high < math.inf:
                raise CodeError(f'{name}: the range of "{variable.name}" must be finite, with its low end first')
        if (
            not isinstance(self.bins, tuple | list)
            or len(self.bin_counts) != len(variables)
            or min(self.bin_counts) < 1
        ):
            raise CodeError(f"{name}: bins must be a tuple with a positive number for each variable")
        if self.state_count > MAX_STATES:
            raise CodeError(f"{name}: its bins make {self.state_count:,} states, and the limit is {MAX_STATES:,}")
        first = self._first_state()
        result = _call(self.step, first, 0, 0)
        if not (isinstance(result, tuple) and len(result) == 3 and _are_numbers(result[1:])):
            raise _mistake(self.step, f"step must return the next state, the reward and the ending, not {result!r:.80}")
        if not _are_numbers(result[0]) or len(result[0]) != len(first):
            raise _mistake(self.step, f"a state is a tuple of {len(first)} numbers, as in start, not {result[0]!r:.80}")

    def _first_state(self) -> Numbers:
        state = _call(self.start, 0)
        if not _are_numbers(state) or len(state) < len(self.variables):
            raise _mistake(self.start, f"start must return a tuple with a number for each variable, not {state!r:.80}")
        return _floats(state)

    def problems(self, cancelled: Callable[[], bool] = never) -> list[Problem]:
        return check_steps(self, cancelled)

    def suggestion(self) -> Suggestion:
        return Suggestion(steps=1_000_000, test_every=10_000, max_steps=1000, episode_limit=1000)

    @property
    def file_format(self) -> int:
        return 2

    @property
    def _aims_for_goal(self) -> bool:
        """Where the first measure counts the steps before a failure, success is lasting to the end of a test."""
        return self.measures[0] != "successful_steps"

    @property
    def has_goal(self) -> bool:
        # A task that goes on for ever must not be told that it missed its goal.
        return self._aims_for_goal and "GOAL" in self.step.__code__.co_names

    @property
    def ending_names(self) -> Mapping[int, str]:
        return {GOAL: "reached the goal", FAILURE: "failed"}

    def variable_values(self, snapshots: Array) -> Array:
        return snapshots[:, : len(self.variables)]

    def snapshots_at(self, variable_values: Array) -> Array:
        snapshots = np.tile(self._first_state(), (len(variable_values), 1))
        snapshots[:, : len(self.variables)] = variable_values
        return snapshots

    def describe_state(self, snapshot: Array) -> str:
        named = zip(self.variables, snapshot.tolist(), strict=False)
        return f"({', '.join(f'{variable.name} {format_number(value, 3)}' for variable, value in named)})"

    def observed_columns(self, states: Array) -> dict[str, Array]:
        bins = np.unravel_index(states, self.bin_counts)
        return {f"{variable.name}_bin": column for variable, column in zip(self.variables, bins, strict=True)}


@part
class SimulatorDynamics(NamedTuple):
    own: Any
    """A part that holds the simulator's numbers and methods."""
    blank: Numbers
    """As long as a state."""
    lows: Numbers
    bins_per_unit: Numbers
    bins: tuple[int, ...]
    success: int
    reward_floor: float = -math.inf

    def start(self, bits: int) -> Numbers:
        return _floats(self.own.start(bits))

    def step(self, state: Numbers, action: int, bits: int) -> tuple[Numbers, float, int]:
        next_state, reward, ending = self.own.step(state, int64(action), bits)
        return _floats(next_state), float(reward), uint32(ending)

    def final_reward(self, ending: int, key: int) -> float:
        return 0.0

    def succeeded(self, ending: int) -> bool:
        return ending == self.success

    def observe(self, state: Numbers) -> int:
        """Anything beyond a variable's range, or not a number, counts as an end of it."""
        number = 0
        for index in range(len(self.bins)):
            place = (state[index] - self.lows[index]) * self.bins_per_unit[index]
            number = number * self.bins[index] + (int(min(place, self.bins[index] - 1)) if place > 0 else 0)
        return uint32(number)

    def variables(self, state: Numbers) -> Numbers:
        return _first(state, self.lows)

    def restore(self, snapshot: Array) -> Numbers:
        return _first(snapshot, self.blank)


def _floats(numbers: Any) -> Numbers:
    return tuple(map(float, numbers))


def _first(numbers: Any, like: Numbers) -> Numbers:
    return _floats(numbers[: len(like)])


@overload(_floats, jit_options={"forceinline": True})
def _compiled_floats(numbers):  # type: ignore[no-untyped-def]
    if len(numbers) == 1:
        return lambda numbers: (float(numbers[0]),)
    return lambda numbers: (float(numbers[0]),) + _floats(numbers[1:])  # noqa: RUF005 - numba unpacks no tuple here


@overload(_first, jit_options={"forceinline": True})
def _compiled_first(numbers, like):  # type: ignore[no-untyped-def]
    count = len(like)
    if hasattr(numbers, "ndim"):
        return lambda numbers, like: to_fixed_tuple(numbers, count)
    return lambda numbers, like: numbers[:count]


@lru_cache(maxsize=32)
def _own_part(simulator: type, fields: tuple[str, ...], methods: tuple[tuple[str, FunctionType], ...]) -> Any:
    numbers = namedtuple(simulator.__name__, fields, module=simulator.__module__)  # type: ignore[misc]
    return users_part(type(simulator.__name__, (numbers,), {"__module__": simulator.__module__, **dict(methods)}))


def _is_own_method(name: str, member: object) -> bool:
    """Those that override the lab's, such as `suggestion`, stay plain Python."""
    is_new = name in ("start", "step") or not hasattr(Simulator, name)
    return isinstance(member, FunctionType) and is_users(member) and is_new and not name.startswith("__")


def _as_number(value: object) -> object:
    """What compiled code can hold, or else None."""
    if isinstance(value, np.ndarray):
        return constant(value.view())
    if isinstance(value, list | tuple) and _are_numbers(tuple(value)):
        # Compiled code can index a tuple only if its numbers are of one type.
        return tuple(np.array(value).tolist())
    return value if isinstance(value, Real) else None


def _are_numbers(given: Any) -> bool:
    return isinstance(given, tuple) and bool(given) and all(isinstance(each, Real | np.bool_) for each in given)


def _call(method: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return method(*arguments)
    except Exception as error:
        raise blame(error) or _mistake(method, f"{type(error).__name__}: {error}") from error


def _mistake(method: Any, cause: str) -> CodeError:
    return at_line(method.__code__.co_filename, method.__code__.co_firstlineno, cause)
