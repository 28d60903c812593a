"""Where the agent can get to, and where it can stay, whatever the rewards."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import kernel
from reloclab.domains.grid.solver.model import BITS, ENDS, GOES_ON, ActionSets, Floats, Model, Policy, States

_COLUMN_BITS = 4


class Exits(NamedTuple):
    """States at which a route may finish, with the action that finishes it."""

    states: States
    actions: Policy
    chances: Floats
    """How likely that action is to do so."""
    rewards: Floats

    def __or__(self, other: "Exits") -> "Exits":
        return Exits._make(np.append(getattr(self, name), getattr(other, name)) for name in self._fields)


class Routes(NamedTuple):
    order: States
    """The states that have a route, nearest first."""
    policy: Policy
    """The first action of each route, and −1 where there is none."""


def exits_at(actions: ActionSets) -> Exits:
    """Routes finish at the states that have any of these actions."""
    states = np.flatnonzero(actions).astype(np.int32)
    first = (actions[states, None] & BITS > 0).argmax(axis=1).astype(np.int8)
    return Exits(states, first, np.ones(len(states)), np.zeros(len(states)))


class Graph:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.likely = model.chances.max() / 2
        """An outcome at least this probable is one that the agent can aim for."""
        self._first, self._edges, self._near_end = _reverse(model.successors, model.kinds, model.available, GOES_ON)

    def exits(self, allowed: ActionSets, wanted: NDArray[np.bool_] = ENDS) -> Exits:
        """Routes finish with an outcome of a wanted kind."""
        model, states = self.model, self._near_end
        chances = model.expect(wanted, states) * (allowed[states, None] & BITS > 0)
        rewards = np.where(wanted, model.ending_rewards, -np.inf)[model.kinds[states]].max(axis=1)
        best = chances.max(axis=1)
        exits = Exits(states, chances.argmax(axis=1).astype(np.int8), best, rewards)
        return Exits._make(column[best > 0] for column in exits)

    def routes(self, allowed: ActionSets, exits: Exits, *, by_luck: bool = True, step_cost: float = 0.0) -> Routes:
        """Search back from the exits along likely outcomes and then, `by_luck`, along all others.

        With a step cost, an exit that pays less than the best counts as that much farther away.
        """
        policy, order = np.full(len(allowed), -1, np.int8), np.empty(len(allowed), np.int32)
        shortfalls = exits.rewards.max(initial=-np.inf) - exits.rewards
        delays = shortfalls / step_cost if step_cost else np.zeros_like(shortfalls)
        by_delay = np.argsort(delays, kind="stable")
        found, wanted = 0, np.count_nonzero(allowed)
        for least in (self.likely, np.nextafter(0, 1))[: 1 + by_luck]:
            if found < wanted:
                chosen = by_delay[exits.chances[by_delay] >= least]
                seeds = exits.states[chosen], exits.actions[chosen], delays[chosen]
                chances = np.where(self.model.chances >= least, self.model.chances, 0)
                found = _search(self._first, self._edges, chances, allowed, *seeds, policy, order, found)
        return Routes(order[:found], policy)

    def confine(self, allowed: ActionSets) -> ActionSets:
        """Drop the actions that might lead to a state that has none, until no such action is left."""
        users = ((self.model.chances > 0) * BITS).sum(axis=1).astype(np.uint8)
        return _confine(self._first, self._edges, users, allowed.copy())

    def endless(self, allowed: ActionSets) -> ActionSets:
        """The allowed actions with which the agent can be sure that the episode never ends."""
        kept = allowed.copy()
        kept[self._near_end] &= ((self.model.expect(ENDS, self._near_end) == 0) * BITS).sum(axis=1).astype(np.uint8)
        return self.confine(kept)


@kernel
def _reverse(
    successors: States, kinds: NDArray[np.uint8], available: ActionSets, goes_on: Floats
) -> tuple[States, States, States]:
    """`edges[first[s] : first[s + 1]]` are the (state, column) pairs that lead to s. Also the states next to an end."""
    count, columns = successors.shape
    first = np.zeros(count + 2, np.int32)
    near_end, ends = np.empty(count, np.int32), 0
    for state in range(count):
        may_end = False
        for column in range(columns if available[state] else 0):
            first[successors[state, column] + 2] += goes_on[kinds[state, column]] > 0
            may_end |= goes_on[kinds[state, column]] < 1
        near_end[ends] = state
        ends += may_end
    for state in range(count):
        first[state + 2] += first[state + 1]
    edges = np.empty(first[-1], np.int32)
    for state in range(count):
        for column in range(columns if available[state] else 0):
            if goes_on[kinds[state, column]] > 0:
                slot = successors[state, column] + 1
                edges[first[slot]] = state << _COLUMN_BITS | column
                first[slot] += 1
    return first, edges, near_end[:ends]


@kernel
def _search(
    first: States,
    edges: States,
    chances: Floats,
    allowed: ActionSets,
    seeds: States,
    seed_actions: Policy,
    delays: Floats,
    policy: Policy,
    order: States,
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
            for edge in range(first[order[position]], first[order[position] + 1]):
                state, column = edges[edge] >> _COLUMN_BITS, edges[edge] & (1 << _COLUMN_BITS) - 1
                if policy[state] < 0:
                    best = 0.0
                    for action in range(4):
                        if allowed[state] >> action & 1 and chances[column, action] > best:
                            best, policy[state] = chances[column, action], action
                    if best > 0:
                        order[found] = state
                        found += 1
        done, depth = level_end, depth + 1
    return found


@kernel
def _confine(first: States, edges: States, users: ActionSets, allowed: ActionSets) -> ActionSets:
    emptied, count = np.empty(len(allowed), np.int32), 0
    for state in range(len(allowed)):
        emptied[count] = state
        count += allowed[state] == 0
    while count:
        count -= 1
        lost = emptied[count]
        for edge in range(first[lost], first[lost + 1]):
            state, column = edges[edge] >> _COLUMN_BITS, edges[edge] & (1 << _COLUMN_BITS) - 1
            if allowed[state]:
                allowed[state] &= ~users[column]
                if not allowed[state]:
                    emptied[count] = state
                    count += 1
    return allowed
