"""The plot of the curves, under the controls that say what it shows."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QSlider, QVBoxLayout, QWidget

from reloclab.experiments.storage.results import Results
from reloclab_app.study.controls import drop_down, named, offer
from reloclab_app.study.curve_picture import dotted
from reloclab_app.study.curve_plot import CurvePlot
from reloclab_app.study.summary import SINGLE_RUNS, Summary
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.labels import label

WINDOWS = (1, 3, 5, 11, 21, 51, 101, 201, 501, 1001)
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
        self.against = Chooser({"by steps": False, "by episodes": True})
        self.against.setAccessibleName("Horizontal axis")
        self.against.setToolTip("Charged steps, or the mean number of episodes started by then")
        self.against.setMinimumContentsLength(8)
        self.smoothing = named(
            QSlider(Qt.Orientation.Horizontal),
            "Smoothing",
            "Smooth each run over neighbouring checkpoints. The raw mean stays, faintly.",
        )
        self.smoothing.setPageStep(1)
        self.smoothing.setMaximumWidth(110)
        self.singles = named(QCheckBox("Single runs"), "Single runs", f"The selected method's first {SINGLE_RUNS} runs")
        self.dots = named(QCheckBox("Significance dots"), "Significance dots", DOTS_TIP)
        self.dots.setChecked(True)
        self.caption = label(role="muted")
        self._windows = [1]

        controls = QHBoxLayout()
        controls.setSpacing(8)
        controls.addWidget(self.quantity, 3)
        for widget in (self.against, QLabel("Smoothing"), self.smoothing, self.singles, self.dots):
            controls.addWidget(widget, widget is self.smoothing)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 4)
        column.setSpacing(4)
        column.addLayout(controls)
        column.addWidget(self.plot, 1)
        column.addWidget(self.caption)
        for chooser in (self.quantity, self.against):
            chooser.activated.connect(self.plot.fit)
            chooser.activated.connect(self.changed)
        for signal in (self.smoothing.valueChanged, self.singles.clicked, self.dots.clicked):
            signal.connect(self.changed)

    @property
    def window_size(self) -> int:
        return self._windows[self.smoothing.value()]

    def suit(self, results: Results) -> None:
        offer(self.quantity, results.quantities)
        # A window is centred, so it always spans an odd number of checkpoints.
        usual = results.default_window | 1
        self._windows = sorted({1, usual, *(window for window in WINDOWS if window <= len(results.steps) / 2)})
        with QSignalBlocker(self.smoothing):
            self.smoothing.setMaximum(len(self._windows) - 1)
            self.smoothing.setValue(self._windows.index(usual))
        self.plot.fit()

    def show_summary(self, summary: Summary, optimum: float | None) -> None:
        query, curves = summary.query, summary.curves
        y_labels = dict.fromkeys(study.results.quantities[query.quantity] for study in query.studies)
        x_label = "Episodes (mean over runs)" if query.against_episodes else "Charged training steps"
        self.plot.set_labels(x_label, "; ".join(y_labels))
        self.plot.show_curves(curves, query.run, optimum if query.quantity == "performance" else None)
        self.dots.setEnabled(query.quantity == "performance")
        self.caption.setText(_caption(summary))


def _caption(summary: Summary) -> str:
    counts, window = sorted({curve.band.runs for curve in summary.curves}), summary.query.window
    if not counts:
        return "Tick a method below to see its curve." if summary.query.hidden else "No run has finished yet."
    runs = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    text = "One run each" if counts == [1] else f"Mean of {runs} runs with 95% bands"
    text += f", smoothed over {window} checkpoints (faint: raw)." if window > 1 else ", unsmoothed."
    if rows := len(dotted(summary.curves)):
        text += " Dots: better than the reference, pointwise"
        compared = sum(curve.better is not None for curve in summary.curves)
        text += f" (first {rows} curves)." if rows < compared else "."
    return text
