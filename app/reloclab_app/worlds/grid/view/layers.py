"""Layers that only Watch draws: Q triangles, and marks on candidates and loops."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from reloclab.compiling import Array
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.drawing.layer import Layer, Pixels, as_image, fill_cells, make_sprites, stamp_cells
from reloclab_app.worlds.grid.drawing.view import View

CANDIDATE_COLOUR, LOOP_COLOUR = "#ffa733", "#e11d2e"


class ShadingLayer(HeatLayer):
    """A heat map whose legend is drawn elsewhere, and which can split each tile into a triangle for each action."""

    def __init__(self) -> None:
        super().__init__("")
        self.triangles: Array | None = None
        """Indexed [y, x, action]."""
        self._picture: tuple[object, QImage] | None = None

    def set_values(self, values: Array | None, limits: tuple[float, float] | None = None) -> None:
        super().set_values(values, limits)
        self._picture = None

    @property
    def has_legend(self) -> bool:
        return False

    def paint_under(self, painter: QPainter, view: View) -> None:
        if not view.shows_sprites:
            self._paint_from_afar(painter, view)
            return
        if self.triangles is None or self.triangles.shape[:2] != (view.rows, view.columns):
            super().paint_under(painter, view)
            return
        colours, size = self.colours_of(self.triangles[view.window]), view.sprite_size
        rows, columns = colours.shape[:2]
        if colours.size:
            seamed = np.pad(colours, ((0, 0), (0, 0), (0, 1)))
            mosaic = seamed.take(_quarters(size), axis=2).transpose(0, 2, 1, 3).reshape(rows * size, columns * size)
            image = as_image(mosaic := np.ascontiguousarray(mosaic))
            image.setDevicePixelRatio(view.pixel_ratio)
            painter.drawImage(view.rect(*view.corner).topLeft(), image)

    def _paint_from_afar(self, painter: QPainter, view: View) -> None:
        """A large map's values arrive far less often than its frames, so their picture is kept."""
        if self._picture is None or self._picture[0] != view:
            image = QImage((view.area.size() * view.pixel_ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(view.pixel_ratio)
            image.fill(0)
            with QPainter(image) as keeper:
                super().paint_under(keeper, view)
            self._picture = view, image
        painter.drawImage(0, 0, self._picture[1])

    def paint(self, painter: QPainter, view: View) -> None:
        if self.triangles is None:
            super().paint(painter, view)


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
            stamp_cells(painter, view, _marks(view.sprite_size, self._colour, self._diamond), marked)
        else:
            fill_cells(painter, view, marked * np.uint32(QColor(self._colour).rgba()))


@lru_cache(maxsize=4)
def _quarters(size: int) -> Array:
    """For each pixel of a tile, the action whose triangle holds it, or 4 in the seam between tiles."""
    y, x = np.mgrid[:size, :size] - (size - 2) / 2
    quarters = np.where(abs(y) >= abs(x), np.where(y < 0, 0, 2), np.where(x > 0, 1, 3))
    quarters[-1] = quarters[:, -1] = 4
    return quarters


@lru_cache(maxsize=8)
def _marks(size: int, colour: str, diamond: bool) -> Pixels:
    def draw(painter: QPainter, marked: bool) -> None:
        if marked and diamond:
            painter.setPen(QPen(QColor("#14171c"), 0.06))
            painter.setBrush(QColor(colour))
            corners = ((0.5, 0.2), (0.8, 0.5), (0.5, 0.8), (0.2, 0.5))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        elif marked:
            painter.setPen(QPen(QColor(colour), 0.16))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(0.08, 0.08, 0.84, 0.84), 0.15, 0.15)

    return make_sprites(size, (False, True), draw)
