"""The studies on show: the curves or the heat map, above the verdicts."""

import time
from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSplitter, QTabWidget, QWidget

from reloclab.compiling import Array
from reloclab.experiments.analysis.lines import Plot, optimal_line
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.study.controls import named, offer, pick, tool_button
from reloclab_app.study.curve_picture import Landmarks
from reloclab_app.study.curves_page import CurvesPage
from reloclab_app.study.figure_page import FigurePage
from reloclab_app.study.findings import draw_aggregate, draw_tuning, tell_aggregate, tell_tuning
from reloclab_app.study.heat_page import HeatPage
from reloclab_app.study.study_folders import Study
from reloclab_app.study.summary import Query, Row, Summary, gather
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
        self._optimum: tuple[Array, Array] | None = None
        self._optimum_of: tuple[object, ...] | None = None
        self._waiting_state: ViewState | None = None
        self._gathering = self._outdated = False
        self._live = QTimer(self, singleShot=True, interval=round(1000 * LIVE_SECONDS))
        self._live.timeout.connect(self.refresh)
        self.curves, self.heat, self.verdicts = CurvesPage(), HeatPage(), VerdictsPanel()
        self.tabs = named(QTabWidget(), "Views of the results")
        self.tabs.addTab(self.curves, "Curves")
        self.tabs.addTab(self.heat, "Heat map")
        self.across = FigurePage("Across worlds", tasks, draw_aggregate, tell_aggregate)
        self.tuning = FigurePage("Tuning", tasks, draw_tuning, tell_tuning)
        for page in (self.across, self.tuning):
            self.tabs.addTab(page, page.title)
        self.tabs.currentChanged.connect(self._show_tab)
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
        self.setSizes([420, 200])
        self.curves.changed.connect(self.refresh)
        self.verdicts.changed.connect(self.refresh)
        self.heat.plot.picked.connect(self.verdicts.select)
        self.curves.plot.run_picked.connect(self.verdicts.run.setValue)

    @property
    def up_to_date(self) -> bool:
        return not (self._gathering or self._live.isActive())

    def show_studies(self, studies: Sequence[Study]) -> None:
        if studies and self.studies and self.studies[0].folder == studies[0].folder:
            self._waiting_state = self._waiting_state or self.view_state()
        self.studies, self.summary = tuple(studies), None
        self._optimum = self._optimum_of = None
        for key in ("summary", "optimum"):
            self._tasks.cancel(key)
        self._gathering = self._outdated = False
        self._live.stop()
        self.verdicts.show_rows(())
        self.curves.plot.show_curves((), 0, Landmarks())
        self.curves.caption.setText("Reading the runs…")
        if not studies:
            return
        first, met, hidden = studies[0].results, Counter[object](), set[int]()
        for number, place in enumerate((one.folder, arm.world) for one in studies for arm in one.results.arms):
            met[place] += 1
            hidden |= {number} if met[place] > FIRST_SHOWN else set()
        self.verdicts.model.hidden = frozenset(hidden)
        self.curves.suit([study.results for study in studies])
        self.tabs.setTabVisible(1, any(len(arm.settings) > 1 for arm in first.arms))
        self.tabs.setTabVisible(2, bool(first.worlds) and not first.outline.searching)
        self.tabs.setTabVisible(3, bool(first.trials))
        self._apply_waiting_state()
        self.refresh()

    def view_state(self) -> ViewState:
        if not self.studies:
            return self._waiting_state or {}
        tab = self.tabs.tabText(self.tabs.currentIndex())
        judged = {"statistic": self.verdicts.statistic.currentData(), "hidden": sorted(self.verdicts.model.hidden)}
        return self.curves.view_state() | judged | {"tab": tab, "curves": self._curve_count}

    def set_view_state(self, state: ViewState) -> None:
        """It applies to the next results that are shown."""
        self._waiting_state = state

    @property
    def _curve_count(self) -> int:
        return sum(len(study.results.arms) for study in self.studies)

    def _apply_waiting_state(self) -> None:
        state, self._waiting_state = self._waiting_state, None
        if state is None:
            return
        self.curves.set_view_state(state)
        self._offer_statistics()
        pick(self.verdicts.statistic, taken(state, "statistic", ""))
        if taken(state, "curves", 0) == self._curve_count:
            ticked_off = taken(state, "hidden", list[object]())
            self.verdicts.model.hidden = frozenset(number for number in ticked_off if type(number) is int)
        tabs = {self.tabs.tabText(tab): tab for tab in range(self.tabs.count()) if self.tabs.isTabVisible(tab)}
        self.tabs.setCurrentIndex(tabs.get(taken(state, "tab", ""), 0))

    def _offer_statistics(self) -> None:
        """Those that mean the same in every study. The threshold is of test performance alone."""
        first, *others = (study.results.statistics for study in self.studies)
        shared = {key: title for key, title in first.items() if all(other.get(key) == title for other in others)}
        if self.curves.chosen.quantity != "performance":
            shared.pop("arrival", None)
        box = self.verdicts.statistic
        if list(shared.values()) != [box.itemText(place) for place in range(box.count())]:
            offer(box, shared)

    def _show_tab(self) -> None:
        """The verdicts are of one world, and would contradict a page that is of all."""
        self.verdicts.setVisible(not isinstance(self.tabs.currentWidget(), FigurePage))

    def show_state(self, busy: bool) -> None:
        if self.studies:
            study, others = self.studies[0], len(self.studies) - 1
            text = self.fontMetrics().elidedText(study.name, Qt.TextElideMode.ElideMiddle, 200)
            text += f" and {others} more" if others else ""
            stopped = not busy and not study.results.complete
            text += f" · stopped at {study.results.completeness}" if stopped else ""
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
        self._offer_statistics()
        return Query(
            studies=self.studies,
            hidden=verdicts.model.hidden,
            world=curves.world.currentData() or "",
            plot=curves.chosen,
            statistic=verdicts.statistic.currentData(),
            singles_of=verdicts.selected if curves.singles.isChecked() else None,
            run=verdicts.run.value(),
            dots=curves.dots.isChecked(),
        )

    def _gathered(self, outcome: tuple[Summary, float]) -> None:
        self.summary, seconds = outcome
        self._live.setInterval(round(1000 * min(max(LIVE_SECONDS, seconds / LIVE_SHARE), 5)))
        self.verdicts.show_rows(self.summary.rows)
        self._find_optimum(self.summary)
        self.curves.show_summary(self.summary, self._optimum)
        for page in (self.across, self.tuning):
            page.show_results(self.studies[0].results)
        self.heat.show_maps(self.summary.heat_maps, self.verdicts.selected)
        self._gathering = False
        if self._outdated:
            self.refresh()

    def _failed(self, error: Exception) -> None:
        """It stays as if still gathering, or a damaged run would bring a new dialog with every refresh."""
        self.curves.caption.setText(str(error))
        self._tasks.report_failure(error)

    def _find_optimum(self, summary: Summary) -> None:
        """Apart from the curves, since it may have to solve the world."""
        rows, plot = [row for row in summary.rows if not row.elsewhere], summary.query.plot._replace(smoothing=None)
        moving = summary.changes, summary.curves[0].x[-1] if summary.curves else None
        if (subject := (summary.query.world, plot, moving)) != self._optimum_of:
            if not self._optimum_of or subject[:2] != self._optimum_of[:2]:
                self._optimum = None
            self._optimum_of = subject
            self._tasks.start(lambda task: _shared_optimum(rows, plot, task), self._show_optimum, key="optimum")

    def _show_optimum(self, optimum: tuple[Array, Array] | None) -> None:
        self._optimum = optimum
        if self.summary:
            self.curves.show_summary(self.summary, optimum)


def _timed_gather(query: Query, task: Task) -> tuple[Summary, float]:
    started = time.thread_time()
    return gather(query, task.check), time.thread_time() - started


def _shared_optimum(rows: Sequence[Row], plot: Plot, task: Task) -> tuple[Array, Array] | None:
    if len({row.results.arms[row.arm].task for row in rows}) != 1 or plot.quantity != "performance":
        return None
    longest = max(rows, key=lambda row: row.results.arms[row.arm].budget)
    longest.results.yardstick(longest.arm, "optimal", task.stop.is_set)
    return optimal_line(longest.results, longest.arm, plot)
