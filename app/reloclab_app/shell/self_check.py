"""`reloclab-app --self-check`: tries each part of an installation, and reports."""

import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.export.figures import save_curves
from reloclab.experiments.running.study import run_experiment
from reloclab_app.services import preferences
from reloclab_app.shell import application
from reloclab_app.shell.errors import versions
from reloclab_app.shell.pages import WORKSPACES
from reloclab_app.shell.rehearsal import wait_for
from reloclab_app.shell.window import MainWindow
from reloclab_app.watch.workspace import WatchWorkspace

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
    worlds = {world: partial(_train_and_show, window, world) for world in WORLDS}
    return worlds | {"exact solver": _solve, "study": _study}


def _solve() -> str:
    value = load_experiment("russell-norvig").domain.solve().start_value
    if round(value, 3) != 0.705:
        raise RuntimeError(f"the start's value is {value}, and Russell and Norvig give 0.705")
    return f"Russell and Norvig's start is worth {value:.3f}"


def _study() -> str:
    experiment, folder = load_experiment(WORLDS[0]), preferences.data_folder() / "results"
    results = run_experiment(experiment.changed(methods=experiment.methods[1:2], runs=2, steps=5000), folder)
    for suffix in ("svg", "pdf"):
        save_curves([results], folder / f"curves.{suffix}")
    return ", ".join(sorted(path.name for path in folder.glob("curves.*")))


def _train_and_show(window: MainWindow, world: str) -> str:
    window.open_built_in(world)
    watch = window.show_workspace("watch")
    assert isinstance(watch, WatchWorkspace)
    wait_for(lambda: watch.frame is not None)
    watch.controls.next_relocation.trigger()
    wait_for(lambda: watch.frame is not None and watch.frame.runs[0].relocations > 0)
    for name in WORKSPACES:
        window.show_workspace(name)
        window.grab()
    wait_for(lambda: watch.stage.drawn_with() is not None)
    return f"an agent learnt and relocated, and each workspace was drawn {watch.stage.drawn_with()}".strip()
