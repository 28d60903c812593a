"""What the window shows of some studies. Gathering it reads stored runs, so that happens in the background."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.experiments.analysis.heatmaps import HeatMap, heat_maps
from reloclab.experiments.analysis.statistics import Band, Floats
from reloclab.experiments.analysis.verdicts import Verdict, judge
from reloclab.experiments.storage.results import Results
from reloclab_app.study.study_folders import Study

SINGLE_RUNS = 40
COSTS = ("relocations", "planning_updates", "cpu_seconds")


class Query(NamedTuple):
    """Curves are numbered across the studies, as in exported figures."""

    studies: tuple[Study, ...]
    hidden: frozenset[int]
    quantity: str
    against_episodes: bool
    window: int
    statistic: str
    singles_of: int | None
    run: int
    dots: bool


class Row(NamedTuple):
    label: str
    results: Results
    arm: int
    verdict: Verdict
    costs: tuple[float, ...]
    """The means over runs of `COSTS`."""


class Curve(NamedTuple):
    number: int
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
    heat_maps: list[HeatMap]
    """Of the first study."""


def gather(query: Query, check: Callable[[], None]) -> Summary:
    rows: list[Row] = []
    for study in query.studies:
        results, prefix = study.results, f"{study.name}: " if len(query.studies) > 1 else ""
        costs = []
        for arm in range(len(results.arms)):
            check()
            costs.append(tuple(_mean(results.scores(arm, name)) for name in COSTS))
        for arm, verdict in enumerate(judge(results, query.statistic)):
            rows.append(Row(prefix + verdict.label, results, arm, verdict, costs[arm]))
    curves = []
    for number, row in enumerate(rows):
        if number not in query.hidden and row.verdict.runs:
            check()
            curves.append(_curve(query, number, row))
    return Summary(query, rows, curves, heat_maps(query.studies[0].results, query.statistic))


def _curve(query: Query, number: int, row: Row) -> Curve:
    results, arm = row.results, row.arm
    x = results.band(arm, "episodes").mean if query.against_episodes else results.steps
    band = results.band(arm, query.quantity, query.window)
    raw = results.band(arm, query.quantity).mean if query.window > 1 else None
    dotted = query.dots and query.quantity == "performance" and results.arms[arm].reference is not None
    runs = {*range(min(SINGLE_RUNS, band.runs)), min(query.run, band.runs - 1)} if number == query.singles_of else ()
    singles = {run: results.curve(arm, run, query.quantity, query.window) for run in runs}
    return Curve(number, row.label, x, band, raw, results.significance(arm) > 0 if dotted else None, singles)


def _mean(scores: Floats) -> float:
    return float(np.mean(scores)) if len(scores) else math.nan
