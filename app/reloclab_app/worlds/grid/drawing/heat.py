"""A number for each cell or for each of its actions, as a heat map with a legend."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from reloclab.numbers import format_fixed, format_number, format_short
from reloclab_app.widgets.colour_scale import INKS, PIXEL_FORMAT, ColourScale, Numbers, as_image
from reloclab_app.worlds.grid.drawing.layer import Layer, fill_cells
from reloclab_app.worlds.grid.drawing.view import View

# Pixels a tile from which there is room for one number, and for four.
_NUMBERED_SCALE, _FOUR_NUMBERS_SCALE = 34, 44
_SEAMED_SIZE = 20
# Where in a cell its numbers stand.
_BELOW_THE_ARROW = ((0.5, 0.81),)
_IN_THE_TRIANGLES = ((0.5, 0.25), (0.77, 0.5), (0.5, 0.8), (0.23, 0.5))


class HeatLayer(Layer):
    """`scale` names the colours, as for `ColourScale`."""

    def __init__(self, title: str, blank: str = "unvisited", scale: str = "viridis") -> None:
        self.title = title
        self.blank = blank
        """What the legend calls the cells without a number. Empty to leave them out."""
        self.scale_name = scale
        self.shows_legend = True
        self.set_values(None)

    def set_values(self, values: Numbers | None, limits: tuple[float, float] | None = None) -> None:
        """Show numbers indexed [y, x], or [y, x, action] for a triangle each, with NaN where there is none."""
        self.values = values
        self.scale = ColourScale(np.empty(0) if values is None else values, self.scale_name, limits)
        self._picture: tuple[View, QImage] | None = None

    @property
    def annotates(self) -> bool:
        return self.values is not None

    @property
    def has_legend(self) -> bool:
        # Its room is kept while there is nothing to explain, so that the map does not move under the brush.
        return self.shows_legend

    def paint_legend(self, painter: QPainter, strip: QRectF) -> None:
        if self.values is not None:
            self.scale.paint_legend(painter, strip, self.title, self.blank)

    def numbers_in_a_cell(self, view: View) -> int:
        if (values := self._visible_values(view)) is None:
            return 0
        return 4 * (view.scale >= _FOUR_NUMBERS_SCALE) if values.ndim == 3 else int(view.scale >= _NUMBERED_SCALE)

    def dark_cells(self, view: View) -> NDArray[np.bool_] | bool:
        """Which visible cells need light ink."""
        if (values := self._visible_values(view)) is None:
            return view.colours.dark
        return self.scale.is_dark(values.mean(axis=2) if values.ndim == 3 else values)

    def paint_under(self, painter: QPainter, view: View) -> None:
        if (values := self._visible_values(view)) is None:
            return
        if not view.shows_sprites:
            self._paint_from_afar(painter, view, values)
        elif values.ndim == 2:
            fill_cells(painter, view, self.scale.colours(values))
        elif values.size:
            (rows, columns, _), size = values.shape, view.sprite_size
            seamed = np.pad(self.scale.colours(values), ((0, 0), (0, 0), (0, 1)))
            mosaic = np.ascontiguousarray(seamed.take(_quarters(size), axis=2).transpose(0, 2, 1, 3))
            image = as_image(mosaic.reshape(rows * size, columns * size))
            image.setDevicePixelRatio(view.pixel_ratio)
            painter.drawImage(view.rect(*view.corner).topLeft(), image)

    def paint_over(self, painter: QPainter, view: View) -> None:
        if not (count := self.numbers_in_a_cell(view)) or (values := self._visible_values(view)) is None:
            return
        values, (left, top), font = np.atleast_3d(values), view.corner, painter.font()
        places, share, room = (_BELOW_THE_ARROW, 0.19, 0.9) if count == 1 else (_IN_THE_TRIANGLES, 0.125, 0.39)
        font.setPixelSize(round(max(view.scale * share * view.text_scale, 9 if count > 1 else 10)))
        painter.setFont(font)
        metrics, colours, dark = painter.fontMetrics(), self.scale.colours(values), self.scale.is_dark(values)
        # With no font at all, as off screen on Windows, a digit has no width.
        letters = int(room * view.scale / max(metrics.horizontalAdvance("0"), 1) + 0.5)
        for y, x, part in np.argwhere(np.isfinite(values)).tolist():
            text = _within(float(values[y, x, part]), letters)
            place = QRectF(0, 0, metrics.horizontalAdvance(text) + 2, metrics.ascent())
            place.moveCenter(view.origin + (QPointF(left + x, top + y) + QPointF(*places[part])) * view.scale)
            # The patch keeps a number clear of trails and lines.
            painter.fillRect(place.toRect(), QColor(int(colours[y, x, part])))
            painter.setPen(QColor(INKS[int(dark[y, x, part])]))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

    def _visible_values(self, view: View) -> Numbers | None:
        if not self.visible or self.values is None or self.values.shape[:2] != (view.rows, view.columns):
            return None
        return self.values[view.window]

    def _paint_from_afar(self, painter: QPainter, view: View, values: Numbers) -> None:
        """A large map's values change far less often than it is drawn, so their picture is kept."""
        if self._picture is None or self._picture[0] != view:
            image = QImage((view.area.size() * view.pixel_ratio).toSize(), PIXEL_FORMAT)
            image.setDevicePixelRatio(view.pixel_ratio)
            image.fill(0)
            with QPainter(image) as keeper:
                fill_cells(keeper, view, self.scale.colours(values.max(axis=2) if values.ndim == 3 else values))
            self._picture = view, image
        painter.drawImage(0, 0, self._picture[1])


@lru_cache(maxsize=4096)
def _within(value: float, letters: int) -> str:
    """Up to three figures: as many as fit, where a point or a comma takes half a letter's room."""
    texts = [format_number(value, 3)]
    texts += [format_fixed(value, decimals) for decimals in (2, 1) if abs(value) < 10 ** (3 - decimals)]
    # In the smallest triangles, −.5 says more than 0 would.
    texts += [format_fixed(value, 1).replace("0.", ".")] if abs(value) < 1 else []
    texts += [format_fixed(value, 0)] if abs(value) < 1000 else []
    texts += [format_short(value, digits) for digits in (2, 1)]
    return next((text for text in texts if len(text) - ("." in text or "," in text) / 2 <= letters), texts[-1])


@lru_cache(maxsize=4)
def _quarters(size: int) -> NDArray[np.integer]:
    """For each pixel of a tile, the action whose triangle holds it, or 4 in the seams between them."""
    y, x = np.mgrid[:size, :size] - (size - 2) / 2
    quarters = np.where(abs(y) >= abs(x), np.where(y < 0, 0, 2), np.where(x > 0, 1, 3))
    quarters[-1] = quarters[:, -1] = 4
    if size >= _SEAMED_SIZE:
        quarters[abs(y) == abs(x)] = 4
    return quarters
