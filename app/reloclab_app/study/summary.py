"""What the window shows of some studies. Gathering it reads stored runs, so that happens in the background."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from reloclab.compiling import Array
from reloclab.experiments.analysis.heatmaps import HeatMap, heat_maps
from reloclab.experiments.analysis.lines import Line, Plot, caption, change_marks, line_of
from reloclab.experiments.analysis.statistics import Band, Floats, known_mean
from reloclab.experiments.analysis.verdicts import Verdict, judge
from reloclab.experiments.results import Results
from reloclab_app.study.study_folders import Study

SINGLE_RUNS = 40
COSTS = ("relocations", "planning_updates", "cpu_seconds")


class Query(NamedTuple):
    """Curves are numbered across the studies, as in exported figures."""

    studies: tuple[Study, ...]
    hidden: frozenset[int]
    world: str
    """Of a study in several worlds, only this one's curves are drawn."""
    plot: Plot
    statistic: str
    singles_of: int | None
    run: int
    dots: bool


class Row(NamedTuple):
    label: str
    look: int
    """Which colour and dashes it has. A method has the same in every world."""
    elsewhere: bool
    """Whether it is of another world than the one on show."""
    results: Results
    arm: int
    verdict: Verdict
    costs: tuple[float, ...]
    """The means over runs of `COSTS`."""


class Curve(NamedTuple):
    look: int
    label: str
    x: Array
    band: Band
    raw: Floats | None
    """The mean before smoothing."""
    better: Array | None
    """Where the pointwise test finds it better than its reference."""
    singles: dict[int, Floats]


class Summary(NamedTuple):
    query: Query
    rows: list[Row]
    curves: list[Curve]
    caption: str
    changes: list[float]
    """Where on the horizontal axis the world changes."""
    heat_maps: list[HeatMap]
    """Of the first study."""


def gather(query: Query, check: Callable[[], None]) -> Summary:
    rows, plot = _rows(query, check), query.plot
    drawn = {
        number: row
        for number, row in enumerate(rows)
        if number not in query.hidden and not row.elsewhere and row.results.count(row.arm)
    }
    lines, curves = [], []
    for number, row in drawn.items():
        check()
        lines.append(line_of(row.results, row.arm, plot))
        curves.append(_curve(query, number, row, lines[-1]))
    changes = [float(x) for row in list(drawn.values())[:1] for x in change_marks(row.results, row.arm, plot)]
    maps = heat_maps(query.studies[0].results, query.statistic, plot.quantity)
    return Summary(query, rows, curves, caption(lines) if lines else "", changes, maps)


def _rows(query: Query, check: Callable[[], None]) -> list[Row]:
    rows, looks = [], Counter[bool]()
    for study in query.studies:
        results, prefix = study.results, f"{study.name}: " if len(query.studies) > 1 else ""
        costs = []
        for index in range(len(results.arms)):
            check()
            costs.append(tuple(known_mean(results.scores(index, name)) for name in COSTS))
        for index, verdict in enumerate(judge(results, query.statistic, query.plot.quantity)):
            arm = results.arms[index]
            elsewhere = arm.world not in ("", query.world)
            rows.append(Row(prefix + arm.variant, looks[elsewhere], elsewhere, results, index, verdict, costs[index]))
            looks[elsewhere] += 1
    return rows


def _curve(query: Query, number: int, row: Row, line: Line) -> Curve:
    results, arm, quantity = row.results, row.arm, query.plot.quantity
    raw = results.band(arm, quantity).mean if line.window > 1 else None
    dotted = query.dots and quantity == "performance" and results.arms[arm].reference is not None
    stored = results.run_numbers(arm) if number == query.singles_of else []
    runs = {*stored[:SINGLE_RUNS], *({query.run} & set(stored))}
    singles = {run: results.curve(arm, run, quantity, line.window) for run in runs}
    return Curve(
        row.look, row.label, line.x, line.band, raw, results.significance(arm) > 0 if dotted else None, singles
    )
