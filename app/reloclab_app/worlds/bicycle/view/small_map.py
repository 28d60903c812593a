"""The lane from above, with where riders have lately fallen and relocated to."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from reloclab.compiling import Array
from reloclab.domains.bicycle.dynamics import FELL, LEFT_LANE
from reloclab.domains.bicycle.world import Bicycle, bicycles
from reloclab_app.widgets.painting import round_pen, scale_font, translucent
from reloclab_app.worlds.bicycle.scene import plan
from reloclab_app.worlds.bicycle.scene.scene import GHOST, Scene
from reloclab_app.worlds.bicycle.view.gauges import DANGER, FAINT, INK, MARGIN, paint_glass

KEPT = 200
LEAST_SHOWN = 8.0


class Spots:
    """The (x, y) of the latest falls and relocations' targets among the steps that the window has been shown."""

    def __init__(self) -> None:
        self.falls = self.targets = np.zeros((0, 2))
        self.farthest = 0.0
        """How far along the lane a rider has been seen."""
        self._seen = 0

    def take(self, world: Bicycle, steps: Array, states: Array) -> None:
        new = steps["number"] > self._seen
        self._seen = int(steps["number"].max(initial=self._seen))
        self.farthest = float(world.lane_places(states[new, 1][::16]).along.max(initial=self.farthest))
        failed = (steps["ending"] == FELL) | (steps["ending"] == LEFT_LANE)
        self.falls = _added(self.falls, states[new & failed, 1])
        self.targets = _added(self.targets, states[new & (steps["steps_back"] > 0), 2])


def paint_small_map(painter: QPainter, box: QRectF, scene: Scene, spots: Spots) -> None:
    paint_glass(painter, box)
    line = painter.fontMetrics().height()
    keys = [(text, colour) for text, colour, some in _layers(spots) if len(some)]
    area = box.adjusted(MARGIN / 2, MARGIN / 2, -MARGIN / 2, -MARGIN / 2 - 0.9 * line * bool(keys))
    road, view = _road(
        scene.world, _metres_shown(scene, spots), area.size().toSize(), painter.device().devicePixelRatioF()
    )
    painter.save()
    painter.setClipRect(area)
    painter.translate(area.topLeft())
    painter.drawImage(0, 0, road)
    for _, colour, some in _layers(spots):
        painter.setPen(round_pen(translucent(colour, 0.67), line / 5))
        painter.drawPoints(view.map(plan.polygon(some)))
    painter.setPen(QPen(INK, 1.5))
    painter.setBrush(QColor(scene.jersey))
    painter.drawEllipse(view.map(QPointF(*scene.pose.centre[:2])), line / 4.5, line / 4.5)
    painter.restore()
    _paint_key(painter, QPointF(box.left() + MARGIN, box.bottom() - MARGIN), keys)


def _layers(spots: Spots) -> list[tuple[str, QColor, Array]]:
    return [("went back", QColor(GHOST), spots.targets), ("fell", DANGER, spots.falls)]


def _paint_key(painter: QPainter, place: QPointF, keys: list[tuple[str, QColor]]) -> None:
    painter.save()
    scale_font(painter, 0.8)
    for text, colour in reversed(keys):
        for words, ink in (("● ", colour), (f"{text}  ", FAINT)):
            painter.setPen(ink)
            painter.drawText(place, words)
            place += QPointF(painter.fontMetrics().horizontalAdvance(words), 0)
    painter.restore()


def _metres_shown(scene: Scene, spots: Spots) -> float:
    """As much of the lane as riders have reached, in doublings, and the whole of a track once that is a quarter."""
    line, metres = scene.world.centre_line, 2.0 ** math.ceil(math.log2(max(spots.farthest, scene.along, LEAST_SHOWN)))
    is_whole = scene.world.points and metres > line.length / 4 and (line.closed or scene.along <= line.length)
    return line.length if is_whole else metres


@lru_cache(2)
def _road(world: Bicycle, metres: float, size: QSize, sharpness: float) -> tuple[QImage, QTransform]:
    """With its transform from metres to pixels."""
    line, room, area = world.centre_line, min(world.lane_width / 2, metres / 2) + 0.5, QRectF(QPointF(), size)
    shown = plan.polygon(line.at(np.linspace(0, metres, 200))).boundingRect().adjusted(-room, -room, room, room)
    scale = plan.scale_to_fit(shown, area)
    view, width = plan.looking_at(area, shown.center(), scale), min(max(world.lane_width * scale, 2), size.width())
    image = QImage(size * sharpness, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(sharpness)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(round_pen("#7b8494", width, Qt.PenCapStyle.SquareCap))
        for along in plan.lane_lines(world, view, area):
            painter.drawPolyline(view.map(plan.polygon(line.at(along))))
        painter.setPen(QPen(INK, 1.5))
        painter.drawPolyline(view.map(plan.polygon(line.at(0.0, np.array([-0.5, 0.5]) * width / scale))))
    return image, view


def _added(spots: Array, snapshots: Array) -> Array:
    state = bicycles(snapshots)
    return np.vstack([spots, np.column_stack([state.x_front, state.y_front])])[-KEPT:]
