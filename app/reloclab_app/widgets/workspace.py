"""What the window asks of Map, Watch and Study."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from reloclab.errors import InputError
from reloclab.experiments.watching.savedrun import SavedRun
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState
from reloclab_app.services.tasks import Tasks
from reloclab_app.widgets.actions import make_action


class Workspace(QWidget):
    """Built when it is first shown. Its menus, toolbar and shortcuts are live only while it is shown."""

    status_changed = Signal()
    commands_changed = Signal()
    """`menus` and `toolbar` would now give other entries."""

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
        """Called after each opening, with nothing if no lesson was opened. Any entry may be missing or wrong."""

    def cancel_gesture(self) -> bool:
        """Drop a stroke or drag that is under way, and say whether there was one. Undo tries this first."""
        return False

    def open_path(self, path: Path) -> None:
        raise InputError(f"{path}: this cannot be opened here")

    def packed_run(self, most_bytes: float) -> SavedRun | None:
        """The run that is under way here, if its state is no larger than this."""
        return None

    def rehearse(self) -> None:
        """For `--prepare`: start whatever would compile only after a click."""

    def can_close(self) -> bool:
        """The window itself asks about unsaved work."""
        return True

    def shut_down(self) -> None:
        self.tasks.shut_down()
