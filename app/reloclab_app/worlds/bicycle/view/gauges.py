"""The instruments and captions over the picture. Left on a dial is the rider's left."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from reloclab.domains.bicycle.dynamics import controls
from reloclab.domains.bicycle.physics import FALLEN_TILT, HANDLEBAR_LIMIT, BicycleState
from reloclab.numbers import format_fixed, format_number
from reloclab_app.widgets.painting import RIGHT, write
from reloclab_app.worlds.bicycle.view.ride import Ride

GLASS, INK, FAINT = QColor(16, 20, 30, 185), QColor("#ffffff"), QColor("#b9c2d3")
CALM, WARNING, DANGER = QColor("#7be0a8"), QColor("#ffc857"), QColor("#ff8a80")
MARGIN = 8

Reading = tuple[str, str, QColor]


def progress_readings(ride: Ride, moment: int) -> list[Reading]:
    seconds, exact = ride.time(moment)
    time, distance = f"{'' if exact else '≈ '}{format_fixed(seconds, 2)} s", format_fixed(ride.distance(moment), 1)
    return [("Time", time, INK), ("Distance", f"{distance} m", INK)]


def action_readings(ride: Ride, moment: int) -> list[Reading]:
    """The action that led to this moment."""
    torque, shift = controls(int(ride.actions[moment - 1])) if moment else (0.0, 0.0)
    return [("Torque T", _sided(torque, "N·m"), INK), ("Shift d", _sided(100 * shift, "cm"), INK)]


def wall_readings(ride: Ride, moment: int) -> list[Reading]:
    """D and W as the learner sees them."""
    bins = ride.world.observed_columns(np.array(ride.observed(moment)))
    word, colour = (("near", DANGER), ("nearing", WARNING), ("far", CALM))[bins["distance_bin"]]
    return [("Edge D", word, colour), ("Side W", "right" if bins["wall_bin"] else "left", INK)]


def _sided(amount: float, unit: str) -> str:
    size = f"{format_number(abs(amount))} {unit}"
    return f"← {size}" if amount > 0 else f"{size} →" if amount < 0 else size


def readings_width(painter: QPainter) -> float:
    return painter.fontMetrics().horizontalAdvance("Torque T  ← 2 N·m") + 2 * MARGIN


def paint_readings(painter: QPainter, area: QRectF, ride: Ride, moment: int, in_full: bool) -> QRectF:
    """Down the right, and only the time and distance unless `in_full`. Returns the room that is left below."""
    line, width, top = painter.fontMetrics().height(), readings_width(painter), area.top()
    for readings in (progress_readings, action_readings, wall_readings)[: 3 if in_full else 1]:
        box = QRectF(area.right() - width, top, width, 2 * line + MARGIN)
        paint_glass(painter, box)
        for index, (title, text, colour) in enumerate(readings(ride, moment)):
            row = QRectF(box.left() + MARGIN, top + MARGIN / 2 + index * line, width - 2 * MARGIN, line)
            write(painter, row, title, FAINT)
            write(painter, row, text, colour, RIGHT)
        top = box.bottom() + MARGIN / 2
    return QRectF(QPointF(area.right() - width, top), area.bottomRight())


def paint_dials(painter: QPainter, area: QRectF, state: BicycleState, with_symbols: bool) -> None:
    """Down the left."""
    metrics = painter.fontMetrics()
    width = metrics.horizontalAdvance(f"Lean{' ω' * with_symbols} +00.0°") + 2 * MARGIN
    box = QRectF(area.left(), area.top(), width, 3.9 * metrics.height())
    for title, symbol, angle, limit in (
        ("Steer", " θ", state.theta, HANDLEBAR_LIMIT),
        ("Lean", " ω", state.omega, FALLEN_TILT),
    ):
        _dial(painter, box, title + symbol * with_symbols, angle, limit)
        box.translate(0, box.height() + MARGIN / 2)


def paint_name(painter: QPainter, area: QRectF, name: str, jersey: str) -> float:
    """At the top left. Returns the height taken."""
    metrics = painter.fontMetrics()
    line = metrics.height()
    text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(area.width() - line - 2.5 * MARGIN))
    box = QRectF(area.left(), area.top(), metrics.horizontalAdvance(text) + line + 2 * MARGIN + 2, line + MARGIN)
    paint_glass(painter, box)
    painter.setBrush(QColor(jersey))
    painter.setPen(QPen(INK, 1))
    painter.drawEllipse(QPointF(box.left() + MARGIN + 0.3 * line, box.center().y()), 0.3 * line, 0.3 * line)
    write(painter, box.adjusted(MARGIN + line, 0, 0, 0), text, INK)
    return box.height() + MARGIN / 2


def paint_caption(painter: QPainter, area: QRectF, text: str, colour: QColor = INK, bold: bool = False) -> float:
    """Write in the middle of the area's bottom edge, and return the height taken."""
    if not text:
        return 0
    painter.save()
    font = painter.font()
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
    box = painter.boundingRect(area.adjusted(MARGIN, 0, -MARGIN, -MARGIN / 2), flags, text)
    paint_glass(painter, box.adjusted(-MARGIN, -MARGIN / 2, MARGIN, MARGIN / 2))
    painter.setPen(colour)
    painter.drawText(box.adjusted(-1, 0, 1, 0), flags, text)
    painter.restore()
    return box.height() + 1.5 * MARGIN


def _dial(painter: QPainter, box: QRectF, title: str, angle: float, limit: float) -> None:
    line, sweep, share = painter.fontMetrics().height(), 80, min(max(angle / limit, -1), 1)
    paint_glass(painter, box)
    radius, hub = 1.9 * line, QPointF(box.center().x(), box.top() + 2.45 * line)
    face = QRectF(hub.x() - radius, hub.y() - radius, 2 * radius, 2 * radius)
    colour = DANGER if abs(share) > 0.75 else WARNING if abs(share) > 0.4 else CALM
    for ink, start, span in ((QColor(255, 255, 255, 70), 90 - sweep, 2 * sweep), (colour, 90, share * sweep)):
        painter.setPen(QPen(ink, line / 3, c=Qt.PenCapStyle.FlatCap))
        painter.drawArc(face, round(16 * start), round(16 * span))
    needle = math.radians(share * sweep)
    painter.setPen(QPen(INK, 2, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(QLineF(hub, hub - QPointF(math.sin(needle), math.cos(needle)) * (radius + line / 6)))
    row = QRectF(box.left() + MARGIN, hub.y() + line / 4, box.width() - 2 * MARGIN, line)
    write(painter, row, title, FAINT)
    write(painter, row, f"{format_fixed(math.degrees(angle), 0 if limit > 1 else 1, signed=True)}°", INK, RIGHT)


def paint_glass(painter: QPainter, box: QRectF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(GLASS)
    painter.drawRoundedRect(box, 7, 7)
