"""A number for each cell, as a heat map with a legend."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from reloclab_app.worlds.grid.drawing.layer import Layer, Pixels, as_image, fill_cells, pixels
from reloclab_app.worlds.grid.drawing.view import View

Numbers = NDArray[np.floating[Any]]

# Codes of colours. Those below `_LEVELS` run along the scale.
_LEVELS = 253
_BLANK, _MINUS_INFINITY, _INFINITY = range(_LEVELS, 256)
_NUMBERED_SCALE = 46
INKS = ("#14171c", "#ffffff")
"""For marks on a light cell and on a dark one."""


class HeatLayer(Layer):
    """`scale` names one of the perceptually uniform colour maps: viridis, magma, inferno, plasma or cividis."""

    def __init__(self, title: str, blank: str = "unvisited", scale: str = "viridis") -> None:
        self.title = title
        self.blank = blank
        """What the legend calls the cells without a number. Empty to leave them out."""
        self.scale = scale
        self.values: Numbers | None = None
        self.low, self.high = 0.0, 0.0
        self._infinities: list[tuple[int, str]] = []

    def set_values(self, values: Numbers | None, limits: tuple[float, float] | None = None) -> None:
        """Show numbers indexed [y, x], with NaN where there is none. The scale spans `limits`, or the finite ones."""
        self.values = values
        if values is None:
            return
        low, high = _extremes(values)
        ends = ((low, _MINUS_INFINITY, "−∞"), (-high, _INFINITY, "+∞"))
        self._infinities = [(code, label) for end, code, label in ends if end == -np.inf]
        if self._infinities:
            low, high = _extremes(values[np.isfinite(values)])
        self.low, self.high = limits or ((0.0, 0.0) if np.isnan(low) else (low, high))

    def colours_of(self, values: Numbers) -> Pixels:
        """The colour that the legend gives each number, and clear for NaN."""
        return _colours(self.scale).take(self._codes(values))

    def dark_cells(self, view: View) -> NDArray[np.bool_] | bool:
        """Which visible cells need light ink."""
        values = self._visible_values(view)
        if values is None:
            return view.colours.dark
        codes = self._codes(values)
        return np.where(codes == _BLANK, view.colours.dark, _darkness(self.scale)[codes])

    def paint_under(self, painter: QPainter, view: View) -> None:
        values = self._visible_values(view)
        if values is not None:
            fill_cells(painter, view, self.colours_of(values))

    def paint(self, painter: QPainter, view: View) -> None:
        values = self._visible_values(view)
        if values is not None and view.scale >= _NUMBERED_SCALE:
            self._paint_numbers(painter, view, values)

    @property
    def has_legend(self) -> bool:
        return self.values is not None

    def paint_legend(self, painter: QPainter, view: View, strip: QRectF) -> None:
        metrics, gap = painter.fontMetrics(), 6.0
        swatches = [*self._infinities, *([(_BLANK, self.blank)] if self.blank else [])]
        side = metrics.height() * 0.75
        ends = [format_number(self.low), format_number(self.high)]
        # Fixed room for the numbers keeps the bar still while they change.
        end_width = max(metrics.horizontalAdvance(text) for text in ("−0.000", *ends))
        title_width = metrics.horizontalAdvance(self.title) + gap
        fixed = title_width + 2 * (end_width + gap)
        fixed += sum(side + 3 * gap + metrics.horizontalAdvance(label) for _, label in swatches)
        bar_width = min(max(strip.width() - fixed - 2 * gap, 24), 220)
        left = max(strip.center().x() - (fixed + bar_width) / 2, gap)

        def advance(width: float, height: float) -> QRectF:
            nonlocal left
            left += width + gap
            return QRectF(round(left - width - gap), round(strip.center().y() - height / 2), width, height)

        def write(text: str, width: float, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
            painter.setPen(QColor(view.colours.text))
            painter.drawText(advance(width + 1, strip.height()), alignment | Qt.AlignmentFlag.AlignVCenter, text)

        write(self.title, title_width - gap)
        write(ends[0], end_width, Qt.AlignmentFlag.AlignRight)
        painter.drawImage(advance(bar_width, side), as_image(_colours(self.scale)[None, :_LEVELS]))
        write(ends[1], end_width)
        for code, label in swatches:
            painter.setPen(QColor(view.colours.border))
            painter.setBrush(QColor(view.colours.floor) if code == _BLANK else QColor(int(_colours(self.scale)[code])))
            painter.drawRoundedRect(advance(side, side), 2, 2)
            write(label, metrics.horizontalAdvance(label) + gap)

    def _visible_values(self, view: View) -> Numbers | None:
        if not self.visible or self.values is None or self.values.shape != (view.rows, view.columns):
            return None
        return self.values[view.window]

    def _codes(self, values: Numbers) -> NDArray[np.uint8]:
        low, span = (self.low, self.high - self.low) if self.high > self.low else (self.low - 1, 2)
        with np.errstate(over="ignore", invalid="ignore"):
            levels = values - low
            levels /= span / _LEVELS
        np.clip(levels, 0, _LEVELS - 1, out=levels)
        # fmin replaces NaN, which clipping keeps.
        codes: NDArray[np.uint8] = np.fmin(levels, _BLANK, out=levels).astype(np.uint8)
        for code, _ in self._infinities:
            codes[values == (np.inf if code == _INFINITY else -np.inf)] = code
        return codes

    def _paint_numbers(self, painter: QPainter, view: View, values: Numbers) -> None:
        font = painter.font()
        font.setPixelSize(round(max(10, view.scale * 0.15)))
        painter.setFont(font)
        codes, (left, top) = self._codes(values), view.corner
        for y, x in np.argwhere(~np.isnan(values)).tolist():
            text, centred = format_number(values[y, x]), Qt.AlignmentFlag.AlignCenter
            place = painter.boundingRect(view.rect(left + x, top + y + 0.71, 1, 0.28), centred, text)
            # The patch keeps the number clear of a start's ring.
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(int(_colours(self.scale)[codes[y, x]])))
            painter.drawRoundedRect(place.adjusted(-2, 0, 2, 0), 4, 4)
            painter.setPen(QColor(INKS[int(_darkness(self.scale)[codes[y, x]])]))
            painter.drawText(place, centred, text)


def format_number(number: float) -> str:
    """About three figures, short enough for a cell."""
    text = f"{number:,.0f}" if 100 <= abs(number) < 1e6 else f"{number + 0.0:.3g}"
    return text.replace("-", "−").replace("inf", "∞")


def _extremes(values: Numbers) -> tuple[float, float]:
    return float(np.fmin.reduce(values, None, initial=np.nan)), float(np.fmax.reduce(values, None, initial=np.nan))


@cache
def _colours(scale: str) -> Pixels:
    from pyqtgraph import colormap

    ramp = colormap.get(scale).map(np.linspace(0, 1, _LEVELS), "qcolor")
    return pixels([*ramp, QColor(0, 0, 0, 0), QColor("#8a5a44"), QColor("#ffc9de")])


@cache
def _darkness(scale: str) -> NDArray[np.bool_]:
    argb = _colours(scale)
    return np.asarray(0.3 * (argb >> 16 & 255) + 0.59 * (argb >> 8 & 255) + 0.11 * (argb & 255) < 125)
