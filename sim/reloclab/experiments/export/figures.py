"""Figures of curves, and heat maps."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from reloclab.errors import InputError
from reloclab.experiments.analysis.heatmaps import HeatMap
from reloclab.experiments.analysis.lines import Line, Plot, caption, change_marks, line_of, optimal_line, x_at
from reloclab.experiments.export.canvas import (
    Destination,
    add_heading,
    add_legend,
    add_panels,
    drawing,
    stroke,
    wrapped,
)
from reloclab.experiments.export.panels import Curve, curves_of, panels_of
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.quantities import QUANTITIES, title_of
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.numbers import format_number, format_short

MOST_POINTS, MOST_DOT_ROWS, MOST_PANELS = 1000, 6, 36
DOTS_NOTE = "Dots: better than the reference (pointwise z-test, 95%)"
_OPTIMAL = {"color": "#333333", "linewidth": 0.7, "linestyle": (0, (12, 3, 1.5, 3, 1.5, 3)), "label": "Optimal policy"}
_CHANGE = {"color": "#999999", "linewidth": 0.6, "label": "The world changes"}


def save_curves(
    studies: StoredResults | Sequence[StoredResults],
    path: Destination,
    style: FigureStyle | None = None,
    plot: Plot | None = None,
    names: Sequence[str] = (),
    hidden: Collection[int] = (),
) -> None:
    """Mean curves with 95% bands. Several studies are overlaid, with their `names` in the legend.

    `hidden` numbers the curves to leave out, counting on from one study to the next. Worlds, and the parts of a large
    sweep, get a panel each.
    """
    style, studies = style or FigureStyle(), [studies] if isinstance(studies, StoredResults) else studies
    plot = (plot or Plot()).settled(studies)
    if not (curves := [curve for curve in curves_of(studies, names) if curve.look not in hidden]):
        raise InputError(f"{path}: there is no curve to draw")
    panels = panels_of(curves)
    shown = list(panels.items())[:MOST_PANELS]
    alike = plot.quantity in ("normalised", "success") or len({curve.outline.world for curve in curves}) == 1
    with drawing(path, style) as figure:
        lines: list[Line2D] = []
        landmarks: list[Line2D] = []
        for axes, (title, own) in zip(add_panels(figure, len(shown), style, sharey=alike), shown, strict=True):
            lines += draw_curves(axes, own, style, plot)
            landmarks += draw_landmarks(axes, own, plot)
            if title:
                _make_small(axes, wrapped(title, style.width * 60 / style.font_size / axes.get_gridspec().ncols))  # type: ignore[union-attr]
        drawn = [curve for _, own in shown for curve in own]
        notes = [caption([line_of(curve.results, curve.arm, plot) for curve in drawn], studies)]
        notes += [DOTS_NOTE] * any(_dotted(own, style, plot) for _, own in shown)
        notes += [f"The first {len(shown)} of {len(panels):,} panels"] * (len(panels) > len(shown))
        add_heading(figure, style, ". ".join(notes))
        add_legend(figure, [*sorted(lines, key=lambda line: line.get_zorder()), *landmarks], style)


def _make_small(axes: Axes, title: str) -> None:
    """One label for each axis of all the panels is enough."""
    axes.set_title(title, size="x-small", pad=3)
    if len(axes.figure.axes) > 1:
        axes.locator_params(nbins=3)
    figure, place = axes.get_figure(root=True), axes.get_subplotspec()
    assert figure is not None and place is not None
    figure.supylabel(axes.get_ylabel())
    axes.set_ylabel("")
    axes.set_xlabel(axes.get_xlabel() * (place.is_last_row() and place.is_first_col()), size="small")


def draw_curves(axes: Axes, curves: Sequence[Curve], style: FigureStyle, plot: Plot) -> list[Line2D]:
    plot = plot.settled([curves[0].results])
    lines, drawn = [line_of(curve.results, curve.arm, plot) for curve in curves], []
    left = -math.inf if style.x_min is None else style.x_min
    right = math.inf if style.x_max is None else style.x_max
    for curve, (x, band, window, _) in zip(curves, lines, strict=True):
        # A smoothed curve loses nothing by being thinned to a few points for each window.
        stride = max(1, min(len(x) // MOST_POINTS, window // 4))
        within = (np.r_[x[1:], math.inf] > left) & (np.r_[-math.inf, x[:-1]] < right)
        shown = np.flatnonzero(within & ~np.isnan(band.mean))[::-stride][::-1]
        look = stroke(style, curve.look)
        if len(shown) < 2:
            look.update(marker="o", markevery=1)
        opacity = min(0.18, 0.6 / len(curves))
        axes.fill_between(x[shown], band.low[shown], band.high[shown], color=look["color"], alpha=opacity, linewidth=0)
        drawn += axes.plot(x[shown], band.mean[shown], label=curve.label, zorder=2 + curve.look / 1e6, **look)
    end = max(np.nanmax(line.x, initial=0) for line in lines)
    axes.set_xlim(style.x_min or 0, max(end, style.x_min or 0) * 1.0001 or 1 if style.x_max is None else style.x_max)
    axes.set_xlabel(wrapped(style.x_label or QUANTITIES[plot.against or ""].title, 200), parse_math=False)
    titles = "; ".join(dict.fromkeys(title_of(plot.quantity, curve.outline.measure) for curve in curves))
    axes.set_ylabel(wrapped(style.y_label or titles, style.height * 40 / style.font_size), parse_math=False)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: format_short(value)))
    axes.locator_params(axis="x", nbins=5)
    axes.grid(True)
    _limit_bands(axes, lines)
    _draw_dots(axes, _dotted(curves, style, plot), style, plot)
    if (style.y_min, style.y_max) != (None, None):
        low, high = axes.set_ylim(style.y_min, style.y_max)
        if low > high:  # One limit alone, beyond all the curves, would turn the axis upside down.
            axes.set_ylim((low, 2 * low - high) if style.y_max is None else (2 * high - low, high))
    return drawn


def _limit_bands(axes: Axes, lines: Sequence[Line]) -> None:
    """A band from two or three runs can be many times as tall as all the curves, and must not flatten them."""
    means = np.concatenate([line.band.mean for line in lines])
    if len(means := means[np.isfinite(means)]) and (margin := np.ptp(means) / 4):
        low, high = axes.dataLim.intervaly
        axes.dataLim.intervaly = max(low, means.min() - margin), min(high, means.max() + margin)
        axes.autoscale_view(scalex=False)


def draw_landmarks(axes: Axes, curves: Sequence[Curve], plot: Plot) -> list[Line2D]:
    """The optimal line and the timed changes, where all the curves share them."""
    drawn: list[Line2D] = []
    first = max(curves, key=lambda curve: x_at(curve.results, curve.arm, plot, [curve.outline.budget])[0])
    if len({curve.outline.task for curve in curves}) == 1 and (corners := optimal_line(first.results, first.arm, plot)):
        drawn += axes.plot(*corners, scalex=False, **_OPTIMAL)  # type: ignore[arg-type]
    marks = {x for curve in curves for x in change_marks(curve.results, curve.arm, plot).tolist()}
    return drawn + [axes.axvline(x, zorder=1, **_CHANGE) for x in sorted(marks)]  # type: ignore[arg-type]


def _dotted(curves: Sequence[Curve], style: FigureStyle, plot: Plot) -> list[Curve]:
    shown = {curve.outline.key for curve in curves}
    compared = [
        curve
        for curve in curves
        if (reference := curve.outline.reference) is not None
        and curve.results.count(curve.arm) > 1
        # The first method at one swept value is compared with itself at another, which means nothing if that is absent.
        and (curve.results.keys[reference] in shown or curve.results.arms[reference].name != curve.outline.name)
    ]
    return compared if style.dots and plot.quantity == "performance" and len(compared) <= MOST_DOT_ROWS else []


def _draw_dots(axes: Axes, curves: Sequence[Curve], style: FigureStyle, plot: Plot) -> None:
    """A row for each curve, in a strip below the curves, in the legend's order."""
    if not curves:
        return
    strip = 0.03 * (len(curves) + 0.5)
    axes.autoscale_view(scalex=False)
    bottom, top = axes.get_ylim()
    axes.update_datalim([(axes.get_xlim()[0], bottom - (top - bottom) * max(0, strip - 0.03) / (1 - strip))])
    axes.autoscale_view(scalex=False)
    for row, (results, arm, _, look) in enumerate(curves):
        x = x_at(results, arm, plot, results.positions(arm)[results.significance(arm) > 0])
        heights = np.full(len(x), 0.03 * (len(curves) - row - 0.2))
        axes.plot(x, heights, ".", markersize=2.5, color=style.line(look)[0], transform=axes.get_xaxis_transform())


def save_heat_map(heat_maps: HeatMap | Sequence[HeatMap], path: Destination, style: FigureStyle | None = None) -> None:
    """Several get a panel each."""
    style = style or FigureStyle()
    if not (maps := [heat_maps] if isinstance(heat_maps, HeatMap) else heat_maps[:MOST_PANELS]):
        raise InputError(f"{path}: a heat map needs a method with two swept settings")
    with drawing(path, style) as figure:
        panels = add_panels(figure, len(maps), style.changed(font_size=min(36, 1.5 * style.font_size)))
        for axes, heat_map in zip(panels, maps, strict=True):
            draw_heat_map(figure, axes, heat_map, style)
        add_heading(figure, style, "")


def draw_heat_map(figure: Figure, axes: Axes, heat_map: HeatMap, style: FigureStyle) -> None:
    image = axes.imshow(heat_map.values, "gray" if style.greyscale else "viridis", origin="lower", aspect="auto")
    figure.colorbar(image, ax=axes).set_label(wrapped(heat_map.value_label, 32), size="small")
    labels = {"xlabel": style.x_label or heat_map.x_label, "ylabel": style.y_label or heat_map.y_label}
    axes.set(**{name: wrapped(text, 60) for name, text in (labels | {"title": heat_map.title}).items()})
    for axis, values in ((axes.xaxis, heat_map.x_values), (axes.yaxis, heat_map.y_values)):
        stride = math.ceil(len(values) / 12)
        axis.set_ticks(range(0, len(values), stride), values[::stride])
    if max(heat_map.values.shape) <= 12:
        shades = np.asarray(image.norm(heat_map.values))
        for (y, x), value in np.ndenumerate(heat_map.values):
            if not math.isnan(value):
                ink = "black" if shades[y, x] > 0.55 else "white"
                axes.text(x, y, format_number(value, 3), color=ink, ha="center", va="center", size="small")
