"""The main window, which shows one workspace at a time, with the notes beside it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFont
from PySide6.QtWidgets import QLabel, QMainWindow, QSizePolicy, QSplitter, QVBoxLayout, QWidget

from reloclab_app.guide.panel import GuidePanel
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services import preferences
from reloclab_app.services.tasks import refusals
from reloclab_app.shell.commands import Commands
from reloclab_app.shell.header import Header
from reloclab_app.shell.keeping import Keeper
from reloclab_app.shell.menus import MenuBar
from reloclab_app.shell.notes import NotesPanel
from reloclab_app.shell.opening import Opener
from reloclab_app.shell.pages import WORKSPACES, Pages
from reloclab_app.shell.saving import Saver
from reloclab_app.widgets import theme
from reloclab_app.widgets.dialogs import PRODUCT, show_error
from reloclab_app.widgets.focus import ShortcutPasser
from reloclab_app.widgets.workspace import Workspace

MESSAGE_MILLISECONDS = 6000
LARGE_TEXT_SCALE = 1.3


class MainWindow(QMainWindow):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.pages, self.notes, self.guide = Pages(lab), NotesPanel(lab), GuidePanel(lab, self)
        self.opener = Opener(lab, self.pages, self)
        self.saver = Saver(lab, self.pages, self, self.view_state)
        self.keeper = Keeper(lab, self.saver, self.opener, self)
        self.commands = Commands(self, lab, self.pages, self.opener, self.saver, self.guide)
        self.header = Header(lab, list(self.commands.tabs.values()), self.commands.gallery)
        self._menu_bar = MenuBar([self.commands.notes, self.commands.large_text, self.commands.full_screen])
        self._status = QLabel(textFormat=Qt.TextFormat.PlainText)
        self._lay_out()
        self._connect()
        self._show_name()
        self._show_commands()

    @property
    def current(self) -> str:
        return self.pages.current

    def show_workspace(self, name: str) -> Workspace:
        return self.pages.show_workspace(name)

    def open_built_in(self, name: str) -> bool:
        return self.opener.open_built_in(name)

    def open_path(self, path: Path) -> None:
        self.opener.open_path(path)

    def view_state(self) -> ViewState:
        own = {"notes": self.commands.notes.isChecked(), "large_text": self.commands.large_text.isChecked()}
        return own | self.pages.view_state()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        # A dialog inside the drop would freeze the program that the file came from.
        QTimer.singleShot(0, self, partial(self.open_path, path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (all(each.can_close() for each in self.pages.built.values()) and self.saver.can_let_go()):
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        self.pages.remember_layout()
        self.hide()
        self.keeper.leave()
        self.shut_down()

    def shut_down(self) -> None:
        if not self.lab.signalsBlocked():
            refusals.reported.disconnect(self._show_refusal)
        # An undo stack signals as it is destroyed.
        for source in (self.lab, self.lab.history):
            source.blockSignals(True)
        self.lab.guards.clear()
        for owner in (self.opener.tasks, self.saver.tasks, self.keeper, self.pages):
            owner.shut_down()

    def _lay_out(self) -> None:
        self.setMenuBar(self._menu_bar)
        self._body = QSplitter(childrenCollapsible=False)
        self._body.addWidget(self.notes)
        self._body.addWidget(self.pages)
        self._body.setStretchFactor(1, 1)
        self.notes.hide()
        column = QVBoxLayout(whole := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addWidget(self.guide)
        column.addWidget(self._body, 1)
        self.setCentralWidget(whole)
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.statusBar().addWidget(self._status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 720)))
        if self.height() < 720:  # Its title bar would push its foot under the task bar.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(preferences.recall("geometry", QByteArray()))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)

    def _connect(self) -> None:
        lab, commands = self.lab, self.commands
        lab.guards.append(self.saver.can_let_go)
        lab.save = self.saver.save
        for signal in (lab.opened, lab.renamed, lab.unsaved_changed):
            signal.connect(self._show_name)
        lab.view_requested.connect(self._take_up_view)
        lab.show_requested.connect(self.show_workspace)
        lab.open_requested.connect(self.open_path)
        lab.status_requested.connect(self._say)
        refusals.reported.connect(self._show_refusal)
        self.header.world_chosen.connect(self.open_built_in)
        self.pages.commands_changed.connect(self._show_commands)
        self.pages.status_changed.connect(self._show_status)
        commands.theme_chosen.connect(self._apply_theme)
        commands.notes.toggled.connect(self._show_notes)
        commands.large_text.toggled.connect(self._size_text)
        commands.full_screen.toggled.connect(self._fill_screen)
        self.addAction(commands.leave_full_screen)
        ShortcutPasser(self)

    def _take_up_view(self) -> None:
        view, commands = self.lab.view, self.commands
        commands.notes.setChecked(taken(view, "notes", bool(self.lab.notes)))
        commands.large_text.setChecked(taken(view, "large_text", commands.large_text.isChecked()))
        wanted = taken(view, "workspace", "")
        if wanted in WORKSPACES and wanted != self.current:
            # The workspace that is being left need not start on the new experiment.
            self.pages.leave()
        self.pages.take_up_view()
        if wanted in WORKSPACES:
            self.show_workspace(wanted)

    def _show_notes(self, shown: bool) -> None:
        self.notes.setVisible(shown)
        side = round(self.width() * 0.23)
        self._body.setSizes([side, self.width() - side])

    def _fill_screen(self, filling: bool) -> None:
        self.commands.leave_full_screen.setEnabled(filling)
        if filling and self.guide.tour is None:
            self.guide.hide()
        self._size_text()
        full_screen = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full_screen if filling else self.windowState() & ~full_screen)

    def _apply_theme(self, name: str) -> None:
        # Beneath the large text's own style sheet, a change of theme takes ten times as long.
        self._body.setStyleSheet("")
        theme.apply(name)
        self._size_text()

    def _size_text(self) -> None:
        large = self.commands.large_text.isChecked() or self.commands.full_screen.isChecked()
        sheet = f"* {{ font-size: {QFont().pointSizeF() * LARGE_TEXT_SCALE:.1f}pt; }}" if large else ""
        for widget in (self._body, self.statusBar()):
            if widget.styleSheet() != sheet:
                widget.setStyleSheet(sheet)

    def _say(self, text: str) -> None:
        self.statusBar().showMessage(text, MESSAGE_MILLISECONDS)

    def _show_refusal(self, error: Exception) -> None:
        show_error(self, error)

    def _show_name(self) -> None:
        self.setWindowTitle(f"{self.lab.title.replace('[*]', '[*][*]')}[*] – {PRODUCT}")
        self.setWindowModified(bool(self.lab.unsaved))

    def _show_commands(self) -> None:
        commands, workspace = self.commands, self.pages.shown
        self._menu_bar.fill(commands.before, workspace.menus() if workspace else {}, commands.after)
        if workspace:
            commands.tabs[self.current].setChecked(True)
            tools = [*commands.tools_before(self.current), *workspace.toolbar()]
            self.header.show_tools(f"{self.current.title()} tools", tools)

    def _show_status(self) -> None:
        if workspace := self.pages.shown:
            self._status.setText(workspace.status)
