"""Figures of a tuning, and of scores across worlds."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from reloclab.errors import InputError
from reloclab.experiments.analysis.aggregate import Interval, aggregate, profiles
from reloclab.experiments.analysis.tuning import sensitivity
from reloclab.experiments.analysis.verdicts import Verdict, judge
from reloclab.experiments.export.canvas import (
    CM,
    Destination,
    add_heading,
    add_legend,
    add_panels,
    drawing,
    stroke,
    wrapped,
)
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.experiments.sweeps import format_value

MOST_WORLDS, MOST_RIVALS = 100, 12


def save_sensitivity(results: StoredResults, path: Destination, style: FigureStyle | None = None) -> None:
    """A panel for each tuned setting, with each method's best score at each of its values."""
    style, found = style or FigureStyle(), sensitivity(results)
    if not found:
        raise InputError(f"{path}: these results have no finished tuning")
    settings = list(dict.fromkeys(one.setting for one in found))
    methods = list(dict.fromkeys(one.method for one in found))
    with drawing(path, style) as figure:
        lines = []
        for axes, setting in zip(add_panels(figure, len(settings), style, sharey=True), settings, strict=True):
            own = [one for one in found if one.setting == setting]
            values = list(dict.fromkeys(value for one in own for value in one.values))
            for method, _, tried, trials in own:
                look: dict[str, Any] = stroke(style, methods.index(method)) | {"marker": ".", "markevery": 1}
                x = [values.index(value) for value in tried]
                score, low, high = np.array([(trial.score, trial.low, trial.high) for trial in trials], float).T
                axes.fill_between(x, low, high, color=look["color"], alpha=0.12, linewidth=0)
                lines += axes.plot(x, score, label=method, **look)
                chosen = [(place, trial.score) for place, trial in zip(x, trials, strict=True) if trial.chosen]
                axes.plot(*zip(*chosen, strict=True), "*", markersize=10, color=look["color"])
            labels = [value.replace("-", "−") for value in values]
            axes.set_xticks(range(len(values)), labels, rotation=30 * (sum(map(len, values)) > 30))
            axes.set_xlabel(results.outline.labels[setting])
            axes.grid(True)
        figure.supylabel(wrapped(style.y_label or results.outline.tuned_by, figure.get_figheight() / CM * 4))
        add_heading(figure, style, "Best tuning score at each value, with 95% bands. Stars: chosen")
        add_legend(figure, lines, style)


def save_aggregate(results: StoredResults, path: Destination, style: FigureStyle | None = None) -> None:
    """Interquartile means and probabilities of improvement, above the performance profiles."""
    style = style or FigureStyle()
    if not (rows := [row for row in aggregate(results) if row.runs]):
        raise InputError(f"{path}: these results have no normalised scores across worlds")
    with drawing(path, style) as figure:
        upper = 1.2 + 0.045 * style.font_size * len(rows)
        figure.set_figheight(max(style.height, upper + 0.7 * style.height) * CM)
        top, bottom = figure.subfigures(2, height_ratios=[upper, 0.7 * style.height])  # type: ignore[misc]
        means, chances = top.subplots(1, 2, sharey=True)
        _draw_intervals(means, [row.iqm for row in rows], style, "Interquartile mean")
        compared = [row.improvement if row.against else Interval(np.nan, np.nan, np.nan) for row in rows]
        _draw_intervals(chances, compared, style, "Probability of improvement")
        chances.axvline(0.5, color="#999999", linewidth=0.6)
        chances.set_xlim(-0.03, 1.03)
        means.set_yticks(range(len(rows)), [wrapped(row.label, 45) for row in rows])
        means.set_ylim(len(rows) - 0.5, -0.5)
        axes = bottom.subplots()
        for look, (_, levels, shares, low, high) in enumerate(profiles(results)):
            axes.fill_between(levels, low, high, color=style.line(look)[0], alpha=0.15, linewidth=0)
            axes.plot(levels, shares, **stroke(style, look))
        axes.set(xlabel=style.x_label or "Normalised score", ylabel=style.y_label or "Share of runs above it")
        axes.margins(x=0)
        axes.grid(True)
        worlds = max(row.worlds for row in rows)
        note = f"{worlds:,} world{'s' * (worlds > 1)}, with 95% stratified bootstrap intervals"
        add_heading(figure, style, ". Unfinished: ".join(filter(None, [note, results.completeness])))


def _draw_intervals(axes: Axes, intervals: list[Interval], style: FigureStyle, label: str) -> None:
    for row, (value, low, high) in enumerate(intervals):
        colour = style.line(row)[0]
        axes.plot([low, high], [row, row], color=colour, linewidth=5, alpha=0.45, solid_capstyle="butt")
        axes.plot(value, row, style.marker(row) or "o", color=colour, markersize=4.5)
    axes.set_xlabel(label, size="small")
    axes.grid(True, axis="x")


def save_worlds(results: StoredResults, path: Destination, style: FigureStyle | None = None) -> None:
    """A row for each world: how far each method is ahead of the first, at each of its swept values."""
    style, arms, worlds = style or FigureStyle(), results.arms, results.worlds[:MOST_WORLDS]
    rivals = list(dict.fromkeys(arm.name for arm in arms if arm.name != arms[0].name))[:MOST_RIVALS]
    if not (worlds and rivals):
        raise InputError(f"{path}: this figure needs a list of worlds, and at least two methods")
    cells: dict[str, dict[str, dict[str, Verdict]]] = {name: {} for name in rivals}
    for arm, verdict in zip(arms, judge(results, "mean", "normalised"), strict=True):
        if arm.name in cells:
            cells[arm.name].setdefault(", ".join(map(format_value, arm.settings.values())), {})[arm.world] = verdict
    tables = [[[column.get(world) for column in own.values()] for world in worlds] for own in cells.values()]
    gaps = [np.array([[one.difference if one else np.nan for one in row] for row in table]) for table in tables]
    reach = max(0.01, *(np.nanmax(abs(one), initial=0) for one in gaps))
    with drawing(path, style) as figure:
        figure.set_figheight(max(style.height, 4 + 0.038 * style.font_size * len(worlds)) * CM)
        widths = [len(own) + 1 for own in cells.values()]
        panels = figure.subplots(1, len(rivals), sharey=True, squeeze=False, width_ratios=widths)[0]
        for axes, name, table, gap in zip(panels, rivals, tables, gaps, strict=True):
            image = axes.imshow(gap, "gray" if style.greyscale else "RdBu", vmin=-reach, vmax=reach, aspect="auto")
            for y, x in np.ndindex(gap.shape):
                if (one := table[y][x]) and (sign := {"better": "+", "worse": "−"}.get(one.word)):
                    dark = gap[y, x] < 0 if style.greyscale else abs(gap[y, x]) > 0.6 * reach
                    axes.text(x, y, sign, ha="center", va="center", size="small", color="white" if dark else "black")
            swept = next(arm.settings for arm in arms if arm.name == name)
            axes.set_xticks(range(gap.shape[1]), list(cells[name]), rotation=90 * (len(swept) > 1))
            axes.tick_params(bottom=bool(swept))
            axes.set_xlabel(", ".join(results.outline.labels[setting] for setting in swept), size="small")
            axes.set_title(wrapped(name, style.width * 40 / style.font_size / len(rivals)), size="small")
        panels[0].set_yticks(range(len(worlds)), [wrapped(world, 60) for world in worlds], size="x-small")
        label = wrapped(f"Normalised score, less that of {arms[0].name}", 70)
        figure.colorbar(image, ax=list(panels), shrink=0.8, aspect=30).set_label(label, size="small")
        note = f"Means of {results.runs:,} runs. + and −: a clear difference, after Holm's correction"
        add_heading(figure, style, ". Unfinished: ".join(filter(None, [note, results.completeness])))
