"""Watch's view of a world that has no picture."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.probes import action_values
from reloclab.engine.run import Run
from reloclab.experiments.watching.search_report import SearchReport, search_report
from reloclab.experiments.watching.state_charts import Chart, Readings, charts_of
from reloclab.numbers import format_number
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.policy_search import SearchPicture
from reloclab_app.widgets.small import Elided
from reloclab_app.worlds.frames import Frame, RunFrame
from reloclab_app.worlds.general.chart_view import SHADINGS, ChartView, Marks
from reloclab_app.worlds.stage import ARROW_KEYS, Probe, Stage

_MOST_BUTTONS = 9
_SHORT_TRAIL, _LONG_TRAIL, _JUMPS = 8, 250, 5


class Probed(NamedTuple):
    chart: Chart
    readings: Readings
    q: Array
    """In the state where the agent is."""
    search: SearchReport | None


class GeneralStage(Stage):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.views = [ChartView(), ChartView()]
        self.searches = [SearchPicture(), SearchPicture()]
        self.layout_chooser, self.shading_chooser = QComboBox(), QComboBox()
        self.layout_chooser.setAccessibleName("Layout of the states")
        self.shading_chooser.setAccessibleName("Shading")
        self.shading_chooser.addItems([*SHADINGS.values()])
        self.hint = Elided(role="muted")
        self.buttons = [QPushButton() for _ in range(_MOST_BUTTONS)]
        self._domain: Domain | None = None
        self._charts: list[Chart] = []
        self._frame: Frame | None = None
        group = QActionGroup(self)
        self._shadings = [make_action(group, title, checkable=True) for title in SHADINGS.values()]
        self._overlays = {
            name: make_action(self, name.title(), self._show_again, checkable=True) for name in ("trail", "jumps")
        }

        top, charts, actions, column = QHBoxLayout(), QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.shading_chooser, self.layout_chooser):
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            top.addWidget(widget)
        top.addStretch()
        for index, view in enumerate(self.views):
            view.pointed.connect(self._show_hint)
            charts.addWidget(view, 0, index)
            charts.addWidget(self.searches[index], 1, index)
        for action, button in enumerate(self.buttons):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.setStyleSheet("padding-left: 0; padding-right: 0")
            button.setToolTip("Take this action, and learn from it. The number is its value here.")
            button.clicked.connect(partial(self._take, action))
            actions.addWidget(button)
        column.addLayout(top)
        column.addLayout(charts, 1)
        column.addLayout(actions)
        column.addWidget(self.hint)

        for index, shading in enumerate(self._shadings):
            shading.triggered.connect(partial(self._shade, index))
        self.shading_chooser.currentIndexChanged.connect(self._show_again)
        self.layout_chooser.activated.connect(self.probe_changed)
        self.set_view_state({})

    def begin(self, conditions: Sequence[Condition], colours: Sequence[str]) -> None:
        self._use(conditions[0].domain)
        self._frame = None
        for index, view in enumerate(self.views):
            view.setVisible(index < len(conditions))
            self.searches[index].hide()
            view.chart, view.readings, view.marks = self._chart, None, None
            view.colour = colours[index % len(colours)]
            view.update()

    def probe(self) -> Probe:
        return partial(_probe, self._chart)

    def show_frame(self, frame: Frame) -> None:
        self._frame = frame
        self._show_again()

    def steer(self, held: frozenset[Qt.Key], pressed: Qt.Key | None) -> None:
        """An arrow takes the action of its name. Failing that, left and right take the first and the last."""
        names, name = self._domain.action_names if self._domain else (), "" if pressed is None else ARROW_KEYS[pressed]
        if name in names:
            self._take(names.index(name))
        elif names and name in ("left", "right"):
            self._take(0 if name == "left" else len(names) - 1)

    def view_actions(self) -> Sequence[QAction | None]:
        return [*self._shadings, None, *self._overlays.values()]

    def view_state(self) -> ViewState:
        overlays = {name: action.isChecked() for name, action in self._overlays.items()}
        return {"shading": self._shading, "chart": self.layout_chooser.currentText(), **overlays}

    def set_view_state(self, state: ViewState) -> None:
        for name, action in self._overlays.items():
            action.setChecked(taken(state, name, True))
        shading = taken(state, "shading", "")
        self._shade([*SHADINGS].index(shading) if shading in SHADINGS else 0)
        self.layout_chooser.setCurrentIndex(max(self.layout_chooser.findText(taken(state, "chart", "")), 0))
        self._show_again()

    @property
    def _chart(self) -> Chart:
        return self._charts[self.layout_chooser.currentIndex()]

    @property
    def _shading(self) -> str:
        return [*SHADINGS][self.shading_chooser.currentIndex()]

    def _use(self, domain: Domain) -> None:
        if domain == self._domain:
            return
        self._domain, self._charts, chosen = domain, charts_of(domain), self.layout_chooser.currentText()
        self.layout_chooser.clear()
        self.layout_chooser.addItems([chart.name for chart in self._charts])
        self.layout_chooser.setCurrentIndex(max(self.layout_chooser.findText(chosen), 0))
        self.layout_chooser.setVisible(len(self._charts) > 1)
        names = domain.action_names if len(domain.action_names) <= _MOST_BUTTONS else ()
        for action, button in enumerate(self.buttons):
            button.setVisible(action < len(names))
            button.setAccessibleName(f"Take action {names[action] if action < len(names) else action}")

    def _take(self, action: int, *_: object) -> None:
        self.action_chosen.emit(action)

    def _shade(self, index: int, *_: object) -> None:
        self.shading_chooser.setCurrentIndex(index)

    def _show_again(self, *_: object) -> None:
        self._shadings[self.shading_chooser.currentIndex()].setChecked(True)
        if (frame := self._frame) is None:
            return
        for view, search, run in zip(self.views, self.searches, frame.runs, strict=False):
            probed: Probed = run.probed
            search.setVisible(probed.search is not None)
            search.show_report(probed.search)
            view.chart, view.readings, view.shading = probed.chart, probed.readings, self._shading
            view.marks, view.action_names = self._marks(probed.chart, run, frame.greedy_step), run.domain.action_names
            view.heading = run.condition.method.name if len(frame.runs) > 1 else ""
            discounted = "Discounted value" if run.domain.discount < 1 else "Undiscounted value"
            view.value_title = "Preference" if probed.search else discounted
            view.update()
        watched = frame.runs[0]
        for button, name, value in zip(self.buttons, watched.domain.action_names, watched.probed.q, strict=False):
            # The values are those where training stands, which a greedy episode hides.
            text = f"action {name}" if name.isdecimal() else name.replace("&", "&&")
            button.setText(text if watched.greedy else f"{text}: {format_number(value, 3)}")
        self._show_hint()

    def _marks(self, chart: Chart, run: RunFrame, greedy_step: int) -> Marks:
        length = _SHORT_TRAIL if chart.shape else _LONG_TRAIL
        if run.greedy:
            trail, jumps = run.greedy.snapshots[: greedy_step + 1][-length:], run.states[:0]
        else:
            steps, states = run.steps[-_LONG_TRAIL:], run.states[-_LONG_TRAIL:]
            breaks = np.flatnonzero((steps["ending"] > 0) | (steps["steps_back"] > 0))
            trail = np.concatenate([states[breaks[-1] + 1 if len(breaks) else 0 :, 0], run.snapshot[None]])[-length:]
            jumps = states[steps["steps_back"] > 0][-_JUMPS:] if self._overlays["jumps"].isChecked() else states[:0]
        ends = chart.places(jumps[:, 1:].reshape(-1, jumps.shape[-1])).reshape(-1, 2, 2)
        return Marks(chart.places(trail if self._overlays["trail"].isChecked() else trail[-1:]), ends)

    def _show_hint(self) -> None:
        text = next(filter(None, (view.hint for view in self.views)), "")
        if not text and self._frame:
            run = self._frame.runs[0]
            snapshot = run.greedy.snapshots[: self._frame.greedy_step + 1][-1] if run.greedy else run.snapshot
            text = f"The agent is at {run.domain.describe_state(snapshot)}. Point at the chart to read it."
        self.hint.setText(text)


def _probe(chart: Chart, run: Run) -> Probed:
    return Probed(chart, chart.read(run), action_values(run, run.snapshot[None])[0], search_report(run))
