"""How a map's states are numbered. A state is a position in a situation."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array

Cells = tuple[tuple[int, int], ...]
_MOST_LISTED = 4


class Situation(NamedTuple):
    """Everything about a state but the agent's position. Cells are (x, y)."""

    memory: str
    """The inactive goal that has been visited: "a", "b" or "none"."""
    items: tuple[str, ...] = ()
    spent: Cells = ()
    boxes: Cells = ()
    boxes_moved: bool = False

    @property
    def name(self) -> str:
        """For CSV files. It is "none" for the situation in which an episode starts."""
        parts = [self.memory] * (self.memory != "none") + [f"has {item}" for item in self.items]
        for word, cells in (("spent", self.spent), ("boxes", self.boxes * self.boxes_moved)):
            if cells:
                parts.append(" ".join([word, *(f"{x}:{y}" for x, y in cells)]))
        return " + ".join(parts) or "none"

    @property
    def phrase(self) -> str:
        parts = [f"goal {self.memory.upper()} found inactive"] * (self.memory != "none")
        if self.items:
            parts.append("holding " + " and ".join(self.items))
        if self.spent:
            parts.append(_listed("tile", "tiles", self.spent) + " spent")
        if self.boxes_moved:
            parts.append(_listed("box", "boxes", self.boxes))
        return ", ".join(parts) or "as at the start"


def _listed(one: str, several: str, cells: Cells) -> str:
    if len(cells) > _MOST_LISTED:
        return f"{len(cells):,} {several}"
    return f"{one if len(cells) == 1 else several} at " + " ".join(f"({x}, {y})" for x, y in cells)


@dataclass(frozen=True, eq=False)
class States:
    """A situation is a set of marks, as `Board` defines them, and a memory: set number · memories + memory."""

    height: int
    width: int
    memories: tuple[str, ...]
    hidden_bits: int
    places: Array | None = None
    """Each state's (situation · height + y) · width + x, rising. None where that is its number."""
    items: tuple[str, ...] = ()
    hashes: Array = field(default_factory=lambda: np.zeros(1, np.uint64))
    """Of each set of marks."""
    parents: Array = field(default_factory=lambda: np.full(1, -1))
    changes: Array = field(default_factory=lambda: np.zeros((1, 0), int))
    """A set is its parent with these marks toggled. A parent of −1 − n stands for `first_boxes[n]`."""
    first_boxes: tuple[frozenset[int], ...] = (frozenset(),)
    """Where each timed version of the map has its boxes when an episode starts."""
    _known: dict[int, frozenset[int]] = field(default_factory=dict, repr=False)

    @property
    def situation_count(self) -> int:
        return len(self.hashes) * len(self.memories)

    @property
    def count(self) -> int:
        return self.situation_count * self.height * self.width if self.places is None else len(self.places)

    def agree_with(self, other: "States") -> bool:
        return all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in ("height", "width", "memories", "hidden_bits", "items", "hashes", "places")
        )

    def locate(self, states: Array) -> tuple[Array, Array, Array]:
        """The situation, y and x of one state or of many."""
        places = states if self.places is None else self.places[states]
        situation, y, x = np.unravel_index(places, (self.situation_count, self.height, self.width))
        return situation, y, x

    def within(self, situation: int) -> Array:
        """The state at each [y, x], or −1."""
        cells = self.height * self.width
        first, last = int(situation) * cells, (int(situation) + 1) * cells
        if self.places is None:
            return np.arange(first, last).reshape(self.height, self.width)
        states = np.full(cells, -1)
        present = np.arange(*np.searchsorted(self.places, [first, last]))
        states[self.places[present] - first] = present
        return states.reshape(self.height, self.width)

    def marks(self, situation: int) -> frozenset[int]:
        line = [int(situation) // len(self.memories)]
        while line[-1] >= 0 and line[-1] not in self._known:
            line.append(int(self.parents[line[-1]]))
        oldest = line.pop()
        marks = self._known[oldest] if oldest >= 0 else self.first_boxes[-1 - oldest]
        for number in reversed(line):
            marks = self._known[number] = marks ^ {mark for mark in self.changes[number].tolist() if mark >= 0}
        return marks

    def situation(self, number: int, version: int = 0) -> Situation:
        cells, marks = self.height * self.width, sorted(self.marks(number))
        boxes = [mark for mark in marks if mark < cells]
        return Situation(
            self.memories[number % len(self.memories)],
            tuple(self.items[mark - 2 * cells] for mark in marks if mark >= 2 * cells),
            tuple(divmod(mark - cells, self.width)[::-1] for mark in marks if cells <= mark < 2 * cells),
            tuple(divmod(cell, self.width)[::-1] for cell in boxes),
            set(boxes) != self.first_boxes[version],
        )
