"""Where the agent can get to, and where it can stay, whatever the rewards."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reloclab.compiling import kernel
from reloclab.domains.solver.backups import expect
from reloclab.domains.solver.model import Flags, Floats, Indices, Model, Policy, has_any
from reloclab.errors import never, stop_if


class Exits(NamedTuple):
    """States at which a route may finish, with the action that finishes it."""

    states: Indices
    actions: Policy
    likely: Flags
    rewards: Floats

    def __or__(self, other: "Exits") -> "Exits":
        return Exits._make(np.append(getattr(self, name), getattr(other, name)) for name in self._fields)


class Routes(NamedTuple):
    order: Indices
    """The states that have a route, nearest first."""
    policy: Policy
    """The first action of each route, and −1 where there is none."""


class _Arrivals(NamedTuple):
    """Outcomes `first[s]` to `first[s + 1]` lead to s from another state, and do not end the episode."""

    first: Indices
    sources: Indices
    lines: Indices
    line_actions: Policy
    """The action of the first column in each line of chances."""
    near_end: Indices
    """The states from which one step may end the episode."""


def exits_at(actions: Flags) -> Exits:
    """Routes finish at the states that have any of these actions."""
    states = np.flatnonzero(has_any(actions)).astype(np.int32)
    first = actions[states].argmax(axis=1).astype(np.int8)
    return Exits(states, first, np.ones(len(states), bool), np.zeros(len(states)))


class Graph:
    """Every search raises `Cancelled` once `cancelled()` is true."""

    def __init__(self, model: Model, cancelled: Callable[[], bool] = never) -> None:
        stop_if(cancelled)
        self.model, self.cancelled = model, cancelled
        self._arrivals = _Arrivals(*_reverse(model))

    def exits(self, allowed: Flags, wanted: Flags) -> Exits:
        """Routes finish with an ending of a wanted kind."""
        exits = Exits(self._arrivals.near_end, *_best_exits(self.model, self._arrivals.near_end, allowed, wanted))
        return Exits._make(column[exits.actions >= 0] for column in exits)

    def routes(self, allowed: Flags, exits: Exits, *, by_luck: bool = True, step_cost: float = 0.0) -> Routes:
        """Search back from the exits along likely outcomes and then, `by_luck`, along all others.

        With a step cost, an exit that pays less than the best counts as that much farther away.
        """
        policy, order = np.full(len(allowed), -1, np.int8), np.empty(len(allowed), np.int32)
        shortfalls = exits.rewards.max(initial=-np.inf) - exits.rewards
        delays = shortfalls / step_cost if step_cost else np.zeros_like(shortfalls)
        by_delay = np.argsort(delays, kind="stable")
        found, wanted = 0, np.count_nonzero(has_any(allowed))
        for lucky in (False, True)[: 1 + by_luck]:
            if found < wanted:
                stop_if(self.cancelled)
                chosen = by_delay[exits.likely[by_delay] | lucky]
                seeds = exits.states[chosen], exits.actions[chosen], delays[chosen]
                chances = self.model.chances * (self.model.likely | lucky)
                found = _search(self._arrivals, chances, allowed, *seeds, policy, order, found)
        return Routes(order[:found], policy)

    def routes_to(self, wanted: Flags, allowed: Flags | None = None, *, by_luck: bool = True) -> Routes:
        """Routes to an ending of a wanted kind."""
        allowed = self.model.all_actions() if allowed is None else allowed
        return self.routes(allowed, self.exits(allowed, wanted), by_luck=by_luck)

    def confine(self, allowed: Flags) -> Flags:
        """Drop the actions that might lead to a state that has none, until no such action is left."""
        stop_if(self.cancelled)
        return _confine(self._arrivals, self.model.chances, allowed.copy())

    def endless(self, allowed: Flags) -> Flags:
        """The allowed actions with which the agent can be sure that the episode never ends."""
        return self.confine(allowed & (expect(self.model, self.model.ends) == 0))

    def repeatable(self, wanted: Flags) -> Flags:
        """The wanted actions that the agent can be sure to take again and again for ever."""
        model = self.model
        allowed = self.endless(model.all_actions())
        while (allowed & wanted).any():
            labels = components(model.following(allowed))
            leaves = (labels[model.successors] != labels[model.owners()]).astype(np.int32)
            leaving = allowed & (expect(model._replace(kinds=leaves), np.arange(2)) > 0)
            if not leaving.any():
                break
            allowed = self.confine(allowed & ~leaving)
        return allowed & wanted


def components(process: Model) -> Indices:
    """A label for each state of a process with one action. States share it if each can lead to the other."""
    from scipy.sparse.csgraph import connected_components

    labels: Indices = connected_components(process.links(1.0 - process.ends[process.kinds]), connection="strong")[1]
    return labels


def reachable(model: Model) -> Flags:
    """The states in which the agent can come to act."""
    return _reachable(model.following(model.all_actions()))


@kernel
def _reachable(process: Model) -> Flags:
    seen, stack, count = np.zeros(len(process.acts), np.bool_), np.empty(len(process.acts), np.int32), 0
    for state in process.starts:
        seen[state], stack[count] = True, state
        count += 1
    while count:
        count -= 1
        for outcome in range(process.first[stack[count]], process.first[stack[count] + 1]):
            successor = process.successors[outcome]
            if not seen[successor] and not process.ends[process.kinds[outcome]]:
                seen[successor], stack[count] = True, successor
                count += 1
    return seen


@kernel
def _reverse(model: Model) -> tuple[Indices, Indices, Indices, Policy, Indices]:
    count, width = len(model.acts), model.chances.shape[1]
    rows = model.actions // width
    first, near_end, ends = np.zeros(count + 2, np.int32), np.empty(count, np.int32), 0
    for state in range(count):
        may_end = False
        for outcome in range(model.first[state * rows], model.first[(state + 1) * rows] * model.acts[state]):
            ending, successor = model.ends[model.kinds[outcome]], model.successors[outcome]
            first[successor + 2] += not ending and successor != state
            may_end |= ending
        near_end[ends] = state
        ends += may_end
    for state in range(count):
        first[state + 2] += first[state + 1]
    sources, lines = np.empty(first[-1], np.int32), np.empty(first[-1], np.int32)
    line_actions = np.zeros(len(model.chances), np.int8)
    for state in range(count):
        for group in range(rows * model.acts[state]):
            row = state * rows + group
            for outcome in range(model.first[row], model.first[row + 1]):
                successor, line = model.successors[outcome], model.lines[row] + outcome - model.first[row]
                if not model.ends[model.kinds[outcome]] and successor != state:
                    slot = first[successor + 1]
                    sources[slot], lines[slot], line_actions[line] = state, line, group * width
                    first[successor + 1] = slot + 1
    return first, sources, lines, line_actions, near_end[:ends]


@kernel
def _best_exits(model: Model, states: Indices, allowed: Flags, wanted: Flags) -> tuple[Policy, Flags, Floats]:
    """For each state, the likely ending that pays most, or failing that an unlikely one."""
    actions, likely = np.full(len(states), -1, np.int8), np.zeros(len(states), np.bool_)
    rewards, width = np.zeros(len(states)), model.chances.shape[1]
    for index in range(len(states)):
        best = (False, -np.inf, 0.0)
        for action in range(model.actions):
            row, column = divmod(states[index] * model.actions + action, width)
            for outcome in range(model.first[row], model.first[row + 1] * allowed[states[index], action]):
                line, kind = model.lines[row] + outcome - model.first[row], model.kinds[outcome]
                rank = (model.likely[line, column], model.rewards[kind], model.chances[line, column])
                if wanted[kind] and rank[2] > 0 and rank > best:
                    best, actions[index] = rank, action
        likely[index], rewards[index] = best[0], best[1]
    return actions, likely, rewards


@kernel
def _search(
    arrivals: _Arrivals,
    chances: Floats,
    allowed: Flags,
    seeds: Indices,
    seed_actions: Policy,
    delays: Floats,
    policy: Policy,
    order: Indices,
    found: int,
) -> int:
    """Breadth-first search, from the states found so far and from each seed once its delay has passed."""
    done = seeded = 0
    depth = 0.0
    while done < found or seeded < len(seeds):
        if done == found:
            depth = delays[seeded]
        while seeded < len(seeds) and delays[seeded] <= depth:
            if policy[seeds[seeded]] < 0:
                policy[seeds[seeded]], order[found] = seed_actions[seeded], seeds[seeded]
                found += 1
            seeded += 1
        level_end = found
        for position in range(done, level_end):
            for edge in range(arrivals.first[order[position]], arrivals.first[order[position] + 1]):
                state, line = arrivals.sources[edge], arrivals.lines[edge]
                if policy[state] < 0:
                    best = 0.0
                    for column in range(chances.shape[1]):
                        action = arrivals.line_actions[line] + column
                        if allowed[state, action] and chances[line, column] > best:
                            best, policy[state] = chances[line, column], action
                    if best > 0:
                        order[found] = state
                        found += 1
        done, depth = level_end, depth + 1
    return found


@kernel
def _confine(arrivals: _Arrivals, chances: Floats, allowed: Flags) -> Flags:
    emptied, left, count = np.empty(len(allowed), np.int32), np.zeros(len(allowed), np.int8), 0
    for state in range(len(allowed)):
        for action in range(allowed.shape[1]):
            left[state] += allowed[state, action]
        emptied[count] = state
        count += left[state] == 0
    while count:
        count -= 1
        lost = emptied[count]
        for edge in range(arrivals.first[lost], arrivals.first[lost + 1]):
            state, line = arrivals.sources[edge], arrivals.lines[edge]
            for column in range(chances.shape[1] if left[state] else 0):
                action = arrivals.line_actions[line] + column
                if allowed[state, action] and chances[line, column] > 0:
                    allowed[state, action] = False
                    left[state] -= 1
                    if not left[state]:
                        emptied[count] = state
                        count += 1
    return allowed
