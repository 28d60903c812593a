import gc
import threading
from functools import partial
from itertools import islice

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from driving import Dialogs, User, focus
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.running import runner
from reloclab_app.model.lab import Lab
from reloclab_app.shell import application
from reloclab_app.shell.window import MainWindow
from reloclab_app.widgets import theme

QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)


PATIENCE_SECONDS = 300


@pytest.fixture
def qtbot(qtbot, monkeypatch):
    """Its waits are for what must happen, however busy the machine, so only a failure meets the limit."""
    for name in ("waitUntil", "waitSignal"):
        monkeypatch.setattr(qtbot, name, partial(getattr(qtbot, name), timeout=1000 * PATIENCE_SECONDS))
    return qtbot


@pytest.fixture(autouse=True)
def isolated(qapp, tmp_path_factory, monkeypatch):
    """A fresh data folder and the light theme, and no thread left afterwards."""
    monkeypatch.setenv("RELOCLAB_HOME", str(tmp_path_factory.mktemp("home")))
    theme.apply("light")
    before = set(threading.enumerate())
    # As in the product: a collection in a worker thread would destroy widgets there.
    gc.disable()
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    for thread in set(threading.enumerate()) - before:
        # Compiling cannot be interrupted, so the lab leaves it to end by itself. A leaked thread never ends.
        thread.join(PATIENCE_SECONDS)
        assert not thread.is_alive(), f"the thread {thread.name!r} was left running"


@pytest.fixture(autouse=True)
def dialogs(isolated):
    dialogs = Dialogs()
    yield dialogs
    dialogs.timer.stop()
    assert not dialogs.unexpected, "a dialog appeared that the test did not expect"
    assert not dialogs.answers, "a dialog that the test expected did not appear"


@pytest.fixture
def user():
    return User()


@pytest.fixture
def lab():
    return Lab(load_experiment("room-25"), "room-25")


@pytest.fixture
def show(qtbot, dialogs):
    """Shows a widget and gives it the keyboard. Afterwards it is shut down without being asked."""
    shown = []

    def show(widget, size=None):
        shown.append(widget)
        if size:
            widget.resize(*size)
        widget.show()
        assert QTest.qWaitForWindowExposed(widget, 1000 * PATIENCE_SECONDS)
        focus(widget)
        return widget

    yield show
    for widget in shown:
        if hasattr(widget, "shut_down"):
            widget.shut_down()
        widget.hide()
        widget.deleteLater()


@pytest.fixture
def window(lab, show):
    """The main window at 1280×720, before any workspace has been shown."""
    return show(MainWindow(lab), (1280, 720))


@pytest.fixture
def launch(show):
    """Starts the lab as a double-click does, with the test's data folder."""

    def launch(path=None):
        window = show(application.make_window())
        application.resume(window, path)
        return window

    return launch


@pytest.fixture
def stuck_after_three_runs(monkeypatch):
    """Holds a study halfway, as a slow one would be, until it is stopped."""
    grouped = runner.grouped

    def first_three(results, missing, room):
        jobs = grouped(results, missing, room._replace(runs_each=1))
        return islice(jobs, max(3 - results.stored_runs, 0))

    monkeypatch.setattr(runner, "grouped", first_three)
    return lambda: monkeypatch.setattr(runner, "grouped", grouped)
