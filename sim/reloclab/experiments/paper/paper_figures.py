"""Figures 2 to 6 in the paper's layout, and the whole sensitivity study as heat maps."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from reloclab.experiments.analysis.heatmaps import heat_maps
from reloclab.experiments.analysis.lines import Plot, caption, line_of
from reloclab.experiments.export.canvas import add_legend, drawing
from reloclab.experiments.export.figures import draw_curves, draw_heat_map
from reloclab.experiments.export.panels import Curve
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.paper.design import (
    BASELINE,
    BORED,
    DOMAINS,
    EAGER_BORED,
    EAGER_IN_TROUBLE,
    IN_TROUBLE,
    SMOOTHING_STEPS,
    DomainResults,
)
from reloclab.experiments.results import Results
from reloclab.experiments.storage.outputs import Outputs

ByDomainAndReading = tuple[str, str]
Readings = Mapping[str, Mapping[str, str]]
"""By domain and method."""
NARROW = FigureStyle(width=14, height=9, font_size=9, dpi=130)
WIDE = FigureStyle(width=22, height=9.5, font_size=9, dpi=130)
FIRST_STEP = {"Maze": 500_000, "Bicycle": 0}
"""The paper leaves out the start of the Maze's curves."""
PLOT = Plot(smoothing=SMOOTHING_STEPS)
FIGURE_COSTS = {4: 0, 5: 1, 6: 5}


def draw_figures(
    results: Mapping[ByDomainAndReading, DomainResults], readings: Readings, outputs: Outputs, place: str = ""
) -> dict[str, Path]:
    """Each method under its reading in the domain. Returns the files by title."""
    files = {}
    extremes = {
        2: (BORED, {EAGER_BORED: "φ = 10", BORED: "φ = 25"}),
        3: (IN_TROUBLE, {EAGER_IN_TROUBLE: "ν = 0.5, μ = 0.4", IN_TROUBLE: "ν = 0.1, μ = 0.1"}),
    }
    for number, (method, labels) in extremes.items():
        title = f"Figure {number}: sensitivity of {method} ({readings['Maze'][method]}) in the Maze"
        files[title] = outputs.folder / (file := f"{place}figure-{number}.png")
        maze = results["Maze", readings["Maze"][method]]
        curves = [Curve(*maze.find(name), label, look) for look, (name, label) in enumerate(labels.items(), 1)]
        with outputs.writing(file) as path, drawing(path, NARROW) as figure:
            lines = draw_curves(figure.add_subplot(), curves, NARROW.changed(x_min=FIRST_STEP["Maze"]), PLOT)
            figure.suptitle(f"{title}\n{_caption(curves)}", size="small")
            add_legend(figure, lines, NARROW)
    for number, cost in FIGURE_COSTS.items():
        title = f"Figure {number}: performance with c = {cost}"
        files[title] = outputs.folder / (file := f"{place}figure-{number}.png")
        with outputs.writing(file) as path:
            _draw_comparison(results, readings, cost, title, path)
    return files


def _draw_comparison(
    results: Mapping[ByDomainAndReading, DomainResults], readings: Readings, cost: float, title: str, path: Path
) -> None:
    with drawing(path, WIDE) as figure:
        for domain, axes in zip(DOMAINS, figure.subplots(1, 2), strict=True):
            own = readings[domain]
            curves = [Curve(*results[domain, own[BORED]].find(BASELINE, cost), BASELINE, 0)]
            for look, (method, reading) in enumerate(own.items(), 1):
                curves.append(Curve(*results[domain, reading].find(method, cost), method, look))
            lines = draw_curves(axes, curves, WIDE.changed(x_min=FIRST_STEP[domain], dots=True), PLOT)
            axes.set_title(f"{domain} ({', '.join(f'{method} {reading}' for method, reading in own.items())})")
        dots = "Dots: better than the baseline (pointwise z-test, 95%)"
        figure.suptitle(f"{title}\n{_caption(curves)}. {dots}", size="small")
        add_legend(figure, lines, WIDE)


def _caption(curves: Sequence[Curve]) -> str:
    return caption([line_of(curve.results, curve.arm, PLOT) for curve in curves])


def draw_sensitivity(studies: Mapping[ByDomainAndReading, Results], path: Path) -> None:
    style = WIDE.changed(height=14)
    with drawing(path, style) as figure:
        for ((domain, reading), results), axes in zip(studies.items(), figure.subplots(2, 2).flat, strict=True):
            heat_map = heat_maps(results)[0]
            title = f"{domain}: {heat_map.title} ({reading}), n = {results.runs}"
            draw_heat_map(figure, axes, heat_map._replace(title=title), style)
