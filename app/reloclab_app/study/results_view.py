"""The studies on show: the curves or the heat map, above the verdicts."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSplitter, QTabWidget, QWidget

from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.study.controls import named, offer, tool_button
from reloclab_app.study.curves_page import CurvesPage
from reloclab_app.study.heat_page import HeatPage
from reloclab_app.study.study_folders import Study
from reloclab_app.study.summary import Query, Summary, gather
from reloclab_app.study.verdicts_panel import VerdictsPanel
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import tooltip

FIRST_SHOWN = 16
LIVE_SECONDS = 0.3
LIVE_SHARE = 0.1
"""Of a core, that redrawing may take from a running study."""


class ResultsView(QSplitter):
    """The first study is the lab's own, and any others are laid over it."""

    resume_requested = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        named(self, "Results")
        self.studies: tuple[Study, ...] = ()
        self.summary: Summary | None = None
        self._tasks = tasks
        self._optimum: float | None = None
        self._gathering = self._outdated = False
        self._live = QTimer(self, singleShot=True, interval=round(1000 * LIVE_SECONDS))
        self._live.timeout.connect(self.refresh)
        self.curves, self.heat, self.verdicts = CurvesPage(), HeatPage(), VerdictsPanel()
        self.tabs = named(QTabWidget(), "Views of the results")
        self.tabs.addTab(self.curves, "Curves")
        self.tabs.addTab(self.heat, "Heat map")
        self.title = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.title.setProperty("role", "heading")
        tip = "Compute the runs that this study lacks, with the settings that it was started with"
        self.resume = tool_button("Resume", "play", tip, self.resume_requested.emit, labelled=True)
        self.resume.setProperty("role", "primary")
        self.resume.setIcon(theme.icon("play", "on_accent"))
        corner = QHBoxLayout(holder := QWidget())
        corner.setContentsMargins(0, 0, 10, 0)
        corner.addWidget(self.title)
        corner.addWidget(self.resume)
        self.title.setMinimumHeight(self.resume.sizeHint().height())
        self.tabs.setCornerWidget(holder)
        self.addWidget(self.tabs)
        self.addWidget(self.verdicts)
        self.setStretchFactor(0, 1)
        self.setSizes([450, 180])
        self.curves.changed.connect(self.refresh)
        self.verdicts.changed.connect(self.refresh)
        self.heat.plot.picked.connect(self.verdicts.select)
        self.curves.plot.run_picked.connect(self.verdicts.run.setValue)

    @property
    def up_to_date(self) -> bool:
        return not (self._gathering or self._live.isActive())

    def show_studies(self, studies: Sequence[Study]) -> None:
        self.studies, self._optimum, self.summary = tuple(studies), None, None
        for key in ("summary", "optimum"):
            self._tasks.cancel(key)
        self._gathering = self._outdated = False
        self._live.stop()
        self.verdicts.show_rows(())
        self.curves.plot.show_curves((), 0, None)
        self.curves.caption.setText("Reading the runs…")
        if not studies:
            return
        first, hidden, start = studies[0].results, set[int](), 0
        for study in studies:
            hidden |= set(range(start + FIRST_SHOWN, start := start + len(study.results.arms)))
        self.verdicts.model.hidden = frozenset(hidden)
        self.curves.suit(first)
        shared = {
            key: title
            for key, title in first.statistics.items()
            if all(s.results.statistics.get(key) == title for s in studies)
        }
        offer(self.verdicts.statistic, shared)
        self.tabs.setTabVisible(1, any(len(arm.settings) > 1 for arm in first.arms))
        self.refresh()
        self._tasks.start(lambda task: _shared_optimum(studies, task), self._show_optimum, key="optimum")

    def show_state(self, busy: bool) -> None:
        if self.studies:
            study, others = self.studies[0], len(self.studies) - 1
            text = self.fontMetrics().elidedText(study.name, Qt.TextElideMode.ElideMiddle, 260)
            text += f" and {others} more" if others else ""
            stopped = not busy and not study.results.complete
            text += (
                f" · stopped at {study.results.stored_runs:,} of {study.results.total_runs:,} runs" if stopped else ""
            )
            self.title.setText(text)
            self.title.setToolTip(tooltip("\n".join(str(one.folder) for one in self.studies)))
            self.resume.setVisible(stopped)

    def refresh_soon(self) -> None:
        """More runs have come in."""
        if self.isVisible() and not self._live.isActive():
            self._live.start()

    def refresh(self) -> None:
        if self._gathering:
            self._outdated = True
        elif self.studies:
            self._gathering, self._outdated, query = True, False, self._query()
            self._tasks.start(lambda task: _timed_gather(query, task), self._gathered, self._failed, key="summary")

    def shut_down(self) -> None:
        self._live.stop()

    def _query(self) -> Query:
        curves, verdicts = self.curves, self.verdicts
        return Query(
            studies=self.studies,
            hidden=verdicts.model.hidden,
            quantity=curves.quantity.currentData(),
            against_episodes=curves.against.value(),
            window=curves.window_size,
            statistic=verdicts.statistic.currentData(),
            singles_of=verdicts.selected if curves.singles.isChecked() else None,
            run=verdicts.run.value(),
            dots=curves.dots.isChecked(),
        )

    def _gathered(self, outcome: tuple[Summary, float]) -> None:
        self.summary, seconds = outcome
        self._live.setInterval(round(1000 * min(max(LIVE_SECONDS, seconds / LIVE_SHARE), 5)))
        self.verdicts.show_rows(self.summary.rows)
        self.curves.show_summary(self.summary, self._optimum)
        self.heat.show_maps(self.summary.heat_maps, self.verdicts.selected)
        self._gathering = False
        if self._outdated:
            self.refresh()

    def _failed(self, error: Exception) -> None:
        """It stays as if still gathering, or a damaged run would bring a new dialog with every refresh."""
        self.curves.caption.setText(str(error))
        self._tasks.report_failure(error)

    def _show_optimum(self, optimum: float | None) -> None:
        self._optimum = optimum
        if self.summary:
            self.curves.show_summary(self.summary, optimum)


def _timed_gather(query: Query, task: Task) -> tuple[Summary, float]:
    started = time.thread_time()
    return gather(query, task.check), time.thread_time() - started


def _shared_optimum(studies: Sequence[Study], task: Task) -> float | None:
    optima = {study.results.optimal_score(task.stop.is_set) for study in studies}
    return optima.pop() if len(optima) == 1 else None
