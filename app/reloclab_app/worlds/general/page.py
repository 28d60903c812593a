"""Map's page for a world that cannot be drawn: its settings, its checks and, if it has a table, its solution."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from reloclab.domains.domain import Domain, Problem
from reloclab.domains.solver.solution import solve
from reloclab.errors import InputError
from reloclab.experiments.watching.state_charts import Readings, StateChart, charts_of
from reloclab.numbers import format_number
from reloclab.settings import Settings
from reloclab_app.model.lab import Lab
from reloclab_app.services.tasks import Task
from reloclab_app.widgets.forms import SettingsForm
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.problem_list import ProblemList
from reloclab_app.widgets.section import Section, SidePanel
from reloclab_app.widgets.small import Elided
from reloclab_app.worlds.general.chart_view import ChartView
from reloclab_app.worlds.page import EditorPage

_Findings = tuple[list[Problem], tuple[StateChart, Readings] | None, str]


class GeneralPage(EditorPage):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.title, self.summary, self.facts = label(role="title"), label(), label(role="muted")
        self.view, self.hint, self.checks = ChartView(), Elided(role="muted"), ProblemList()
        self.view.value_title, self.view.blank = "Optimal value", "no action"
        self.view.pointed.connect(lambda: self.hint.setText(self.view.hint))
        self.form: SettingsForm[Any] | None = None
        self._world: Domain | None = None
        self._settings = QVBoxLayout(holder := QWidget())
        self._settings.setContentsMargins(0, 0, 0, 0)
        row, column = QHBoxLayout(self), QVBoxLayout()
        row.setContentsMargins(0, 0, 0, 0)
        column.setContentsMargins(16, 12, 16, 8)
        for widget in (self.title, self.summary, self.facts, self.view, self.hint):
            column.addWidget(widget, widget is self.view)
        row.addLayout(column, 1)
        row.addWidget(SidePanel(Section("Settings", holder), Section("Checks", self.checks)))
        self._kind = lab.world.kind
        lab.changed.connect(self._follow)

    def activated(self) -> None:
        self._follow()

    def picture_size(self) -> QSize:
        return self.view.size()

    def draw(self, painter: QPainter) -> None:
        self.view.draw(painter)

    def _follow(self) -> None:
        world = self.lab.world
        if not self.active or world.kind != self._kind or world == self._world:
            return
        self._world = world
        self.title.setText(world.title)
        self.summary.setText(world.summary)
        if self.form and type(self.form.value) is type(world.settings):
            self.form.set_value(world.settings)
        elif world.settings:
            if self.form:
                self.form.deleteLater()
            self.form = SettingsForm(world.settings, check=self._with)
            self.form.edited.connect(lambda settings: self.lab.edit_world("Change settings", self._with(settings)))
            self._settings.addWidget(self.form)
        self.checks.show_problems(None)
        self.tasks.start(partial(_examine, world), self._show, key="examine")

    def _with(self, settings: Settings) -> Domain:
        return self.lab.world.changed(**dict(settings))

    def _show(self, findings: _Findings) -> None:
        problems, solved, facts = findings
        self.checks.show_problems(problems)
        self.facts.setText(facts)
        self.view.chart, self.view.readings = solved or (None, None)
        self.view.action_names = self._world.action_names if self._world and solved else ()
        self.view.update()


def _examine(world: Domain, task: Task) -> _Findings:
    problems = world.problems(task.stop.is_set)
    if any(problem.blocks_running for problem in problems):
        return problems, None, ""
    names = world.action_names
    facts = [f"Its actions are {', '.join(names)}." if len(names) < 10 else f"It has {len(names)} actions."]
    for name, low, high in world.variables:
        facts.append(f"The variable “{name}” runs from {format_number(low)} to {format_number(high)}.")
    try:
        model = world.model(task.stop.is_set)
    except InputError as error:
        return problems, None, " ".join([*facts, f"Not solved: {error}"])
    if model is None or not isinstance(chart := charts_of(world)[0], StateChart):
        return problems, None, " ".join([*facts, "It has no table to solve, but it can be watched and studied."])
    solution = solve(model, task.stop.is_set)
    facts += [f"The start's optimal value is {format_number(solution.start_value)}.", *solution.remarks]
    best, nothing = np.where(solution.policy < 0, np.nan, solution.policy), np.full((1, 1), np.nan)
    return (
        problems,
        (chart, Readings(chart.spread(solution.values), chart.spread(best), nothing, nothing)),
        " ".join(facts),
    )
