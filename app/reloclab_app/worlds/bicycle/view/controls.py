"""The row of controls under the picture."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.small import button_for
from reloclab_app.worlds.bicycle.scene.camera import ORBITS
from reloclab_app.worlds.bicycle.view.timeline import Timeline

FLAT = "2D"


class Controls(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.timeline = Timeline()
        self.replay = make_action(self, "Replay the episode", tip="Play or pause the episode on the timeline")
        self.real_time = self._switch("Real time", "timer-outline", "6")
        self.slow_motion = self._switch("Slow motion", "snail", "7")
        self.values = self._switch("What it has learnt", "brain", "8")
        self.small_map = self._switch("Small map", "map-outline", "9")
        self.readings = self._switch("What the learner sees and does", "gauge", "0")
        self.layers = {"values": self.values, "map": self.small_map, "readings": self.readings}
        self.small_map.setChecked(True)
        names = [*ORBITS, FLAT]
        self.cameras = {name: self._switch(f"{name} view", "", str(key)) for key, name in enumerate(names, 1)}
        for actions in ((self.real_time, self.slow_motion), self.cameras.values()):
            group = QActionGroup(self)
            for action in actions:
                group.addAction(action)
        self.real_time.setChecked(True)
        self.camera = Chooser({name: name for name in names})
        self.camera.setObjectName("camera")
        self.camera.setAccessibleName("Camera")
        self.camera.setToolTip("The camera. Drag the picture to turn it, and use the wheel to zoom.")
        self.camera.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.camera.activated.connect(lambda: self.cameras[self.camera.value()].trigger())

        row = QHBoxLayout(self)
        row.setContentsMargins(6, 3, 6, 3)
        row.setSpacing(3)
        row.addWidget(_button(self.replay))
        row.addWidget(self.timeline, 1)
        for widget in (*map(_button, (self.real_time, self.slow_motion)), self.camera):
            row.addWidget(widget)
        for action in self.layers.values():
            row.addWidget(_button(action))
        self._playing: bool | None = None
        self.show_playing(False)

    def show_playing(self, playing: bool) -> None:
        if playing != self._playing:
            self._playing = playing
            self.replay.setIcon(theme.icon("pause-circle-outline" if playing else "play-circle-outline"))

    def show_camera(self, name: str) -> None:
        self.cameras[name].setChecked(True)
        self.camera.set_value(name)

    def menu(self) -> list[QAction | None]:
        return [*self.cameras.values(), None, self.real_time, self.slow_motion, None, *self.layers.values()]

    def _switch(self, text: str, icon: str, key: str) -> QAction:
        action = make_action(self, text, icon=icon, shortcut=key, checkable=True)
        self.addAction(action)
        return action


def _button(action: QAction) -> QToolButton:
    button = button_for(action, labelled=False)
    button.setObjectName(action.text().lower().replace(" ", "_"))
    button.setIconSize(button.iconSize() * 1.25)
    return button
