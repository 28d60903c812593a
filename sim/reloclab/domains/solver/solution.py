"""A solved world."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reloclab.domains.solver.backups import action_values, best_actions
from reloclab.domains.solver.graph import Graph, reachable
from reloclab.domains.solver.model import Flags, Floats, Indices, Model, Policy, only
from reloclab.domains.solver.optimum import optimum
from reloclab.errors import never


class Astray(NamedTuple):
    starts: Indices
    """Those from which the best policy does not aim for a goal."""
    end: int
    """From the first of them, the nearest state where it aims to fail, or else the last state that it reaches."""
    fails: bool


@dataclass(frozen=True, eq=False)
class Solution:
    """The arrays are indexed by the number of the state that the learner sees."""

    values: Floats
    """Not a number where the agent cannot act, and infinite where the value is unbounded."""
    best: Flags
    """Indexed [state, action]: whether the action is among the best."""
    policy: Policy
    """One best action, or −1. Among equals it heads for a goal, so following it really earns the values."""
    graph: Graph = field(repr=False)

    @property
    def model(self) -> Model:
        return self.graph.model

    @cached_property
    def reachable(self) -> Flags:
        """The states in which an agent can come to act."""
        return reachable(self.model)

    def q(self) -> Floats:
        """Indexed [state, action]."""
        return action_values(self.model, self.values)

    @property
    def start_value(self) -> float:
        """The mean over the starts, or not a number if there is none."""
        terms = (self.values[self.model.starts] * self.model.start_chances).tolist()
        return float(sum(terms)) if terms else np.nan

    @property
    def remarks(self) -> list[str]:
        """Plain sentences on unbounded values and on states that can never end."""
        endless, doomed = (self.graph.routes_to(self.model.ends).policy < 0) & self.model.acts, np.isneginf(self.values)
        counts = {
            "the episode can never end": (endless & ~doomed).sum(),
            "the episode can never end, so the value is −∞": (endless & doomed).sum(),
            "the value is −∞: the agent may have to pay without end": (doomed & ~endless).sum(),
            "the value is ∞: the agent can collect reward without end": np.isposinf(self.values).sum(),
        }
        return [f"In {count:,} state{'' if count == 1 else 's'} {fact}." for fact, count in counts.items() if count]

    def astray(self) -> Astray | None:
        """Judged by what the policy aims for: an unlikely slip into a failure or a goal does not count."""
        model = self.model
        routes = self.graph.routes_to(model.successes, only(self.policy, model.actions), by_luck=False)
        starts = model.starts[routes.policy[model.starts] < 0]
        if not len(starts):
            return None
        aimed = model._replace(chances=model.chances * model.likely)
        queue, seen = deque([int(starts[0])]), {int(starts[0])}
        while queue:
            state = queue.popleft()
            _, successors, kinds = aimed.outcomes(state, int(self.policy[state]))
            for successor, kind in zip(successors.tolist(), kinds.tolist(), strict=True):
                if model.ends[kind]:
                    return Astray(starts, successor, True)
                if successor not in seen:
                    seen.add(successor)
                    queue.append(successor)
        return Astray(starts, state, False)


def solve(model: Model, cancelled: Callable[[], bool] = never) -> Solution:
    """The optimal values and actions, ignoring the reward floor. Raises `Cancelled` once `cancelled()` is true."""
    graph = Graph(model, cancelled)
    values, policy = optimum(graph)
    best = best_actions(model, values)

    # A best action may only mark time, as a free step into a wall does, so prefer those that lead to an end.
    undecided = best.copy()
    undecided[values == np.inf] = False
    for wanted in (model.successes, model.ends):
        routes = graph.routes_to(wanted, undecided)
        policy[routes.order] = routes.policy[routes.order]
        undecided[routes.order] = False
    policy[(policy < 0) & model.acts] = 0
    values[~model.acts] = np.nan
    graph.cancelled = never
    return Solution(values, best, policy, graph)


def policy_values(model: Model, chosen: Flags, cancelled: Callable[[], bool] = never) -> Floats:
    """The exact values of taking one of the chosen actions at random. Each state that acts must have one."""
    values, _ = optimum(Graph(model.following(chosen), cancelled))
    values[~model.acts] = np.nan
    return values
