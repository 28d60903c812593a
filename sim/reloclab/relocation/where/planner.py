"""Value iteration on a model of experience, at a cost that grows no faster than the run."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part, records
from reloclab.learning.experience import Model
from reloclab.learning.values import Table, Values

MOST_SWEEPS, SETTLED = 100, 1e-3
MANY_PAIRS = 40_000
# A run's plans may make so many updates for each step, and in a world with fewer pairs so many more, which is ample.
FREE_UPDATES, UPDATES_PER_STEP = 50_000_000, 4
UNSEEN, QUEUED, VALUED = range(3)
AT_A_TIME = 2**21
"""A longer plan is spread over several steps, so that the run can be stopped meanwhile."""


@part
class Planner(NamedTuple):
    status: Array
    working: Array
    """A queue of states, and a mark for each."""

    def is_busy(self) -> bool:
        return bool(self.status[0]["sweeps"] > 0)

    def begin(self, model: Model, plan: Table, steps: int) -> int:
        """Start on a new plan, from the last. Returns the updates made so far."""
        status, pairs, updates = self.status[0], int64(model.counts[0]["tried"]), 0
        is_large = pairs > MANY_PAIRS
        if is_large and not status["updates"]:
            updates = self.sketch(model, plan)
        status["updates"] += updates
        affordable = (FREE_UPDATES * (not is_large) + UPDATES_PER_STEP * steps - status["updates"]) // max(pairs, 1)
        status["sweeps"], status["pairs"] = min(max(affordable, 1), MOST_SWEEPS), pairs
        status["done"], status["largest"] = 0, 0.0
        return updates

    def carry_on(self, model: Model, plan: Table) -> int:
        """Sweep the tried pairs, backwards and forwards in turn. Returns the number of updates."""
        status, updates = self.status[0], 0
        while status["sweeps"] and updates < AT_A_TIME:
            pairs, largest = status["pairs"], status["largest"]
            sweep, first = status["done"] // pairs, status["done"] % pairs
            stop = min(pairs, first + AT_A_TIME)
            for index in range(first, stop):
                change = self.back_up(model, plan, model.tried[index if sweep % 2 else pairs - 1 - index])
                largest = change if change > largest else largest
            updates += stop - first
            status["done"], status["largest"] = status["done"] + stop - first, largest
            if stop == pairs:
                status["sweeps"], status["largest"] = 0 if largest < SETTLED else status["sweeps"] - 1, 0.0
        status["updates"] += updates
        return updates

    def back_up(self, model: Model, plan: Table, pair: int) -> float:
        state, action = model.split(pair)
        error = model.expected_error(plan, pair)
        plan.add(state, action, error)
        return abs(error)

    def sketch(self, model: Model, plan: Table) -> int:
        """Rough values, spread backwards from the ending that pays most.

        From values that are too high, a large world would need a sweep for each step of its longest route.
        """
        best, highest = 0, -math.inf
        for index in range(1, model.counts[0]["edges"] + 1):
            edge = model.edges[index]
            if edge["terminal"] and edge["rewards"] / edge["count"] > highest:
                best, highest = index, edge["rewards"] / edge["count"]
        if not best:
            return 0
        queue, served, queued = self.working, 0, 1
        for entry in queue:
            entry["mark"] = UNSEEN
        queue[0]["state"] = model.split(model.edges[best]["pair"])[0]
        while served < queued:
            state, value, served = int64(queue[served]["state"]), -math.inf, served + 1
            for action in range(model.action_count):
                value = max(value, self.rough_value(model, plan, state * model.action_count + action))
            for action in range(model.action_count):
                plan.add(state, action, value - plan.value(state, action))
            queue[state]["mark"], index = VALUED, model.arrivals[state]
            while index:
                source, index = model.split(model.edges[index]["pair"])[0], model.edges[index]["other_arrival"]
                if queue[source]["mark"] == UNSEEN:
                    queue[source]["mark"], queue[queued]["state"], queued = QUEUED, source, queued + 1
        return queued * model.action_count

    def rough_value(self, model: Model, plan: Table, pair: int) -> float:
        """As if the outcomes that have no value yet left the agent where it is. It is −∞ if all are such."""
        total, known, index = 0.0, 0.0, model.pairs[pair]["first_edge"]
        while index:
            edge = model.edges[index]
            total, index = total + edge["rewards"], edge["sibling"]
            if edge["terminal"] or self.working[edge["next"]]["mark"] == VALUED:
                total += 0.0 if edge["terminal"] else edge["count"] * model.gamma * plan.best(edge["next"])
                known += edge["count"]
        tries = float(model.pairs[pair]["tries"])
        return total / (tries - model.gamma * (tries - known)) if known else -math.inf

    def is_sound(self, values: Values) -> bool:
        status = self.status[0]
        return bool(0 <= status["sweeps"] <= MOST_SWEEPS and 0 <= status["done"] < 2**62) and bool(
            (status["sweeps"] > 0) <= status["pairs"] <= values.q.size
        )


def new_planner(states: int) -> Planner:
    status = records(1, updates=int, sweeps=int, pairs=int, done=int, largest=float)
    return Planner(status, records(states, state=np.uint32, mark=np.uint8))
