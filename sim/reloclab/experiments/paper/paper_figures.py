"""Figures 2 to 6 in the paper's layout, and the whole sensitivity study as heat maps."""

from collections.abc import Mapping
from pathlib import Path

from reloclab.experiments.analysis.heatmaps import heat_maps
from reloclab.experiments.export.figures import Curve, add_legend, caption, draw_curves, draw_heat_map, drawing
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.paper.design import (
    BASELINE,
    BORED,
    DOMAINS,
    EAGER_BORED,
    EAGER_IN_TROUBLE,
    IN_TROUBLE,
    Trials,
    smoothing_window,
)
from reloclab.experiments.storage.results import Results

ByDomainAndReading = tuple[str, str]
NARROW = FigureStyle(width=14, height=9, font_size=9, dpi=130)
WIDE = FigureStyle(width=22, height=9.5, font_size=9, dpi=130)
FIRST_STEP = {"Maze": 500_000, "Bicycle": 0}
"""The paper leaves out the start of the Maze's curves."""
FIGURE_COSTS = {4: 0, 5: 1, 6: 5}


def draw_figures(
    trials: Mapping[ByDomainAndReading, Trials], readings: Mapping[str, str], folder: Path
) -> dict[str, Path]:
    """Each method under its reading in `readings`. Returns the files by title."""
    files = {}
    extremes = {
        2: (BORED, {EAGER_BORED: "φ = 10", BORED: "φ = 25"}),
        3: (IN_TROUBLE, {EAGER_IN_TROUBLE: "ν = 0.5, μ = 0.4", IN_TROUBLE: "ν = 0.1, μ = 0.1"}),
    }
    for number, (method, labels) in extremes.items():
        title = f"Figure {number}: sensitivity of {method} ({readings[method]}) in the Maze"
        files[title] = folder / f"figure-{number}.png"
        maze = trials["Maze", readings[method]]
        curves = [Curve(*maze.find(name), label, look) for look, (name, label) in enumerate(labels.items(), 1)]
        with drawing(files[title], NARROW) as figure:
            axes, window = figure.add_subplot(), smoothing_window(maze.main)
            draw_curves(axes, curves, NARROW, window=window, dots=False, first_step=FIRST_STEP["Maze"])
            figure.suptitle(f"{title}\n{caption(curves, window)}", size="small")
            add_legend(figure, axes, NARROW)
    for number, cost in FIGURE_COSTS.items():
        title = f"Figure {number}: performance with c = {cost}"
        files[title] = folder / f"figure-{number}.png"
        _draw_comparison(trials, readings, cost, title, files[title])
    return files


def _draw_comparison(
    trials: Mapping[ByDomainAndReading, Trials], readings: Mapping[str, str], cost: float, title: str, path: Path
) -> None:
    with drawing(path, WIDE) as figure:
        for domain, axes in zip(DOMAINS, figure.subplots(1, 2), strict=True):
            curves = [Curve(*trials[domain, readings[BORED]].find(BASELINE, cost), BASELINE, 0)]
            for look, (method, reading) in enumerate(readings.items(), 1):
                curves.append(Curve(*trials[domain, reading].find(method, cost), f"{method} ({reading})", look))
            window = smoothing_window(curves[0].results)
            draw_curves(axes, curves, WIDE, window=window, first_step=FIRST_STEP[domain])
            axes.set_title(domain)
        dots = "Dots: better than the baseline (pointwise z-test, 95%)"
        figure.suptitle(f"{title}. {caption(curves, window)}. {dots}", size="small")
        add_legend(figure, axes, WIDE)


def draw_sensitivity(studies: Mapping[ByDomainAndReading, Results], path: Path) -> None:
    style = WIDE.changed(height=14)
    with drawing(path, style) as figure:
        for ((domain, reading), results), axes in zip(studies.items(), figure.subplots(2, 2).flat, strict=True):
            heat_map = heat_maps(results)[0]
            title = f"{domain}: {heat_map.title} ({reading}), n = {results.experiment.runs}"
            draw_heat_map(figure, axes, heat_map._replace(title=title), style)
