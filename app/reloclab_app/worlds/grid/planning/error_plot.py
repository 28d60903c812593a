"""How far planning is from the exact values, sweep by sweep."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from reloclab.domains.solver.planner import Point
from reloclab.numbers import format_number
from reloclab_app.widgets import theme
from reloclab_app.widgets.plot import Plot
from reloclab_app.widgets.ticks import write_ticks_in_full

_MOST_DOTS = 60


class ErrorPlot(Plot):
    """Where there are no exact values to compare with, it plots each sweep's largest change."""

    def __init__(self) -> None:
        super().__init__("Sweeps", "Error")
        self.setAccessibleName("The largest error after each sweep")
        self.setMouseEnabled(False, False)
        write_ticks_in_full(self.getAxis("left"))
        self.curve = self.plot(symbolSize=5, symbolPen=None, connect="finite")
        self.improvements = self.plot(pen=None, symbol="t", symbolSize=10, symbolPen=None)
        self.setToolTip("The largest distance of a value from the exact one. A triangle marks an improved policy.")
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.curve.setPen(pg.mkPen(theme.colours().accent, width=1))
        self.curve.setSymbolBrush(theme.colours().accent)
        self.improvements.setSymbolBrush(theme.colours().spotlight)

    def show_points(self, points: Sequence[Point]) -> str:
        """Returns a caption."""
        sweeps, changes, errors, improvements = np.array(points, float).reshape(-1, len(Point._fields)).T
        name, heights = ("error", errors) if not len(points) or np.isfinite(errors[-1]) else ("change", changes)
        latest = f": {format_number(heights[-1], 3)}" if len(points) and np.isfinite(heights[-1]) else ""
        self.curve.setData(sweeps, heights, symbol="o" if len(points) <= _MOST_DOTS else None)
        improved = np.flatnonzero(np.diff(improvements, prepend=improvements[:1]))
        self.improvements.setData(sweeps[improved], errors[improved] if name == "error" else np.zeros(len(improved)))
        self.setRange(xRange=(0, sweeps.max(initial=5)), yRange=(0, heights[np.isfinite(heights)].max(initial=0) or 1))
        self.set_labels("Sweeps", name.capitalize())
        return f"Largest {name}{latest}"
