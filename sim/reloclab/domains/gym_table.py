"""A Gymnasium environment with a transition table, as a domain. Only its table is used, never its `step`."""

import json
import math
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from reloclab.compiling import Array, constant, inlined, part, uint32
from reloclab.domains.domain import CONTINUES, Domain, Measure, discount_setting
from reloclab.errors import InputError, suggest
from reloclab.settings import LARGEST_NUMBER, Settings, setting

SUCCEEDED, FAILED = 1, 2
MAX_ACTIONS = 15
_LONGEST_OPTIONS = 100_000
_OUTSIDE_THE_TABLE = ("render_mode", "max_episode_steps", "fickle_passenger")


class TableState(NamedTuple):
    number: int


@part
class TableDynamics(NamedTuple):
    """Outcomes lie in rows: one for each state and action, then one of the first states."""

    row_starts: Array
    limits: Array
    """Within a row, the cumulative chance in units of 2⁻³²."""
    successors: Array
    rewards: Array
    endings: Array
    states: int
    actions: int
    reward_floor: float = -math.inf

    def start(self, bits: int) -> TableState:
        return TableState(self.successors[_pick(self, self.states * self.actions, bits)])

    def step(self, state: TableState, action: int, bits: int) -> tuple[TableState, float, int]:
        outcome = _pick(self, state.number * self.actions + action, bits)
        return TableState(self.successors[outcome]), self.rewards[outcome], uint32(self.endings[outcome])

    def final_reward(self, ending: int, key: int) -> float:
        return 0.0

    def succeeded(self, ending: int) -> bool:
        return ending == SUCCEEDED

    def observe(self, state: TableState) -> int:
        return state.number

    def restore(self, snapshot: Array) -> TableState:
        return TableState(snapshot[0])


@inlined
def _pick(table: TableDynamics, row: int, bits: int) -> int:
    low, high = table.row_starts[int(row)], table.row_starts[int(row) + 1] - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if bits < table.limits[middle] else (middle + 1, high)
    return int(low)


class GymTable(Settings, Domain):
    id: str = setting(..., "Environment", "The name of a registered Gymnasium environment, such as FrozenLake-v1.")
    options: dict[str, Any] = setting({}, "Options", "The keyword arguments that the environment is made with.")
    gamma: float = discount_setting(0.99)

    kind: ClassVar[str] = "gymnasium"
    default_alpha: ClassVar[float] = 0.1
    measures: ClassVar[tuple[Measure, ...]] = ("return", "negative_steps")

    @model_validator(mode="after")
    def _check_table(self) -> Self:
        self.dynamics()
        return self

    def __hash__(self) -> int:
        return hash((self.id, self.gamma))

    @property
    def discount(self) -> float:
        return self.gamma

    @property
    def state_count(self) -> int:
        return self.dynamics().states

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.dynamics().actions)))

    def dynamics(self) -> TableDynamics:
        return _load(self.id, json.dumps(self.options, default=str))

    def new_snapshots(self, count: int) -> Array:
        return np.zeros((count, 1), np.uint32)

    def shares_states_with(self, other: Domain) -> bool:
        return isinstance(other, GymTable) and (other.id, other.options) == (self.id, self.options)


@lru_cache(maxsize=8)
def _load(name: str, options_json: str) -> TableDynamics:
    try:
        import gymnasium
    except ImportError:
        raise InputError('Gymnasium is not installed. It comes with the extra "reloclab[gymnasium]".') from None
    known = {key.lower(): key for key, spec in gymnasium.registry.items() if _may_open(spec)}
    if name.lower() not in known:
        raise InputError(f'id: "{name}" is no registered environment with a table. {suggest(name, known.values())}')
    if len(options_json) > _LONGEST_OPTIONS:
        raise InputError(f"options: they are longer than the limit of {_LONGEST_OPTIONS:,} characters")
    options = json.loads(options_json)
    if refused := [key for key in _OUTSIDE_THE_TABLE if options.get(key)]:
        raise InputError(f'options: "{refused[0]}" has no effect on the transition table, so it cannot be used')
    try:
        with np.errstate(all="ignore"):
            environment = gymnasium.make(known[name.lower()], **options).unwrapped
    except Exception as error:  # An environment may raise anything at options that it dislikes.
        raise InputError(f"options: {name} refused them ({type(error).__name__}: {error!s:.200})") from None
    if not hasattr(environment, "P") or not hasattr(environment, "initial_state_distrib"):
        raise InputError(f"id: {name} has no transition table (P and initial_state_distrib)")
    try:
        return _tabulate(environment.P, environment.initial_state_distrib)
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(f"the transition table of {name} is unusable: {error}") from None


def _may_open(spec: Any) -> bool:
    """Gymnasium's toy-text tasks, and what the user's own program has registered.

    Making any other could import a module, or open a file, that an experiment file names.
    """
    entry = spec.entry_point if isinstance(spec.entry_point, str) else spec.entry_point.__module__
    return entry.startswith("gymnasium.envs.toy_text.") or not entry.startswith(("gymnasium.", "shimmy", "reloclab."))


def _tabulate(table: Any, first_states: Any) -> TableDynamics:
    states, actions = len(table), len(table[0])
    if actions > MAX_ACTIONS:
        raise ValueError(f"it has {actions} actions, and the limit is {MAX_ACTIONS}")
    rows = [table[state][action] for state in range(states) for action in range(actions)]
    rows.append([(chance, state, 0, False) for state, chance in enumerate(first_states)])
    rows = [[outcome for outcome in row if outcome[0] != 0] for row in rows]
    if not all(math.isclose(sum(outcome[0] for outcome in row), 1, abs_tol=1e-6) for row in rows):
        raise ValueError("the chances of the first states, and of each action's outcomes, must add up to 1")
    chances, successors, rewards, ends = np.array([outcome for row in rows for outcome in row], float).T
    if not ((chances > 0) & (successors >= 0) & (successors < states) & (abs(rewards) <= LARGEST_NUMBER)).all():
        raise ValueError("a chance, a next state or a reward is out of range")
    row_starts = np.cumsum([0, *map(len, rows)])
    totals = np.cumsum(chances)
    limits = totals - np.repeat((totals - chances)[row_starts[:-1]], np.diff(row_starts))
    # Tables do not say which endings are goals, so those that pay best count as such.
    best = rewards[ends > 0].max(initial=-np.inf)
    endings = np.where(ends > 0, np.where(rewards == best, SUCCEEDED, FAILED), CONTINUES)
    arrays = row_starts, limits * 2.0**32, successors.astype(np.uint32), rewards.copy(), endings.astype(np.uint8)
    return TableDynamics._make([*map(constant, arrays), states, actions, -math.inf])
