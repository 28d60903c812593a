"""The main window, which shows one workspace at a time."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QFont
from PySide6.QtWidgets import (
    QLabel,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from reloclab.experiments.experimentfile import load_experiment
from reloclab_app import opening, preferences, theme
from reloclab_app.header import Header
from reloclab_app.lab import Lab
from reloclab_app.menus import MenuBar, Menus
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import PRODUCT, choose_file, choose_folder, reporting
from reloclab_app.workspace import Workspace

# The package, icon and tooltip of each. A workspace is imported when it is first shown, to keep the launch quick.
WORKSPACES = {
    "map": ("editor", "pencil-ruler", "Paint a world and set its rules"),
    "watch": ("watch", "eye-outline", "Watch an agent learn"),
    "study": ("study", "chart-line", "Compare methods over many runs"),
}
MESSAGE_MILLISECONDS = 6000
PRESENTING_TEXT_SCALE = 1.3


class _Page(NamedTuple):
    workspace: Workspace
    menus: Menus
    toolbar: QToolBar


class MainWindow(QMainWindow):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.current = ""
        self._pages: dict[str, _Page] = {}
        self._menu_bar = MenuBar()
        self.setMenuBar(self._menu_bar)
        self._make_actions()
        self.header = Header(lab, list(self._tabs.values()), self._gallery)
        self._stack = QStackedWidget()
        column = QVBoxLayout(body := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addWidget(self._stack, 1)
        self.setCentralWidget(body)
        self._status = QLabel(textFormat=Qt.TextFormat.PlainText)
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.statusBar().addWidget(self._status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.application_icon())
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 720)))
        self.restoreGeometry(preferences.recall("geometry", QByteArray()))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)

        self.header.world_chosen.connect(self.open_built_in)
        lab.opened.connect(self._show_name)
        lab.renamed.connect(self._show_name)
        lab.show_requested.connect(self.show_workspace)
        lab.open_requested.connect(self.open_path)
        lab.status_requested.connect(self._say)
        lab.presenting_requested.connect(self._present)
        self._show_name()
        self._menu_bar.fill(self._menus_before, self._menus_after)

    @property
    def workspaces(self) -> list[Workspace]:
        """Those that have been shown so far."""
        return [page.workspace for page in self._pages.values()]

    def show_workspace(self, name: str) -> Workspace:
        page = self._pages.get(name) or self._build(name)
        self._tabs[name].setChecked(True)
        if name != self.current:
            if previous := self._pages.get(self.current):
                previous.workspace.active = False
                previous.workspace.deactivated()
            self.current = name
            self._stack.setCurrentWidget(page.workspace)
            self.header.show_toolbar(page.toolbar)
            self._menu_bar.fill(self._menus_before, page.menus, self._menus_after)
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

    def _make_actions(self) -> None:
        action = partial(make_action, self)
        self._tabs: dict[str, QAction] = {}
        tabs, themes = QActionGroup(self), QActionGroup(self)
        for number, (name, (_, icon, tip)) in enumerate(WORKSPACES.items(), 1):
            tab = action(name.title(), partial(self.show_workspace, name), icon, f"Ctrl+{number}", tip)
            tab.setObjectName(f"{name}_tab")
            tab.setCheckable(True)
            self._tabs[name] = tabs.addAction(tab)
        self._gallery = action("&Gallery…", self._browse, "view-grid-outline", "Ctrl+G", "Browse the built-in worlds")
        self._recent = QMenu("Open &recent", self)
        self._recent.aboutToShow.connect(self._list_recent)
        theme_menu = QMenu("&Theme", self)
        for name in ("system", "light", "dark"):
            choice = action(f"&{name.title()}", partial(self._set_theme, name))
            choice.setCheckable(True)
            choice.setChecked(name == preferences.recall("theme", "system"))
            theme_menu.addAction(themes.addAction(choice))
        self._leave_full_screen = action(
            "Leave full screen", lambda: self.lab.presenting_requested.emit(False), "", "Esc"
        )
        self._leave_full_screen.setEnabled(False)
        self.addAction(self._leave_full_screen)
        self._menus_before: Menus = {
            "File": [
                action("&Open…", self._choose_file, "folder-open-outline", "Ctrl+O"),
                action("Open results &folder…", self._choose_folder),
                self._recent,
                self._gallery,
            ],
            "View": list(self._tabs.values()),
        }
        self._menus_after: Menus = {"File": [action("&Quit", self.close, "", "Ctrl+Q")], "View": [theme_menu]}

    def _build(self, name: str) -> _Page:
        package = f"reloclab_app.{WORKSPACES[name][0]}"
        workspace: Workspace
        if find_spec(package) and find_spec(f"{package}.workspace"):
            workspace = getattr(import_module(f"{package}.workspace"), f"{name.title()}Workspace")(self.lab)
        else:
            workspace = Workspace(self.lab)
        self._stack.addWidget(workspace)
        for key, splitter in _splitters(name, workspace).items():
            splitter.restoreState(preferences.recall(key, QByteArray()))
        workspace.status_changed.connect(self._show_status)
        self.lab.guards.append(workspace.can_replace_world)
        toolbar = self.header.add_toolbar(f"{name.title()} tools", workspace.toolbar())
        self._pages[name] = _Page(workspace, workspace.menus(), toolbar)
        return self._pages[name]

    def _choose_file(self) -> None:
        if path := choose_file(self, "Open", opening.FILTERS):
            self.open_path(path)

    def _choose_folder(self) -> None:
        if path := choose_folder(self, "Open results folder"):
            self.open_path(path)

    def _browse(self) -> None:
        gallery = import_module("reloclab_app.editor.gallery").GalleryDialog(self)
        if gallery.exec() and gallery.chosen:
            self.open_built_in(gallery.chosen)
        gallery.deleteLater()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in preferences.recent():
            self._recent.addAction(
                make_action(self._recent, str(path).replace("&", "&&"), partial(self.open_path, path))
            )
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _set_theme(self, name: str) -> None:
        preferences.remember("theme", name)
        theme.apply(name)

    def _present(self, presenting: bool) -> None:
        self._leave_full_screen.setEnabled(presenting)
        size = QFont().pointSizeF() * PRESENTING_TEXT_SCALE
        for widget in (self._stack, self.statusBar()):
            widget.setStyleSheet(f"* {{ font-size: {size:.1f}pt; }}" if presenting else "")
        full_screen = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full_screen if presenting else self.windowState() & ~full_screen)

    def _say(self, text: str) -> None:
        self.statusBar().showMessage(text, MESSAGE_MILLISECONDS)

    def _show_name(self) -> None:
        self.setWindowTitle(f"{self.lab.name.replace('[*]', '[*][*]')} – {PRODUCT}")

    def _show_status(self) -> None:
        if page := self._pages.get(self.current):
            self._status.setText(page.workspace.status)


def _splitters(name: str, workspace: Workspace) -> dict[str, QSplitter]:
    named = (splitter for splitter in workspace.findChildren(QSplitter) if splitter.objectName())
    return {f"layout/{name}/{splitter.objectName()}": splitter for splitter in named}
