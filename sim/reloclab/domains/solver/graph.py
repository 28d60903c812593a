"""Where the agent can get to, and where it can stay, whatever the rewards."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reloclab.domains.solver.backups import expect
from reloclab.domains.solver.model import Flags, Floats, Indices, Model, Policy, has_any, plain_kernel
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
        first, may_end = np.zeros(len(model.acts) + 2, np.int32), np.zeros(len(model.acts), bool)
        _count_arrivals(model, first, may_end)
        first, line_actions = np.cumsum(first, dtype=np.int32), np.zeros(len(model.chances), np.int8)
        self._arrivals = _Arrivals(first, np.empty(first[-1], np.int32), np.empty(first[-1], np.int32), line_actions)
        stop_if(cancelled)
        _list_arrivals(model, self._arrivals)
        self._near_end = np.flatnonzero(may_end).astype(np.int32)

    def exits(self, allowed: Flags, wanted: Flags) -> Exits:
        """Routes finish with an ending of a wanted kind."""
        count = len(self._near_end)
        exits = Exits(self._near_end, np.full(count, -1, np.int8), np.zeros(count, bool), np.zeros(count))
        _choose_exits(self.model, allowed, wanted, exits)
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
        allowed, left = allowed.copy(), np.einsum("sa->s", allowed.view(np.int8))
        emptied = np.argsort(left != 0, kind="stable").astype(np.int32)
        _confine(self._arrivals, self.model.chances, allowed, left, emptied, int(np.count_nonzero(left == 0)))
        return allowed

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
    seen = np.zeros(len(model.acts), bool)
    _mark_reachable(model.following(model.all_actions()), seen, np.empty(len(seen), np.int32))
    return seen


@plain_kernel
def _mark_reachable(process: Model, seen: Flags, stack: Indices) -> None:
    count = len(process.starts)
    for index in range(count):
        seen[process.starts[index]], stack[index] = True, process.starts[index]
    while count:
        count -= 1
        for outcome in range(process.first[stack[count]], process.first[stack[count] + 1]):
            successor = process.successors[outcome]
            if not seen[successor] and not process.ends[process.kinds[outcome]]:
                seen[successor], stack[count] = True, successor
                count += 1


@plain_kernel
def _count_arrivals(model: Model, counts: Indices, may_end: Flags) -> None:
    """Those of state s go in place s + 2. Summed, and then moved on by `_list_arrivals`, they become its `first`."""
    rows = model.actions // model.chances.shape[1]
    for state in range(len(model.acts)):
        for outcome in range(model.first[state * rows], model.first[(state + 1) * rows] * model.acts[state]):
            if model.ends[model.kinds[outcome]]:
                may_end[state] = True
            elif model.successors[outcome] != state:
                counts[model.successors[outcome] + 2] += 1


@plain_kernel
def _list_arrivals(model: Model, arrivals: _Arrivals) -> None:
    width = model.chances.shape[1]
    rows = model.actions // width
    for state in range(len(model.acts)):
        for group in range(rows * model.acts[state]):
            row = state * rows + group
            for outcome in range(model.first[row], model.first[row + 1]):
                successor, line = model.successors[outcome], model.lines[row] + outcome - model.first[row]
                if not model.ends[model.kinds[outcome]] and successor != state:
                    slot = arrivals.first[successor + 1]
                    arrivals.sources[slot], arrivals.lines[slot] = state, line
                    arrivals.line_actions[line], arrivals.first[successor + 1] = group * width, slot + 1


@plain_kernel
def _choose_exits(model: Model, allowed: Flags, wanted: Flags, exits: Exits) -> None:
    """For each state, the likely ending that pays most, or failing that an unlikely one."""
    width = model.chances.shape[1]
    for index in range(len(exits.states)):
        state, best_chance = exits.states[index], 0.0
        for action in range(model.actions):
            row, column = (state * model.actions + action) // width, action % width
            for outcome in range(model.first[row], model.first[row + 1] * allowed[state, action]):
                line, kind = model.lines[row] + outcome - model.first[row], model.kinds[outcome]
                likely, reward, chance = model.likely[line, column], model.rewards[kind], model.chances[line, column]
                pays_more = chance > best_chance if reward == exits.rewards[index] else reward > exits.rewards[index]
                better = pays_more if likely == exits.likely[index] else likely
                if wanted[kind] and chance > 0 and (better or not best_chance):
                    exits.actions[index], exits.likely[index], exits.rewards[index] = action, likely, reward
                    best_chance = chance


@plain_kernel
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


@plain_kernel
def _confine(arrivals: _Arrivals, chances: Floats, allowed: Flags, left: Policy, emptied: Indices, count: int) -> None:
    """`left` counts each state's actions, and the first `count` of `emptied` are the states that have none."""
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
