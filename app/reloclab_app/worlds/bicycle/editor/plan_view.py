"""The Bicycle's lane from above, to scale."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from reloclab.domains.bicycle.physics import TYRE_RADIUS, WHEELBASE
from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.widgets import theme

_LEAST_METRES_ACROSS = 7.0
_ASPHALT, _PAINT = "#4a4f59", "#f4f4ef"


class LaneDrawing(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bicycle = Bicycle()
        self.setAccessibleName("The lane from above")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            scale = min(area.width(), 1.3 * area.height()) / max(1.7 * self.bicycle.lane_width, _LEAST_METRES_ACROSS)
            start = _paint_lane(painter, area, self.bicycle, scale)
            _paint_measures(painter, area, start, self.bicycle.lane_width, scale)


def lane_thumbnail(bicycle: Bicycle, size: QSize) -> QImage:
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    area, frame = QRectF(image.rect()).adjusted(6, 6, -6, -6), QPainterPath()
    frame.addRoundedRect(area, 4, 4)
    with QPainter(image) as painter:
        painter.setClipPath(frame)
        _paint_lane(painter, area, bicycle, area.width() / (1.25 * bicycle.lane_width))
    return image


def _paint_lane(painter: QPainter, area: QRectF, bicycle: Bicycle, scale: float) -> QPointF:
    """Returns where the back tyre starts. `scale` is in pixels a metre."""
    start, half = QPointF(area.center().x(), area.top() + 0.76 * area.height()), bicycle.lane_width * scale / 2
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(area, QColor("#23362a" if theme.colours().dark else "#c5ddb4"))
    painter.fillRect(QRectF(start.x() - half, area.top(), 2 * half, area.height()), QColor(_ASPHALT))
    painter.setPen(QPen(QColor(_PAINT), max(1.5, 0.04 * scale)))
    for x in (start.x() - half, start.x() + half):
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    painter.save()
    painter.translate(start)
    painter.scale(scale, -scale)
    _paint_rider(painter)
    painter.restore()
    return start


def _paint_rider(painter: QPainter) -> None:
    """In metres, heading along +y."""
    jersey = "#f08a3c"
    strokes = [
        ("#0e0f12", 0.07, (0, -TYRE_RADIUS, 0, TYRE_RADIUS)),
        ("#0e0f12", 0.07, (0, WHEELBASE - TYRE_RADIUS, 0, WHEELBASE + TYRE_RADIUS)),
        ("#58b0f5", 0.05, (0, 0.05, 0, WHEELBASE)),
        ("#d7dbe2", 0.045, (-0.3, 0.95, 0.3, 0.95)),
        *(("#f0c29a", 0.075, (side * 0.2, 0.55, side * 0.26, 0.93)) for side in (-1, 1)),
        ("#1d2433", 0.2, (-0.08, 0.2, 0.08, 0.2)),
        (jersey, 0.32, (0, 0.33, 0, 0.48)),
        (jersey, 0.18, (-0.15, 0.54, 0.15, 0.54)),
        (_PAINT, 0.2, (0, 0.62, 0, 0.69)),
    ]
    for colour, width, ends in strokes:
        painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QLineF(*ends))


def _paint_measures(painter: QPainter, area: QRectF, start: QPointF, lane_width: float, scale: float) -> None:
    half, ink = lane_width * scale / 2, QColor(theme.colours().text)
    least = 60 / scale
    unit = 10.0 ** math.floor(math.log10(least))
    spacing = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
    painter.setPen(QPen(ink, 1))
    for mark in range(int((start.y() - area.top() - 12) / (spacing * scale)) + 1):
        edge = QPointF(start.x() + half + 6, start.y() - mark * spacing * scale)
        painter.drawLine(edge, edge + QPointF(10, 0))
        painter.drawText(edge + QPointF(16, 5), f"{mark * spacing:,.10g} m" if mark else "start")
    y = (start.y() + area.bottom()) / 2 + 10
    text = f"{lane_width:,.10g} m"
    on_road = painter.fontMetrics().horizontalAdvance(text) < 2 * half - 12
    painter.setPen(QPen(QColor(_PAINT), 1.5))
    painter.drawLine(QLineF(start.x() - half, y, start.x() + half, y))
    if on_road:
        for side in (-1, 1):
            tip = QPointF(start.x() + side * half, y)
            painter.drawPolyline([tip + QPointF(-side * 9, -5), tip, tip + QPointF(-side * 9, 5)])
        painter.drawText(QRectF(start.x() - half, y + 4, 2 * half, 30), Qt.AlignmentFlag.AlignHCenter, text)
    else:
        painter.setPen(ink)
        painter.drawText(QPointF(start.x() + half + 10, y + 5), f"{text} wide")
