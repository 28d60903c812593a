"""`reloclab-app --prepare`: compiles what users will need, by going through it in a window that nobody sees."""

import gc
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from reloclab.engine.condition import Condition
from reloclab.engine.driver import leave_impossible_states
from reloclab.engine.group import Group, group_size
from reloclab.engine.parts import build_parts, members
from reloclab.engine.run import Run
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.proposal import propose_experiment
from reloclab.experiments.watching.lessons import Lesson, load_lesson
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.savedrun import pack_race
from reloclab.files import write_text
from reloclab_app.model.methods import adding, algorithms
from reloclab_app.services.collector import Collector
from reloclab_app.services.tasks import Tasks
from reloclab_app.shell import application, preparing
from reloclab_app.shell.window import MainWindow
from reloclab_app.watch.workspace import WatchWorkspace
from reloclab_resources import built_in, gallery

PATIENCE_SECONDS = 600
_SETTLING_SECONDS = 0.1


def rehearse() -> int:
    """The likeliest comes first, since the window that started this may be closed at any time."""
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"RELOCLAB_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        # That platform complains of all that it cannot do.
        qInstallMessageHandler(lambda *_: None)
        # The window's collector spares itself long searches, and would leave gigabytes of the compiler's cycles.
        for collector in application.make_application().findChildren(Collector):
            collector.stop()
        gc.freeze()
        window, experiments = application.make_window(), []
        shown, trained = set[object](), set[object]()
        window.lab.guards.clear()
        window.show()
        try:
            for lesson in _lessons():
                _go_through(window, lesson, shown)
                experiments.append(lesson.experiment)
                _train_once(experiments[0], trained)
            for experiment in (*experiments, _every_algorithm()):
                _train_once(experiment, trained)
        finally:
            window.shut_down()
    write_text(preparing.stamp(), "")
    return 0


def wait_for(ready: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    QApplication.processEvents()
    while not ready():
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing came of it in {PATIENCE_SECONDS} s")
        time.sleep(0.01)
        QApplication.processEvents()


def _lessons() -> Iterator[Lesson]:
    first = load_experiment(application.FIRST_WORLD)
    yield Lesson(first)
    yield from map(load_lesson, built_in("lessons").values())
    yield Lesson(propose_experiment(first.domain))
    # The long comparisons have dozens of kinds of method, which few users will run.
    worlds = [name for group, names in gallery() if group != "Comparisons" for name in names]
    yield from (Lesson(load_experiment(name)) for name in worlds)


def _every_algorithm() -> Experiment:
    experiment = propose_experiment(load_experiment(application.FIRST_WORLD).domain)
    for group in algorithms(experiment):
        for method in group:
            experiment = experiment.changed(**adding(experiment, method))
    return experiment


def _go_through(window: MainWindow, lesson: Lesson, shown: set[object]) -> None:
    """As the lesson has it, and then with each of the stage's layers, unless those have been `shown` for its sort."""
    window.pages.leave()
    window.lab.open(lesson, "rehearsal")
    for name in ("watch", "map"):
        workspace = window.show_workspace(name)
        _settle(window, workspace.rehearse)
        gc.collect()
        if isinstance(workspace, WatchWorkspace):
            if (sort := tuple(map(_sort_of, workspace.session.conditions))) in shown:
                continue
            shown.add(sort)
            for layer in workspace.stage.view_actions():
                if layer and layer.isCheckable() and layer.isEnabled() and not layer.isChecked():
                    _settle(window, layer.trigger)


def _settle(window: MainWindow, act: Callable[[], object]) -> None:
    """Act, and wait for the jobs that come of it, some of which start after a short pause."""
    act()
    quiet_since = time.monotonic()

    def is_quiet() -> bool:
        nonlocal quiet_since
        if isinstance(watch := window.pages.shown, WatchWorkspace):
            watch.controls.pause()
        if any(tasks.busy for tasks in window.findChildren(Tasks)):
            quiet_since = time.monotonic()
        return time.monotonic() > quiet_since + _SETTLING_SECONDS

    wait_for(is_quiet)
    window.grab()


def _train_once(experiment: Experiment, trained: set[object]) -> None:
    """Each method for a moment: watched, edited, saved and reopened, alone, and side by side as in a study."""
    for method in experiment.methods:
        whole = experiment.condition(method)
        condition, together = _brief(whole), group_size(whole)
        if (sort := (_sort_of(condition), together > 1)) not in trained:
            trained.add(sort)
            race = Race([condition])
            race.advance()
            race.watched.play()
            leave_impossible_states(race.watched)
            pack_race(race).race()
            Run(condition).advance()
            # Whether runs go side by side depends on how often they are tested.
            Group(whole, range(together)).advance(50)
            gc.collect()


def _brief(condition: Condition) -> Condition:
    steps, test = int(condition.effective_cost) + 50, condition.test.changed(every=25, episodes=1, max_steps=10)
    changes = tuple(change._replace(at=at) for at, change in enumerate(condition.changes, 1))
    if condition.episodes:
        return replace(condition, episodes=2, episode_limit=20, test=test, changes=changes)
    return replace(condition, steps=steps, test=test, changes=changes)


def _sort_of(condition: Condition) -> object:
    """Conditions of one sort share their kernels."""
    parts = build_parts(condition)
    return tuple(type(item) for _, item in members(parts) if hasattr(item, "_fields")), bool(condition.changes)
