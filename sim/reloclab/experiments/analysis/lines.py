"""What a plot shows. The window, figures and sheets all take their lines from here."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reloclab.errors import InputError, suggest
from reloclab.experiments.analysis.statistics import Band, Floats, suitable_window
from reloclab.experiments.quantities import AXES, QUANTITIES
from reloclab.experiments.storage.outline import ArmOutline
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.experiments.sweeps import format_value, plain


class Plot(NamedTuple):
    quantity: str = "performance"
    against: str | None = None
    """One of `AXES`. Unset, it is what the budget counts."""
    smoothing: float | None = None
    """The width of the moving mean, in what the budget counts. Unset, it is a fortieth of the budget."""

    def settled(self, studies: Sequence[StoredResults]) -> "Plot":
        """With one axis for all, and one smoothing for overlaid studies."""
        against = self.against or studies[0].arms[0].unit
        if against not in AXES:
            raise InputError(f'curves cannot be plotted against "{against}". {suggest(against, AXES)}')
        for results in studies:
            results.check_quantity(self.quantity)
        shared = self.smoothing is None and len(studies) > 1 and len({one.arms[0].unit for one in studies}) == 1
        return Plot(self.quantity, against, default_smoothing(studies, self.quantity) if shared else self.smoothing)


class Line(NamedTuple):
    x: Floats
    band: Band
    window: int
    """How many of its points the smoothing spans."""
    smoothing: str
    """The same in steps or episodes, in words. It is empty where there is none."""


def spacing(arm: ArmOutline, quantity: str) -> int:
    return 1 if QUANTITIES[quantity].per_episode else arm.every


def default_smoothing(studies: Sequence[StoredResults], quantity: str = "performance") -> int:
    """The least that any of the studies would get alone."""
    spans = [suitable_window(len(one.positions(0, quantity))) * spacing(one.arms[0], quantity) for one in studies]
    return min(spans)


def line_of(results: StoredResults, arm: int | str, plot: Plot) -> Line:
    results.check_quantity(plot.quantity)
    outline, positions = results.arm(arm), results.positions(arm, plot.quantity)
    apart = spacing(outline, plot.quantity)
    if plot.smoothing is None:
        window = suitable_window(len(positions))
    elif 0 <= plot.smoothing < math.inf:
        window = max(1, min(round(plot.smoothing / apart), 2 * len(positions)))
    else:
        raise InputError(f"smoothing: must be 0 or more, not {plot.smoothing:g}")
    words = f"{window * apart:,} {outline.unit}" if window > 1 else ""
    return Line(x_at(results, arm, plot, positions), results.band(arm, plot.quantity, window), window, words)


def x_at(results: StoredResults, arm: int | str, plot: Plot, positions: ArrayLike) -> Floats:
    """Where points of the budget lie on the plot's axis, on average over the runs."""
    outline = results.arm(arm)
    if plot.against in (None, outline.unit):
        return np.asarray(positions, float)
    means = results.band(arm, plot.against or "").mean
    return np.asarray(np.interp(np.asarray(positions), np.r_[0, outline.checkpoints], np.r_[0, means]))


def change_marks(results: StoredResults, arm: int | str, plot: Plot) -> Floats:
    """Where the world changes on the plot's axis. Changes that the runs do not reach are left out."""
    outline = results.arm(arm)
    if not outline.changes:
        return np.zeros(0)
    clock = outline.checkpoints if outline.unit == "steps" else results.band(arm, "steps").mean
    reached = [step for step in outline.changes if step < clock[-1]]
    return x_at(results, arm, plot, np.interp(reached, np.r_[0, clock], np.r_[0, outline.checkpoints]))


def optimal_line(results: StoredResults, arm: int | str, plot: Plot) -> tuple[Floats, Floats] | None:
    """The corners of a line at the optimal policy's score, which steps where the world changes."""
    if plot.quantity != "performance":
        return None
    edges = np.r_[0, change_marks(results, arm, plot), x_at(results, arm, plot, [results.arm(arm).budget])]
    scores = results.yardstick(arm, "optimal")[: len(edges) - 1]
    return None if np.isnan(scores).all() else (np.repeat(edges, 2)[1:-1], np.repeat(scores, 2))


def caption(lines: Sequence[Line], studies: Iterable[StoredResults] = (), bands: bool = True) -> str:
    """How many runs are really behind the lines, and how they are smoothed."""
    counts = np.concatenate([line.band.counts[line.band.counts > 0] for line in lines])
    fewest, most = (int(counts.min()), int(counts.max())) if len(counts) else (0, 0)
    runs = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    text = {0: "No values yet", 1: "One run each"}.get(most, f"Mean of {runs} runs{' with 95% bands' * bands}")
    if len(widths := list(dict.fromkeys(line.smoothing for line in lines if line.smoothing))) > 2:
        widths = ["a fortieth of each budget"]
    text += f", smoothed over {' or '.join(widths)}" if widths else ""
    lacking = [results.completeness for results in studies if not results.complete]
    return text + (f". Unfinished: {', '.join(lacking)}" if lacking else "")


def select(results: StoredResults, wanted: Mapping[str, object]) -> list[int]:
    """The arms with these values, or with one of a list, of `method`, `world` or a swept setting.

    A method that has no such setting stays, so that choosing φ keeps the baseline.
    """
    tables = [{"method": arm.name, "world": arm.world, **arm.settings} for arm in results.arms]
    chosen = list(range(len(tables)))
    for name, given in wanted.items():
        present = list(dict.fromkeys(format_value(table[name]) for table in tables if name in table))
        if not any(present):
            raise InputError(f'"{name}" is not swept here. {suggest(name, ["method", *results.outline.swept])}')
        values = [format_value(plain(value)) for value in (given if isinstance(given, list | tuple) else [given])]
        if absent := [value for value in values if value not in present]:
            raise InputError(f"no curve has {name} = {absent[0]}. {suggest(absent[0], present)}")
        chosen = [index for index in chosen if name not in tables[index] or format_value(tables[index][name]) in values]
    if not chosen:
        raise InputError("no curve has all of these values")
    return chosen
