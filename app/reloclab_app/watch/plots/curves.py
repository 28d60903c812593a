"""What the runs have recorded so far: their tests, their episodes, and the rates ε and α."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from reloclab.domains.domain import round_up
from reloclab.engine.condition import Condition
from reloclab.experiments.analysis.statistics import smooth, suitable_window
from reloclab.experiments.quantities import title_of
from reloclab.numbers import format_number
from reloclab_app.watch.plots.card import PlotCard, pale
from reloclab_app.watch.plots.series import counts_episodes, is_of_each_episode, place_of, points
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import tooltip
from reloclab_app.worlds.frames import CURVE_POINTS, Frame, RunFrame

_SHOWN_MARKS = 12
_OUTLIERS = 4
"""The percentage of single episodes that may lie off the plot at either end. The first few would flatten the rest."""


class CurveCard(PlotCard):
    """A line for each run and each of some quantities."""

    def __init__(self, name: str, title: str, quantities: Mapping[str, str], smoothed: bool = True) -> None:
        """Each quantity comes with the word that tells its line from the others."""
        super().__init__(name, title)
        self.by_episode = False
        self.optimal: Sequence[float] = ()
        """The optimal score in each version of the world."""
        self._quantities, self._smoothed = quantities, smoothed
        self.lines = {(run, quantity): self.add_line(2 - run) for run in range(2) for quantity in quantities}
        self.raw_lines = [self.add_line(-1, antialias=False) for _ in range(2)]
        self.optimal_line = self.add_line(0, antialias=False)
        self.mark_lines: list[pg.InfiniteLine] = []
        self._marks: object = None

    def draw(self, frame: Frame) -> None:
        watched, key = frame.runs[0], []
        condition, extremes = watched.condition, list(self.optimal)
        first = next(iter(self._quantities))
        of_episodes = is_of_each_episode(watched, first)
        self._name(condition, first)
        count = condition.budget if of_episodes else condition.checkpoint_count
        window = suitable_window(min(count, CURVE_POINTS)) if self._smoothed else 1
        for (index, quantity), line in self.lines.items():
            line.setVisible(index < len(frame.runs))
            self.raw_lines[index].setVisible(index < len(frame.runs) and window > 1)
            if index >= len(frame.runs):
                continue
            run, second = frame.runs[index], quantity != first
            colour = pale(self.colours[index], 0.45 if second else 1)
            x, y = points(run, quantity, self.by_episode)
            line.setData(x, smoothed := smooth(y, window), pen=pg.mkPen(colour, width=2))
            if window > 1:
                self.raw_lines[index].setData(x, y, pen=pg.mkPen(pale(self.colours[index], 0.3)))
            if len(y):
                spread = np.percentile(y, [_OUTLIERS, 100 - _OUTLIERS] if of_episodes else [0, 100])
                extremes += [*spread, smoothed[-1]]
            name = f"{run.condition.method.name[:40]} {self._quantities[quantity]}".strip()
            key.append(("━", colour.name(), f"{name} (diverged)" if run.diverged else name))
        key += [("━", theme.colours().faded, "pale: unsmoothed")] if window > 1 else []
        if len(extremes) < 2 and first == "performance":
            most = condition.test.max_steps
            extremes += {"negative_steps": [-most, 0], "successful_steps": [0, most]}.get(condition.measure, [0])
        end = condition.budget
        if self.by_episode and condition.episodes is None:
            # Rounded, so that the axis seldom moves.
            end = round_up(max(10, *(run.episodes for run in frame.runs)))
        key += self._draw_optimal(watched, end)
        self.set_key(key + ([("│", theme.colours().text, "modified")] if frame.marks else []))
        self.set_axes(
            "Episodes"
            if counts_episodes(watched, self.by_episode)
            else _steps_label([run.condition for run in frame.runs]),
            "",
            (0, end),
            (min(extremes, default=0.0), max(extremes, default=1.0)),
        )
        self._draw_marks(frame, end)

    def _name(self, condition: Condition, quantity: str) -> None:
        """The title says what is plotted, since an axis has no room for that on a projector."""
        title = title_of(quantity, condition.measure) if quantity == "performance" else self.title
        if condition.episodes is None and quantity in ("training_return", "episode_steps"):
            title = f"{title}, on average"
        is_return = quantity == "training_return" or (quantity, condition.measure) == ("performance", "return")
        self.heading.setText(f"{title}, not discounted" if is_return and condition.domain.discount < 1 else title)

    def _draw_optimal(self, run: RunFrame, end: float) -> list[tuple[str, str, str]]:
        """It steps up or down where the world changes."""
        good, known = theme.colours().good, len(self.optimal) == 1 + len(run.condition.changes)
        self.optimal_line.setVisible(known)
        if not known:
            return []
        places = [place_of(run, change.at, self.by_episode) for change in run.condition.changes]
        edges = [0, *(place for place in places if place is not None and place < end), end]
        x, y = np.repeat(np.array(edges, float), 2)[1:-1], np.repeat(self.optimal[: len(edges) - 1], 2)
        self.optimal_line.setData(x, y, pen=pg.mkPen(good, style=Qt.PenStyle.DashLine))
        return [("╌", good, f"optimal {format_number(self.optimal[run.version])}")]

    def _draw_marks(self, frame: Frame, end: float) -> None:
        run, colours = frame.runs[0], theme.colours()
        events = [(float(change.at), "world changes", colours.warning) for change in run.condition.changes]
        events += [(clock, text, colours.text) for clock, text in frame.marks[-_SHOWN_MARKS:]]
        placed = [(place_of(run, clock, self.by_episode), text, colour) for clock, text, colour in events]
        marks = [(place, text, colour) for place, text, colour in placed if place is not None]
        if (marks, end) == self._marks:
            return
        self._marks = marks, end
        while self.mark_lines:
            self.plot.removeItem(self.mark_lines.pop())
        for number, (place, text, colour) in enumerate(marks):
            anchor = (0, 0.5) if place < 0.45 * end else (1, 0.5)
            # Curves rise, which leaves room at the top on the left and at the bottom on the right.
            height = 0.82 - 0.14 * (number % 4) if place < 0.25 * end else 0.1 + 0.14 * (number % 4)
            options = {"position": height, "color": colour, "fill": colours.hover, "anchors": [anchor, anchor]}
            # The label is a format string.
            shown = text[:28].replace("{", "{{").replace("}", "}}") + ("…" if len(text) > 28 else "")
            line = pg.InfiniteLine(place, pen=colour, label=shown, labelOpts=options)
            line.setToolTip(tooltip(text))
            line.setZValue(3)
            self.plot.addItem(line, ignoreBounds=True)
            self.mark_lines.append(line)


def _steps_label(conditions: Sequence[Condition]) -> str:
    """Without a cost, a charged step is just a step."""
    return "Charged steps" if any(condition.effective_cost for condition in conditions) else "Steps"
