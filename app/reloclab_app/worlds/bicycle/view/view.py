"""One rider's picture, with its gauges."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from reloclab_app.widgets import theme
from reloclab_app.worlds.bicycle.scene.camera import Camera
from reloclab_app.worlds.bicycle.scene.flat import paint_flat
from reloclab_app.worlds.bicycle.scene.graphics import Graphics
from reloclab_app.worlds.bicycle.scene.scene import GHOST, Scene
from reloclab_app.worlds.bicycle.scene.scenery import DUSK, NOON
from reloclab_app.worlds.bicycle.view import gauges
from reloclab_app.worlds.bicycle.view.ride import Playhead

DEGREES_PER_PIXEL = 0.4
# A software driver's time grows with the pixels, so a larger picture is scaled up from this many.
SOFTWARE_PIXELS = 600_000


class RideView(QWidget):
    """Dragging turns the camera, and the wheel zooms."""

    camera_moved = Signal()

    def __init__(self, graphics: Graphics, playhead: Playhead, name: str) -> None:
        super().__init__()
        self.playhead = playhead
        self.camera = Camera()
        self.jersey = theme.method_colour(0)
        self.caption = ""
        self.moving = False
        self.flat = False
        self.gauges_in_full = True
        self._graphics = graphics
        self._grabbed_at = QPointF()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(150, 150)
        graphics.settled.connect(self.update)

    @property
    def scene(self) -> Scene:
        return self.playhead.scene(self.jersey, self.moving)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            area, ride, moment = QRectF(self.rect()), self.playhead.ride, self.playhead.moment
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            self._paint_scene(painter, area)
            area.adjust(gauges.MARGIN, gauges.MARGIN, -gauges.MARGIN, -gauges.MARGIN)
            gauges.paint_gauges(painter, area, ride, moment, self.gauges_in_full)
            area.setBottom(area.bottom() - gauges.paint_caption(painter, area, self.caption))
            ended = self.playhead.arrived and ride.ending
            colour = (gauges.DANGER if ride.failed else gauges.CALM) if ended else QColor(GHOST)
            gauges.paint_caption(painter, area, ride.event(moment), colour, bold=True)

    def _paint_scene(self, painter: QPainter, area: QRectF) -> None:
        renderer, daylight = self._graphics.renderer, DUSK if theme.colours().dark else NOON
        if self.flat or self._graphics.problem:
            paint_flat(painter, area, self.scene)
        elif renderer is None:
            painter.fillRect(area, QColor(daylight.haze))
        else:
            detail = self.devicePixelRatioF()
            if renderer.in_software:
                detail = min(detail, math.sqrt(SOFTWARE_PIXELS / (area.width() * area.height())))
            size = QSize(round(area.width() * detail), round(area.height() * detail))
            painter.drawImage(area, renderer.render(self.scene, self.camera, daylight, size))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        turn, self._grabbed_at = (event.position() - self._grabbed_at) * DEGREES_PER_PIXEL, event.position()
        self.camera.turn(-turn.x(), turn.y())
        self.camera_moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom(1.15 ** (event.angleDelta().y() / 120))
        self.camera_moved.emit()
