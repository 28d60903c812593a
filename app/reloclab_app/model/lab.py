"""What the three workspaces share."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from reloclab.engine.condition import Condition
from reloclab.experiments.experiment import Experiment


class Lab(QObject):
    """The current experiment, whose domain is the current world, and the workspaces' requests to the window."""

    changed = Signal()
    """The experiment was edited."""
    opened = Signal()
    """Another experiment took its place."""
    renamed = Signal()
    show_requested = Signal(str)
    build_requested = Signal(str)
    """Asks for a workspace to exist, without showing it."""
    replay_requested = Signal(object, int)
    status_requested = Signal(str)
    open_requested = Signal(object)
    presenting_requested = Signal(bool)

    def __init__(self, experiment: Experiment, name: str) -> None:
        super().__init__()
        self.experiment = experiment
        self.name = name
        self.path: Path | None = None
        self.guards: list[Callable[[], bool]] = []
        """Each is asked before the experiment is replaced, and may refuse."""

    def set_experiment(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.changed.emit()

    def open_experiment(self, experiment: Experiment, name: str, path: Path | None = None) -> bool:
        """False if the user chose to keep unsaved work."""
        if not all(guard() for guard in self.guards):
            return False
        self.experiment, self.name, self.path = experiment, name, path
        self.opened.emit()
        return True

    def rename(self, name: str, path: Path | None) -> None:
        self.name, self.path = name, path
        self.renamed.emit()

    def show(self, workspace: str) -> None:
        self.show_requested.emit(workspace)

    def replay(self, condition: Condition, run: int) -> None:
        self.show("watch")
        self.replay_requested.emit(condition, run)

    def say(self, text: str) -> None:
        """Show a passing message in the status bar."""
        self.status_requested.emit(text)

    def open_path(self, path: Path) -> None:
        """Hand a file or folder to the workspace that opens its sort."""
        self.open_requested.emit(path)
