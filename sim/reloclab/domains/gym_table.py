"""A Gymnasium environment with a transition table, as a domain. Only its table is used, never its `step`."""

import json
from collections.abc import Mapping
from contextlib import closing
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import PrivateAttr, model_validator

from reloclab.domains.domain import Domain, discount_setting
from reloclab.domains.tables.table import Table, check_size
from reloclab.domains.tables.tabular import Tabular
from reloclab.errors import InputError, suggest
from reloclab.files import naming
from reloclab.settings import Settings, setting

_LONGEST_OPTIONS = 100_000
_OUTSIDE_THE_TABLE = ("render_mode", "max_episode_steps", "fickle_passenger")
_Rows = list[list[list[tuple[float, int, float, bool]]]]
"""For each state and action, the outcomes: a chance, the next state, the reward and whether the episode ends."""


class GymTable(Settings, Tabular):
    """A Gymnasium environment, played from its table of outcomes."""

    kind: ClassVar[str] = "gymnasium"
    title: ClassVar[str] = "Gymnasium"

    id: str = setting(..., "Environment", "The name of a registered Gymnasium environment, such as FrozenLake-v1.")
    options: dict[str, Any] = setting({}, "Options", "The keyword arguments that the environment is made with.")
    gamma: float = discount_setting(0.99)

    _loaded: tuple[Table, dict[str, int]] | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _read_table(self) -> Self:
        # Each new domain reads the environment afresh, since the same id may have been registered again.
        self._loaded = self._loaded or _load(self.id, self.options)
        return self

    @staticmethod
    def known_ids() -> list[str]:
        """Those that a file may name. Not all of them have a table."""
        return [name for name, spec in _gymnasium().registry.items() if _may_open(spec)]

    def __hash__(self) -> int:
        return hash((self.table, self.gamma))

    @property
    def table(self) -> Table:
        assert self._loaded
        return self._loaded[0]

    @property
    def digits(self) -> Mapping[str, int]:
        assert self._loaded
        return self._loaded[1]

    @property
    def discount(self) -> float:
        return self.gamma

    @property
    def content_hash(self) -> str:
        return self.table.digest

    @property
    def summary(self) -> str:
        return f"Gymnasium's {self.id}, a table of {self.table.states:,} states and {self.table.actions} actions."

    def shares_states_with(self, other: Domain) -> bool:
        return isinstance(other, GymTable) and other.id == self.id and super().shares_states_with(other)


def _gymnasium() -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InputError('Gymnasium is not installed. It comes with the extra "reloclab[gymnasium]".') from None
    return gymnasium


def _load(name: str, options: dict[str, Any]) -> tuple[Table, dict[str, int]]:
    known = {key.lower(): key for key in GymTable.known_ids()}
    if name.lower() not in known:
        raise InputError(f'id: "{name}" is no registered environment with a table. {suggest(name, known.values())}')
    if len(json.dumps(options, default=str)) > _LONGEST_OPTIONS:
        raise InputError(f"options: they are longer than the limit of {_LONGEST_OPTIONS:,} characters")
    try:
        with np.errstate(all="ignore"):
            _refuse_outside_the_table(options)
            wrapped = _gymnasium().make(known[name.lower()], **options)
    except InputError:
        raise
    except Exception as error:  # An environment may raise anything at options that it dislikes.
        raise InputError(f"options: {name} refused them ({type(error).__name__}: {error!s:.200})") from None
    with closing(wrapped), naming(name):
        environment: Any = wrapped.unwrapped
        _refuse_outside_the_table({"fickle_passenger": getattr(environment, "fickle_passenger", False)})
        if not hasattr(environment, "P") or not hasattr(environment, "initial_state_distrib"):
            raise InputError("it has no transition table (P and initial_state_distrib)")
        try:
            table = _tabulate(_wrapped_rows(wrapped), environment.initial_state_distrib)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError) as error:
            raise InputError(f"its transition table is unusable: {error}") from None
    return table, _digits(environment, table.states)


def _may_open(spec: Any) -> bool:
    """Gymnasium's toy-text tasks, and what the user's own program has registered.

    Making any other could import a module, or open a file, that an experiment file names.
    """
    if spec.entry_point is None:
        return False
    entry = spec.entry_point if isinstance(spec.entry_point, str) else getattr(spec.entry_point, "__module__", "")
    return entry.startswith("gymnasium.envs.toy_text.") or not entry.startswith(("gymnasium.", "shimmy", "reloclab."))


def _refuse_outside_the_table(options: dict[str, Any]) -> None:
    if refused := [key for key in _OUTSIDE_THE_TABLE if options.get(key)]:
        raise InputError(f'options: "{refused[0]}" has no effect on the transition table, so it cannot be used')


def _wrapped_rows(environment: Any) -> _Rows:
    """The table as it looks through the environment's wrappers. One that a table cannot express is refused."""
    from gymnasium import RewardWrapper, Wrapper, wrappers

    if not isinstance(environment, Wrapper):
        table = environment.P
        check_size(len(table), len(table[0]))
        return [[table[state][action] for action in range(len(table[state]))] for state in range(len(table))]
    rows, kind = _wrapped_rows(environment.env), type(environment)
    passive = wrappers.PassiveEnvChecker, wrappers.OrderEnforcing, wrappers.TimeLimit, wrappers.RecordEpisodeStatistics
    if kind in passive or (kind.step, kind.reset) == (Wrapper.step, Wrapper.reset):
        return rows
    if isinstance(environment, wrappers.TransformAction) and (count := getattr(environment.action_space, "n", 0)):
        return [[state[int(environment.action(action))] for action in range(count)] for state in rows]
    if isinstance(environment, RewardWrapper) and kind.step is RewardWrapper.step:
        paid = {outcome[2] for state in rows for row in state for outcome in row}
        # A wrapper that adds noise or counts steps gives another answer the second time.
        first, second = ({reward: float(environment.reward(reward)) for reward in paid} for _ in range(2))
        if first == second:
            return [[[(p, to, first[reward], ends) for p, to, reward, ends in row] for row in state] for state in rows]
    raise InputError(f"it is registered with the wrapper {kind.__name__}, whose effect a table cannot hold")


def _tabulate(rows: _Rows, first_states: Any) -> Table:
    states, actions, start = len(rows), len(rows[0]), np.array(first_states, float)
    if start.shape != (states,) or any(len(state) != actions for state in rows):
        raise ValueError("every state needs the same actions, and a chance of being first")
    lists = [row for state in rows for row in state]
    pairs = np.arange(len(lists)).repeat([len(row) for row in lists])
    chances, successors, rewards, ends = np.array([outcome for row in lists for outcome in row], float).T
    table = Table(actions, start, np.zeros(states, bool), pairs, chances, successors, rewards, ends != 0)
    # Gymnasium gives rows even to the states in which an episode has ended.
    terminal = np.isin(np.arange(states), table.successors[table.ends]) & ~table.reachable
    outcomes = table.pairs, table.chances, table.successors, table.rewards, table.ends | terminal[table.successors]
    return Table(actions, start, terminal, *outcomes)


def _digits(environment: Any, states: int) -> dict[str, int]:
    """How Gymnasium's own tasks number their states."""
    if type(environment).__name__ == "TaxiEnv":
        digits = {"row": 5, "column": 5, "passenger": 5, "destination": 4}
    else:
        rows, columns = getattr(environment, "nrow", 0), getattr(environment, "ncol", 0)
        shape = getattr(environment, "shape", (rows, columns))
        digits = dict(zip(("row", "column"), shape, strict=False)) if isinstance(shape, tuple) else {}
    return (
        {name: int(size) for name, size in digits.items()} if digits and np.prod([*digits.values()]) == states else {}
    )
