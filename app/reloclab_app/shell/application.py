"""Starting the application, and carrying on where the user left off."""

import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.model.lab import Lab
from reloclab_app.services import preferences
from reloclab_app.services.collector import Collector
from reloclab_app.services.tasks import favour_the_interface
from reloclab_app.shell.errors import ErrorCatcher
from reloclab_app.shell.preparing import Preparer
from reloclab_app.shell.window import MainWindow
from reloclab_app.widgets import theme
from reloclab_app.widgets.dialogs import reporting

FIRST_WORLD = "first-race"
_PREPARING_AFTER_MILLISECONDS = 5000


class Application(QApplication):
    file_given = Signal(object)
    """macOS hands over a double-clicked file this way, and not as an argument."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_given.emit(Path(event.file()))
        return super().event(event)


def make_application() -> Application:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = Application(["reloclab"])
    application.setDesktopFileName("reloclab")
    application.setWindowIcon(theme.application_icon())
    theme.apply(preferences.recall("theme", "system"))
    application.styleHints().colorSchemeChanged.connect(lambda: theme.apply(preferences.recall("theme", "system")))
    Collector(application)
    favour_the_interface()
    return application


def make_window() -> MainWindow:
    return MainWindow(Lab(load_experiment(FIRST_WORLD), FIRST_WORLD))


def resume(window: MainWindow, path: Path | None = None) -> None:
    """Open the given file, or offer work that a crash left, or else carry on where the user left off."""
    if path:
        window.open_path(path)
    elif not window.keeper.offer_recovery():
        window.keeper.carry_on()
    if not window.current:
        window.show_workspace("watch")


def catch_errors(window: MainWindow) -> None:
    ErrorCatcher(window, window.lab.say, partial(window.keeper.keep_now, with_run=False)).install()


def run(path: Path | None, load_plugins: Callable[[], list[str]]) -> int:
    application = make_application()
    window = make_window()
    catch_errors(window)
    preparer, given = Preparer(application), [path]
    application.file_given.connect(given.append)

    def start() -> None:
        with reporting(window):
            for warning in load_plugins():
                window.lab.say(warning)
        resume(window, given[-1])
        application.file_given.connect(window.open_path)
        QTimer.singleShot(_PREPARING_AFTER_MILLISECONDS, preparer, preparer.start_if_needed)

    def log_out(*_: object) -> None:
        window.keeper.keep_now()
        application.exit()

    application.commitDataRequest.connect(lambda _: window.keeper.keep_now())
    signal.signal(signal.SIGINT, lambda *_: window.close())
    for ending in {"SIGTERM", "SIGHUP"} & set(signal.Signals.__members__):
        # A handler can run in the middle of anything, so it only asks.
        signal.signal(signal.Signals[ending], lambda *_: QTimer.singleShot(0, window, log_out))
    window.show()
    # The frame is drawn before the first workspace is imported.
    application.processEvents()
    QTimer.singleShot(0, window, start)
    status = application.exec()
    preparer.shut_down()
    window.shut_down()
    return status
