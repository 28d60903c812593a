"""Paints the curves at the screen's resolution, so the cost does not grow with the number of checkpoints."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyqtgraph import functions
from PySide6.QtCore import QLineF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from reloclab.compiling import Array
from reloclab_app.study.summary import Curve
from reloclab_app.study.swatch import curve_pen
from reloclab_app.widgets import theme

MOST_DOT_ROWS = 10
DOT_ROW_PIXELS = 7
_COLUMN_PIXELS = 2


class Landmarks(NamedTuple):
    optimum: tuple[Array, Array] | None = None
    """The corners of the line at the optimal policy's score."""
    changes: Sequence[float] = ()


class CurvePainter:
    """`ranges` is the part of the data that fills a picture of this size."""

    def __init__(self, painter: QPainter, size: QSizeF, ranges: QRectF) -> None:
        self._painter, self._size, self._ranges = painter, size, ranges

    def paint(self, curves: Sequence[Curve], chosen_run: int, landmarks: Landmarks) -> None:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        # Bands and raw means fade as there are more of them, and give way to single runs.
        strength = 0.3 if any(curve.singles for curve in curves) else min(1, max(0.3, 4 / max(len(curves), 1)))
        for curve in curves:
            if curve.raw is not None:
                self._line(curve.x, curve.raw, _faint(curve.look, 70 * strength))
            self._band(curve, _faint(curve.look, 55 * strength).color())
        for curve in curves:
            for run, values in curve.singles.items():
                if run != chosen_run:
                    self._line(curve.x, values, _faint(curve.look, 95))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._painter.setPen(change_pen())
        for across in self._x(np.array(landmarks.changes)).tolist():
            self._painter.drawLine(QLineF(across, 0, across, self._size.height()))
        if landmarks.optimum:
            x, y = landmarks.optimum
            known = ~np.isnan(y)
            self._painter.setPen(optimum_pen())
            self._painter.drawPolyline(_polygon(self._x(x[known]).clip(-9, self._size.width() + 9), self._y(y[known])))
        for curve in curves:
            self._line(curve.x, curve.band.mean, curve_pen(curve.look), bold=True)
            if chosen_run in curve.singles:
                self._line(curve.x, curve.singles[chosen_run], QPen(QColor(theme.colours().text), 1))
        for row, curve in enumerate(reversed(dotted(curves))):
            columns = np.unique(self._x(curve.x[curve.better]).clip(-9, self._size.width() + 9) // 5) * 5 + 2.5
            self._dots(
                columns,
                np.full(len(columns), self._size.height() - DOT_ROW_PIXELS * (row + 1)),
                curve_pen(curve.look),
            )

    def _x(self, values: Array) -> Array:
        return (values - self._ranges.left()) * (self._size.width() / self._ranges.width())

    def _y(self, values: Array) -> Array:
        share = (values - self._ranges.top()) / self._ranges.height()
        return np.asarray((1 - share.clip(-50, 50)) * self._size.height())

    def _columns(self, x: Array, *series: Array) -> tuple[Array, Array, list[Array]]:
        """The visible, known points in pixels, with the index at which each column of the picture starts."""
        known = ~np.isnan(series[0])
        across = self._x(x[known])
        first, last = np.searchsorted(across, (0, self._size.width()))
        visible = slice(max(first - 1, 0), last + 1)
        starts = np.flatnonzero(np.diff(across[visible] // _COLUMN_PIXELS, prepend=-np.inf))
        return across[visible], starts, [self._y(values[known][visible]) for values in series]

    def _line(self, x: Array, y: Array, pen: QPen, bold: bool = False) -> None:
        across, starts, (down,) = self._columns(x, y)
        if len(across) == 1:
            self._dots(across, down, pen)
        if len(across) > 2 * len(starts):
            # Each column keeps its two extremes, in the order in which the curve runs, so no spike is lost.
            least, most = np.minimum.reduceat(down, starts), np.maximum.reduceat(down, starts)
            rising = down[starts] - least < most - down[starts]
            down = np.where(rising, [least, most], [most, least]).T.ravel()
            across = np.add.outer(across[starts], (0, _COLUMN_PIXELS / 2)).ravel()
        self._painter.setPen(pen)
        line = _polygon(across, down)
        # Qt draws three hairlines many times faster than one wide line.
        for offset in ((-0.4, -0.4), (0.5, 0), (0, 0.5)) if bold else ((0, 0),):
            self._painter.drawPolyline(line.translated(*offset))

    def _band(self, curve: Curve, colour: QColor) -> None:
        across, starts, (low, high) = self._columns(curve.x, curve.band.low, curve.band.high)
        if len(starts):
            outline = np.concatenate([np.maximum.reduceat(low, starts), np.minimum.reduceat(high, starts)[::-1]])
            self._painter.setPen(Qt.PenStyle.NoPen)
            self._painter.setBrush(colour)
            self._painter.drawPolygon(_polygon(np.concatenate([across[starts], across[starts][::-1]]), outline))

    def _dots(self, across: Array, down: Array, pen: QPen) -> None:
        self._painter.setPen(QPen(pen.color(), 3.6, c=Qt.PenCapStyle.RoundCap))
        self._painter.drawPoints(_polygon(across, down))


def dotted(curves: Sequence[Curve]) -> list[Curve]:
    return [curve for curve in curves if curve.better is not None][:MOST_DOT_ROWS]


def change_pen() -> QPen:
    pen = QPen(QColor(theme.colours().warning), 1)
    pen.setDashPattern([2, 3])
    return pen


def optimum_pen() -> QPen:
    pen = QPen(QColor(theme.colours().muted), 1)
    pen.setDashPattern([6, 4])
    return pen


def _faint(look: int, alpha: float) -> QPen:
    colour = curve_pen(look).color()
    colour.setAlpha(round(alpha))
    return QPen(colour, 1)


def _polygon(x: Array, y: Array) -> QPolygonF:
    polygon: QPolygonF = functions.create_qpolygonf(len(x))
    if len(x):
        functions.ndarray_from_qpolygonf(polygon)[:] = np.column_stack([x, y])
    return polygon
