"""A chart of states, shaded by one reading, with the agent, its trail and its jumps."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from reloclab.compiling import Array
from reloclab.experiments.watching.state_charts import Chart, Readings, cell_at
from reloclab.numbers import format_number, format_short
from reloclab_app.widgets import theme
from reloclab_app.widgets.colour_scale import INKS, ColourScale, as_image, pixels
from reloclab_app.widgets.painting import CENTRED, translucent

SHADINGS = {"values": "Values", "actions": "Best action", "visits": "Visits", "targets": "Relocation targets"}
_MOST_NAMED_ACTIONS = 8


class Marks(NamedTuple):
    """Places on the chart."""

    trail: Array
    """It ends where the agent is."""
    jumps: Array
    """Indexed [jump, from or to, x or y], the latest last."""


class ChartView(QWidget):
    pointed = Signal()

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, accessibleName="Chart of the states")
        self.setMinimumSize(200, 180)
        self.chart: Chart | None = None
        self.readings: Readings | None = None
        self.marks: Marks | None = None
        self.shading, self.heading, self.colour = "values", "", theme.method_colour(0)
        self.value_title, self.blank = "Value", "unvisited"
        self.action_names: tuple[str, ...] = ()
        self._pointer: QPointF | None = None

    @property
    def plane(self) -> QRectF:
        """Cells that are states are square."""
        line = self.fontMetrics().height()
        left = 4.5 * line if self.chart and self.chart.down.title else line
        room = QRectF(self.rect()).adjusted(left, line * (1.8 if self.heading else 0.8), -1.4 * line, -4.4 * line)
        if not (self.chart and self.chart.shape):
            return room
        rows, columns = self.chart.shape
        side = min(room.width() / columns, room.height() / rows)
        plane = QRectF(0, 0, side * columns, side * rows)
        plane.moveCenter(room.center())
        return plane

    def point(self, x: float, y: float) -> QPointF:
        plane = self.plane
        return QPointF(plane.left() + x * plane.width(), plane.top() + y * plane.height())

    @property
    def hint(self) -> str:
        """What the pointer is on."""
        plane = self.plane
        if self._pointer is None or self.chart is None or not plane.contains(self._pointer):
            return ""
        x, y = (self._pointer.x() - plane.left()) / plane.width(), (self._pointer.y() - plane.top()) / plane.height()
        if not (place := self.chart.describe(x, y)) or self.readings is None:
            return place
        value, action, visits, targets = (cell_at(array, x, y) for array in self.readings)
        facts = [f"{self.value_title.lower()} {format_number(value)}"] * (not math.isnan(value))
        facts += [] if math.isnan(action) else [f"best action “{self.action_names[int(action)]}”"]
        counts = {"visits": visits, "relocations to here": targets}
        facts += [f"{name} {count:,.0f}" for name, count in counts.items() if count > 0]
        return f"{place}: {', '.join(facts) or self.blank}."

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self.pointed.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.pointed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        if self.chart is None:
            return
        look, plane, line = theme.colours(), self.plane, self.fontMetrics().height()
        painter.setFont(self.font())
        if self.chart.shape:
            floor = pixels([QColor(0, 0, 0, 0), QColor(look.hover)]).take(~np.isnan(self.chart.states))
            painter.drawImage(plane, as_image(floor))
        else:
            painter.fillRect(plane, QColor(look.base))
        if self.readings is not None:
            legend = QRectF(0, plane.bottom() + 2.7 * line, self.width(), 1.6 * line)
            self._draw_readings(painter, getattr(self.readings, self.shading), legend)
        self._draw_axes(painter, self.chart)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.marks is not None and len(self.marks.trail):
            self._draw_marks(painter, self.marks)

    def _draw_readings(self, painter: QPainter, numbers: Array, legend: QRectF) -> None:
        names, counted = self.action_names, self.shading in ("visits", "targets")
        shaded = np.log10(numbers) if counted else numbers
        scale = ColourScale(shaded, "magma" if counted else "viridis")
        if self.shading == "actions":
            scale = ColourScale(shaded, "plasma", (0, max(len(names) - 1, 1)))
        painter.drawImage(self.plane, as_image(scale.colours(shaded)))
        if self.shading == "actions" and len(names) <= _MOST_NAMED_ACTIONS:
            self._draw_action_legend(painter, scale, legend)
        else:
            title = self.value_title if self.shading == "values" else SHADINGS[self.shading]
            scale.paint_legend(painter, legend, title + ", as a power of 10" * counted, self.blank)

        plane, (rows, columns), metrics = self.plane, numbers.shape, self.fontMetrics()
        side = plane.width() / columns
        if not (self.chart and self.chart.shape) or side < 8:
            return
        painter.setPen(QColor(theme.colours().window))
        for column in range(1, columns):
            painter.drawLine(self.point(column / columns, 0), self.point(column / columns, 1))
        for row in range(1, rows):
            painter.drawLine(self.point(0, row / rows), self.point(1, row / rows))
        if side < metrics.horizontalAdvance("−0.00"):
            return
        dark = scale.is_dark(shaded)
        for row, column in np.argwhere(~np.isnan(numbers)).tolist():
            number = float(numbers[row, column])
            text = names[int(number)] if self.shading == "actions" else format_short(number, 3)
            if self.shading != "actions" and metrics.horizontalAdvance(text) > side:
                text = format_short(number, 1)
            painter.setPen(QColor(INKS[int(dark[row, column])]))
            # In the lower half, clear of the agent.
            cell = QRectF(plane.left() + column * side, plane.top() + (row + 0.55) * side, side, 0.45 * side)
            painter.drawText(cell, CENTRED, metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(side)))

    def _draw_action_legend(self, painter: QPainter, scale: ColourScale, strip: QRectF) -> None:
        metrics, names = self.fontMetrics(), self.action_names
        side = 0.75 * metrics.height()
        width = min(max(map(metrics.horizontalAdvance, names)) + 3 * side, strip.width() / len(names))
        colours = scale.colours(np.arange(len(names), dtype=float))
        painter.setPen(QColor(theme.colours().text))
        for action, name in enumerate(names):
            left = strip.center().x() + (action - len(names) / 2) * width
            swatch = QRectF(left, strip.center().y() - side / 2, side, side)
            painter.drawImage(swatch, as_image(colours[None, action : action + 1]))
            text = QRectF(left + 1.4 * side, strip.top(), width - 1.4 * side, strip.height())
            painter.drawText(text, Qt.AlignmentFlag.AlignVCenter, name)

    def _draw_axes(self, painter: QPainter, chart: Chart) -> None:
        look, plane, line = theme.colours(), self.plane, self.fontMetrics().height()
        painter.setPen(QColor(look.text))
        painter.drawText(QRectF(0, plane.top() - 1.5 * line, self.width(), 1.3 * line), CENTRED, self.heading)
        painter.setPen(QColor(look.muted))
        free = -math.inf
        for place, text in chart.across.ticks:
            middle, half = self.point(place, 1).x(), self.fontMetrics().horizontalAdvance(text) / 2 + 3
            if middle - half > free:
                painter.drawText(QRectF(middle - half, plane.bottom() + 3, 2 * half, line), CENTRED, text)
                free = middle + half
        title = QRectF(plane.center().x() - self.width(), plane.bottom() + 1.3 * line, 2 * self.width(), line)
        painter.drawText(title, CENTRED, chart.across.title)
        free = -math.inf
        for place, text in sorted(chart.down.ticks):
            if (top := self.point(0, place).y() - line / 2) >= free:
                painter.drawText(QRectF(0, top, plane.left() - 5, line), Qt.AlignmentFlag.AlignRight, text)
                free = top + line
        widest = max((self.fontMetrics().horizontalAdvance(text) for _, text in chart.down.ticks), default=0)
        painter.save()
        painter.translate(max(plane.left() - widest - 1.6 * line, 0), plane.center().y())
        painter.rotate(-90)
        painter.drawText(QRectF(-self.height(), 0, 2 * self.height(), line), CENTRED, chart.down.title)
        painter.restore()

    def _draw_marks(self, painter: QPainter, marks: Marks) -> None:
        side = self.plane.width() / self.chart.shape[1] if self.chart and self.chart.shape else 0
        radius, lift = min(max(side / 5, 5), 14), QPointF(0, -side / 6 if side > 30 else 0)
        trail = [self.point(x, y) + lift for x, y in marks.trail.tolist()]
        for colour, width in ((QColor(0, 0, 0, 70), 3.0), (QColor(255, 255, 255, 220), 1.4)):
            painter.setPen(QPen(colour, width))
            painter.drawPolyline(QPolygonF(trail))
        for age, ends in enumerate(marks.jumps[::-1].tolist()):
            begin, end = (self.point(*place) + lift for place in ends)
            colour, span = translucent(theme.colours().spotlight, 0.7**age), end - begin
            arc = QPainterPath(begin)
            arc.quadTo(begin + span / 2 + QPointF(span.y(), -span.x()) / 4, end)
            painter.strokePath(arc, QPen(colour, 2.5))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(end, 4, 4)
        painter.setPen(QPen(QColor("white"), 2))
        painter.setBrush(QColor(self.colour))
        painter.drawEllipse(trail[-1], radius, radius)
