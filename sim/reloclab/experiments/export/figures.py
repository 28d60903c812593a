"""Exported figures. Importing this module imports matplotlib, which takes half a second."""

import math
import textwrap
import threading
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import EngFormatter

from reloclab.errors import InputError
from reloclab.experiments.analysis.heatmaps import HeatMap
from reloclab.experiments.analysis.verdicts import format_number
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.storage.results import Results
from reloclab.files import naming, replacing

# Without a date, the same results give the same bytes.
METADATA: dict[str, dict[str, Any]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
# For names in the scripts that matplotlib's own font lacks.
OTHER_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Arial Unicode MS")
MOST_POINTS, MOST_DOT_ROWS, MOST_IN_LEGEND = 1000, 6, 48
DOTS_NOTE = "Dots: better than the reference (pointwise z-test, 95%)"
_CM = 1 / 2.54
_settings_lock = threading.Lock()


class Curve(NamedTuple):
    results: Results
    arm: int
    label: str
    look: int
    """Which colour and dashes it has."""


@contextmanager
def drawing(path: Path, style: FigureStyle) -> Iterator[Figure]:
    """A figure that is saved when the block ends, as PNG, SVG or PDF by the path's suffix."""
    suffix = path.suffix.lower()
    if suffix not in METADATA:
        raise InputError(f"{path}: a figure's name must end with .png, .svg or .pdf")
    installed = set(fontManager.get_font_names())
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(name for name in OTHER_FONTS if name in installed)],
        "font.size": style.font_size,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "reloclab",
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "legend.fontsize": "small",
    }
    with _settings_lock, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings)
        figure = Figure((style.width * _CM, style.height * _CM), style.dpi, layout="constrained")
        yield figure
        with naming(path), replacing(path) as scratch:
            figure.savefig(scratch, format=suffix[1:], metadata=METADATA[suffix])


def save_curves(
    studies: Results | Sequence[Results],
    path: str | Path,
    style: FigureStyle | None = None,
    quantity: str = "performance",
    window: int | None = None,
    names: Sequence[str] = (),
    hidden: Collection[int] = (),
) -> None:
    """Mean curves with 95% bands. Several studies are overlaid, with their `names` in the legend.

    `hidden` numbers the curves to leave out, counting on from one study to the next.
    """
    style, studies = style or FigureStyle(), [studies] if isinstance(studies, Results) else studies
    curves: list[Curve] = []
    for number, results in enumerate(studies):
        prefix = f"{names[number] if names else number + 1}: " if len(studies) > 1 else ""
        curves += [Curve(results, i, prefix + arm.label, len(curves) + i) for i, arm in enumerate(results.arms)]
    if not (curves := [curve for curve in curves if curve.look not in hidden]):
        raise InputError(f"{path}: there is no curve to draw")
    with drawing(Path(path), style) as figure:
        axes = figure.add_subplot()
        dotted = draw_curves(axes, curves, style, quantity, window)
        optima = {results.optimal_score() for results in studies} if quantity == "performance" else set()
        if len(optima) == 1 and (optimum := optima.pop()) is not None:
            axes.axhline(optimum, color="#444444", linewidth=0.8, linestyle=(0, (6, 3)), label="Optimal policy")
        note = caption(curves, window) + (f"\n{DOTS_NOTE}" if dotted else "")
        figure.suptitle(_wrapped(note, style.width * 70 / style.font_size), size="x-small", color="#555555")
        add_legend(figure, axes, style)


def caption(curves: Sequence[Curve], window: int | None) -> str:
    counts = sorted({curve.results.count(curve.arm) for curve in curves})
    runs = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    text = "One run each" if counts == [1] else f"Mean of {runs} runs with 95% bands"
    windows = sorted({window or curve.results.default_window for curve in curves})
    return text + (f", smoothed over {' or '.join(map(str, windows))} checkpoints" if windows[-1] > 1 else "")


def draw_curves(
    axes: Axes,
    curves: Sequence[Curve],
    style: FigureStyle,
    quantity: str = "performance",
    window: int | None = None,
    *,
    dots: bool = True,
    first_step: int = 0,
) -> bool:
    """Returns whether it drew rows of significance dots."""
    opacity = min(0.18, 0.6 / len(curves))
    for results, arm, label, look in curves:
        colour, dashes = style.line(look)
        width = window or results.default_window
        band = results.band(arm, quantity, width)
        # A smoothed curve loses nothing by being thinned to a few points for each window.
        stride = max(1, min(len(results.steps) // MOST_POINTS, width // 4))
        shown = np.flatnonzero((results.steps >= first_step) & ~np.isnan(band.mean))[::-stride]
        steps, marker = results.steps[shown], "o" if len(shown) == 1 else ""
        axes.fill_between(steps, band.low[shown], band.high[shown], color=colour, alpha=opacity, linewidth=0)
        axes.plot(steps, band.mean[shown], color=colour, linestyle=dashes, linewidth=1.4, marker=marker, label=label)
    axes.set_xlim(first_step, max(curve.results.steps[-1] for curve in curves))
    axes.set_xlabel("Charged training steps")
    labels = "; ".join(dict.fromkeys(curve.results.quantities[quantity] for curve in curves))
    axes.set_ylabel(_wrapped(labels, style.height * 32 / style.font_size))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.locator_params(axis="x", nbins=5)
    axes.grid(True)
    axes.set_axisbelow(True)
    compared = [curve for curve in curves if curve.results.arms[curve.arm].reference is not None]
    compared = [curve for curve in compared if curve.results.count(curve.arm) > 1]
    if dots and quantity == "performance" and 0 < len(compared) <= MOST_DOT_ROWS:
        _draw_dots(axes, compared, style)
        return True
    return False


def _draw_dots(axes: Axes, curves: Sequence[Curve], style: FigureStyle) -> None:
    """A row for each curve, in a strip below the curves, in the legend's order."""
    strip = 0.03 * (len(curves) + 0.5)
    axes.set_autoscaley_on(True)
    bottom, top = axes.get_ylim()
    axes.update_datalim([(axes.get_xlim()[0], bottom - (top - bottom) * max(0, strip - 0.03) / (1 - strip))])
    axes.autoscale_view(scalex=False)
    for row, (results, arm, _, look) in enumerate(curves):
        steps = results.steps[results.significance(arm) > 0]
        heights = np.full(len(steps), 0.03 * (len(curves) - row - 0.2))
        axes.plot(steps, heights, ".", markersize=2.5, color=style.line(look)[0], transform=axes.get_xaxis_transform())


def add_legend(figure: Figure, axes: Axes, style: FigureStyle) -> None:
    """Below the plot, in as many columns as fit. The figure grows if a long legend would squeeze the plot."""
    # Lines are picked here because matplotlib would leave out a name that starts with an underscore.
    lines = [line for line in axes.get_lines() if line.get_linestyle() != "None"]
    room = style.width * 52 / style.font_size
    labels = [_wrapped(_printable(str(line.get_label())), room - 8) for line in lines[:MOST_IN_LEGEND]]
    longest = max(len(part) for label in labels for part in label.split("\n"))
    columns = max(1, min(len(labels), int(room / (longest + 7))))
    title = f"The first {len(labels)} of {len(lines)} curves" if len(lines) > len(labels) else None
    figure.legend(lines[: len(labels)], labels, loc="outside lower center", ncols=columns, title=title)
    rows = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)
    legend_height = rows * style.font_size * 1.3 / 72
    figure.set_figheight(max(figure.get_figheight(), legend_height + 0.85 * figure.get_figheight()))


def save_heat_map(heat_map: HeatMap, path: str | Path, style: FigureStyle | None = None) -> None:
    style = style or FigureStyle()
    with drawing(Path(path), style) as figure:
        draw_heat_map(figure, figure.add_subplot(), heat_map, style)


def draw_heat_map(figure: Figure, axes: Axes, heat_map: HeatMap, style: FigureStyle) -> None:
    image = axes.imshow(heat_map.values, "gray" if style.greyscale else "viridis", origin="lower", aspect="auto")
    figure.colorbar(image, ax=axes, label=heat_map.value_label)
    axes.set(title=_printable(heat_map.title), xlabel=heat_map.x_label, ylabel=heat_map.y_label)
    for axis, values in ((axes.xaxis, heat_map.x_values), (axes.yaxis, heat_map.y_values)):
        stride = math.ceil(len(values) / 12)
        axis.set_ticks(range(0, len(values), stride), values[::stride])
    if max(heat_map.values.shape) <= 12:
        shades = np.asarray(image.norm(heat_map.values))
        for (y, x), value in np.ndenumerate(heat_map.values):
            if not math.isnan(value):
                ink = "black" if shades[y, x] > 0.55 else "white"
                axes.text(x, y, format_number(value), color=ink, ha="center", va="center", size="small")


def _printable(text: str) -> str:
    """Control characters would make an SVG invalid."""
    return "".join(" " if character < " " else character for character in text)


def _wrapped(text: str, characters: float) -> str:
    return "\n".join(textwrap.fill(part, max(12, int(characters))) for part in text.split("\n"))
