"""One choice of camera for all of the stage's pictures."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.worlds.bicycle.scene.camera import Orbit
from reloclab_app.worlds.bicycle.scene.scene_view import SceneView
from reloclab_app.worlds.bicycle.view.controls import FLAT, Controls


class Cameras(QObject):
    def __init__(self, views: Sequence[SceneView], controls: Controls) -> None:
        super().__init__(controls)
        self._views, self._controls = views, controls
        for name, action in controls.cameras.items():
            action.triggered.connect(lambda _, name=name: self.choose(name))
        for view in views:
            view.camera_moved.connect(partial(self._copy, view))
        self.choose("Chase")

    def choose(self, name: str) -> None:
        for view in self._views:
            view.flat = name == FLAT
            if not view.flat:
                view.camera.choose(name)
            view.update()
        self._controls.show_camera(name)

    def keep_flat(self) -> None:
        self.choose(FLAT)
        self._controls.camera.setEnabled(False)
        for action in self._controls.cameras.values():
            action.setEnabled(False)

    def view_state(self) -> ViewState:
        return {"camera": self._controls.camera.value(), "orbit": [float(each) for each in self._views[0].camera.orbit]}

    def set_view_state(self, state: ViewState) -> None:
        wanted = taken(state, "camera", "Chase").lower()
        for name, action in self._controls.cameras.items():
            if name.lower() == wanted and action.isEnabled():
                self.choose(name)
        given = dict(zip(Orbit._fields, taken(state, "orbit", list[float]()), strict=False))
        for view in self._views:
            now = view.camera.orbit._asdict()
            view.camera.place(Orbit(*(taken(given, key, float(value)) for key, value in now.items())))

    def _copy(self, source: SceneView) -> None:
        if not source.flat:
            for view in self._views:
                view.camera.name, view.camera.orbit = source.camera.name, source.camera.orbit
                view.update()
            self._controls.show_camera(source.camera.name)
