"""Numbers as colours, and the legend that explains them."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from reloclab.numbers import format_number
from reloclab_app.widgets import theme

Numbers = NDArray[np.floating[Any]]
Pixels = NDArray[np.uint32]
"""Premultiplied ARGB."""

INKS = ("#14171c", "#ffffff")
"""For marks on a light colour and on a dark one."""
PIXEL_FORMAT = QImage.Format.Format_ARGB32_Premultiplied

# Codes of colours. Those below `_LEVELS` run along the scale.
_LEVELS = 253
_BLANK, _MINUS_INFINITY, _INFINITY = range(_LEVELS, 256)
_EQUAL = {"rel_tol": 1e-5, "abs_tol": 1e-13}
"""Numbers this close differ only by rounding, which must not be spread over the whole scale."""


class ColourScale:
    """The colours of some numbers, among which NaN stands for none.

    It spans `limits`, or else the finite numbers. `name` is viridis, magma, inferno, plasma or cividis.
    """

    def __init__(self, values: Numbers, name: str = "viridis", limits: tuple[float, float] | None = None) -> None:
        self.name = name
        low, high = _extremes(values)
        ends = ((low, _MINUS_INFINITY, "−∞"), (-high, _INFINITY, "+∞"))
        self._infinities = [(code, text) for end, code, text in ends if end == -np.inf]
        if self._infinities:
            low, high = _extremes(values[np.isfinite(values)])
        self.is_empty = bool(np.isnan(low))
        """Whether there is no finite number."""
        self.low, self.high = limits or ((0.0, 0.0) if self.is_empty else (low, high))
        if math.isclose(self.low, self.high, **_EQUAL):
            self.high = self.low

    def colours(self, values: Numbers) -> Pixels:
        """Clear for NaN."""
        return _colours(self.name).take(self._codes(values))

    def is_dark(self, values: Numbers) -> NDArray[np.bool_]:
        """Which colours need the light ink. Where there is no number, the theme decides."""
        codes = self._codes(values)
        return np.where(_colours(self.name)[codes] >> 24 == 255, _darkness(self.name)[codes], theme.colours().dark)

    def paint_legend(self, painter: QPainter, strip: QRectF, title: str, blank: str = "") -> None:
        """One line. `blank` is what it calls the places without a number, if it is to name them."""
        metrics, gap, look = painter.fontMetrics(), 6.0, theme.colours()
        swatches = [*self._infinities, *([(_BLANK, blank)] if blank else [])]
        side, ends = metrics.height() * 0.75, [format_number(self.low, 3), format_number(self.high, 3)]
        # Fixed room for the numbers keeps the bar still while they change.
        end_width = max(metrics.horizontalAdvance(text) for text in ("−0.000", *ends))
        fixed = 2 * (end_width + gap) + sum(side + 3 * gap + metrics.horizontalAdvance(text) for _, text in swatches)
        title = metrics.elidedText(title, Qt.TextElideMode.ElideRight, round(strip.width() - fixed - 24 - 3 * gap))
        fixed += metrics.horizontalAdvance(title) + gap
        bar_width = min(max(strip.width() - fixed - 2 * gap, 24), 220)
        left = max(strip.center().x() - (fixed + bar_width) / 2, strip.left() + gap)

        def advance(width: float, height: float) -> QRectF:
            nonlocal left
            left += width + gap
            return QRectF(round(left - width - gap), round(strip.center().y() - height / 2), width, height)

        def write(text: str, width: float, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
            painter.setPen(QColor(look.text))
            painter.drawText(advance(width + 1, strip.height()), alignment | Qt.AlignmentFlag.AlignVCenter, text)

        write(title, metrics.horizontalAdvance(title))
        if not self.is_empty:
            write(ends[0], end_width, Qt.AlignmentFlag.AlignRight)
            ramp = self.colours(np.linspace(self.low, self.high, _LEVELS))
            painter.drawImage(advance(bar_width, side), as_image(ramp[None]))
            write(ends[1], end_width)
        for code, text in swatches:
            box = advance(side, side)
            painter.setPen(QColor(look.faded))
            for colour in (QColor(look.base), as_colour(_colours(self.name)[code])):
                painter.setBrush(colour)
                painter.drawRoundedRect(box, 2, 2)
            write(text, metrics.horizontalAdvance(text) + gap)

    def _codes(self, values: Numbers) -> NDArray[np.uint8]:
        with np.errstate(over="ignore", invalid="ignore"):
            levels = values - self.low
            if self.high > self.low:
                levels /= (self.high - self.low) / _LEVELS
            else:
                levels = levels * 0 + _LEVELS // 2
        np.clip(levels, 0, _LEVELS - 1, out=levels)
        # fmin replaces NaN, which clipping keeps.
        codes: NDArray[np.uint8] = np.fmin(levels, _BLANK, out=levels).astype(np.uint8)
        for code, _ in self._infinities:
            codes[values == (np.inf if code == _INFINITY else -np.inf)] = code
        return codes


def pixels(colours: Iterable[QColor]) -> Pixels:
    plain = np.array([[colour.rgba() for colour in colours]], np.uint32)
    image = QImage(plain.data, plain.size, 1, QImage.Format.Format_ARGB32).convertToFormat(PIXEL_FORMAT)
    return np.frombuffer(image.constBits(), np.uint32).copy()


def as_image(cells: Pixels) -> QImage:
    """An image that shares the memory of a contiguous array."""
    return QImage(cells.data, cells.shape[1], cells.shape[0], cells.strides[0], PIXEL_FORMAT)


def as_colour(pixel: np.uint32) -> QColor:
    return as_image(np.array([[pixel]], np.uint32)).pixelColor(0, 0)


def _extremes(values: Numbers) -> tuple[float, float]:
    return float(np.fmin.reduce(values, None, initial=np.nan)), float(np.fmax.reduce(values, None, initial=np.nan))


@cache
def _colours(name: str) -> Pixels:
    from pyqtgraph import colormap

    ramp = colormap.get(name).map(np.linspace(0, 1, _LEVELS), "qcolor")
    # Infinities are faint veils, since a blank or unfinished map is full of them.
    return pixels([*ramp, QColor(0, 0, 0, 0), QColor(120, 128, 145, 56), QColor(255, 120, 180, 90)])


@cache
def _darkness(name: str) -> NDArray[np.bool_]:
    argb = _colours(name)
    return np.asarray(0.3 * (argb >> 16 & 255) + 0.59 * (argb >> 8 & 255) + 0.11 * (argb & 255) < 125)
