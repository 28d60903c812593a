"""The files that a results folder gets, besides its experiment and its stored runs."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from reloclab.errors import stop_if
from reloclab.experiments.analysis.aggregate import aggregate
from reloclab.experiments.analysis.heatmaps import grids, heat_maps
from reloclab.experiments.analysis.lines import Plot
from reloclab.experiments.export.reports import table_names, write_table
from reloclab.experiments.storage.outline import Outline
from reloclab.experiments.storage.outputs import Outputs
from reloclab.experiments.storage.stored_results import StoredResults

MOST_HEAT_MAPS = 12
TUNED = "tuned.toml"


def names(outline: Outline) -> list[str]:
    tables = table_names(outline)
    figures = ["curves.png", *(f"{name}.png" for name in ("episodes", "aggregate", "tuning") if name in tables)]
    figures += ["worlds.png"] * ("aggregate" in tables)
    tuned = [TUNED] * ("tuning" in tables)
    return [*map(_table_file, tables), *figures, *_heat_map_files(outline), *tuned, *sources(outline)]


def sources(outline: Outline) -> dict[str, str]:
    """The copies of the user's code. Their names end in .txt, so that nothing runs them."""
    plain = {re.sub(r"[^\w.-]+", "-", name)[:80].strip(".-"): text for name, text in outline.sources.items()}
    return {f"source/{name}.txt": text for name, text in plain.items()}


def write_all(results: StoredResults, outputs: Outputs, cancelled: Callable[[], bool]) -> None:
    from reloclab.experiments.export.comparison_figures import save_aggregate, save_sensitivity, save_worlds
    from reloclab.experiments.export.figures import save_curves, save_heat_map

    outline, tables = results.outline, table_names(results.outline)
    for name in tables:
        with outputs.writing(_table_file(name)) as path:
            write_table(results, name, path, cancelled=cancelled)
    if outline.tuned:
        outputs.write_text(TUNED, outline.tuned)
    figures: dict[str, Callable[[Path], None]] = {"curves.png": lambda path: save_curves(results, path)}
    if "episodes" in tables:
        figures["episodes.png"] = lambda path: save_curves(results, path, plot=Plot("episode_return"))
    if any(row.runs for row in aggregate(results)):
        figures["aggregate.png"] = lambda path: save_aggregate(results, path)
        if len({arm.name for arm in outline.arms}) > 1:
            figures["worlds.png"] = lambda path: save_worlds(results, path)
    if outline.trials:
        figures["tuning.png"] = lambda path: save_sensitivity(results, path)
    for name, heat_map in zip(_heat_map_files(outline), heat_maps(results), strict=False):
        figures[name] = partial(save_heat_map, heat_map)
    for name, save in figures.items():
        stop_if(cancelled)
        with outputs.writing(name) as path:
            save(path)


def _table_file(name: str) -> str:
    return "timing/cpu.csv" if name == "cpu" else f"{name}.csv"


def _heat_map_files(outline: Outline) -> list[str]:
    count = 0 if outline.searching else min(MOST_HEAT_MAPS, len(grids(outline)))
    return [f"heat-map-{number + 1}.png" for number in range(count)]
