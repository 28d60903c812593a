"""The marks on candidates and loops."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from reloclab.compiling import Array
from reloclab_app.widgets.colour_scale import INKS
from reloclab_app.worlds.grid.drawing.layer import Layer, fill_cells, stamp_cells
from reloclab_app.worlds.grid.drawing.view import View

CANDIDATE_COLOUR, LOOP_COLOUR = "#ffa733", "#e11d2e"


class MarkLayer(Layer):
    """A diamond, or else a frame, on some of the tiles."""

    def __init__(self, colour: str, diamond: bool) -> None:
        self.marked: Array | None = None
        self._colour, self._diamond = colour, diamond

    def paint(self, painter: QPainter, view: View) -> None:
        if self.marked is None or self.marked.shape != (view.rows, view.columns):
            return
        marked = self.marked[view.window].astype(np.uint8)
        if view.shows_sprites:
            stamp_cells(painter, view, _draw_diamond if self._diamond else _draw_frame, (None, self._colour), marked)
        else:
            fill_cells(painter, view, marked * np.uint32(QColor(self._colour).rgba()))


def _draw_diamond(painter: QPainter, colour: str, size: float) -> None:
    radius = min(0.3, 11 / size)
    painter.setPen(QPen(QColor(INKS[0]), radius / 5))
    painter.setBrush(QColor(colour))
    painter.translate(0.5, 0.5)
    painter.drawPolygon(QPolygonF([QPointF(x, y) * radius for x, y in ((0, -1), (1, 0), (0, 1), (-1, 0))]))


def _draw_frame(painter: QPainter, colour: str, size: float) -> None:
    width = min(0.16, 5 / size)
    painter.setPen(QPen(QColor(colour), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(width / 2, width / 2, 1 - width, 1 - width), 0.15, 0.15)
