"""Prioritized sweeping (Moore and Atkeson 1993)."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, part
from reloclab.domains.domain import Domain
from reloclab.learning.experience import Model, new_model
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.heap import IndexedHeap, new_heap
from reloclab.learning.learner import Rule, Transition, planning_setting
from reloclab.learning.values import Values
from reloclab.learning.working import Update, after_planning, counted, keep_working, moved_towards, new_working, term
from reloclab.settings import LARGEST_NUMBER, setting


class PrioritizedSweeping(Exploring):
    """Learns a model, and spreads each change of value backwards through it, the largest first."""

    kind = "prioritized_sweeping"
    title = "Prioritized sweeping"

    planning: int = planning_setting()
    threshold: float = setting(
        0.01,
        "Threshold",
        "How far a value must move before the change is spread.",
        "θ",
        ge=0,
        le=LARGEST_NUMBER,
    )

    def build_rule(self, domain: Domain) -> Rule:
        states = domain.state_count
        return SweepingRule(
            new_model(domain),
            new_heap(states),
            np.full(states, self.initial_value),
            self.planning,
            self.threshold,
            self.explorer(),
            new_working(),
        )


@part
class SweepingRule(NamedTuple):
    model: Model
    queue: IndexedHeap
    spread: Array
    """Each state's value when the pairs that lead to it were last updated."""
    planning: int
    threshold: float
    explorer: Explorer
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        value = values.value(move.percept, move.action)
        target = self.back_up(values, self.model.note(move), alpha)
        keep_working(self.working, value, target, values.value(move.percept, move.action))
        updates = 0
        while updates < self.planning and self.queue.size():
            state = self.queue.item(0)
            self.queue.remove(state)
            self.spread[state] = values.best(state)
            edge = self.model.arrivals[state]
            while edge:
                self.back_up(values, self.model.edges[edge]["pair"], alpha)
                edge, updates = self.model.edges[edge]["other_arrival"], updates + 1
        self.working[0]["count"] = updates
        return updates

    def back_up(self, values: Values, pair: int, alpha: float) -> float:
        """Returns the target."""
        state, action = self.model.split(pair)
        target = self.model.expected_target(values, pair)
        values.add(state, action, alpha * (target - values.value(state, action)))
        unspread = abs(values.best(state) - self.spread[state])
        if unspread > self.threshold and unspread != self.queue.priority(state):
            self.queue.put(state, unspread, 0)
        return target

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def explain(self, update: Update) -> str:
        working = self.working[0]
        value, target, result = working[["value", "future", "result"]].item()
        meaning = "where T is the mean of r + γ max Q′ over this action's outcomes so far"
        spread = after_planning(update, working, f"it made {counted(working['count'], 'update')} further back")
        return f"{moved_towards('T', term(target), update.alpha, value, result)}, {meaning}{spread}"
