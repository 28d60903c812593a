"""The three workspaces, of which one is on show."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import QByteArray, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget

from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services import preferences
from reloclab_app.widgets.workspace import Workspace

# Their packages. A workspace is imported when it is first shown, to keep the launch quick.
WORKSPACES = ("map", "watch", "study")


class Pages(QStackedWidget):
    commands_changed = Signal()
    """Another workspace is on show, or this one has other menus."""
    status_changed = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.built: dict[str, Workspace] = {}
        self.current = ""

    @property
    def shown(self) -> Workspace | None:
        return self.built.get(self.current)

    def workspace(self, name: str) -> Workspace:
        return self.built.get(name) or self._build(name)

    def show_workspace(self, name: str) -> Workspace:
        workspace = self.workspace(name)
        if name != self.current:
            self.leave()
            self.current = name
            self.setCurrentWidget(workspace)
            workspace.setFocus()
            workspace.active = True
            workspace.activated()
        self.commands_changed.emit()
        self.status_changed.emit()
        return workspace

    def leave(self) -> None:
        if previous := self.shown:
            previous.active = False
            previous.deactivated()
        self.current = ""

    def view_state(self) -> ViewState:
        """A workspace that has not been shown keeps the state that came with the lesson."""
        states = {name: taken(self._lab.view, name, ViewState()) for name in WORKSPACES}
        states |= {name: workspace.view_state() for name, workspace in self.built.items()}
        return {"workspace": self.current, **{name: state for name, state in states.items() if state}}

    def take_up_view(self) -> None:
        for name, workspace in self.built.items():
            workspace.set_view_state(taken(self._lab.view, name, ViewState()))

    def remember_layout(self) -> None:
        for name in self.built:
            for key, splitter in self._splitters(name).items():
                preferences.remember(key, splitter.saveState())

    def shut_down(self) -> None:
        while self.built:
            self.built.popitem()[1].shut_down()

    def _build(self, name: str) -> Workspace:
        module = import_module(f"reloclab_app.{name}.workspace")
        workspace: Workspace = getattr(module, f"{name.title()}Workspace")(self._lab)
        self.built[name] = workspace
        self.addWidget(workspace)
        for key, splitter in self._splitters(name).items():
            splitter.restoreState(preferences.recall(key, QByteArray()))
        workspace.status_changed.connect(self.status_changed)
        workspace.commands_changed.connect(partial(self._pass_on, name))
        workspace.set_view_state(taken(self._lab.view, name, ViewState()))
        return workspace

    def _pass_on(self, name: str) -> None:
        if name == self.current:
            self.commands_changed.emit()

    def _splitters(self, name: str) -> dict[str, QSplitter]:
        named = (splitter for splitter in self.built[name].findChildren(QSplitter) if splitter.objectName())
        return {f"layout/{name}/{splitter.objectName()}": splitter for splitter in named}
