"""The parts of the window that a random user is led to, since chance alone would seldom come there, or stay."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from reloclab.experiments.experimentfile import load_experiment
from reloclab_resources import built_in


class Trip(NamedTuple):
    go: Callable
    has_arrived: Callable
    panel: str = ""
    """The object name of a panel that gets more than its share of the actions."""


def _visit(window, random, worlds, workspace, command=""):
    if window.open_built_in(random.choice(worlds.split())):
        window.show_workspace(workspace)
        if action := command and window.findChild(QAction, command):
            action.trigger()


def _tiles(window, random):
    _visit(window, random, "key-and-door one-box icy-ledge five-by-five windy-gridworld cs188-book two-tunnel", "map")
    if _shows(window, "new_tile"):
        entries = window.findChild(QPushButton, "new_tile").menu().actions()
        random.choice([entry for entry in entries if entry.text()]).trigger()


def _timed_changes(window, random):
    _visit(window, random, "blocking-maze shortcut-maze key-and-door cliff-walking river-swim", "map", "add_change")
    window.show_workspace(random.choice(["map", "map", "watch", "study"]))


def _tracks(window, random):
    _visit(window, random, "quick-rider paper-bicycle", "map")


def _planning(window, random):
    _visit(window, random, "russell-norvig frozen-lake key-and-door one-box blocking-maze", "map", "plan_step_by_step")


def _lessons(window, random):
    window.open_path(random.choice(list(built_in("lessons").values())))


def _comparisons(window, random):
    worlds = [{"generate": "random_walls", "width": 6, "height": 6, "count": 3}]
    small = load_experiment("room-25").changed(runs=3, steps=2000, seed=random.randrange(9))
    choices = [{"worlds": worlds}, {"tune": {"alpha": [0.2, 1.0]}}, {"sweep": {"mu": [0.1, 0.2], "nu": [0.1, 0.5]}}]
    chosen = {key: value for choice in random.sample(choices, 2) for key, value in choice.items()}
    if window.lab.open_experiment(small.changed(**chosen), "comparison"):
        window.show_workspace("study").commands.run.trigger()


def _shows(window, name):
    return any(widget.isVisible() for widget in window.findChildren(QWidget, name))


TRIPS = {
    "tiles": Trip(_tiles, lambda window: _shows(window, "inspector"), "inspector"),
    "timed changes": Trip(_timed_changes, lambda window: bool(window.lab.experiment.changes), "versions"),
    "tracks": Trip(_tracks, lambda window: (window.current, window.lab.world.kind) == ("map", "bicycle")),
    "planning": Trip(_planning, lambda window: _shows(window, "planning"), "planning"),
    "lessons": Trip(_lessons, lambda window: bool(window.lab.lesson_title)),
    "comparisons": Trip(_comparisons, lambda window: (window.current, window.lab.name) == ("study", "comparison")),
}
