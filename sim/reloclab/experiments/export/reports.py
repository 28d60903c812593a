"""The tables of a results folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.errors import InputError, never, stop_if, suggest
from reloclab.experiments.analysis.aggregate import aggregate
from reloclab.experiments.analysis.verdicts import judge
from reloclab.experiments.export.csv_files import line, numeric_lines, write_rows, writing
from reloclab.experiments.quantities import EXACT, name_in_files
from reloclab.experiments.storage.outline import Outline
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.experiments.sweeps import format_value

CURVE_COLUMNS = ("performance", "actions", "relocations", "episodes", "success", "training_return", "planning_updates")
RUN_TOTALS = ("actions", "relocations", "episodes", "planning_updates")
VERDICT_COLUMNS = ("difference", "ci_low", "ci_high", "p_value", "p_holm", "verdict")


class Block(NamedTuple):
    """Rows of numbers, between cells that are the same in all of them."""

    before: Sequence[object]
    columns: Sequence[Array]
    after: Sequence[object]


class Table(NamedTuple):
    """It has either `blocks` or `rows`."""

    header: list[str]
    blocks: Iterable[Block] = ()
    rows: Sequence[Sequence[object]] = ()


def table_names(outline: Outline) -> list[str]:
    """Those that the study has, or will have once it is tuned."""
    optional = {
        "episodes": "episode_log" in outline.recorded,
        "aggregate": "worlds" in outline.recorded,
        "tuning": outline.searching or outline.tuned,
    }
    return [name for name in _TABLES if optional.get(name, True)]


def table_of(results: StoredResults, name: str, quantity: str = "performance") -> Table:
    """`quantity` is what runs, summary and comparison are of."""
    if name not in (names := table_names(results.outline)):
        raise InputError(f'these results have no table "{name}". {suggest(name, names)}')
    results.check_quantity(quantity)
    return _TABLES[name](results, quantity)


def write_table(
    results: StoredResults, name: str, path: Path, quantity: str = "performance", cancelled: Callable[[], bool] = never
) -> None:
    table = table_of(results, name, quantity)
    if table.rows:
        write_rows(path, table.header, table.rows)
        return
    with writing(path) as file:
        file.write(line(table.header))
        for before, columns, after in table.blocks:
            stop_if(cancelled)
            file.writelines(numeric_lines(columns, before, after))


def _curves(results: StoredResults, _: str) -> Table:
    names = [*CURVE_COLUMNS, *(name for name in ("cumulative_reward", *EXACT) if name in results.quantities)]

    def columns(arm: int, record: Array) -> list[Array]:
        return [results.positions(arm), *(results.read(arm, record, name) for name in names)]

    return Table(["method", "run", "step", *names, "measure", *_last(results)], _each_run(results, columns, True))


def _episodes(results: StoredResults, _: str) -> Table:
    def columns(arm: int, record: Array) -> list[Array]:
        return [results.positions(arm, "episode_steps"), record["episode_steps"], record["episode_return"]]

    return Table(["method", "run", "episode", "steps", "return", *_last(results)], _each_run(results, columns, False))


def _each_run(results: StoredResults, columns: Callable[[int, Array], list[Array]], measure: bool) -> Iterator[Block]:
    for index, name, last in _arms(results, "performance" if measure else None):
        for run in results.run_numbers(index):
            yield Block((name, run), columns(index, results.record(index, run)), last)


def _summary(results: StoredResults, quantity: str) -> Table:
    def blocks() -> Iterator[Block]:
        for index, name, last in _arms(results, quantity):
            if (band := results.band(index, quantity)).runs:
                yield Block((name,), [results.positions(index, quantity), band.counts, *band[:3]], last)

    return Table(["method", "step", "runs", "mean", "ci_low", "ci_high", "measure", *_last(results)], blocks())


def _runs(results: StoredResults, quantity: str) -> Table:
    scores = {name: (name, quantity) for name in (*_statistics(results, quantity), *RUN_TOTALS)}
    scores |= {"normalised": ("mean", "normalised")} if results.worlds else {}
    return _scores(results, scores | {"diverged": ("diverged", quantity)}, quantity)


def _cpu(results: StoredResults, _: str) -> Table:
    return _scores(results, {"cpu_seconds": ("cpu_seconds", "performance")}, None)


def _scores(results: StoredResults, scores: dict[str, tuple[str, str]], quantity: str | None) -> Table:
    def blocks() -> Iterator[Block]:
        for index, name, last in _arms(results, quantity):
            columns: list[Array] = []
            while len(set(map(len, columns))) != 1:  # A study that is running may add a run meanwhile.
                columns = [np.array(results.run_numbers(index)), *(results.scores(index, *s) for s in scores.values())]
            yield Block((name,), columns, last)

    return Table(["method", "run", *scores, *(["measure"] if quantity else []), *_last(results)], blocks())


def _comparison(results: StoredResults, quantity: str) -> Table:
    """The columns without a prefix judge the mean over the curve."""
    others = [statistic for statistic in ("final", "arrival") if statistic in _statistics(results, quantity)]
    header = ["method", "against", "runs", "mean", *VERDICT_COLUMNS]
    for statistic in others:
        header += [statistic, *(f"{statistic}_{name}" for name in VERDICT_COLUMNS)]
    judged = [judge(results, statistic, quantity) for statistic in ("mean", *others)]
    censored, rows = ["never_arrived"] * ("arrival" in others), []
    for index, name, last in _arms(results, quantity):
        verdicts = [verdicts[index] for verdicts in judged]
        row: list[object] = [name, verdicts[0].against, verdicts[0].runs]
        for verdict in verdicts:
            row += [verdict.score, verdict.difference, verdict.low, verdict.high, verdict.p, verdict.p_holm]
            row.append(verdict.word)
        words = " ".join(verdict.sentence for verdict in verdicts[::2]).replace("−", "-")
        rows.append([*row, words, *[verdicts[-1].censored] * len(censored), *last])
    return Table([*header, "in_words", *censored, "measure", *_last(results)], rows=rows)


def _aggregate(results: StoredResults, _: str) -> Table:
    improvement, swept = "probability_of_improvement", results.outline.swept
    header = ["method", "iqm", "iqm_low", "iqm_high", improvement, f"{improvement}_low", f"{improvement}_high"]
    rows = [
        [one.name, *one.iqm, *one.improvement, one.against, one.worlds, one.runs, *_cells(one.settings, swept)]
        for one in aggregate(results)
    ]
    return Table([*header, "against", "worlds", "runs", *swept], rows=rows)


def _tuning(results: StoredResults, _: str) -> Table:
    names = list(dict.fromkeys(name for trial in results.trials for name in trial.settings))
    rows = [
        [one.method, *_cells(one.settings, names), one.runs, one.score, one.chosen, one.low, one.high, one.diverged]
        for one in results.trials
    ]
    return Table(["method", *names, "runs", "score", "chosen", "ci_low", "ci_high", "diverged"], rows=rows)


def _statistics(results: StoredResults, quantity: str) -> list[str]:
    return [name for name in results.statistics if name != "arrival" or quantity == "performance"]


def _last(results: StoredResults) -> list[str]:
    """The columns that tell the arms of one method apart."""
    return [*(["world"] if results.worlds else []), *results.outline.swept]


def _arms(results: StoredResults, quantity: str | None) -> Iterator[tuple[int, str, list[object]]]:
    """Each arm's index and method, and its cells under `measure`, if there is a quantity, and under `_last`."""
    for index, arm in enumerate(results.arms):
        texts = filter(None, [quantity and name_in_files(quantity, arm.measure), arm.world])
        yield index, arm.name, [*texts, *_cells(arm.settings, results.outline.swept)]


def _cells(settings: dict[str, object], names: Sequence[str]) -> list[object]:
    """A cell is empty where the method has no such setting."""
    return [format_value(value) if isinstance(value, dict) else value for value in map(settings.get, names)]


_TABLES: dict[str, Callable[[StoredResults, str], Table]] = {
    "curves": _curves,
    "episodes": _episodes,
    "runs": _runs,
    "summary": _summary,
    "comparison": _comparison,
    "aggregate": _aggregate,
    "tuning": _tuning,
    "cpu": _cpu,
}
