"""Unexpected errors: the log, keeping the user's work, and a dialog with details to copy."""

import faulthandler
import logging
import platform
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType

import PySide6
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from reloclab.compiling.mistakes import blame
from reloclab.errors import InputError
from reloclab.version import __version__
from reloclab_app.services import preferences
from reloclab_app.widgets.dialogs import PRODUCT, show_error
from reloclab_app.widgets.labels import label

LOG_BYTES = 2**20

log = logging.getLogger("reloclab")


def versions() -> str:
    return (
        f"{PRODUCT} {__version__}, Python {platform.python_version()}, Qt {PySide6.__version__}, {platform.platform()}"
    )


class ErrorCatcher(QObject):
    """Catches what nothing else did, in any thread."""

    _raised = Signal(object)

    def __init__(self, window: QWidget, say: Callable[[str], None], keep_work: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._say, self._keep_work = window, say, keep_work
        self._seen: set[str] = set()
        self._explained = ""
        self._dialog: ErrorDialog | None = None
        # Queued, because the error may come from another thread or from the middle of painting.
        self._raised.connect(self._handle, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._catch
        threading.excepthook = lambda raised: self._raised.emit(raised.exc_value)
        with suppress(OSError):
            log.addHandler(handler := RotatingFileHandler(preferences.log_path(), "a", LOG_BYTES, 1, "utf-8"))
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            assert handler.stream
            faulthandler.enable(handler.stream)

    def _catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        self._raised.emit(error.with_traceback(trace))

    def _handle(self, error: BaseException) -> None:
        # An error in a timer or in painting comes back many times a second.
        place = "".join(traceback.format_tb(error.__traceback__))
        if isinstance(error, Exception) and (mistake := error if isinstance(error, InputError) else blame(error)):
            self._explain(mistake)
            return
        if place in self._seen:
            self._say(f"The same unexpected error came again: {error}")
            return
        self._seen.add(place)
        details = f"{versions()}\n{''.join(traceback.format_exception(error))}"
        log.error(details)
        if sys.stderr:
            print(details, file=sys.stderr)
        try:
            self._keep_work()
        except Exception:
            log.exception("The work could not be kept.")
        if self._dialog is None:
            self._dialog = ErrorDialog(self._window)
        self._dialog.details.appendPlainText(details)
        self._dialog.open()

    def _explain(self, error: Exception) -> None:
        """Bad input, or a mistake in a plugin, which is no fault of the lab's."""
        if str(error) == self._explained:
            self._say(str(error).partition("\n")[0])
        else:
            self._explained = str(error)
            show_error(self._window, error)


class ErrorDialog(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle(PRODUCT)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details of the error")
        self.details.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        buttons = QDialogButtonBox()
        buttons.addButton("Continue", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        copy = buttons.addButton("Copy details", QDialogButtonBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(self.details.toPlainText()))
        buttons.accepted.connect(self.accept)
        layout = QVBoxLayout(self)
        layout.addWidget(label("Something went wrong", "title"))
        layout.addWidget(
            label(
                "This is a fault in Relocation Lab. Your work is still open, so you can save it or carry on. "
                f"Please send these details with a report. They are also in {preferences.log_path()}."
            )
        )
        layout.addWidget(self.details, 1)
        layout.addWidget(buttons)
        self.resize(680, 400)
