"""The lane from above. Painters here work in metres, with y upwards."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPolygonF, QTransform

from reloclab.domains.bicycle.physics import TYRE_RADIUS, WHEELBASE
from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.widgets.painting import round_pen, translucent
from reloclab_app.worlds.bicycle.scene import land
from reloclab_app.worlds.bicycle.scene.figure import PAINT, RUBBER, SHORTS, SKIN, STEEL
from reloclab_app.worlds.bicycle.scene.land import ASPHALT, KERB, KERB_WIDTH, LINE, VERGE, VERGE_WIDTH
from reloclab_app.worlds.bicycle.scene.scene import OWN_JERSEY
from reloclab_app.worlds.bicycle.scene.space import Floats

FIELD = {False: "#c9e0b5", True: "#22352a"}
"""By whether the theme is dark."""
_FOLIAGE = {False: ("#8dbb7a", "#a3c987"), True: ("#2f5240", "#3b5c3c")}
_FARTHEST_TREES = 260.0


def polygon(points: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def looking_at(area: QRectF, centre: QPointF, scale: float) -> QTransform:
    """From metres to pixels. `scale` is in pixels a metre."""
    middle = QTransform.fromTranslate(area.center().x(), area.center().y())
    return middle.scale(scale, -scale).translate(-centre.x(), -centre.y())


def extent(world: Bicycle, straight_metres: float) -> QRectF:
    """Round the whole track, or so much of the straight lane."""
    line = world.centre_line
    places = line.at(line.stations(max(line.length / 500, 1)) if world.points else np.array([0, straight_metres]))
    room = land.half_width(world) + VERGE_WIDTH
    return polygon(places).boundingRect().adjusted(-room, -room, room, room)


def scale_to_fit(metres: QRectF, pixels: QRectF) -> float:
    return max(min(pixels.width() / metres.width(), pixels.height() / metres.height()), 1e-3)


def lane_lines(world: Bicycle, view: QTransform, area: QRectF) -> list[Floats]:
    """For each unbroken stretch of the lane that shows in the area, some distances along it."""
    line, (centre, reach, scale) = world.centre_line, in_sight(view, area)
    step, reach = max(2.0 ** math.ceil(math.log2(3 / scale)), 0.25), reach + land.half_width(world) + 1
    # Stroking takes time for each point, and more with a wide pen.
    crowding = len(land.pieces_near(line, centre, reach, 16 * step)) * max(land.half_width(world) * scale / 20, 1) / 100
    step = land.fitted_step(line, step * min(max(crowding, 1), 16))
    pieces = land.pieces_near(line, centre, reach, step)
    runs = np.split(pieces, np.flatnonzero(np.diff(pieces) > 1) + 1) if len(pieces) else []
    return [np.append(run, run[-1] + 1) * step for run in runs]


def paint_lane(painter: QPainter, world: Bicycle, area: QRectF, faint_ends: bool = False) -> None:
    """`area` is in pixels. Each layer covers the middle of the one before, so crossings and tight bends come right."""
    line, width, (_, reach, scale) = world.centre_line, 2 * land.half_width(world), in_sight(painter.transform(), area)
    runs, width, kerb = lane_lines(world, painter.transform(), area), max(width, 2 / scale), max(KERB_WIDTH, 1 / scale)
    if faint_ends and not line.closed:
        painter.setPen(round_pen(translucent(ASPHALT, 0.27), width, Qt.PenCapStyle.FlatCap))
        for along in runs:
            for ends in (np.minimum(along[[0, -1]], 0), np.maximum(along[[0, -1]], line.length)):
                painter.drawPolyline(polygon(line.at(ends)))
        runs = [np.unique(np.clip(along, 0, line.length)) for along in runs]
    stretches = [(along[0], polygon(line.at(along))) for along in runs]
    layers = [(VERGE, width + 2 * VERGE_WIDTH), (LINE, width + 2 * kerb), (KERB, width + 2 * kerb), (ASPHALT, width)]
    for colour, breadth in layers:
        stroke = round_pen(colour, breadth, Qt.PenCapStyle.FlatCap)
        if colour == KERB and (scale < 4 or width > 4 * reach):
            continue
        for start, points in stretches:
            if colour == KERB:
                stripe = land.fitted_step(line, 1)
                stroke.setDashPattern([stripe / breadth] * 2)
                stroke.setDashOffset(start % (2 * stripe) / breadth)
            painter.setPen(stroke)
            painter.drawPolyline(points)
    _paint_start_line(painter, world, scale)


def paint_trees(painter: QPainter, world: Bicycle, area: QRectF, dark: bool) -> None:
    centre, reach, _ = in_sight(painter.transform(), area)
    if reach > _FARTHEST_TREES:
        return
    painter.setPen(Qt.PenStyle.NoPen)
    for plants, spread in zip(land.trees_and_bushes(world, centre, reach + 3), (0.32, 1.0), strict=True):
        for (x, y), height, kind in zip(*(column.tolist() for column in plants), strict=True):
            radius = spread * height
            painter.setBrush(QColor(0, 0, 0, 22))
            painter.drawEllipse(QPointF(x - 0.4 * radius, y + 0.25 * radius), radius, radius)
            painter.setBrush(QColor(_FOLIAGE[dark][kind > 0.6]))
            painter.drawEllipse(QPointF(x, y), radius, radius)


def paint_rider(painter: QPainter, world: Bicycle, along: float, jersey: str, size: float = 1.0) -> None:
    """Upright on the centre line, at so many times life size."""
    strokes = [
        (RUBBER, 0.08, (0, -TYRE_RADIUS, 0, TYRE_RADIUS)),
        (RUBBER, 0.08, (0, WHEELBASE - TYRE_RADIUS, 0, WHEELBASE + TYRE_RADIUS)),
        (PAINT, 0.06, (0, 0.05, 0, WHEELBASE)),
        (STEEL, 0.05, (-0.3, 0.95, 0.3, 0.95)),
        *((SKIN, 0.075, (side * 0.2, 0.55, side * 0.26, 0.93)) for side in (-1, 1)),
        (SHORTS, 0.2, (-0.08, 0.2, 0.08, 0.2)),
        (jersey, 0.32, (0, 0.33, 0, 0.48)),
        (jersey, 0.18, (-0.15, 0.54, 0.15, 0.54)),
        (LINE, 0.2, (0, 0.62, 0, 0.69)),
    ]
    painter.save()
    _stand_at(painter, world, along)
    painter.scale(size, size)
    for colour, width, ends in strokes:
        painter.setPen(round_pen(colour, width))
        painter.drawLine(QLineF(*ends))
    painter.restore()


def thumbnail(world: Bicycle, size: QSize, dark: bool) -> QImage:
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    area, frame = QRectF(image.rect()), QPainterPath()
    frame.addRoundedRect(area, 6, 6)
    shown = extent(world, 2.5 * world.lane_width)
    scale = 0.88 * scale_to_fit(shown, area)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(frame, QColor(FIELD[dark]))
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceAtop)
        painter.setTransform(looking_at(area, shown.center(), scale))
        paint_trees(painter, world, area, dark)
        paint_lane(painter, world, area, faint_ends=bool(world.points))
        paint_rider(painter, world, 1, OWN_JERSEY, max(area.height() / 6 / scale, 1))
    return image


def _paint_start_line(painter: QPainter, world: Bicycle, scale: float) -> None:
    half = land.half_width(world)
    painter.save()
    _stand_at(painter, world, 0)
    side = max(half / 6, 1.5 / scale) if half < 20 else 0.5
    painter.fillRect(QRectF(-half, -side, 2 * half, 2 * side), QColor(LINE))
    if half < 20 and side == half / 6:
        for column in range(12):
            painter.fillRect(QRectF(column * side - half, -side * (column % 2), side, side), QColor(RUBBER))
    painter.restore()


def _stand_at(painter: QPainter, world: Bicycle, along: float) -> None:
    painter.translate(*world.centre_line.at(along).tolist())
    painter.rotate(math.degrees(world.centre_line.heading(along)))


def in_sight(view: QTransform, area: QRectF) -> tuple[tuple[float, float], float, float]:
    """The centre of the area and its reach in metres, and the pixels in a metre."""
    centre, scale = view.inverted()[0].map(area.center()), math.sqrt(abs(view.determinant()))
    return (centre.x(), centre.y()), math.hypot(area.width(), area.height()) / 2 / scale, scale
