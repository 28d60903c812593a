"""Getting OpenGL ready in the background, or finding out why it cannot be had."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QGuiApplication, QOffscreenSurface

from reloclab.domains.bicycle.dynamics import UPRIGHT
from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.worlds.bicycle.scene.camera import Camera
from reloclab_app.worlds.bicycle.scene.pose import Pose
from reloclab_app.worlds.bicycle.scene.scene import Scene
from reloclab_app.worlds.bicycle.scene.sky import NOON

if TYPE_CHECKING:
    from reloclab_app.worlds.bicycle.scene.renderer import Renderer


class Graphics(QObject):
    """Until `settled` is emitted there is neither a renderer nor a problem."""

    settled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.renderer: Renderer | None = None
        self.problem = ""
        self._tasks = Tasks(self)
        if (platform := QGuiApplication.platformName()) in ("offscreen", "minimal"):
            self.problem = f"Qt's {platform} platform has no OpenGL"
            return
        self._surface = QOffscreenSurface()
        self._surface.create()
        self._tasks.start(self._prepare, self._adopt, self._give_up)

    def shut_down(self) -> None:
        self._tasks.shut_down()

    def _prepare(self, task: Task) -> "Renderer":
        from reloclab_app.worlds.bicycle.scene.renderer import Renderer

        # A software driver takes some tenths of a second to compile its shaders, at their first use.
        renderer, pose = Renderer(self._surface), Pose(UPRIGHT)
        renderer.render(Scene(pose, Bicycle(), 0, "#000000", ghost=pose), Camera(), NOON, QSize(64, 64))
        renderer.hand_over(self.thread())
        return renderer

    def _adopt(self, renderer: "Renderer") -> None:
        self.renderer = renderer
        self.settled.emit()

    def _give_up(self, error: Exception) -> None:
        known = type(error) is RuntimeError
        self.problem = str(error) if known else f"the OpenGL library could not be used ({error})"
        self.settled.emit()
