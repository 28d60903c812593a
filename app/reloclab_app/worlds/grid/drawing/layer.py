"""What the canvas draws, and two ways to draw every visible cell as one image."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from reloclab_app.worlds.grid.drawing.view import Cell, View

Pixels = NDArray[np.uint32]
"""Premultiplied ARGB."""

_FORMAT = QImage.Format.Format_ARGB32_Premultiplied
KeyT = TypeVar("KeyT")


class Layer:
    """Something drawn on a `GridCanvas`. Call the canvas's `update` after changing a layer."""

    visible = True

    def paint_under(self, painter: QPainter, view: View) -> None:
        """Like `paint`, but on the floor, beneath walls and tile icons."""

    def paint(self, painter: QPainter, view: View) -> None:
        """Draw in the widget's pixels, with antialiasing on. The painter's state is restored afterwards."""

    @property
    def has_legend(self) -> bool:
        return False

    def paint_legend(self, painter: QPainter, view: View, strip: QRectF) -> None:
        """Draw in a strip of this layer's own, below the map."""
        raise NotImplementedError


def pixels(colours: Iterable[QColor]) -> Pixels:
    plain = np.array([[colour.rgba() for colour in colours]], np.uint32)
    image = QImage(plain.data, plain.size, 1, QImage.Format.Format_ARGB32).convertToFormat(_FORMAT)
    return np.frombuffer(image.constBits(), np.uint32).copy()


def as_image(cells: Pixels) -> QImage:
    """An image that shares the memory of a contiguous array."""
    return QImage(cells.data, cells.shape[1], cells.shape[0], cells.strides[0], _FORMAT)


def fill_cells(painter: QPainter, view: View, cells: Pixels, corner: Cell | None = None) -> None:
    """Give each cell one colour. `cells` covers `view.window`, or starts at `corner`."""
    if cells.size:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, view.scale * view.pixel_ratio < 2)
        target = view.rect(*(corner or view.corner), cells.shape[1], cells.shape[0])
        painter.drawImage(target, as_image(np.ascontiguousarray(cells)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def make_sprites(size: int, keys: Iterable[KeyT], draw: Callable[[QPainter, KeyT], None]) -> Pixels:
    """A square picture for each key, which `draw` paints in the unit square."""
    keys = list(keys)
    sprites = np.zeros((len(keys), size, size), np.uint32)
    for sprite, key in zip(sprites, keys, strict=True):
        image = as_image(sprite)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.scale(size, size)
            draw(painter, key)
    return sprites


def stamp_cells(
    painter: QPainter, view: View, sprites: Pixels, codes: NDArray[np.uint8], corner: Cell | None = None
) -> None:
    """Draw sprite `codes[y, x]` in each cell. `codes` covers `view.window`, or starts at `corner`."""
    if codes.size:
        (rows, columns), size = codes.shape, sprites.shape[1]
        # Picks the sprites' pixel rows in the order in which they lie in the finished image.
        lines = codes.astype(np.intp)[:, None, :] * size + np.arange(size)[:, None]
        mosaic = sprites.reshape(-1, size).take(lines, axis=0).reshape(rows * size, columns * size)
        image = as_image(mosaic)
        image.setDevicePixelRatio(view.pixel_ratio)
        painter.drawImage(view.rect(*(corner or view.corner)).topLeft(), image)
