"""A solved world."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from reloclab.domains.grid.solver.backups import best_actions
from reloclab.domains.grid.solver.graph import Graph
from reloclab.domains.grid.solver.model import AT_GOAL, ENDS, ActionSets, Floats, Policy, model_of
from reloclab.domains.grid.solver.optimum import optimum
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import never


@dataclass(frozen=True, eq=False)
class Solution:
    """The arrays are indexed [memory, y, x]."""

    values: Floats
    """Not a number where the agent cannot act, and infinite where the value is unbounded."""
    actions: ActionSets
    """Bit a is set where action a is among the best."""
    policy: Policy
    """One best action, or −1. Among equals it heads for a goal, so following it really earns the values."""
    graph: Graph = field(repr=False)

    @property
    def start_value(self) -> float:
        """The mean over the start tiles, or not a number if there is none."""
        values = self.values.ravel()[self.graph.model.starts].tolist()
        return float(sum(values) / len(values)) if values else np.nan

    @property
    def remarks(self) -> list[str]:
        """Plain sentences on unbounded values and on states that can never end."""
        available = self.graph.model.available
        ending = self.graph.routes(available, self.graph.exits(available)).order
        counts = {
            "the episode can never end": np.count_nonzero(available) - len(ending),
            "the value is inf: the agent can collect reward without end": np.isposinf(self.values).sum(),
            "the value is -inf: the agent may have to pay without end": np.isneginf(self.values).sum(),
        }
        return [f"In {count:,} state{'' if count == 1 else 's'} {fact}." for fact, count in counts.items() if count]


def solve(world: GridWorld, cancelled: Callable[[], bool] = never) -> Solution:
    """The optimal values and actions, ignoring the reward floor. Raises `Cancelled` once `cancelled()` is true."""
    model = model_of(world)
    graph = Graph(model)
    values, policy = optimum(graph, world.discount, cancelled)
    actions = best_actions(model, values, world.discount)

    # A best action may only mark time, as a free step into a wall does, so prefer those that lead to an end.
    undecided = actions * (values < np.inf)
    for wanted in (AT_GOAL, ENDS):
        routes = graph.routes(undecided, graph.exits(undecided, wanted))
        policy[routes.order] = routes.policy[routes.order]
        undecided[routes.order] = 0
    policy[(policy < 0) & (actions > 0)] = 0
    values[model.available == 0] = np.nan
    return Solution(values.reshape(world.shape), actions.reshape(world.shape), policy.reshape(world.shape), graph)
