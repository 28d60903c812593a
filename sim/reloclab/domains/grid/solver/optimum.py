"""Optimal values. At γ = 1, a value is the limit of the discounted values as γ rises to 1."""

from collections.abc import Callable

import numpy as np

from reloclab.domains.grid.solver.graph import Graph, Routes, exits_at
from reloclab.domains.grid.solver.iteration import Iteration
from reloclab.domains.grid.solver.model import ALL_ACTIONS, ActionSets, Floats, Model, Policy, action_sets
from reloclab.errors import stop_if

LONGEST_EPISODE = 1e12
"""A policy that collects rewards for more steps than this, on average, counts as collecting them for ever."""
_NEARLY_UNDISCOUNTED = 2.0**-30


def optimum(graph: Graph, discount: float, cancelled: Callable[[], bool]) -> tuple[Floats, Policy]:
    """The value of every state, and a policy that attains those that are not −inf."""
    model = graph.model
    if discount < 1:
        routes = _routes_everywhere(graph)
        iteration = Iteration(model, routes, cancelled)
        values = iteration.improve(_discounted_bounds(model, routes, discount), discount, _patience(routes))
        return _spread(routes, values, iteration.policy)
    if model.move_rewards.max() < 0:
        return _without_gainful_loops(graph, model.available, np.zeros_like(model.available), cancelled)

    rewards = model.expect(model.move_rewards)
    rewards[np.abs(rewards) < 1e-14 * model.move_scale] = 0
    gainful = graph.endless(model.available) & action_sets(rewards > 0)
    near_gain = graph.routes(model.available, exits_at(gainful)).policy >= 0
    plain = model.available * ~near_gain
    values, policy = _without_gainful_loops(graph, plain, graph.endless(plain & action_sets(rewards == 0)), cancelled)
    if near_gain.any():
        limits, choices = _vanishing_discount(graph, near_gain * ALL_ACTIONS, cancelled)
        values[near_gain], policy[near_gain] = limits[near_gain], choices[near_gain]
    return values, policy


def _without_gainful_loops(
    graph: Graph, allowed: ActionSets, idle: ActionSets, cancelled: Callable[[], bool]
) -> tuple[Floats, Policy]:
    """A value is finite where the agent can be sure to end the episode, or to reach `idle` loops that pay nothing."""
    model = graph.model
    while True:
        stop_if(cancelled)
        routes = graph.routes(allowed, exits_at(idle) | graph.exits(allowed), step_cost=_step_cost(model))
        if len(routes.order) == np.count_nonzero(allowed):
            break
        allowed = graph.confine(allowed * (routes.policy >= 0))
    resting = exits_at(idle)
    routes.policy[resting.states] = resting.actions

    # Even a random walk along a corridor ends in fewer steps than this.
    steps = 16.0 * len(routes.order) ** 2
    bound = min(model.move_rewards.min(), 0) * steps + 2 * model.ending_rewards.min()
    gain = model.move_rewards.max()
    ceiling = gain * LONGEST_EPISODE + 2 * model.ending_rewards.max() if gain > 0 else np.inf
    iteration = Iteration(model, routes, cancelled)
    patience = _patience(routes) // (8 if gain > 0 else 1)
    found = iteration.improve(np.where(idle[routes.order], 0.0, bound), 1.0, patience, ceiling)
    values, policy = _spread(routes, found, iteration.policy)
    if (values >= ceiling).any():
        values[graph.routes(allowed, exits_at(allowed * (values >= ceiling))).order] = np.inf
    return values, policy


def _vanishing_discount(graph: Graph, among: ActionSets, cancelled: Callable[[], bool]) -> tuple[Floats, Policy]:
    """With γ = 1 − ε, a value is gain / ε + limit + O(ε). Three values of ε tell the terms apart."""
    model, discount = graph.model, 1 - _NEARLY_UNDISCOUNTED
    routes = _routes_everywhere(graph)

    def expand(model: Model) -> tuple[Floats, Floats, Policy]:
        iteration = Iteration(model, routes, cancelled)
        iteration.improve(_discounted_bounds(model, routes, discount), discount, _patience(routes) // 8)
        near, farther, farthest = (iteration.evaluate(1 - times * _NEARLY_UNDISCOUNTED) for times in (1, 2, 4))
        return 2 * (near - farther) - (farther - farthest), 2 * near - farther, iteration.policy

    # Endings are paid once, so they have no part in the gain, but large ones could hide it.
    growth, values, policy = expand(model._replace(ending_rewards=np.zeros_like(model.ending_rewards)))
    unbounded = np.abs(growth) > 0.01 * model.move_scale
    if among[routes.order][~unbounded].any():
        _, values, with_endings = expand(model)
        policy = np.where(unbounded, policy, with_endings)
    return _spread(routes, np.where(unbounded, np.copysign(np.inf, growth), values), policy)


def _routes_everywhere(graph: Graph) -> Routes:
    """Routes to an ending, followed by the states that have none."""
    available = graph.model.available
    order, policy = graph.routes(available, graph.exits(available), step_cost=_step_cost(graph.model))
    cut_off = np.flatnonzero((policy < 0) & (available > 0)).astype(np.int32)
    policy[cut_off] = 0
    return Routes(np.concatenate([order, cut_off]), policy)


def _discounted_bounds(model: Model, routes: Routes, discount: float) -> Floats:
    ending = 2 * model.ending_rewards.min()
    step = min(model.move_rewards.min(), 0) / (1 - discount)
    # Punishments seldom cost a far-sighted agent more than they cost a short-sighted one.
    short_sighted = model.expect(model.move_rewards + model.ending_rewards, routes.order).T
    myopic = np.maximum.reduce(list(short_sighted)).min(initial=0) / (1 - discount)
    return np.full(len(routes.order), max(step + ending, myopic))


def _step_cost(model: Model) -> float:
    return max(abs(float(model.move_rewards[0])), 1e-100)


def _patience(routes: Routes) -> int:
    """How many sweeps cost about as much as one exact evaluation in an open room."""
    return 300 + int(len(routes.order) ** 0.5)


def _spread(routes: Routes, values: Floats, policy: Policy) -> tuple[Floats, Policy]:
    """From the routes' order back to the states'."""
    all_values, all_actions = np.full(len(routes.policy), -np.inf), routes.policy.copy()
    all_values[routes.order], all_actions[routes.order] = values, policy
    return all_values, all_actions
