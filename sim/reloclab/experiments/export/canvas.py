"""What all exported figures share. Importing this module imports matplotlib, which takes half a second."""

import math
import textwrap
import threading
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reloclab.errors import InputError
from reloclab.experiments.export.fonts import FONT, fit_fonts
from reloclab.experiments.export.style import FigureStyle
from reloclab.files import naming, replacing

Destination = str | Path | BinaryIO
"""A file's name, or a stream for a PNG."""
# Without a date, the same results give the same bytes.
METADATA: dict[str, dict[str, Any]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
MOST_IN_LEGEND = 48
CM = 1 / 2.54
_settings_lock = threading.Lock()


@contextmanager
def drawing(destination: Destination, style: FigureStyle) -> Iterator[Figure]:
    """A figure that is saved when the block ends, as PNG, SVG or PDF by the path's suffix."""
    suffix = Path(destination).suffix.lower() if isinstance(destination, str | Path) else ".png"
    if suffix not in METADATA:
        raise InputError(f"{destination}: a figure's name must end with .png, .svg or .pdf")
    settings: dict[Any, Any] = {
        "font.family": FONT,
        "font.size": style.font_size,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "reloclab",
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "axes.axisbelow": True,
        "axes.labelpad": 2,
        "xtick.labelsize": "small",
        "ytick.labelsize": "small",
        "xtick.major.pad": 2,
        "ytick.major.pad": 2,
        "figure.labelsize": "medium",
        "figure.constrained_layout.h_pad": 0.025,
        "figure.constrained_layout.w_pad": 0.025,
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "legend.fontsize": "small",
        "legend.borderpad": 0.1,
        "legend.borderaxespad": 0.2,
        "legend.labelspacing": 0.3,
        "legend.columnspacing": 1,
        "legend.handlelength": 2.4,
        "legend.handletextpad": 0.5,
    }
    with _settings_lock, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings)
        figure = Figure((style.width * CM, style.height * CM), style.dpi, layout="constrained")
        yield figure
        fit_fonts(figure)
        if not isinstance(destination, str | Path):
            figure.savefig(destination, format="png")
            return
        with naming(destination), replacing(Path(destination)) as scratch:
            figure.savefig(scratch, format=suffix[1:], metadata=METADATA[suffix])


def stroke(style: FigureStyle, look: int) -> dict[str, Any]:
    """The arguments of `plot` for a curve."""
    colour, dashes = style.line(look)
    # Each curve has its markers at other places, so that they show where curves coincide.
    markers = {"marker": style.marker(look), "markersize": 3.5, "markevery": (0.015 * (look % 8), 0.12)}
    return {"color": colour, "linestyle": (0, dashes) if dashes else "-", "linewidth": 1.4, **markers}


def add_panels(figure: Figure, count: int, style: FigureStyle, **sharing: Any) -> list[Axes]:
    """In rows. The figure grows if they would be too flat to read."""
    columns = min(math.ceil(math.sqrt(count)), max(1, int(style.width * 2.4 / style.font_size)))
    rows = math.ceil(count / columns)
    if rows > 1:
        figure.set_figheight(max(figure.get_figheight(), rows * 0.4 * style.font_size * CM))
    panels: list[Axes] = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in panels[count:]:
        spare.remove()
    return panels[:count]


def add_heading(figure: Figure, style: FigureStyle, note: str) -> None:
    """The style's title and, if it wants one, the caption. A title leaves the caption a line of its own."""
    note = wrapped(note, style.width * 72 / style.font_size) if style.caption else ""
    if style.title:
        title = wrapped(style.title, style.width * 48 / style.font_size)
        heading = figure.suptitle(title + "\n" * len(note.splitlines()))
        if note:
            place = {"xy": (0.5, 0), "xycoords": heading, "ha": "center", "va": "bottom"}
            figure.axes[0].annotate(note, size="x-small", color="#555555", **place).set_in_layout(False)  # type: ignore[arg-type]
    elif note:
        figure.suptitle(note, size="x-small", color="#555555")


def add_legend(figure: Figure, lines: Sequence[Line2D], style: FigureStyle) -> None:
    """Below the plot, in as many columns as fit. The figure grows if a long legend would squeeze the plot."""
    # Lines are given because matplotlib would leave out a name that starts with an underscore.
    named = {str(line.get_label()): line for line in lines}
    room = style.width * 60 / style.font_size
    labels = [wrapped(label, room - 8) for label in list(named)[:MOST_IN_LEGEND]]
    widths = [max(map(_width, label.split("\n"))) + 7 for label in labels]
    columns = len(labels) if sum(widths) <= room else max(1, int(room / max(widths)))
    title = f"The first {len(labels)} of {len(named)} curves" if len(named) > len(labels) else None
    figure.legend(list(named.values())[: len(labels)], labels, loc="outside lower center", ncols=columns, title=title)
    rows = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)
    legend_height = rows * style.font_size * 1.15 / 72
    figure.set_figheight(max(figure.get_figheight(), legend_height + 0.85 * figure.get_figheight()))


def wrapped(text: str, characters: float) -> str:
    """Without control characters, which would make an SVG invalid."""
    text = "".join(" " if mark < " " else mark for mark in text)
    return textwrap.fill(text, max(12, int(characters * len(text) / max(1, _width(text)))))


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(mark) in "WF") for mark in text)
