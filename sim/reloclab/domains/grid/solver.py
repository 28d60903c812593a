"""The exact solution of a map, laid out like the map."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.domain import Domain, Measure
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver import solution
from reloclab.domains.solver.model import Flags, Floats, Policy
from reloclab.errors import InputError, never


@dataclass(frozen=True, eq=False)
class Solution:
    """The arrays are indexed [memory, y, x], or by situation in place of memory."""

    by_state: solution.Solution = field(repr=False)
    world: GridWorld = field(repr=False)

    @cached_property
    def values(self) -> Floats:
        """Not a number where the agent cannot act, and infinite where the value is unbounded."""
        return self.world.on_map(self.by_state.values)

    @cached_property
    def actions(self) -> NDArray[np.uint8]:
        """Bit a is set where action a is among the best."""
        return self.world.on_map(action_bits(self.by_state.best), 0)

    @cached_property
    def policy(self) -> Policy:
        """One best action, or −1. Among equals it heads for a goal, so following it really earns the values."""
        return self.world.on_map(self.by_state.policy, -1)

    @property
    def start_value(self) -> float:
        return self.by_state.start_value

    @property
    def remarks(self) -> list[str]:
        return self.by_state.remarks


def solve(world: GridWorld, cancelled: Callable[[], bool] = never) -> Solution:
    """The optimal values and actions, ignoring the reward floor. Raises `Cancelled` once `cancelled()` is true."""
    return Solution(world.solve(cancelled), world)


def optimal_score(world: Domain, measure: Measure, max_steps: int, cancelled: Callable[[], bool] = never) -> float:
    """The mean score of the optimal policy's test episodes, which stop at `max_steps` and at the reward floor."""
    if (score := world.optimal_score(measure, max_steps, cancelled)) is None:
        raise InputError(f"a {world.kind} domain has no table of outcomes")
    return score


def action_bits(actions: Flags) -> NDArray[np.uint8]:
    """From flags indexed [state, action], a number for each state whose bit a stands for action a."""
    bits: NDArray[np.uint8] = np.einsum("sa,a->s", actions.view(np.uint8), np.array([1, 2, 4, 8], np.uint8))
    return bits
