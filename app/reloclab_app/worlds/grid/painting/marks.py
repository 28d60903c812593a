"""What the editor draws over the map: previews, the selection, and pointers to problems."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from reloclab.domains.grid.world import GridWorld
from reloclab_app.widgets.colour_scale import pixels
from reloclab_app.widgets.painting import translucent
from reloclab_app.worlds.grid.drawing.layer import Layer, fill_cells, stamp_cells
from reloclab_app.worlds.grid.drawing.map_art import paint_tiles
from reloclab_app.worlds.grid.drawing.view import Cell, View
from reloclab_app.worlds.grid.painting.geometry import Region

_AMBER = "#f5a623"


def outline(painter: QPainter, view: View, region: Region) -> None:
    _stroke(painter, view.rect(*region), QPen(QColor(view.colours.accent), 2))


def show_ghost(painter: QPainter, view: View, region: Region, tile: int) -> None:
    """A faint block of one tile."""
    painter.save()
    painter.setClipRect(view.rect(0, 0, view.columns, view.rows), Qt.ClipOperation.IntersectClip)
    painter.setOpacity(0.6)
    painter.fillRect(view.rect(*region), QColor(view.colours.floor))
    paint_tiles(
        painter, replace(view, annotated=False), np.full((region.height, region.width), tile, np.uint8), region.corner
    )
    painter.restore()
    outline(painter, view, region)


def tint(painter: QPainter, view: View, cells: NDArray[np.bool_], opacity: float = 0.22) -> None:
    fill_cells(painter, view, cells[view.window] * pixels([translucent(view.colours.accent, opacity)]))


def show_selection(painter: QPainter, view: View, region: Region) -> None:
    # Qt is slow to dash the long way round a rectangle that is mostly out of sight.
    rect = view.rect(*region) & view.area.adjusted(-4, -4, 4, 4)
    painter.fillRect(rect, translucent(view.colours.accent, 0.16))
    _stroke(painter, rect, QPen(QColor(view.colours.accent), 2, Qt.PenStyle.DashLine))


def _stroke(painter: QPainter, rect: QRectF, pen: QPen) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for each in (QPen(translucent("white", 0.8), pen.widthF() + 1.5), pen):
        painter.setPen(each)
        painter.drawRoundedRect(rect, 2, 2)


class ChangeLayer(Layer):
    """Marks the tiles that a timed change has altered."""

    exported = False

    def __init__(self) -> None:
        self.cells: NDArray[np.bool_] | None = None
        self.opacity = 1.0

    def compare(self, before: GridWorld | None, after: GridWorld) -> None:
        self.cells = None
        if before and before.tiles.shape == after.tiles.shape:
            # Versions may number their kinds differently.
            numbers = np.array([after.symbols.find(symbol) for symbol in before.symbols], np.int16)
            self.cells = (before.tiles if before.kinds == after.kinds else numbers[before.tiles]) != after.tiles

    def paint(self, painter: QPainter, view: View) -> None:
        if self.cells is None or self.cells.shape != (view.rows, view.columns) or not self.opacity:
            return
        painter.setOpacity(self.opacity)
        if view.shows_sprites:
            stamp_cells(painter, view, _draw_change, (None, _AMBER), self.cells[view.window].view(np.uint8))
        else:
            fill_cells(painter, view, self.cells[view.window] * pixels([QColor(_AMBER)]))


def _draw_change(painter: QPainter, colour: str, size: float) -> None:
    width = min(3 / size, 0.2)
    painter.setPen(QPen(QColor(colour), width, Qt.PenStyle.DotLine if size > 20 else Qt.PenStyle.SolidLine))
    painter.setBrush(translucent(colour, 0.16))
    painter.drawRect(QRectF(width / 2, width / 2, 1 - width, 1 - width))


class ProblemLayer(Layer):
    """A ring with a badge on each tile that a check points at."""

    exported = False

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.emphasised: Cell | None = None
        """Gets bands across the whole map as well."""

    def paint(self, painter: QPainter, view: View) -> None:
        amber, font = QColor(_AMBER), painter.font()
        font.setBold(True)
        font.setPixelSize(12)
        painter.setFont(font)
        if self.emphasised:
            x, y = self.emphasised
            for band in (view.rect(x, 0, 1, view.rows), view.rect(0, y, view.columns, 1)):
                painter.fillRect(band & view.area, translucent(amber, 0.3))
        for cell in self.cells:
            ring = view.marker(*cell, 14).adjusted(-2, -2, 2, 2)
            _stroke(painter, ring, QPen(amber, 3))
            badge = QRectF(ring.right() - 7, ring.top() - 9, 16, 16)
            painter.setPen(QPen(QColor("white"), 1))
            painter.setBrush(amber)
            painter.drawEllipse(badge)
            painter.setPen(QColor("black"))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, "!")
