"""What the canvas draws, and two ways to draw every visible cell at once."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from reloclab_app.widgets.colour_scale import Pixels, as_colour, as_image
from reloclab_app.worlds.grid.drawing.view import Cell, View

Drawing = Callable[[QPainter, Any, float], None]
"""Paints the picture of a key in the unit square, which will be so many pixels wide."""

_MOST_SPRITES_OF_A_SIZE = 600


class Layer:
    """Something drawn on a `GridCanvas`. Call the canvas's `update` after changing a layer."""

    visible = True
    exported = True
    """Whether it belongs in a saved picture."""

    @property
    def annotates(self) -> bool:
        """Whether it colours or marks the floor, for which the tiles then leave room."""
        return False

    def paint_under(self, painter: QPainter, view: View) -> None:
        """Like `paint`, but on the floor, beneath the tiles."""

    def paint(self, painter: QPainter, view: View) -> None:
        """Draw in the widget's pixels, with antialiasing on. The painter's state is restored afterwards."""

    def paint_over(self, painter: QPainter, view: View) -> None:
        """Like `paint`, but after every layer has done that: for what must stay readable."""

    @property
    def has_legend(self) -> bool:
        return False

    def paint_legend(self, painter: QPainter, strip: QRectF) -> None:
        """Draw in a strip of this layer's own, below the map."""
        raise NotImplementedError


def fill_cells(painter: QPainter, view: View, cells: Pixels, corner: Cell | None = None) -> None:
    """Give each cell one colour. `cells` covers `view.window`, or starts at `corner`."""
    left, top = corner or view.corner
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if view.as_shapes:
        for y, x in np.argwhere(cells).tolist():
            painter.fillRect(view.rect(left + x, top + y), as_colour(cells[y, x]))
    elif cells.size:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, view.scale * view.pixel_ratio < 2)
        painter.drawImage(view.rect(left, top, cells.shape[1], cells.shape[0]), as_image(np.ascontiguousarray(cells)))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def stamp_cells(
    painter: QPainter,
    view: View,
    draw: Drawing,
    keys: Sequence[Hashable | None],
    codes: NDArray[np.integer[Any]],
    corner: Cell | None = None,
) -> None:
    """Draw `keys[codes[y, x]]` in each cell, unless it is None. `codes` covers `view.window`, or starts at `corner`."""
    left, top = corner or view.corner
    used = [code for code in np.flatnonzero(np.bincount(codes.ravel())).tolist() if keys[code] is not None]
    if view.as_shapes:
        for y, x in np.argwhere(np.isin(codes, used)).tolist():
            painter.save()
            painter.translate(view.rect(left + x, top + y).topLeft())
            _draw_scaled(painter, draw, keys[codes[y, x]], view.scale, view.scale)
            painter.restore()
    elif used:
        (rows, columns), size = codes.shape, view.sprite_size
        pictures = [sprite(draw, keys[code], view.scale, view.pixel_ratio) for code in used]
        sheet, first_lines = np.concatenate([np.zeros_like(pictures[0]), *pictures]), np.zeros(len(keys), np.intp)
        first_lines[used] = size * np.arange(1, len(used) + 1)
        # Picks the sprites' pixel rows in the order in which they lie in the finished image.
        lines = first_lines[codes][:, None, :] + np.arange(size)[:, None]
        mosaic = sheet.take(lines, axis=0).reshape(rows * size, columns * size)
        image = as_image(mosaic)
        image.setDevicePixelRatio(view.pixel_ratio)
        painter.drawImage(view.rect(left, top).topLeft(), image)


def sprite(draw: Drawing, key: Hashable, scale: float, pixel_ratio: float) -> Pixels:
    known = _sprites(scale, pixel_ratio)
    if (picture := known.get((draw, key))) is None:
        if len(known) > _MOST_SPRITES_OF_A_SIZE:
            known.clear()
        size = round(scale * pixel_ratio)
        image = as_image(picture := np.zeros((size, size), np.uint32))
        with QPainter(image) as painter:
            _draw_scaled(painter, draw, key, size, scale)
        known[draw, key] = picture
    return picture


@lru_cache(maxsize=6)
def _sprites(scale: float, pixel_ratio: float) -> dict[tuple[Drawing, Hashable], Pixels]:
    return {}


def _draw_scaled(painter: QPainter, draw: Drawing, key: Hashable, size: float, scale: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.scale(size, size)
    draw(painter, key, scale)
