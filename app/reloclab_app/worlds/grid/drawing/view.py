"""Where tiles lie on the screen."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from reloclab_app.worlds.grid.drawing.colours import GridColours
from reloclab_app.worlds.grid.drawing.looks import Looks

Cell = tuple[int, int]
"""(x, y) in tiles."""

SPRITE_SCALE = 7
"""From this many pixels a tile, tiles are a whole number of device pixels wide and have room for a drawing."""


@dataclass(frozen=True)
class View:
    """One frame's geometry, in the widget's pixels."""

    columns: int
    rows: int
    origin: QPointF
    """The top left corner of the map."""
    scale: float
    """Pixels a tile."""
    area: QRectF
    """The part of the widget that shows the map."""
    pixel_ratio: float
    colours: GridColours
    looks: Looks
    annotated: bool = False
    """Whether a layer colours or marks the floor."""
    text_scale: float = 1.0
    """How much larger than usual the user wants text to be."""
    as_shapes: bool = False
    """Draw each cell by itself, for a picture that stays sharp at any size."""

    @property
    def shows_sprites(self) -> bool:
        return self.scale >= SPRITE_SCALE

    @property
    def sprite_size(self) -> int:
        return round(self.scale * self.pixel_ratio)

    @property
    def window(self) -> tuple[slice, slice]:
        """Indexes the visible cells of an array that is indexed [y, x]."""
        left, top = self.cell_at(self.area.topLeft())
        right, bottom = self.cell_at(self.area.bottomRight())
        return _clipped(top, bottom + 1, self.rows), _clipped(left, right + 1, self.columns)

    @property
    def corner(self) -> Cell:
        """The top left visible cell."""
        rows, columns = self.window
        return columns.start, rows.start

    def contains(self, x: int, y: int) -> bool:
        return 0 <= x < self.columns and 0 <= y < self.rows

    def cell_at(self, position: QPointF) -> Cell:
        """The cell under a pixel. It may lie outside the map."""
        offset = (position - self.origin) / self.scale
        return math.floor(offset.x()), math.floor(offset.y())

    def centre(self, x: float, y: float) -> QPointF:
        return self.origin + QPointF(x + 0.5, y + 0.5) * self.scale

    def rect(self, x: float, y: float, width: float = 1, height: float = 1) -> QRectF:
        corner = self.origin + QPointF(x, y) * self.scale
        return QRectF(corner.x(), corner.y(), width * self.scale, height * self.scale)

    def marker(self, x: float, y: float, least: float) -> QRectF:
        """A cell's square, grown to `least` pixels so that it shows on a large map."""
        growth = max(0.0, least - self.scale) / 2
        return self.rect(x, y).adjusted(-growth, -growth, growth, growth)


def _clipped(start: int, stop: int, length: int) -> slice:
    return slice(min(max(start, 0), length), min(max(stop, 0), length))
