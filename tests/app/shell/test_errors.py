import faulthandler
import sys
import threading
from types import FunctionType

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from reloclab_app.services import preferences
from reloclab_app.shell import application, errors


@pytest.fixture
def guarded(window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(faulthandler, "enable", lambda file: None)
    monkeypatch.setattr(errors.log, "handlers", [])
    application.catch_errors(window)
    yield window
    errors.log.handlers[0].close()


def fail_in_a_plugin():
    raise RuntimeError("the <b>gears</b> slipped")


fail = FunctionType(fail_in_a_plugin.__code__, {"__name__": "reloclab_app.gears"})


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("provoke", [lambda: QTimer.singleShot(0, fail), lambda: threading.Thread(target=fail).start()])
def test_an_unexpected_error_is_logged_and_shown_once_and_work_is_kept(guarded, dialogs, user, qtbot, provoke):
    guarded.lab.set_notes("an answer")

    def copy_and_continue(dialog):
        buttons = {button.text(): button for button in dialog.findChildren(QPushButton)}
        user.click(buttons["Copy details"])
        user.click(buttons["Continue"])

    dialogs.handle(copy_and_continue)
    provoke()
    qtbot.waitUntil(lambda: not dialogs.answers)
    assert "RuntimeError: the <b>gears</b> slipped" in QApplication.clipboard().text()
    provoke()
    qtbot.waitUntil(lambda: "again" in guarded.statusBar().currentMessage())
    assert preferences.log_path().read_text(encoding="utf-8").count("Traceback") == 1
    (copy,) = preferences.data_folder().glob("recovery/*/unsaved *")
    assert "an answer" in copy.read_text(encoding="utf-8") and guarded.isVisible()


@pytest.mark.qt_no_exception_capture
def test_an_error_in_a_users_code_shows_their_line(guarded, dialogs, qtbot):
    dialogs.press()
    QTimer.singleShot(0, fail_in_a_plugin)
    qtbot.waitUntil(lambda: bool(dialogs.messages))
    assert "test_errors.py, line " in dialogs.messages[0] and "raise RuntimeError" in dialogs.messages[0]
