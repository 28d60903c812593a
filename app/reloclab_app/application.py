"""The running application: its start, and its garbage collection."""

import gc
import signal
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app import opening, preferences, theme
from reloclab_app.lab import Lab
from reloclab_app.mishaps import Mishaps
from reloclab_app.window import WORKSPACES, MainWindow
from reloclab_resources import built_in

FIRST_WORLD = "room-25"
COLLECTION_MILLISECONDS = 500


def make_application() -> QApplication:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["reloclab"])
    application.setDesktopFileName("reloclab")
    application.setWindowIcon(theme.application_icon())
    theme.apply(preferences.recall("theme", "system"))
    application.styleHints().colorSchemeChanged.connect(lambda: theme.apply(preferences.recall("theme", "system")))
    # Left to itself, Python collects in whichever thread is running, and a widget destroyed there crashes Qt.
    gc.disable()
    collector = QTimer(application, interval=COLLECTION_MILLISECONDS)
    collector.timeout.connect(_collect)
    collector.start()
    return application


def make_window() -> MainWindow:
    world = preferences.recall("world", "")
    name = world if world in built_in("experiments") else FIRST_WORLD
    return MainWindow(Lab(load_experiment(name), name))


def resume(window: MainWindow, path: Path | None = None) -> None:
    """Open the given file, or else carry on where the user left off."""
    last = Path(preferences.recall("world", ""))
    if path:
        window.open_path(path)
    elif last.is_absolute():
        # A file that has since gone, or been damaged, is no reason to greet the user with an error.
        with suppress(InputError, OSError):
            if last.exists():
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


def _collect() -> None:
    due = [generation for generation in range(3) if gc.get_count()[generation] > gc.get_threshold()[generation]]
    if due:
        gc.collect(due[-1])
