"""What the window asks of Map, Watch and Study."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from reloclab.errors import InputError
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState
from reloclab_app.services.tasks import Tasks
from reloclab_app.widgets.actions import make_action


class Workspace(QWidget):
    """Built when it is first shown. Its menus, toolbar and shortcuts are live only while it is shown."""

    status_changed = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.tasks = Tasks(self)
        self.action = partial(make_action, self)
        self.status = ""
        self.active = False

    def set_status(self, text: str) -> None:
        if text != self.status:
            self.status = text
            self.status_changed.emit()

    def menus(self) -> Mapping[str, Sequence[QAction | QMenu | None]]:
        """Entries by the title of their menu. None is a separator."""
        return {}

    def toolbar(self) -> Sequence[QAction | QMenu | QWidget | None]:
        return []

    def activated(self) -> None:
        """The workspace has come to the front."""

    def deactivated(self) -> None:
        """Another workspace has come to the front."""

    def view_state(self) -> ViewState:
        """What a lesson keeps of how it is set up."""
        return {}

    def set_view_state(self, state: ViewState) -> None:
        """Called once the experiment is open. Any entry may be missing or wrong."""

    def open_path(self, path: Path) -> None:
        raise InputError(f"{path}: this sort of file cannot be opened here")

    def can_replace_world(self) -> bool:
        """Asked before another experiment is opened."""
        return True

    def can_close(self) -> bool:
        return True

    def keep_work(self) -> None:
        """Put unsaved work where it can be recovered, after an unexpected error."""

    def shut_down(self) -> None:
        self.tasks.shut_down()
