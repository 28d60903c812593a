"""Two small worlds in which the large reward lies where random actions seldom lead."""

from collections.abc import Mapping
from functools import lru_cache
from typing import ClassVar

import numpy as np

from reloclab.domains.domain import Suggestion, discount_setting, round_up
from reloclab.domains.tables.table import Table
from reloclab.domains.tables.tabular import Tabular
from reloclab.settings import Settings, setting

LEFT, RIGHT = 0, 1


class RiverSwim(Settings, Tabular):
    """A swimmer can rest at the river's mouth for a small reward, or struggle upstream for a large one.

    The chances and rewards are those of Strehl and Littman (2008).
    """

    kind: ClassVar[str] = "river_swim"
    title: ClassVar[str] = "RiverSwim"

    length: int = setting(6, "Length", "The number of states along the river.", ge=3, le=10_000)
    gamma: float = discount_setting(0.95)

    @property
    def table(self) -> Table:
        return _river(self.length)

    @property
    def discount(self) -> float:
        return self.gamma

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("left", "right")

    @property
    def file_format(self) -> int:
        return 2


class DeepSea(Settings, Tabular):
    """A diver sinks a row at each step, and finds the treasure only by paying to go right every time.

    It follows Osband and others (2020). Which action goes right is drawn for each state.
    """

    kind: ClassVar[str] = "deep_sea"
    title: ClassVar[str] = "DeepSea"

    size: int = setting(
        10, "Size", "The rows and columns. Random actions find the treasure once in 2^size.", ge=2, le=500
    )
    seed: int = setting(0, "Seed", "Decides which action goes right in each state.", ge=0, lt=2**63)
    gamma: float = discount_setting(1.0)

    @property
    def table(self) -> Table:
        return _sea(self.size, self.seed)

    @property
    def discount(self) -> float:
        return self.gamma

    @property
    def digits(self) -> Mapping[str, int]:
        return {"row": self.size, "column": self.size}

    @property
    def has_goal(self) -> bool:
        return True

    @property
    def file_format(self) -> int:
        return 2

    def suggestion(self) -> Suggestion:
        steps = round_up(min(max(10_000, 8 * self.size * 2**self.size), 10**8))
        return super().suggestion()._replace(steps=steps, test_every=steps // 200, max_steps=self.size)


@lru_cache(maxsize=8)
def _river(length: int) -> Table:
    last, outcomes = length - 1, []
    for state in range(length):
        outcomes.append((2 * state + LEFT, 1.0, max(state - 1, 0), 5.0 * (state == 0)))
        upstream = {0: {0: 0.7, 1: 0.3}, last: {-1: 0.7, 0: 0.3}}.get(state, {-1: 0.1, 0: 0.6, 1: 0.3})
        for move, chance in upstream.items():
            outcomes.append((2 * state + RIGHT, chance, state + move, 10_000.0 * (state == last and not move)))
    pairs, chances, successors, rewards = map(np.array, zip(*outcomes, strict=True))
    start, terminal = 0.5 * np.isin(np.arange(length), (1, 2)), np.zeros(length, bool)
    return Table(2, start, terminal, pairs, chances, successors, rewards, np.zeros(len(pairs), bool))


@lru_cache(maxsize=8)
def _sea(size: int, seed: int) -> Table:
    pairs = np.arange(size * size * 2)
    row, column, action = np.unravel_index(pairs, (size, size, 2))
    right = action == np.random.default_rng(seed).integers(2, size=size * size).repeat(2)
    rewards = right * ((column == size - 1) - 0.01 / size)
    successors = np.minimum(row + 1, size - 1) * size + np.clip(column + 2 * right - 1, 0, size - 1)
    out_of_reach = (column > row)[::2]
    return Table(
        2, np.eye(1, size * size)[0], out_of_reach, pairs, np.ones(len(pairs)), successors, rewards, row == size - 1
    )
