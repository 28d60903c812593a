"""A widget that shows a scene."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from reloclab_app.widgets import theme
from reloclab_app.worlds.bicycle.scene.camera import Camera
from reloclab_app.worlds.bicycle.scene.flat import paint_flat
from reloclab_app.worlds.bicycle.scene.graphics import Graphics
from reloclab_app.worlds.bicycle.scene.scene import Scene
from reloclab_app.worlds.bicycle.scene.sky import DUSK, NOON

FRAME_MILLISECONDS = 32
DEGREES_PER_PIXEL = 0.4
SOFTWARE_PIXELS = 600_000
"""A software driver's time grows with the pixels, so larger pictures are scaled up from this many in all."""


class SceneView(QWidget):
    """Dragging turns the camera, and the wheel zooms."""

    camera_moved = Signal()

    def __init__(self, graphics: Graphics, name: str) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.camera = Camera()
        self.flat = False
        self.pixel_share = 1.0
        self._graphics = graphics
        self._grabbed_at = QPointF()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(150, 150)
        graphics.settled.connect(self.update)

    def covered_width(self, painter: QPainter) -> float:
        """How much of the right side lies under instruments."""
        return 0

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        """Add instruments and captions."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            self._paint_scene(painter, QRectF(self.rect()))
            self.paint_over(painter, QRectF(self.rect()))

    def _paint_scene(self, painter: QPainter, area: QRectF) -> None:
        renderer, daylight = self._graphics.renderer, DUSK if theme.colours().dark else NOON
        if self.scene and (self.flat or self._graphics.problem):
            paint_flat(painter, area, self.scene, self.covered_width(painter))
        elif self.scene is None or renderer is None:
            painter.fillRect(area, QColor(daylight.haze))
        else:
            detail = self.devicePixelRatioF()
            if renderer.in_software:
                detail = min(detail, math.sqrt(self.pixel_share * SOFTWARE_PIXELS / (area.width() * area.height())))
            size = QSize(round(area.width() * detail), round(area.height() * detail))
            painter.drawImage(area, renderer.render(self.scene, self.camera, daylight, size))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        turn, self._grabbed_at = (event.position() - self._grabbed_at) * DEGREES_PER_PIXEL, event.position()
        self.camera.turn(-turn.x(), turn.y())
        self.camera_moved.emit()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom(1.15 ** (event.angleDelta().y() / 120))
        self.camera_moved.emit()
        self.update()
