"""The scene in 2D, for machines without OpenGL: the lane from above, and the rider from behind."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPen

from reloclab.domains.bicycle.physics import TYRE_RADIUS
from reloclab.numbers import format_number
from reloclab_app.widgets.painting import round_pen
from reloclab_app.worlds.bicycle.scene import pose as body
from reloclab_app.worlds.bicycle.scene.figure import PAINT, RUBBER, SHORTS, SKIN, STEEL, WHITE
from reloclab_app.worlds.bicycle.scene.land import ASPHALT, GRASS, KERB_WIDTH, LINE, half_width
from reloclab_app.worlds.bicycle.scene.plan import looking_at, paint_lane, polygon
from reloclab_app.worlds.bicycle.scene.pose import Bone, Pose, place_bones
from reloclab_app.worlds.bicycle.scene.scene import ALARM, GHOST, TRAIL_COLOURS, Scene
from reloclab_app.worlds.bicycle.scene.scenery import MARK_EVERY
from reloclab_app.worlds.bicycle.scene.space import AHEAD, MIRROR, UP, Floats, apply, moved, turned

_SKY, _SKY_SHARE = "#a9cdee", 0.82
_ANGLES = np.linspace(0, math.tau, 21)[:, None]
_TYRE = TYRE_RADIUS * (np.cos(_ANGLES) * AHEAD + np.sin(_ANGLES) * UP)


def paint_flat(painter: QPainter, area: QRectF, scene: Scene, covered: float = 0) -> None:
    """The riders keep clear of so many pixels on the right."""
    above, behind = (QRectF(area.topLeft(), QSizeF((area.width() - covered) / 2, area.height())) for _ in range(2))
    behind.moveLeft(above.right())
    ground = QPointF(area.left(), area.top() + _SKY_SHARE * area.height())
    painter.fillRect(area, QColor(_SKY))
    painter.fillRect(QRectF(ground, area.bottomRight()), QColor(ASPHALT))
    for paint, part in ((_paint_from_above, above), (_paint_from_behind, behind)):
        painter.save()
        painter.setClipRect(part)
        paint(painter, part, scene)
        painter.restore()


def _paint_from_above(painter: QPainter, area: QRectF, scene: Scene) -> None:
    """The lane runs up the picture."""
    line, edge, scale = scene.world.centre_line, half_width(scene.world), min(area.width() / 5.6, area.height() / 5)
    # A narrow lane stays still, and the view of a wide one follows the bicycle.
    offset = line.seen_from(np.array(scene.along), *scene.pose.centre[:2]).real
    centre = line.at(scene.along, offset - np.clip(offset, -2, 2) if edge > 2 else 0)
    painter.fillRect(area, QColor(GRASS))
    painter.setTransform(looking_at(area, QPointF(), scale).rotateRadians(-scene.lane_heading).translate(*-centre))
    paint_lane(painter, scene.world, area)
    if scene.crossed:
        painter.setPen(round_pen(ALARM, KERB_WIDTH))
        painter.drawPolyline(polygon(scene.crossed_kerb(edge + KERB_WIDTH / 2)))
    in_lap = scene.along % line.length if line.closed else scene.along
    marks = (in_lap // MARK_EVERY + np.arange(-1, 3)) * MARK_EVERY
    marks = marks[(marks > 0) & (marks < (line.length if line.closed else math.inf))]
    painter.setPen(round_pen(LINE, 0.04))
    for across in line.at(marks[:, None], np.array([-edge, edge])):
        painter.drawPolyline(polygon(across))
    for tyre, colour in TRAIL_COLOURS.items():
        painter.setPen(QPen(QColor(colour), 0))
        painter.drawLines([QLineF(*ends) for ends in scene.trails[-200:, :, tyre].reshape(-1, 4).tolist()])
    _paint_riders(painter, scene, np.eye(4))
    places = painter.transform().map(polygon(line.at(marks + 0.1, 0.6)))
    painter.resetTransform()
    painter.setPen(QColor(LINE))
    for metres, place in zip(marks.tolist(), places.toList(), strict=True):
        painter.drawText(place, f"{format_number(metres)} m")


def _paint_from_behind(painter: QPainter, area: QRectF, scene: Scene) -> None:
    ground, scale = area.top() + _SKY_SHARE * area.height(), min(area.width() / 2, area.height() / 2.8)
    painter.translate(area.center().x(), ground)
    painter.scale(scale, -scale)
    facing = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    _paint_riders(painter, scene, facing @ turned(UP, -scene.pose.heading) @ moved(-scene.pose.centre))


def _paint_riders(painter: QPainter, scene: Scene, view: Floats) -> None:
    """`view` takes the world to the picture's right, up and towards the viewer."""
    for pose in (scene.ghost, scene.pose):
        if pose:
            painter.setOpacity(1 if pose is scene.pose else 0.35)
            lines = [
                (apply(view, points), colour, width) for points, colour, width in _stick_figure(pose, scene.jersey)
            ]
            for points, colour, width in sorted(lines, key=lambda line: line[0][:, 2].mean()):
                painter.setPen(round_pen(colour if pose is scene.pose else GHOST, width))
                painter.drawPolyline(polygon(points[:, :2]))


def _stick_figure(pose: Pose, jersey: str) -> list[tuple[Floats, str, float]]:
    bones, stem, neck = place_bones(pose), body.FRONT_HUB + 0.68 * body.STEERING_AXIS, body.SHOULDER * (0, 1, 1)
    lines = [
        (Bone.BACK_WHEEL, body.BACK_HUB + _TYRE, RUBBER, 0.06),
        (Bone.FRONT_WHEEL, body.FRONT_HUB + _TYRE, RUBBER, 0.06),
        (Bone.FRAME, [body.SADDLE, body.BACK_HUB, body.CRANK_AXLE, stem, body.SADDLE], PAINT, 0.04),
        (Bone.FORK, [body.GRIP, stem, body.GRIP * MIRROR], STEEL, 0.035),
        (Bone.TORSO, [body.HIP, body.HIP * MIRROR], SHORTS, 0.17),
        (Bone.TORSO, [body.SADDLE + 0.22 * UP, neck - 0.08 * UP], jersey, 0.3),
        (Bone.TORSO, [body.SHOULDER, body.SHOULDER * MIRROR], jersey, 0.11),
        (Bone.TORSO, [neck + 0.17 * UP + 0.08 * AHEAD, neck + 0.2 * UP + 0.12 * AHEAD], WHITE, 0.2),
    ]
    limbs = {
        Bone.UPPER_ARM: (body.ARM_BONE, jersey, 0.09),
        Bone.FOREARM: (body.ARM_BONE, SKIN, 0.07),
        Bone.THIGH: (body.LEG_BONE, SHORTS, 0.14),
        Bone.SHIN: (body.LEG_BONE, SKIN, 0.09),
    }
    return [(apply(bones[bone], np.array(points)), colour, width) for bone, points, colour, width in lines] + [
        (apply(bones[bone + side], np.array([0 * UP, length * UP])), colour, width)
        for bone, (length, colour, width) in limbs.items()
        for side in (0, 1)
    ]
