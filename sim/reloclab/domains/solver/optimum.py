"""Optimal values. At γ = 1, a value is the limit of the discounted values as γ rises to 1."""

from collections.abc import Callable

import numpy as np

from reloclab.domains.solver.backups import expect
from reloclab.domains.solver.graph import Graph, Routes, exits_at
from reloclab.domains.solver.iteration import FAR_SIGHTED, Iteration
from reloclab.domains.solver.linear import mean_rewards
from reloclab.domains.solver.model import Flags, Floats, Model, Policy, has_any

LONGEST_EPISODE = 1e12
"""A policy that collects rewards for more steps than this, on average, counts as collecting them for ever."""
_NEARLY_UNDISCOUNTED = 2.0**-30


def optimum(graph: Graph) -> tuple[Floats, Policy]:
    """The value of every state, and a policy that attains those that are not −inf."""
    model = graph.model
    available = model.all_actions()
    if model.discount < 1:
        return _discounted(graph)
    if (model.rewards[~model.ends] < 0).all():
        return _without_gainful_loops(graph, available, np.zeros_like(available))

    rewards = mean_rewards(model)
    near_gain = graph.routes(available, exits_at(graph.repeatable(rewards > 0))).policy >= 0
    plain = available & ~near_gain[:, None]
    values, policy = _without_gainful_loops(graph, plain, graph.endless(plain & (rewards == 0)))
    if near_gain.any():
        limits, choices = _vanishing_discount(graph, near_gain)
        values[near_gain], policy[near_gain] = limits[near_gain], choices[near_gain]
    return values, policy


def _discounted(graph: Graph) -> tuple[Floats, Policy]:
    model, discount = graph.model, graph.model.discount
    if discount < FAR_SIGHTED:
        # Far from any goal, a state is often worth exactly a typical step's reward for ever. An exit's advantage over
        # that fades with each step, and one that has none is no place to sweep from.
        sample = np.flatnonzero(model.acts)[:: 1 + len(model.acts) // 1001].astype(np.int32)
        rewards = np.sort(expect(model.restricted(sample), model.rewards).max(axis=1))
        wandering = rewards[len(rewards) // 2] / (1 - discount) if len(rewards) else 0.0
        routes = _routes_everywhere(graph, lambda paid: np.log(np.maximum(paid - wandering, 1e-300)) / (1 - discount))
        guess = np.full(len(routes.order), wandering)
    else:
        routes = _routes_everywhere(graph)
        guess = _discounted_bounds(model, routes, discount)
    iteration = Iteration(model, routes, graph.cancelled)
    return _spread(routes, iteration.improve(guess, discount, _patience(routes)), iteration.policy)


def _without_gainful_loops(graph: Graph, allowed: Flags, idle: Flags) -> tuple[Floats, Policy]:
    """A value is finite where the agent can be sure to end the episode, or to reach `idle` loops that pay nothing."""
    model, resting = graph.model, exits_at(idle)
    while True:
        routes = graph.routes(allowed, resting | graph.exits(allowed, model.ends), step_cost=_step_cost(model))
        if len(routes.order) == np.count_nonzero(has_any(allowed)):
            break
        allowed = graph.confine(allowed & (routes.policy >= 0)[:, None])
    routes.policy[resting.states] = resting.actions

    steps, endings = model.rewards[~model.ends], model.rewards[model.ends]
    # Even a random walk along a corridor ends in fewer steps than 16 n².
    bound = steps.min(initial=0) * 16.0 * len(routes.order) ** 2 + 2 * endings.min(initial=0)
    gain = steps.max(initial=0)
    ceiling = gain * LONGEST_EPISODE + 2 * endings.max(initial=0) if gain > 0 else np.inf
    iteration, patience = Iteration(model, routes, graph.cancelled), _patience(routes) // (8 if gain > 0 else 1)
    found = iteration.improve(np.where(has_any(idle)[routes.order], 0.0, bound), 1.0, patience, ceiling)
    if bound < 0 and (found <= bound).any():
        # Against a current it takes longer still, so that was no bound. The routes' own values are.
        iteration = Iteration(model, routes, graph.cancelled)
        found = iteration.improve(iteration.evaluate(1.0), 1.0, patience, ceiling)
    values, policy = _spread(routes, found, iteration.policy)
    if (values >= ceiling).any():
        values[graph.routes(allowed, exits_at(allowed & (values >= ceiling)[:, None])).order] = np.inf
    return values, policy


def _vanishing_discount(graph: Graph, among: Flags) -> tuple[Floats, Policy]:
    """With γ = 1 − ε, a value is gain / ε + limit + O(ε). Three values of ε tell the terms apart."""
    model, discount = graph.model, 1 - _NEARLY_UNDISCOUNTED
    routes = _routes_everywhere(graph)

    def expand(model: Model) -> tuple[Floats, Floats, Policy]:
        iteration = Iteration(model, routes, graph.cancelled)
        iteration.improve(_discounted_bounds(model, routes, discount), discount, _patience(routes) // 8)
        near, farther, farthest = (iteration.evaluate(1 - times * _NEARLY_UNDISCOUNTED) for times in (1, 2, 4))
        return 2 * (near - farther) - (farther - farthest), 2 * near - farther, iteration.policy

    # Endings are paid once, so they have no part in the gain, but large ones could hide it.
    growth, values, policy = expand(model._replace(rewards=model.rewards * ~model.ends))
    unbounded = np.abs(growth) > 0.01 * model.step_scale
    if among[routes.order][~unbounded].any():
        _, values, with_endings = expand(model)
        policy = np.where(unbounded, policy, with_endings)
    return _spread(routes, np.where(unbounded, np.copysign(np.inf, growth), values), policy)


def _routes_everywhere(graph: Graph, in_steps: Callable[[Floats], Floats] | None = None) -> Routes:
    """Routes to an ending, followed by the states that have none. `in_steps` says how far a reward is worth going."""
    model, available = graph.model, graph.model.all_actions()
    exits = graph.exits(available, model.ends)
    worth = in_steps(exits.rewards) if in_steps else exits.rewards / _step_cost(model)
    order, policy = graph.routes(available, exits._replace(rewards=worth), step_cost=1.0)
    cut_off = np.flatnonzero((policy < 0) & model.acts).astype(np.int32)
    policy[cut_off] = 0
    return Routes(np.concatenate([order, cut_off]), policy)


def _discounted_bounds(model: Model, routes: Routes, discount: float) -> Floats:
    cautious = model.rewards[~model.ends].min(initial=0) / (1 - discount) + model.rewards[model.ends].min(initial=0)
    # Punishments seldom cost a far-sighted agent more than they cost a short-sighted one.
    myopic = np.maximum.reduce(list(expect(model, model.rewards).T))[routes.order].min(initial=0) / (1 - discount)
    return np.full(len(routes.order), max(cautious, myopic))


def _step_cost(model: Model) -> float:
    """The size of a typical step's reward."""
    sizes = np.sort(np.abs(model.rewards[model.kinds[:: 1 + len(model.kinds) // 101]]))
    return max(float(sizes[len(sizes) // 4]), 1e-100) if len(sizes) else 1.0


def _patience(routes: Routes) -> int:
    """How many sweeps cost about as much as one exact evaluation in an open room."""
    return 300 + int(len(routes.order) ** 0.5)


def _spread(routes: Routes, values: Floats, policy: Policy) -> tuple[Floats, Policy]:
    """From the routes' order back to the states'."""
    all_values, all_actions = np.full(len(routes.policy), -np.inf), routes.policy.copy()
    all_values[routes.order], all_actions[routes.order] = values, policy
    return all_values, all_actions
