"""The plot of the curves, under the controls that say what it shows."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QSlider, QVBoxLayout, QWidget

from reloclab.compiling import Array
from reloclab.experiments.analysis.lines import Plot, default_smoothing, spacing
from reloclab.experiments.results import Results
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.study.controls import drop_down, named, offer, pick
from reloclab_app.study.curve_picture import Landmarks, dotted
from reloclab_app.study.curve_plot import CurvePlot
from reloclab_app.study.summary import SINGLE_RUNS, Summary
from reloclab_app.widgets.labels import label

WINDOWS = (1, 3, 5, 11, 21, 51, 101, 201, 501, 1001)
AXES = {"steps": "by steps", "episodes": "by episodes", "cpu_seconds": "by CPU time"}
DOTS_TIP = (
    "The paper's z-test, made at each checkpoint by itself. So many tests overstate significance: "
    "go by the verdicts below."
)


class CurvesPage(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.plot = CurvePlot()
        self.quantity = drop_down("Quantity", "What the curves show", 12)
        self.against = drop_down("Horizontal axis", "What the curves are plotted against", 9)
        self.world = drop_down("World on show", "Which of the study's worlds to show", 9)
        self.smoothing = named(
            QSlider(Qt.Orientation.Horizontal),
            "Smoothing",
            "Smooth each run over neighbouring tests. The raw mean stays, faintly.",
        )
        self.smoothing.setPageStep(1)
        self.smoothing.setMaximumWidth(110)
        self.singles = named(QCheckBox("Single runs"), "Single runs", f"The selected method's first {SINGLE_RUNS} runs")
        self.dots = named(QCheckBox("Dots"), "Significance dots", DOTS_TIP)
        self._studies: Sequence[Results] = ()
        self.caption = label(role="muted")
        self._widths = [0.0]

        controls = QHBoxLayout()
        controls.setSpacing(8)
        controls.addWidget(self.world, 2)
        controls.addWidget(self.quantity, 4)
        for widget in (self.against, QLabel("Smoothing"), self.smoothing):
            controls.addWidget(widget, widget is self.smoothing)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 4)
        column.setSpacing(4)
        column.addLayout(controls)
        column.addWidget(self.plot, 1)
        footer = QHBoxLayout()
        footer.addWidget(self.caption, 1)
        footer.addWidget(self.singles)
        footer.addWidget(self.dots)
        column.addLayout(footer)
        self.quantity.activated.connect(self._suit_smoothing)
        for chooser in (self.world, self.quantity, self.against):
            chooser.activated.connect(self.plot.fit)
            chooser.activated.connect(self.changed)
        for signal in (self.smoothing.valueChanged, self.singles.clicked, self.dots.clicked):
            signal.connect(self.changed)

    @property
    def chosen(self) -> Plot:
        return Plot(self.quantity.currentData(), self.against.currentData(), self._widths[self.smoothing.value()])

    def suit(self, studies: Sequence[Results]) -> None:
        self._studies, first = studies, studies[0]
        shared = [name for name in first.quantities if all(name in other.quantities for other in studies)]
        offer(self.quantity, {name: first.quantities[name] for name in shared})
        self.against.clear()
        offer(self.against, {name: AXES[name] for name in first.axes})
        offer(self.world, {name: name for results in studies for name in results.worlds})
        self.world.setVisible(self.world.count() > 0)
        self._suit_smoothing()
        self.plot.fit()

    def view_state(self) -> ViewState:
        boxes = {"single_runs": self.singles.isChecked(), "dots": self.dots.isChecked()}
        world = self.world.currentData() or ""
        return self.chosen._asdict() | boxes | {"world": world, "heights": self.plot.limits}

    def set_view_state(self, state: ViewState) -> None:
        for key, box in (("quantity", self.quantity), ("against", self.against), ("world", self.world)):
            pick(box, taken(state, key, ""))
        self._suit_smoothing()
        wanted = taken(state, "smoothing", self._widths[self.smoothing.value()])
        with QSignalBlocker(self.smoothing):
            self.smoothing.setValue(min(range(len(self._widths)), key=lambda at: abs(self._widths[at] - wanted)))
        self.singles.setChecked(taken(state, "single_runs", False))
        self.dots.setChecked(taken(state, "dots", False))
        heights = dict(zip(("low", "high"), taken(state, "heights", list[object]()), strict=False))
        if -1e15 < (low := taken(heights, "low", 0.0)) < (high := taken(heights, "high", 0.0)) < 1e15:
            self.plot.limit(low, high)

    def show_summary(self, summary: Summary, optimum: tuple[Array, Array] | None) -> None:
        query, plot = summary.query, summary.query.plot
        y_labels = dict.fromkeys(study.results.quantities[plot.quantity] for study in query.studies)
        self.plot.set_labels(query.studies[0].results.axes[plot.against or ""], "; ".join(y_labels))
        self.plot.show_curves(summary.curves, query.run, Landmarks(optimum, summary.changes))
        self.dots.setEnabled(plot.quantity == "performance")
        self.caption.setText(_caption(summary))

    def _suit_smoothing(self) -> None:
        """The widths are in what the budget counts, so that overlaid studies are smoothed alike."""
        first, quantity = self._studies[0], self.quantity.currentData()
        apart, usual = spacing(first.arms[0], quantity), float(default_smoothing(self._studies, quantity))
        fitting = [float(apart * window) for window in WINDOWS if 1 < window <= len(first.positions(0, quantity)) / 2]
        self._widths = sorted({0.0, usual, *fitting})
        with QSignalBlocker(self.smoothing):
            self.smoothing.setMaximum(len(self._widths) - 1)
            self.smoothing.setValue(self._widths.index(usual))


def _caption(summary: Summary) -> str:
    if not summary.curves:
        return "Tick a method below to see its curve." if summary.query.hidden else "No run has finished yet."
    text = summary.caption + (" (faint: raw)." if any(curve.raw is not None for curve in summary.curves) else ".")
    if rows := len(dotted(summary.curves)):
        text += " Dots: better than the reference, pointwise"
        compared = sum(curve.better is not None for curve in summary.curves)
        text += f" (first {rows} curves)." if rows < compared else "."
    return text
