"""The experiment's settings, and what running it would take."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QLineEdit, QVBoxLayout

from reloclab.experiments.experiment import Experiment, Tuning
from reloclab.experiments.picks import PICKABLE
from reloclab.experiments.running.estimate import estimate
from reloclab.experiments.worlds import World
from reloclab_app.model.lab import Lab
from reloclab_app.model.methods import describe_picks
from reloclab_app.services.tasks import Task, Tasks, reason
from reloclab_app.study.controls import named, tool_button
from reloclab_app.study.job import worker_count
from reloclab_app.study.methods_panel import MethodsPanel
from reloclab_app.study.study_folders import folder_to_continue, new_folder
from reloclab_app.study.sweep_panel import SweepPanel, TunePanel
from reloclab_app.study.worlds_panel import WorldsPanel
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.widgets.forms import Form, LearnerForm, SettingsForm, row
from reloclab_app.widgets.labels import label, show_text
from reloclab_app.widgets.layouts import stacked
from reloclab_app.widgets.section import Section, SidePanel

SETTLING_MILLISECONDS = 300
SIZE = ("runs", "steps", "episodes", "episode_limit", "cost", "seed")
NO_TUNING = Tuning(lists={"alpha": (1.0,)})
"""Stands in the hidden form while nothing is tuned."""
WORLDS_NOTES = "The study runs in the open world alone.", "The study runs in each of these worlds."
TUNING_NOTES = "Tuning uses the study's own worlds. Other worlds make a harder test.", "Tuning uses these worlds."
SCHEDULER_TIP = "The address of a Dask scheduler, such as tcp://server:8786. Left empty, studies run on this machine."


class SetupPanel(QFrame):
    def __init__(self, lab: Lab, tasks: Tasks, open_folder: Callable[[], Path | None]) -> None:
        super().__init__()
        self._lab, self._tasks, self._open_folder = lab, tasks, open_folder
        self._busy = self._closed = False
        experiment = lab.experiment
        self.methods, self.sweeps = MethodsPanel(lab), SweepPanel(lab)
        self.size_form, self.judging = self._part_form(*SIZE), self._part_form("threshold", "exact")
        self.learner = LearnerForm(experiment.learner, check=lambda learner: lab.checked(learner=learner))
        self.learner.edited.connect(lambda learner: lab.change("Change the settings", learner=learner))
        self.test = SettingsForm(experiment.test, check=lambda test: lab.checked(test=test))
        self.test.edited.connect(lambda test: lab.change("Change the settings", test=test))
        tip = "Let the lab choose the budget, the tests, α and ε, now and whenever the world changes"
        self.propose = tool_button("Suit the world", "auto-fix", tip, self._propose, labelled=True)
        self.picked = label(role="muted")
        self.worlds = WorldsPanel("Worlds", WORLDS_NOTES, lab, tasks, self._change_worlds)
        self.tuned = TunePanel(lab)
        self.tuning = SettingsForm(experiment.tune or NO_TUNING)
        self.tuning.edited.connect(lambda tune: lab.change("Change the tuning", tune=tune))
        self.tuning_worlds = WorldsPanel(
            "Tuning worlds",
            TUNING_NOTES,
            lab,
            tasks,
            lambda worlds: lab.change("Change the tuning", tune=self.tuning.value.changed(worlds=worlds)),
        )
        self.scheduler = named(QLineEdit(placeholderText="none: this machine"), "Scheduler")
        self.scheduler.textChanged.connect(self.estimate_soon)
        self.sections = {
            "Methods": Section("Methods", self.methods),
            "Runs": Section("Runs", stacked(self.size_form, self.picked, self.propose)),
            "Sweep": Section("Sweep", self.sweeps),
            "Tune": Section("Tune", stacked(self.tuned, self.tuning, self.tuning_worlds), expanded=False),
            "Worlds": Section("Worlds", self.worlds, expanded=False),
            "Learner": Section("Learner", self.learner, expanded=False),
            "Tests": Section("Tests", stacked(self.test, self.judging), expanded=False),
            "Cluster": Section("Cluster", row("Dask scheduler", SCHEDULER_TIP, self.scheduler), expanded=False),
        }
        self.needs, self.problem = label(role="muted"), label(role="error")
        self.needs.setObjectName("estimate")
        self.needs.setMinimumHeight(2 * self.fontMetrics().height())
        footer = stacked(self.needs, self.problem)
        footer.setContentsMargins(10, 4, 10, 6)
        self.setProperty("role", "panel")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(SidePanel(*self.sections.values()), 1)
        column.addWidget(footer)
        self._settling = QTimer(self, singleShot=True, interval=SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._estimate)
        lab.changed.connect(self._refresh)
        self._refresh()

    def set_busy(self, busy: bool) -> None:
        if busy != self._busy:
            self._busy = busy
            self.estimate_soon()

    def estimate_soon(self) -> None:
        self._tasks.cancel("estimate")
        busy = "Edits here apply to the next study, not to the one that is running."
        self._tell(busy if self._busy else "Working out the time and disk needed…")
        self._settling.start()

    def shut_down(self) -> None:
        self._closed = True
        self._settling.stop()

    def _part_form(self, *names: str) -> Form[Experiment]:
        lab = self._lab
        form: SettingsForm[Experiment] = SettingsForm(
            lab.experiment, names, check=lambda _: lab.checked(**form.last_edit)
        )
        form.edited.connect(lambda _: lab.change("Change the settings", **form.last_edit))
        return form

    def _refresh(self) -> None:
        experiment, tune = self._lab.experiment, self._lab.experiment.tune
        self.size_form.set_value(experiment)
        self.judging.set_value(experiment)
        self.learner.set_value(experiment.learner)
        self.test.set_value(experiment.test)
        show_text(self.picked, describe_picks(experiment))
        self.worlds.show_worlds(experiment.worlds)
        self.tuning.set_value(tune or NO_TUNING)
        self.tuning_worlds.show_worlds(tune.worlds if tune else ())
        for widget in (self.tuning, self.tuning_worlds):
            widget.setVisible(tune is not None)
        # What shapes the study is never out of sight.
        for title, in_use in (("Tune", tune), ("Worlds", experiment.worlds)):
            if in_use:
                self.sections[title].set_expanded(True)
        self.estimate_soon()

    def _change_worlds(self, worlds: Sequence[World]) -> None:
        self._lab.change("Change the worlds", worlds=worlds)

    def _propose(self) -> None:
        with reporting(self):
            self._lab.edit("Suit the world", self._lab.experiment.picking(*PICKABLE))

    def _estimate(self) -> None:
        if self.isVisible() and not (self._busy or self._closed):
            work = partial(_needs, self._lab.experiment, self._open_folder(), bool(self.scheduler.text().strip()))
            self._tasks.start(work, self._tell, self._refuse, key="estimate")

    def _tell(self, needs: str = "", problem: str = "") -> None:
        for note, text in ((self.needs, needs), (self.problem, problem)):
            show_text(note, text)

    def _refuse(self, error: Exception) -> None:
        self._tell(problem=f"It cannot run yet: {reason(error)}")


def _needs(experiment: Experiment, open_folder: Path | None, on_cluster: bool, task: Task) -> str:
    continued = folder_to_continue(experiment, open_folder)
    needs = estimate(experiment, continued or new_folder("study"), worker_count(), task.stop.is_set)
    if continued and not needs.runs_left:
        return f'Every run is already in "{continued.name}".'
    text = f"{needs.text}{' (on this machine alone)' if on_cluster else ''}."
    return f'{text} It adds to "{continued.name}".' if continued else text
