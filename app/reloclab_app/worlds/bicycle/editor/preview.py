"""The track in 3D, with a rider who glides along its centre."""

import math
import time

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from reloclab.domains.bicycle.dynamics import UPRIGHT
from reloclab.domains.bicycle.physics import FALLEN_TILT, GRAVITY, SPEED, WHEELBASE
from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.small import button_for
from reloclab_app.worlds.bicycle.scene.camera import Orbit
from reloclab_app.worlds.bicycle.scene.graphics import Graphics
from reloclab_app.worlds.bicycle.scene.pose import Pose
from reloclab_app.worlds.bicycle.scene.scene import Scene
from reloclab_app.worlds.bicycle.scene.scene_view import FRAME_MILLISECONDS, SceneView

GLIDING_SPEED = 2.5 * SPEED
STRAIGHT_METRES = 50.0
_NOTCHES = 200


class Preview(QWidget):
    moved = Signal(float)
    """How far along the rider now is."""

    def __init__(self) -> None:
        super().__init__()
        self.graphics, self.along = Graphics(self), 0.0
        self._world, self._ticked = Bicycle(), 0.0
        self.view = SceneView(self.graphics, "The track in 3D")
        self.view.camera.orbit = Orbit(0, 15, 8)
        self.glide = make_action(
            self, "Glide along the track", self._set_gliding, "play-circle-outline", "Space", "", True
        )
        self.slider, button = QSlider(Qt.Orientation.Horizontal), button_for(self.glide, labelled=False)
        self.slider.setMaximum(_NOTCHES)
        self.slider.setAccessibleName("Place along the track")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.view, 0, 0, 1, 3)
        grid.addWidget(button, 1, 0)
        grid.addWidget(self.slider, 1, 1)
        grid.setColumnMinimumWidth(2, 4)
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.slider.valueChanged.connect(lambda notch: self.go_to(notch / _NOTCHES * self._length))

    def sizeHint(self) -> QSize:
        return QSize(300, 300)

    def show_world(self, world: Bicycle) -> None:
        self._world = world
        self.go_to(self.along)

    def go_to(self, along: float) -> None:
        """The rider leans and steers as a steady turn there would need."""
        world, line = self._world, self._world.centre_line
        self.along = along = along % line.length if line.closed else min(max(along, 0), self._length)
        (x_back, y_back), (x_front, y_front) = line.at(np.array([along, along + WHEELBASE])).tolist()
        heading, bend = float(line.heading(along)), float(line.curvature(along + np.linspace(-0.5, 1.5, 9)).mean())
        lean = min(max(math.atan(SPEED**2 * bend / GRAVITY), -2 * FALLEN_TILT), 2 * FALLEN_TILT)
        state = UPRIGHT._replace(theta=math.atan(WHEELBASE * bend), omega=lean, x_back=x_back, y_back=y_back)
        state = state._replace(x_front=x_front, y_front=y_front, sin_psi=math.sin(heading), cos_psi=math.cos(heading))
        self.view.scene = Scene(Pose(state, along / SPEED), world, along + WHEELBASE, theme.method_colour(1))
        self.view.update()
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(along / self._length * _NOTCHES))
        self.moved.emit(along)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_gliding(False)

    def shut_down(self) -> None:
        self._timer.stop()
        self.graphics.shut_down()

    @property
    def _length(self) -> float:
        return self._world.centre_line.length if self._world.points else STRAIGHT_METRES

    def _set_gliding(self, gliding: bool) -> None:
        self.glide.setChecked(gliding)
        self._ticked = time.monotonic()
        (self._timer.start if gliding else self._timer.stop)()

    def _tick(self) -> None:
        now = time.monotonic()
        seconds, self._ticked = min(now - self._ticked, 0.25), now
        self.go_to((self.along + seconds * GLIDING_SPEED) % self._length)
