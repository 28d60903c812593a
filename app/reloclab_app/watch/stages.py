"""The stages, one for each kind of world that has been watched, and the menu of the current one's layers."""

from PySide6.QtWidgets import QMenu, QStackedWidget, QVBoxLayout

from reloclab_app.model.lab import Lab
from reloclab_app.watch.controls import Controls
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import add_entries
from reloclab_app.widgets.placeholder import Placeholder
from reloclab_app.worlds.registry import views_of
from reloclab_app.worlds.stage import Stage


class Stages(QStackedWidget):
    def __init__(self, lab: Lab, controls: Controls) -> None:
        super().__init__()
        self._lab, self._controls = lab, controls
        self.current = controls.stage
        self.nothing = Placeholder("eye-off-outline", "Nothing to watch yet", "")
        QVBoxLayout(self.current).addWidget(self.nothing)
        self.addWidget(self.current)
        self._made = {"": self.current}
        self.layers = QMenu("&Layers", self, toolTipsVisible=True)
        self.layers.setObjectName("layers")
        self.layers.setIcon(theme.icon("layers-outline"))

    def use(self, kind: str) -> Stage:
        """With no kind, the stage that shows nothing."""
        if kind not in self._made:
            stage = self._made[kind] = views_of(kind).stage(self._lab)
            controls = self._controls
            stage.probe_changed.connect(controls.probe_again)
            stage.action_chosen.connect(controls.take_step)
            stage.speed_requested.connect(controls.speed.set_speed)
            stage.pause_requested.connect(controls.pause)
            stage.play_requested.connect(controls.start)
            self.addWidget(stage)
        if self.current is not self._made[kind]:
            self.current = self._made[kind]
            self.setCurrentWidget(self.current)
            self.layers.clear()
            add_entries(self.layers, self.current.view_actions())
            self.layers.menuAction().setEnabled(not self.layers.isEmpty())
            self.current.setFocus()
        return self.current

    def shut_down(self) -> None:
        for stage in self._made.values():
            stage.shut_down()
