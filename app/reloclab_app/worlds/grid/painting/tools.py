"""The tools. Each turns a press, a drag and a release into one edit."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QPainter

from reloclab.domains.grid.tiles import Tile, Tiles
from reloclab_app.worlds.grid.drawing.canvas import Pointer
from reloclab_app.worlds.grid.drawing.view import Cell, View
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.painting.geometry import Region, connected, line
from reloclab_app.worlds.grid.painting.marks import outline, show_ghost, tint
from reloclab_app.worlds.grid.painting.selection import Selection


class Pen(QObject):
    """What the tools paint with."""

    picked = Signal(int)

    tile: int = Tile.WALL
    size = 1


@dataclass(eq=False)
class Tool:
    title: ClassVar[str]
    icon: ClassVar[str]
    shortcut: ClassVar[str]
    tip: ClassVar[str]

    document: GridDocument
    pen: Pen
    selection: Selection

    def press(self, pointer: Pointer) -> None:
        self.start = pointer.cell
        self.drag(pointer)

    def drag(self, pointer: Pointer) -> None:
        pass

    def release(self, pointer: Pointer) -> None:
        self.document.finish_stroke(self.title)

    def preview(self, painter: QPainter, view: View, cell: Cell) -> None:
        """Show what a press on `cell` would do."""
        outline(painter, view, Region.around(cell, 1))


def _shift_held(pointer: Pointer) -> bool:
    return bool(pointer.modifiers & Qt.KeyboardModifier.ShiftModifier)


class Brush(Tool):
    title, icon, shortcut = "Brush", "brush", "B"
    tip = "Paint the chosen tile. Shift-click draws a line from the last stroke."

    _last: Cell | None = None

    @property
    def tile(self) -> int:
        return self.pen.tile

    def press(self, pointer: Pointer) -> None:
        if self._last and _shift_held(pointer):
            self.drag(Pointer(self._last))
        self.drag(pointer)

    def drag(self, pointer: Pointer) -> None:
        self._last = pointer.cell
        self.document.draw(pointer.cell, self.tile, self.pen.size)

    def preview(self, painter: QPainter, view: View, cell: Cell) -> None:
        show_ghost(painter, view, Region.around(cell, self.pen.size), self.tile)


class Eraser(Brush):
    title, icon, shortcut = "Eraser", "eraser", "E"
    tip = "Turn tiles back into floor."

    @property
    def tile(self) -> int:
        return Tile.FLOOR


class Shape(Tool):
    """Draws afresh from the press to the pointer at each move."""

    def regions(self, end: Cell, regular: bool) -> list[Region]:
        raise NotImplementedError

    def drag(self, pointer: Pointer) -> None:
        draft, tile = self.document.world.tiles.copy(), int(self.pen.tile)
        for region in self.regions(pointer.cell, _shift_held(pointer)):
            draft[region.cells] = tile
        self.document.show_draft(draft)

    def preview(self, painter: QPainter, view: View, cell: Cell) -> None:
        show_ghost(painter, view, Region.around(cell, 1), self.pen.tile)


class Line(Shape):
    title, icon, shortcut = "Line", "vector-line", "L"
    tip = "Drag a straight line. Shift keeps it level or upright."

    def regions(self, end: Cell, regular: bool) -> list[Region]:
        if regular:
            span = Region.between(self.start, end)
            end = (end[0], self.start[1]) if span.width >= span.height else (self.start[0], end[1])
        return [Region.around(cell, self.pen.size) for cell in line(self.start, end)]

    def preview(self, painter: QPainter, view: View, cell: Cell) -> None:
        show_ghost(painter, view, Region.around(cell, self.pen.size), self.pen.tile)


class FilledRectangle(Shape):
    title, icon, shortcut = "Filled rectangle", "square", "P"
    tip = "Drag a solid rectangle. Shift makes it square."

    def regions(self, end: Cell, regular: bool) -> list[Region]:
        if regular:
            offset = np.subtract(end, self.start)
            end = tuple((self.start + np.where(offset < 0, -1, 1) * abs(offset).max()).tolist())
        return [Region.between(self.start, end)]


class Rectangle(FilledRectangle):
    title, icon, shortcut = "Rectangle", "square-outline", "O"
    tip = "Drag the outline of a rectangle. Shift makes it square."

    def regions(self, end: Cell, regular: bool) -> list[Region]:
        return super().regions(end, regular)[0].sides(self.pen.size)


class Fill(Tool):
    title, icon, shortcut = "Fill", "format-color-fill", "F"
    tip = "Fill a connected patch of equal tiles."

    _known: tuple[Tiles, NDArray[np.bool_]] | None = None

    def press(self, pointer: Pointer) -> None:
        tiles = self.document.world.tiles
        if Region.of(tiles).contains(pointer.cell):
            self.document.edit_tiles(self.title, np.where(self._patch(pointer.cell), np.uint8(self.pen.tile), tiles))

    def preview(self, painter: QPainter, view: View, cell: Cell) -> None:
        if self.document.tiles[cell[::-1]] != self.pen.tile:
            tint(painter, view, self._patch(cell))
        show_ghost(painter, view, Region.around(cell, 1), self.pen.tile)

    def _patch(self, cell: Cell) -> NDArray[np.bool_]:
        tiles = self.document.world.tiles
        if self._known is None or self._known[0] is not tiles or not self._known[1][cell[::-1]]:
            self._known = tiles, connected(tiles, cell)
        return self._known[1]


class Picker(Tool):
    title, icon, shortcut = "Picker", "eyedropper-variant", "I"
    tip = "Choose the tile under the pointer. A right click does this with any tool."

    def drag(self, pointer: Pointer) -> None:
        if Region.of(self.document.tiles).contains(pointer.cell):
            self.pen.picked.emit(int(self.document.tiles[pointer.cell[::-1]]))


class Select(Tool):
    title, icon, shortcut = "Select", "select-drag", "R"
    tip = "Drag to select tiles, then drag them or use the arrow keys to move them."

    _grabbed: Region | None = None

    def press(self, pointer: Pointer) -> None:
        region, self.start = self.selection.region, pointer.cell
        self._grabbed = region if region and region.contains(pointer.cell) else None
        if self._grabbed is None:
            # A click selects a tile, unless it was to end another selection.
            inside = Region.of(self.document.tiles).contains(pointer.cell)
            self.selection.select(Region.around(pointer.cell, 1) if inside and region is None else None)

    def drag(self, pointer: Pointer) -> None:
        if self._grabbed is None:
            whole = Region.of(self.document.tiles)
            self.selection.select(Region.between(whole.nearest(self.start), whole.nearest(pointer.cell)))
        else:
            self._move(pointer, finished=False)

    def release(self, pointer: Pointer) -> None:
        self._move(pointer, finished=True)

    def _move(self, pointer: Pointer, finished: bool) -> None:
        if self._grabbed and self.selection.region:
            (x, y), (start_x, start_y) = pointer.cell, self.start
            self.selection.move_to((self._grabbed.x + x - start_x, self._grabbed.y + y - start_y), finished)


TOOLS: tuple[type[Tool], ...] = (Brush, Eraser, Line, Rectangle, FilledRectangle, Fill, Picker, Select)
