"""The tools that point at tiles and paint a policy's arrows, and the marks of a backup."""

from collections.abc import Callable, Mapping
from itertools import pairwise

from PySide6.QtGui import QPainter

from reloclab.domains.grid.rules import MOVES
from reloclab_app.worlds.grid.drawing.canvas import Pointer
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import Cell, View
from reloclab_app.worlds.grid.painting.geometry import Region, line
from reloclab_app.worlds.grid.painting.marks import outline, show_selection
from reloclab_app.worlds.grid.painting.tools import Tool


class BackupPointer(Tool):
    title, icon, shortcut = "Planning", "", ""
    tip = "Point at a tile to see its backup. The tools still change the map."

    def release(self, pointer: Pointer) -> None:
        pass


class ArrowBrush(Tool):
    title, icon, shortcut = "Paint arrows", "arrow-decision-outline", "W"
    tip = "Drag along the way that the policy should go. A click turns a tile's arrow."

    painted: Callable[[Mapping[Cell, int]], None]
    """Takes cells with their actions."""
    clicked: Callable[[Cell], None]

    def press(self, pointer: Pointer) -> None:
        self._last, self._moved = pointer.cell, False

    def drag(self, pointer: Pointer) -> None:
        # A quick mouse skips tiles.
        if steps := list(pairwise(line(self._last, pointer.cell))):
            self.painted({(x, y): MOVES.index((next_x - x, next_y - y)) for (x, y), (next_x, next_y) in steps})
            self._last, self._moved = pointer.cell, True

    def release(self, pointer: Pointer) -> None:
        if not self._moved:
            self.clicked(self._last)


class BackupLayer(Layer):
    """Rings the tile whose backup is written out, and those that it reads."""

    exported = False
    cell: Cell | None = None
    sources: tuple[Cell, ...] = ()

    def paint_over(self, painter: QPainter, view: View) -> None:
        for cell in self.sources:
            outline(painter, view, Region.around(cell, 1))
        if self.cell:
            show_selection(painter, view, Region.around(self.cell, 1))
