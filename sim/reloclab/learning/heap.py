"""A priority queue whose items can be found, changed and removed."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, part, records, uint32


@part
class IndexedHeap(NamedTuple):
    """Items are whole numbers. The highest priority is on top, and among equals the highest `order`."""

    nodes: Array
    """A binary heap whose root is node 1."""
    places: Array
    """Each item's node, or 0."""
    length: Array

    def size(self) -> int:
        return int(self.length[0])

    def item(self, place: int) -> int:
        """The top item is at place 0. The others are in no useful order."""
        return uint32(self.nodes[uint32(place + 1)]["item"])

    def top_priority(self) -> float:
        """0 if there are no items."""
        return float(self.nodes[1]["priority"]) if self.length[0] else 0.0

    def priority(self, item: int) -> float:
        """0 for an item that is not there."""
        return float(self.nodes[self.places[uint32(item)]]["priority"])

    def put(self, item: int, priority: float, order: int) -> None:
        place = self.places[uint32(item)]
        if place == 0:
            self.length[0] += 1
            place = self.length[0]
        _settle(self, place, uint32(item), priority, order)

    def remove(self, item: int) -> None:
        place, last = self.places[uint32(item)], self.length[0]
        if place:
            self.places[uint32(item)] = 0
            self.length[0] -= 1
            if place != last:
                node = self.nodes[last]
                _settle(self, place, node["item"], node["priority"], node["order"])

    def is_sound(self, values: object) -> bool:
        length = int(self.length[0])
        items = self.nodes["item"][1 : length + 1]
        return bool(
            length == np.count_nonzero(self.places)
            and (items < len(self.places)).all()
            and np.array_equal(self.places[items], np.arange(1, length + 1))
        )

    def clear(self) -> None:
        for place in range(self.size()):
            self.places[self.item(place)] = 0
        self.length[0] = 0


def new_heap(items: int) -> IndexedHeap:
    nodes = records(items + 2, priority=float, order=int, item=np.uint32)
    return IndexedHeap(nodes, np.zeros(items, np.uint32), np.zeros(1, np.uint32))


@inlined
def _settle(heap: IndexedHeap, place: int, item: int, priority: float, order: int) -> None:
    """Move a hole up or down from `place` until the item belongs in it."""
    nodes, length = heap.nodes, heap.length[0]
    while place > 1 and not _outranks(nodes[place >> 1], priority, order):
        place = _fill(heap, place, uint32(place >> 1))
    while 2 * place <= length:
        left, right = uint32(2 * place), uint32(2 * place + 1)
        child = uint32(
            left + ((right <= length) & _outranks(nodes[right], nodes[left]["priority"], nodes[left]["order"]))
        )
        if not _outranks(nodes[child], priority, order):
            break
        place = _fill(heap, place, child)
    node = nodes[place]
    node["priority"], node["order"], node["item"] = priority, order, item
    heap.places[item] = place


@inlined
def _fill(heap: IndexedHeap, hole: int, source: int) -> int:
    # Field by field, since numba copies a whole record a byte at a time.
    node, moved = heap.nodes[hole], heap.nodes[source]
    node["priority"], node["order"], node["item"] = moved["priority"], moved["order"], moved["item"]
    heap.places[moved["item"]] = hole
    return source


@inlined
def _outranks(node: np.void, priority: float, order: int) -> bool:
    return bool((node["priority"] > priority) | ((node["priority"] == priority) & (node["order"] > order)))
