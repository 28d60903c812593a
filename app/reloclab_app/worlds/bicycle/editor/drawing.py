"""The track as the editor and its exported picture draw it."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Problem
from reloclab.numbers import format_number
from reloclab_app.widgets import theme
from reloclab_app.widgets.painting import CENTRED, round_pen, translucent
from reloclab_app.worlds.bicycle.scene import land, plan

HANDLE_RADIUS = 6.0


def _round_length(least: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on."""
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)


def paint_track(painter: QPainter, area: QRectF, view: QTransform, world: Bicycle, rider_at: float) -> None:
    """With a grid, distances along the lane and a scale. `view` takes metres to pixels."""
    dark, scale = theme.colours().dark, view.m11()
    square = _round_length(4 * painter.fontMetrics().height() / scale)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(area, QColor(plan.FIELD[dark]))
    _paint_grid(painter, area, view, square)
    painter.save()
    painter.setTransform(view)
    plan.paint_trees(painter, world, area, dark)
    plan.paint_lane(painter, world, area, faint_ends=bool(world.points))
    painter.restore()
    _paint_distances(painter, area, view, world, _round_length(5 * painter.fontMetrics().height() / scale))
    painter.save()
    painter.setTransform(view)
    plan.paint_rider(painter, world, rider_at, theme.method_colour(1), max(18 / scale, 1))
    painter.restore()
    _paint_scale(painter, area, square, scale)


def paint_problems(painter: QPainter, view: QTransform, world: Bicycle, problems: Sequence[Problem]) -> None:
    colour = QColor(theme.colours().spotlight)
    radius = min(land.half_width(world) * view.m11(), 400) + 12
    for problem in problems:
        places = view.map(plan.polygon(np.array(problem.places)))
        painter.setPen(round_pen(colour, 5))
        painter.drawPoints(places)
        painter.setPen(QPen(colour, 2.5))
        painter.setBrush(translucent(colour, 0.2))
        painter.drawEllipse(places.at(0), radius, radius)


def paint_handle(painter: QPainter, place: QPointF, selected: bool, hovered: bool) -> None:
    look, radius = theme.colours(), HANDLE_RADIUS + 2 * (selected or hovered)
    painter.setPen(QPen(QColor(land.LINE if selected else look.accent), 2))
    painter.setBrush(QColor(look.accent if selected else land.LINE))
    painter.drawEllipse(place, radius, radius)


def _paint_grid(painter: QPainter, area: QRectF, view: QTransform, square: float) -> None:
    metres = view.inverted()[0].mapRect(area)
    painter.setPen(QPen(translucent(theme.colours().text, 0.09), 1))
    for number in range(math.ceil(metres.left() / square), math.ceil(metres.right() / square)):
        x = round(view.map(QPointF(number * square, 0)).x()) + 0.5
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    for number in range(math.ceil(metres.top() / square), math.ceil(metres.bottom() / square)):
        y = round(view.map(QPointF(0, number * square)).y()) + 0.5
        painter.drawLine(QLineF(area.left(), y, area.right(), y))


def _paint_distances(painter: QPainter, area: QRectF, view: QTransform, world: Bicycle, every: float) -> None:
    line, half, scale, metrics = world.centre_line, land.half_width(world), view.m11(), painter.fontMetrics()
    centre, reach, _ = plan.in_sight(view, area)
    marks = land.pieces_near(line, centre, reach + half, every) * every
    taken: list[QRectF] = []
    for along in marks[(marks >= 0) & ((marks <= line.length) | (not world.points))][:200].tolist():
        text, heading = f"{format_number(along)} m" if along else "Start", float(line.heading(along))
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 2, metrics.height())
        clear = abs(math.cos(heading)) * box.width() / 2 + abs(math.sin(heading)) * box.height() / 2 + 10
        edge = half + land.VERGE_WIDTH
        inner, outer, middle = view.map(plan.polygon(line.at(along, edge + np.array([0, 6, clear]) / scale))).toList()
        box.moveCenter(middle)
        if not any(box.intersects(other) for other in taken):
            taken.append(box)
            painter.setPen(QPen(QColor(theme.colours().text), 1))
            painter.drawLine(inner, outer)
            painter.drawText(box, CENTRED, text)


def _paint_scale(painter: QPainter, area: QRectF, metres: float, scale: float) -> None:
    """One square of the grid."""
    line, look = painter.fontMetrics().height(), theme.colours()
    left, bottom, width = area.left() + line, area.bottom() - line, metres * scale
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(translucent(look.base, 0.8))
    painter.drawRoundedRect(QRectF(left - 8, bottom - line - 6, width + 16, line + 13), 6, 6)
    painter.setPen(QPen(QColor(look.text), 1.5))
    painter.drawPolyline([QPointF(left + x, bottom - y) for x, y in ((0, 6), (0, 0), (width, 0), (width, 6))])
    painter.drawText(QRectF(left, bottom - line - 3, width, line), CENTRED, f"{format_number(metres)} m")
