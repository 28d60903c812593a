"""`reloclab-app --self-check`: tries each part of an installation, and reports."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QApplication

from reloclab.engine.run import Run
from reloclab_app import application, preferences
from reloclab_app.mishaps import versions
from reloclab_app.window import WORKSPACES, MainWindow

WORLDS = ("room-25", "paper-bicycle")


def self_check() -> int:
    """0 if all is well. The report is also written to a file, since a window's program has no console on Windows."""
    report = preferences.data_folder() / "self-check.txt"
    raised: list[BaseException] = []
    sys.excepthook = lambda kind, error, trace: raised.append(error)
    lines = [versions()]
    with tempfile.TemporaryDirectory() as home:
        # The user's own preferences and recovered work are left alone.
        os.environ["RELOCLAB_HOME"] = home
        application.make_application()
        window = application.make_window()
        window.show()
        for title, check in _checks(window).items():
            earlier = len(raised)
            try:
                outcome = check()
            except Exception as error:
                raised.append(error)
            failures = "".join(line for error in raised[earlier:] for line in traceback.format_exception(error))
            lines.append(f"FAILED  {title}\n{failures}" if failures else f"ok      {title}: {outcome}")
        window.shut_down()
    text = "\n".join([*lines, "The self-check failed." if raised else "The self-check passed.", ""])
    print(text, end="")
    with suppress(OSError):
        report.write_text(text, encoding="utf-8")
    return int(bool(raised))


def _checks(window: MainWindow) -> dict[str, Callable[[], str]]:
    return {world: partial(_train_and_show, window, world) for world in WORLDS}


def _train_and_show(window: MainWindow, world: str) -> str:
    window.open_built_in(world)
    run = Run(window.lab.experiment.conditions()[1])
    run.advance(20_000)
    if not run.relocations:
        raise RuntimeError("the agent never relocated")
    for name in WORKSPACES:
        workspace = window.show_workspace(name)
        while workspace.tasks.busy:
            QApplication.processEvents()
            time.sleep(0.01)
        window.grab()
    return f"{run.actions:,} steps with {run.relocations:,} relocations, and each workspace drawn"
