"""The learning curves, with a legend that gives their values under the pointer."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap

from reloclab.numbers import format_number
from reloclab_app.study.curve_picture import DOT_ROW_PIXELS, CurvePainter, Landmarks, change_pen, dotted, optimum_pen
from reloclab_app.study.summary import Curve
from reloclab_app.study.swatch import curve_pen
from reloclab_app.widgets import theme
from reloclab_app.widgets.painting import translucent
from reloclab_app.widgets.plot import Plot
from reloclab_app.widgets.ticks import write_ticks_in_full

MOST_IN_LEGEND = 10
NEAR_PIXELS = 8


class CurvePlot(Plot):
    """Dragging pans and the wheel zooms. A double click goes back to the whole, or picks the single run under it."""

    run_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__("Steps", "Test performance")
        self.curves: Sequence[Curve] = ()
        self.landmarks = Landmarks()
        self.chosen_run = 0
        self._pointer: QPointF | None = None
        self._picture: tuple[object, QPixmap] | None = None
        self._zoomed, self._widest_tick = False, ""
        self.legend_box = QRectF()
        self.setObjectName("curves")
        self.setAccessibleName("Learning curves")
        for side in ("bottom", "left"):
            write_ticks_in_full(self.getAxis(side))
        self.getViewBox().disableAutoRange()
        self.getViewBox().sigRangeChangedManually.connect(self._keep_zoom)
        self.setViewportUpdateMode(pg.GraphicsView.ViewportUpdateMode.FullViewportUpdate)

    def show_curves(self, curves: Sequence[Curve], chosen_run: int, landmarks: Landmarks) -> None:
        was_empty = not self.curves
        self.curves, self.chosen_run, self.landmarks, self._picture = curves, chosen_run, landmarks, None
        if not self._zoomed:
            self.fit()
        elif was_empty and curves:
            self.limit(*self.limits)
        self.viewport().update()

    def fit(self) -> None:
        self._zoomed = False
        # A band of two or three runs is so wide that it would squash the means, and is left to overflow.
        series = [self.landmarks.optimum[1] if self.landmarks.optimum else np.zeros(0)]
        for curve in self.curves:
            series += [curve.band.mean, *curve.singles.values()]
            series += [edge[curve.band.counts >= 10] for edge in (curve.band.low, curve.band.high)]
        values = np.concatenate(series)
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        margin = (high - low) * 0.05 or max(abs(high) * 0.05, 1)
        dots = 20 * margin * DOT_ROW_PIXELS * len(dotted(self.curves)) / max(self._area.height(), 100)
        self._widest_tick = format_number(-max(-low, high, 1000))
        self._fit_axis()
        # pyqtgraph leaves out a number that would reach past the end of its axis.
        right = 1.04 * max((curve.x[-1] for curve in self.curves), default=1)
        self.getViewBox().setRange(xRange=(0, right), yRange=(low - margin - dots, high + margin), padding=0)

    def restyle(self) -> None:
        super().restyle()
        self._picture = None
        self._fit_axis()

    def _fit_axis(self) -> None:
        metrics = self.fontMetrics()
        self.getAxis("left").setWidth(metrics.horizontalAdvance(self._widest_tick) + metrics.height() + 14)

    def readout(self) -> tuple[str, list[tuple[QPen, str, str]]]:
        """The legend's heading, and a pen, name and value for each of its lines."""
        if self._pointer is None:
            lines = [(curve_pen(curve.look, 3), curve.label, "") for curve in self.curves]
            lines += [(optimum_pen(), "Optimal policy", "")] if self.landmarks.optimum else []
            lines += [(change_pen(), "The world changes", "")] if self.landmarks.changes else []
            return "", lines if len(self.curves) <= MOST_IN_LEGEND else []
        point, lines = self.getViewBox().mapSceneToView(self._pointer), []

        def distance(curve: Curve) -> float:
            return float(np.nan_to_num(abs(curve.band.mean[_nearest(curve, point.x())] - point.y()), nan=math.inf))

        nearest = sorted(self.curves, key=distance)[:MOST_IN_LEGEND]
        for curve in sorted(nearest, key=lambda curve: curve.look):
            mean, low, high = (values[_nearest(curve, point.x())] for values in curve.band[:3])
            interval = "" if math.isnan(low) else f" ({format_number(low)} to {format_number(high)})"
            lines.append((curve_pen(curve.look, 3), curve.label, format_number(mean) + interval))
        if single := self._single_run_at(self._pointer):
            lines.append(
                (
                    QPen(QColor(theme.colours().text)),
                    f"Run {single[0]} (double-click to pick)",
                    format_number(single[1]),
                )
            )
        return f"At {format_number(nearest[0].x[_nearest(nearest[0], point.x())])}" if nearest else "", lines

    @property
    def _area(self) -> QRectF:
        return QRectF(self.getViewBox().sceneBoundingRect())

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        area, ranges, ratio = self._area, self.getViewBox().viewRect(), self.devicePixelRatioF()
        if area.isEmpty():
            return
        if self._picture is None or self._picture[0] != (area, ranges, ratio):
            picture = QPixmap((area.size() * ratio).toSize())
            picture.setDevicePixelRatio(ratio)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as canvas:
                CurvePainter(canvas, area.size(), ranges).paint(self.curves, self.chosen_run, self.landmarks)
            self._picture = (area, ranges, ratio), picture
        painter.drawPixmap(area.topLeft(), self._picture[1])
        if self._pointer is not None:
            painter.setPen(QColor(theme.colours().muted))
            painter.drawLine(QLineF(self._pointer.x(), area.top(), self._pointer.x(), area.bottom()))
        self._paint_legend(painter, area.adjusted(8, 8, -8, -10 - DOT_ROW_PIXELS * len(dotted(self.curves))))

    def _paint_legend(self, painter: QPainter, area: QRectF) -> None:
        (heading, lines), colours, metrics = self.readout(), theme.colours(), self.fontMetrics()
        if not lines:
            return
        height, advance = metrics.height() + 2, metrics.horizontalAdvance
        names = [
            metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, int(area.width() * 0.4))
            for _, name, _ in lines
        ]
        width = 44 + max(map(advance, names)) + max(advance(f"  {value}") if value else 0 for *_, value in lines)
        box = QRectF(0, 0, width, height * (len(lines) + bool(heading)) + 10)
        box.moveBottomRight(area.bottomRight())
        if self._pointer is not None and self._pointer.x() > box.left() - 20:
            box.moveRight(max(self._pointer.x() - 20, area.left() + width))
        middle, top = (box.translated(0, share * (area.top() - box.top())) for share in (0.5, 1))
        box = self.legend_box = min((box, middle, top), key=self._points_under)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        painter.setPen(QColor(colours.border))
        painter.setBrush(translucent(colours.base, 0.9))
        painter.drawRoundedRect(box, 6, 6)
        row = QRectF(box.left() + 8, box.top() + 5, width - 16, height)
        if heading:
            painter.setPen(QColor(colours.muted))
            painter.drawText(row, Qt.AlignmentFlag.AlignVCenter, heading)
            row.translate(0, height)
        for name, (pen, _, value) in zip(names, lines, strict=True):
            painter.setPen(pen)
            painter.drawLine(QLineF(row.left(), row.center().y(), row.left() + 18, row.center().y()))
            painter.setPen(QColor(colours.text))
            painter.drawText(row.adjusted(25, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
            painter.drawText(row, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, value)
            row.translate(0, height)

    def _points_under(self, box: QRectF) -> int:
        covered, count = self.getViewBox().mapSceneToView(box).boundingRect(), 0
        for curve in self.curves:
            means = curve.band.mean[slice(*np.searchsorted(curve.x, (covered.left(), covered.right())))]
            count += int(np.count_nonzero((covered.top() <= means) & (means <= covered.bottom())))
        return count

    def _single_run_at(self, position: QPointF) -> tuple[int, float] | None:
        point, reach = self.getViewBox().mapSceneToView(position), NEAR_PIXELS * self.getViewBox().viewPixelSize()[1]
        runs = [
            (run, values[_nearest(curve, point.x())]) for curve in self.curves for run, values in curve.singles.items()
        ]
        near = [(run, value) for run, value in runs if abs(value - point.y()) <= reach]
        return min(near, key=lambda single: abs(single[1] - point.y()), default=None)

    def _keep_zoom(self) -> None:
        self._zoomed = True

    def limit(self, low: float, high: float) -> None:
        """As if the user had zoomed to these heights."""
        self.fit()
        self.getViewBox().setYRange(low, high, padding=0)
        self._zoomed = True

    @property
    def limits(self) -> list[float]:
        """The heights that the user has zoomed to, if any."""
        return [float(edge) for edge in self.getViewBox().viewRange()[1]] if self._zoomed else []

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._pointer = event.position() if self._area.contains(event.position()) else None
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._pointer = None
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if single := self._single_run_at(event.position()):
            self.run_picked.emit(single[0])
        else:
            self.fit()


def _nearest(curve: Curve, x: float) -> int:
    return int(np.abs(curve.x - x).argmin())
