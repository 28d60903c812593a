"""The watched method's ρ: recent steps in full, or the whole run as an envelope."""

import math
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QActionGroup, QColor

from reloclab.compiling import Array
from reloclab.engine.recorder import RECENT_STEPS
from reloclab.relocation.when.bored import Bored
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.watch.plots.card import PlotCard, pale
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.worlds.frames import Frame

_FEW_STEPS = 100
_TOO_FAST_TO_READ = 300
_WHOLE_RUN, _BY_SPEED = -1, 0
_SPANS = {
    "Follow the &speed": _BY_SPEED,
    f"&Last {_FEW_STEPS} steps": _FEW_STEPS,
    f"Last {RECENT_STEPS:,} s&teps": RECENT_STEPS,
    "&Whole run": _WHOLE_RUN,
}
_LOWEST_POWER = -12
"""A log axis shows anything smaller, 0 and below included, at this power of ten."""
_ENVELOPE_POINTS = 200
_FURTHEST = 1e15


class RhoCard(PlotCard):
    def __init__(self) -> None:
        super().__init__("rho_plot", "The urge to relocate, ρ")
        self._span = _BY_SPEED
        self._trigger: type | None = None
        self._shading = pg.ImageItem(axisOrder="row-major")
        self._shading.setZValue(-2)
        self.plot.addItem(self._shading, ignoreBounds=True)
        self.band = self.add_line(-1, antialias=False)
        self.rho, self.chance = self.add_line(2), self.add_line(1)
        self.jumps = pg.ScatterPlotItem(symbol="t", size=9, pen=None)
        self.jumps.setZValue(3)
        self.plot.addItem(self.jumps, ignoreBounds=True)
        self.jump_rate = self.add_line(0)

        spans = QActionGroup(self)
        for text, span in _SPANS.items():
            action = spans.addAction(make_action(self, text, partial(self._set_span, span)))
            action.setCheckable(True)
            action.setChecked(span == self._span)
        self._spans = dict(zip(_SPANS.values(), spans.actions(), strict=True))
        self.log = make_action(self, "Lo&g axis", lambda _: self.redraw(), checkable=True)
        self.menu = self.offer("ρ t&race", [*spans.actions(), None, self.log])

    def _set_span(self, span: int) -> None:
        self._span = span
        self.redraw()

    def view_state(self) -> ViewState:
        return {"span": self._span}

    def set_view_state(self, state: ViewState) -> None:
        self._spans.get(taken(state, "span", _BY_SPEED), self._spans[_BY_SPEED]).trigger()

    def draw(self, frame: Frame) -> None:
        run = frame.runs[0]
        method, cost = run.condition.method, run.condition.effective_cost
        if type(method.when) is not self._trigger:
            self._trigger = type(method.when)
            self.log.setChecked(isinstance(method.when, Bored))
        hurried = frame.speed > _TOO_FAST_TO_READ or frame.finished or run.greedy is not None
        span = self._span or (_WHOLE_RUN if hurried else _FEW_STEPS)
        whole = span == _WHOLE_RUN and len(frame.envelope) > 0
        x, rho, low, high, idle = self._draw_envelope(frame) if whole else self._draw_steps(run.steps[-span:])

        # A run that has diverged has values that are not numbers.
        low, high = np.clip(np.nan_to_num([low, high]), -_FURTHEST, _FURTHEST)
        colours, colour = theme.colours(), self.colours[0]
        self.rho.setData(x, self._scaled(rho), pen=pg.mkPen(colour, width=2 if len(x) <= _ENVELOPE_POINTS else 1))
        self.chance.setData(x, self._scaled(rho / (1 + cost)), pen=pg.mkPen(theme.method_colour(5)))
        self.chance.setVisible(cost > 0)
        for item in (self.band, self.jump_rate):
            item.setVisible(whole)
        self.jumps.setVisible(not whole)
        key = [("━", colour, "mean" if whole else "ρ" if cost else "ρ = ρ/(1 + c)")]
        key += [("■", pale(colour, 0.25).name(), "range")] if whole else []
        key += [("━", theme.method_colour(5), "ρ/(1 + c)")] if cost else []
        key += [("━", colours.text, "relocations a step") if whole else ("▼", colours.text, "relocation")]
        self.set_key([*key, ("■", colours.faded, "no candidate")])

        if self.plot.getAxis("left").logMode != self.log.isChecked():
            self.plot.getAxis("left").setLogMode(self.log.isChecked())
        if self.log.isChecked():
            heights = (min(math.floor(self._scaled(np.array(low))), -1.0), 0.0)
        else:
            heights = (-(2.0 ** math.ceil(math.log2(-low))) if low < 0 else 0.0, max(math.ceil(4 * high), 1) / 4)
        widths = (0, max(run.condition.budget, run.actions)) if whole else (-max(span, _FEW_STEPS), 0)
        x_label = "Actions taken" if whole else "Actions, counted back from the latest"
        self.set_axes(x_label, "ρ (log)" if self.log.isChecked() else "ρ", widths, heights)
        self._shade(idle, (0, run.actions) if whole else (0.5 - len(x), 0.5), heights)

    def _draw_steps(self, steps: Array) -> tuple[Array, Array, float, float, Array]:
        x, rho, jumped = np.arange(1.0 - len(steps), 1), steps["rho"].copy(), steps["steps_back"] > 0
        self.jumps.setData(x[jumped], self._scaled(rho[jumped]), brush=theme.colours().text)
        return x, rho, rho.min(initial=1), rho.max(initial=0), steps["on_offer"] == 0

    def _draw_envelope(self, frame: Frame) -> tuple[Array, Array, float, float, Array]:
        bins = frame.envelope
        starts = np.arange(0, len(bins), 1 << (len(bins) // _ENVELOPE_POINTS).bit_length())
        steps, rho, jumps, idle = (
            np.add.reduceat(bins[name], starts) for name in ("steps", "rho_sum", "relocations", "without_candidate")
        )
        x, low, high = np.cumsum(steps, dtype=float), bins["lowest"], bins["highest"]
        # Upright strokes, closer than a pixel, fill the band sooner than a polygon would.
        ends = self._scaled(np.column_stack([low, high]).ravel())
        places = np.cumsum(bins["steps"], dtype=float).repeat(2)
        self.band.setData(places, ends, connect="pairs", pen=pg.mkPen(pale(self.colours[0], 0.25)))
        self.jump_rate.setData(x, self._scaled(jumps / steps), pen=pg.mkPen(theme.colours().text))
        return x, rho / steps, low.min(), high.max(), idle / steps

    def _shade(self, shares: Array, widths: tuple[float, float], heights: tuple[float, float]) -> None:
        """The darker, the larger the share of the steps without a candidate."""
        self._shading.setVisible(len(shares) > 0)
        if len(shares):
            grey = QColor(theme.colours().faded)
            strip = np.tile(np.array([grey.red(), grey.green(), grey.blue(), 0], np.uint8), (1, len(shares), 1))
            strip[0, :, 3] = 110 * shares
            height = heights[1] - heights[0]
            self._shading.setImage(strip, autoLevels=False)
            self._shading.setRect(QRectF(widths[0], heights[0] - height, widths[1] - widths[0], 3 * height))

    def _scaled(self, rho: Array) -> Array:
        rho = np.clip(np.nan_to_num(rho), -_FURTHEST, _FURTHEST)
        return np.asarray(np.log10(np.maximum(rho, 10.0**_LOWEST_POWER)) if self.log.isChecked() else rho)
