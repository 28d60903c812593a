"""A target after Go-Explore (Ecoffet and others, 2019)."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part
from reloclab.learning.heap import IndexedHeap, new_heap
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import Snapshots, new_snapshots
from reloclab.relocation.step import Context, Step
from reloclab.relocation.where.target import GREEDY, Destinations, Jump, Target


class LeastVisited(Target):
    """The state, of any episode, in which the agent has acted least often; the latest among equals."""

    kind = "least_visited"
    title = "Least visited"

    def build(self, context: Context) -> Destinations:
        slots = len(context.values.q)
        return VisitCounts(new_snapshots(context.domain, slots), new_heap(slots), np.zeros(slots))


@part
class VisitCounts(NamedTuple):
    snapshots: Snapshots
    heap: IndexedHeap
    visits: Array

    def visit(self, values: Values, step: Step) -> int:
        slot = values.row(step.move.percept, 0)
        self.snapshots.store(slot, step)
        self.visits[slot] += 1
        self.heap.put(slot, -self.visits[slot], step.number)
        return 0

    def on_offer(self) -> int:
        return self.heap.size()

    def choose(self, values: Values, bits: int) -> Jump:
        return Jump(int64(self.heap.item(0)), GREEDY, -self.heap.top_priority())

    def end_episode(self) -> None:
        pass

    def drop(self, slot: int) -> None:
        self.heap.remove(slot)

    def offered(self) -> Array:
        return np.flatnonzero(self.heap.places)
