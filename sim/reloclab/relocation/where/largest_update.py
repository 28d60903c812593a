"""Prioritized sweeping done for real: go to the pair whose value would change most, and try it."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from reloclab.compiling import Array, part, records
from reloclab.learning.experience import Model, new_model
from reloclab.learning.heap import IndexedHeap, new_heap
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import Snapshots, new_snapshots
from reloclab.relocation.step import Context, Step
from reloclab.relocation.where.target import Destinations, Jump, Target


class Worth(Protocol):
    """What trying a pair again is worth."""

    def priority(self, model: Model, values: Values, pair: int) -> float: ...

    def affected(self, model: Model, pair: int) -> tuple[int, int]:
        """The range of pairs of its own state whose priorities change with this pair's value."""

    def head_start(self, priority: float, step: Step) -> float:
        """What each of those gets on top of its priority, just after the step."""


class LargestUpdate(Target):
    """The action, in any visited state, whose value would change most; untried ones first. It weighs the cost."""

    kind = "largest_update"
    title = "Largest update"
    needs_table = True

    def build(self, context: Context) -> Destinations:
        domain, states = context.domain, context.domain.state_count
        return UpdateQueue(
            snapshots=new_snapshots(domain, states),
            model=new_model(domain),
            heap=new_heap(context.values.q.size),
            ranked_with=np.full(states, context.values.best(0)),
            offer=records(1, pairs=int),
            cost=context.cost,
            worth=self.worth(),
        )

    def worth(self) -> Worth:
        return Gap()


@part
class Gap(NamedTuple):
    def priority(self, model: Model, values: Values, pair: int) -> float:
        return abs(model.expected_error(values, pair))

    def affected(self, model: Model, pair: int) -> tuple[int, int]:
        return pair, pair + 1

    def head_start(self, priority: float, step: Step) -> float:
        return 0.0


@part
class UpdateQueue(NamedTuple):
    snapshots: Snapshots
    model: Model
    heap: IndexedHeap
    ranked_with: Array
    """Each state's value when the pairs that lead to it were last ranked."""
    offer: Array
    cost: float
    worth: Worth

    def visit(self, values: Values, step: Step) -> int:
        move, model = step.move, self.model
        if not self.snapshots.moments[move.percept]["number"]:
            for action in range(model.action_count):
                self.heap.put(move.percept * model.action_count + action, math.inf, step.number)
        self.snapshots.store(move.percept, step)
        first, stop = self.worth.affected(model, model.note(move))
        for pair in range(first, stop):
            self.rank(values, pair, step.number)
        ranked = stop - first
        if values.best(move.percept) != self.ranked_with[move.percept]:
            self.ranked_with[move.percept] = values.best(move.percept)
            edge = model.arrivals[move.percept]
            while edge:
                self.rank(values, model.edges[edge]["pair"], step.number)
                edge, ranked = model.edges[edge]["other_arrival"], ranked + 1
        for pair in range(first, stop):
            head_start = self.worth.head_start(self.heap.priority(pair), step)
            if head_start > 0:
                self.heap.put(pair, self.heap.priority(pair) + head_start, step.number)

        # A jump and its action take 1 + c steps, so they must teach that much more than one step from here.
        here = math.inf
        if self.snapshots.moments[move.next_percept]["number"]:
            here = self.heap.priority(move.next_percept * model.action_count + values.greedy(move.next_percept, 0))
        self.offer[0]["pairs"] = self.heap.size() if self.heap.top_priority() > (1 + self.cost) * here else 0
        return ranked

    def rank(self, values: Values, pair: int, now: int) -> None:
        if self.snapshots.moments[self.model.split(pair)[0]]["number"]:
            self.heap.put(pair, self.worth.priority(self.model, values, pair), now)

    def on_offer(self) -> int:
        return int(self.offer[0]["pairs"])

    def choose(self, values: Values, bits: int) -> Jump:
        state, action = self.model.split(self.heap.item(0))
        return Jump(state, action, self.heap.top_priority())

    def end_episode(self) -> None:
        pass

    def drop(self, slot: int) -> None:
        self.snapshots.moments[slot]["number"] = 0
        for action in range(self.model.action_count):
            self.heap.remove(slot * self.model.action_count + action)

    def offered(self) -> Array:
        return np.flatnonzero(self.snapshots.moments["number"])
