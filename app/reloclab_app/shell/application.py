"""Starting the application, and carrying on where the user left off."""

import signal
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from reloclab.errors import InputError
from reloclab_app.model import recovery
from reloclab_app.services import preferences
from reloclab_app.services.collector import Collector
from reloclab_app.shell import last_world, opening
from reloclab_app.shell.errors import Mishaps
from reloclab_app.shell.window import WORKSPACES, MainWindow
from reloclab_app.widgets import theme


def make_application() -> QApplication:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["reloclab"])
    application.setDesktopFileName("reloclab")
    application.setWindowIcon(theme.application_icon())
    theme.apply(preferences.recall("theme", "system"))
    application.styleHints().colorSchemeChanged.connect(lambda: theme.apply(preferences.recall("theme", "system")))
    Collector(application)
    return application


def make_window() -> MainWindow:
    return MainWindow(last_world.make_lab())


def resume(window: MainWindow, path: Path | None = None) -> None:
    """Open the given file, or offer work that a crash left, or else carry on where the user left off."""
    if path:
        window.open_path(path)
    elif recovery.pending():
        window.show_workspace("map")
        return
    elif last := last_world.file():
        # A file that has since been damaged is no reason to greet the user with an error.
        with suppress(InputError, OSError):
            window.show_workspace(opening.workspace_for(last)).open_path(last)
    if not (path and window.current):
        workspace = preferences.recall("workspace", "")
        window.show_workspace(workspace if workspace in WORKSPACES else "watch")


def run(path: Path | None) -> int:
    application = make_application()
    window = make_window()
    Mishaps(window).install()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    # The frame is drawn before the first workspace is imported.
    application.processEvents()
    QTimer.singleShot(0, window, lambda: resume(window, path))
    status = application.exec()
    window.shut_down()
    return status
