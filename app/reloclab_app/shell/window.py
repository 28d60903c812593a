"""The main window, which shows one workspace at a time."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFont
from PySide6.QtWidgets import (
    QLabel,
    QMainWindow,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.guide.panel import GuidePanel
from reloclab_app.model.lab import Lab
from reloclab_app.services import preferences
from reloclab_app.shell import last_world, opening
from reloclab_app.shell.commands import Commands
from reloclab_app.shell.header import Header
from reloclab_app.shell.menus import MenuBar, Menus
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import PRODUCT, reporting
from reloclab_app.widgets.workspace import Workspace

# Their packages. A workspace is imported when it is first shown, to keep the launch quick.
WORKSPACES = ("map", "watch", "study")
MESSAGE_MILLISECONDS = 6000
PRESENTING_TEXT_SCALE = 1.3


class Page(NamedTuple):
    workspace: Workspace
    menus: Menus
    toolbar: QToolBar


class MainWindow(QMainWindow):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.current = ""
        self._pages: dict[str, Page] = {}
        self._menu_bar = MenuBar()
        self.setMenuBar(self._menu_bar)
        self.guide = GuidePanel(lab, self)
        self._commands = Commands(self)
        self.header = Header(lab, list(self._commands.tabs.values()), self._commands.gallery)
        self._leave_presenting = make_action(
            self, "Leave full screen", partial(lab.presenting_requested.emit, False), "", "Esc"
        )
        self._leave_presenting.setEnabled(False)
        self.addAction(self._leave_presenting)
        self._stack = QStackedWidget()
        column = QVBoxLayout(body := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addWidget(self.guide)
        column.addWidget(self._stack, 1)
        self.setCentralWidget(body)
        self._status = QLabel(textFormat=Qt.TextFormat.PlainText)
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.statusBar().addWidget(self._status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 720)))
        self.restoreGeometry(preferences.recall("geometry", QByteArray()))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)

        self.header.world_chosen.connect(self.open_built_in)
        lab.opened.connect(self._show_name)
        lab.renamed.connect(self._show_name)
        lab.show_requested.connect(self.show_workspace)
        lab.build_requested.connect(self.page)
        lab.open_requested.connect(self.open_path)
        lab.status_requested.connect(self._say)
        lab.presenting_requested.connect(self._present)
        self._show_name()
        self._menu_bar.fill(self._commands.before, self._commands.after)

    @property
    def workspaces(self) -> list[Workspace]:
        """Those that have been shown so far."""
        return [page.workspace for page in self._pages.values()]

    def page(self, name: str) -> Page:
        return self._pages.get(name) or self._build(name)

    def show_workspace(self, name: str) -> Workspace:
        page = self.page(name)
        self._commands.tabs[name].setChecked(True)
        if name != self.current:
            if previous := self._pages.get(self.current):
                previous.workspace.active = False
                previous.workspace.deactivated()
            self.current = name
            self._stack.setCurrentWidget(page.workspace)
            self.header.show_toolbar(page.toolbar)
            self._menu_bar.fill(self._commands.before, page.menus, self._commands.after)
            page.workspace.setFocus()
            page.workspace.active = True
            page.workspace.activated()
            self._show_status()
        return page.workspace

    def open_built_in(self, name: str) -> bool:
        return self.lab.open_experiment(load_experiment(name), name)

    def open_path(self, path: Path) -> None:
        with reporting(self):
            self.show_workspace(opening.workspace_for(path)).open_path(path)
            preferences.add_recent(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        # A dialog inside the drop would freeze the program that the file came from.
        QTimer.singleShot(0, self, partial(self.open_path, path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(workspace.can_close() for workspace in self.workspaces):
            event.ignore()
            return
        last_world.remember(self.lab)
        preferences.remember("workspace", self.current)
        preferences.remember("geometry", self.saveGeometry())
        for name, page in self._pages.items():
            for key, splitter in _splitters(name, page.workspace).items():
                preferences.remember(key, splitter.saveState())
        self.hide()
        self.shut_down()

    def shut_down(self) -> None:
        self.lab.guards.clear()
        while self._pages:
            self._pages.popitem()[1].workspace.shut_down()

    def _build(self, name: str) -> Page:
        module = import_module(f"reloclab_app.{name}.workspace")
        workspace: Workspace = getattr(module, f"{name.title()}Workspace")(self.lab)
        self._stack.addWidget(workspace)
        for key, splitter in _splitters(name, workspace).items():
            splitter.restoreState(preferences.recall(key, QByteArray()))
        workspace.status_changed.connect(self._show_status)
        self.lab.guards.append(workspace.can_replace_world)
        toolbar = self.header.add_toolbar(f"{name.title()} tools", workspace.toolbar())
        self._pages[name] = Page(workspace, workspace.menus(), toolbar)
        return self._pages[name]

    def _present(self, presenting: bool) -> None:
        self._leave_presenting.setEnabled(presenting)
        if presenting and self.guide.tour is None:
            self.guide.hide()
        size = QFont().pointSizeF() * PRESENTING_TEXT_SCALE
        for widget in (self._stack, self.statusBar()):
            widget.setStyleSheet(f"* {{ font-size: {size:.1f}pt; }}" if presenting else "")
        full_screen = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full_screen if presenting else self.windowState() & ~full_screen)

    def _say(self, text: str) -> None:
        self.statusBar().showMessage(text, MESSAGE_MILLISECONDS)

    def _show_name(self) -> None:
        self.setWindowTitle(f"{self.lab.name.replace('[*]', '[*][*]')}[*] – {PRODUCT}")

    def _show_status(self) -> None:
        if page := self._pages.get(self.current):
            self._status.setText(page.workspace.status)


def _splitters(name: str, workspace: Workspace) -> dict[str, QSplitter]:
    named = (splitter for splitter in workspace.findChildren(QSplitter) if splitter.objectName())
    return {f"layout/{name}/{splitter.objectName()}": splitter for splitter in named}
