"""The CSV files of a results folder."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from reloclab.errors import stop_if
from reloclab.experiments.analysis.verdicts import judge
from reloclab.experiments.export.csv_files import line, numeric_lines, write_rows, writing
from reloclab.experiments.storage.results import Results
from reloclab.experiments.storage.store import column
from reloclab.experiments.sweeps import format_value
from reloclab.files import naming

CURVE_COLUMNS = ("performance", "actions", "relocations", "episodes", "success", "training_return", "planning_updates")
RUN_TOTALS = ("actions", "relocations", "episodes", "planning_updates")
VERDICT_COLUMNS = ("difference", "ci_low", "ci_high", "p_value", "p_holm", "verdict")


def write_curves(results: Results, path: Path, cancelled: Callable[[], bool]) -> None:
    with writing(path) as file:
        file.write(line(["method", "run", "step", *CURVE_COLUMNS, *results.experiment.sweep]))
        for index, name, swept in _arms(results):
            for run in range(results.count(index)):
                stop_if(cancelled)
                record = results.record(index, run)
                columns = [results.steps, *(column(record, name) for name in CURVE_COLUMNS)]
                file.writelines(numeric_lines(columns, (name, run), swept))


def write_summary(results: Results, path: Path) -> None:
    with writing(path) as file:
        file.write(line(["method", "step", "runs", "mean", "ci_low", "ci_high", *results.experiment.sweep]))
        for index, name, swept in _arms(results):
            if (band := results.band(index)).runs:
                columns = [results.steps, np.full(len(results.steps), band.runs), band.mean, band.low, band.high]
                file.writelines(numeric_lines(columns, (name,), swept))


def write_runs(results: Results, path: Path) -> None:
    _write_scores(results, path, [*results.statistics, *RUN_TOTALS])


def write_cpu_times(results: Results, path: Path) -> None:
    with naming(path.parent):
        path.parent.mkdir(exist_ok=True)
    _write_scores(results, path, ["cpu_seconds"])


def _write_scores(results: Results, path: Path, names: list[str]) -> None:
    with writing(path) as file:
        file.write(line(["method", "run", *names, *results.experiment.sweep]))
        for index, name, swept in _arms(results):
            runs = results.count(index)
            columns = [np.arange(runs), *(results.scores(index, statistic)[:runs] for statistic in names)]
            file.writelines(numeric_lines(columns, (name,), swept))


def write_comparison(results: Results, path: Path) -> None:
    """The columns without a prefix judge the mean over the curve."""
    others = [statistic for statistic in ("final", "arrival") if statistic in results.statistics]
    header = ["method", "against", "runs", "mean", *VERDICT_COLUMNS]
    for statistic in others:
        header += [statistic, *(f"{statistic}_{name}" for name in VERDICT_COLUMNS)]
    judged = [judge(results, statistic) for statistic in ("mean", *others)]
    rows = []
    for index, name, swept in _arms(results):
        verdicts = [verdicts[index] for verdicts in judged]
        row: list[object] = [name, verdicts[0].against, verdicts[0].runs]
        for verdict in verdicts:
            row += [verdict.score, verdict.difference, verdict.low, verdict.high, verdict.p, verdict.p_holm]
            row.append(verdict.word)
        rows.append([*row, " ".join(verdict.sentence for verdict in verdicts[::2]), *swept])
    write_rows(path, [*header, "in_words", *results.experiment.sweep], rows)


def _arms(results: Results) -> Iterator[tuple[int, str, list[object]]]:
    """Each arm's index, method and swept values. A value is empty where the method has no such setting."""
    for index, arm in enumerate(results.arms):
        values = [arm.settings.get(name) for name in results.experiment.sweep]
        yield index, arm.name, [format_value(value) if isinstance(value, dict) else value for value in values]
