"""What the tests have recorded so far: performance, training return, and the rates ε and α."""

import math
from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from reloclab.experiments.analysis.statistics import smooth, suitable_window
from reloclab_app.watch.plots.card import PlotCard, pale
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import tooltip
from reloclab_app.worlds.frames import CURVE_POINTS, Frame

MEASURES = {"return": "Return", "negative_steps": "− steps to the goal", "successful_steps": "Steps upright"}
_SHOWN_MARKS = 12


class CurveCard(PlotCard):
    """A line for each run and each of some columns of the curve."""

    def __init__(self, name: str, title: str, columns: Mapping[str, str], y_label: str = "") -> None:
        super().__init__(name, title)
        self.by_episode = False
        self.optimal: float | None = None
        self._columns, self._y_label = columns, y_label
        self.lines = {(run, column): self.add_line(2 - run) for run in range(2) for column in columns}
        self._smoothed = len(columns) == 1
        self.raw_lines = [self.add_line(-1, antialias=False) for _ in range(2)]
        self.optimal_line = pg.InfiniteLine(angle=0)
        self.plot.addItem(self.optimal_line, ignoreBounds=True)
        self.mark_lines: list[pg.InfiniteLine] = []
        self._marks: object = None

    def draw(self, frame: Frame) -> None:
        along, key = "episodes" if self.by_episode else "step", []
        extremes = [] if self.optimal is None else [self.optimal]
        for (index, column), line in self.lines.items():
            line.setVisible(index < len(frame.runs))
            self.raw_lines[index].setVisible(index < len(frame.runs))
            if index >= len(frame.runs):
                continue
            run, second = frame.runs[index], column != next(iter(self._columns))
            known = run.curve[np.isfinite(run.curve[column])]
            colour = pale(self.colours[index], 0.45 if second else 1)
            x, y = known[along].astype(float), known[column].copy()
            window = suitable_window(min(run.condition.checkpoint_count, CURVE_POINTS)) if self._smoothed else 1
            line.setData(x, smooth(y, window), pen=pg.mkPen(colour, width=2))
            if self._smoothed:
                self.raw_lines[index].setData(x, y, pen=pg.mkPen(pale(self.colours[index], 0.3)))
            extremes += [known[column].min(), known[column].max()] if len(known) else []
            key.append(("━", colour.name(), f"{run.condition.method.name[:40]} {self._columns[column]}".strip()))
        key += [("━", theme.colours().faded, "pale: unsmoothed")] if self._smoothed else []
        good = theme.colours().good
        self.optimal_line.setVisible(self.optimal is not None)
        if self.optimal is not None:
            self.optimal_line.setValue(self.optimal)
            self.optimal_line.setPen(pg.mkPen(good, style=Qt.PenStyle.DashLine))
            key.append(("╌", good, f"optimal {self.optimal:,.4g}".replace("-", "−")))
        self.set_key(key + ([("│", theme.colours().text, "modified")] if frame.marks else []))
        condition = frame.runs[0].condition
        if len(extremes) < 2 and not self._y_label:
            most = condition.test.max_steps
            extremes += {"negative_steps": [-most, 0], "successful_steps": [0, most]}.get(condition.measure, [0])
        end = _round_up(max(run.episodes for run in frame.runs)) if self.by_episode else condition.steps
        self.set_axes(
            "Episodes" if self.by_episode else "Charged steps",
            self._y_label or MEASURES[condition.measure],
            (0, end),
            (min(extremes, default=0.0), max(extremes, default=1.0)),
        )
        self._draw_marks(frame, end)

    def _draw_marks(self, frame: Frame, end: float) -> None:
        run, colour = frame.runs[0], theme.colours().text
        marks = list(frame.marks[-_SHOWN_MARKS:])
        if self.by_episode:
            clocks, episodes = [0, *run.curve["step"], run.clock], [0, *run.curve["episodes"], run.episodes]
            marks = [(round(np.interp(clock, clocks, episodes)), text) for clock, text in marks]
        if (marks, colour, end) == self._marks:
            return
        self._marks = marks, colour, end
        while self.mark_lines:
            self.plot.removeItem(self.mark_lines.pop())
        for number, (place, text) in enumerate(marks):
            anchor = (0, 0.5) if place < 0.6 * end else (1, 0.5)
            # Curves rise, which leaves room at the top on the left and at the bottom on the right.
            height = 0.82 - 0.14 * (number % 4) if place < 0.25 * end else 0.1 + 0.14 * (number % 4)
            options = {"position": height, "color": colour, "fill": theme.colours().hover, "anchors": [anchor, anchor]}
            # The label is a format string.
            shown = text[:28].replace("{", "{{").replace("}", "}}") + ("…" if len(text) > 28 else "")
            line = pg.InfiniteLine(place, pen=colour, label=shown, labelOpts=options)
            line.setToolTip(tooltip(text))
            line.setZValue(3)
            self.plot.addItem(line, ignoreBounds=True)
            self.mark_lines.append(line)


def _round_up(count: int) -> float:
    """The next of 10, 20, 50, 100 and so on, so that the axis seldom moves."""
    decade = 10.0 ** math.floor(math.log10(max(count, 10)))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= count)
