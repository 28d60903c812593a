"""`reloclab export`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from reloclab.cli.terminal import number, whole_number
from reloclab.errors import InputError

if TYPE_CHECKING:
    from reloclab.experiments.analysis.lines import Plot
    from reloclab.experiments.results import Results

SHEETS, TEXTS, FIGURES = (".csv", ".xlsx"), (".md", ".tex"), (".png", ".svg", ".pdf")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", metavar="DIR", type=Path, nargs="+", help="results; a figure overlays several")
    add("file", metavar="FILE", type=Path, help="a figure (.png, .svg, .pdf), sheet (.xlsx, .csv) or table (.md, .tex)")
    add("--quantity", default="performance", help="such as success, episode_return or relocation_rate")
    add("--against", metavar="AXIS", help="steps, episodes or cpu_seconds")
    add("--smoothing", metavar="STEPS", type=number, help="the steps to smooth over, or the episodes")
    add("--window", metavar="N", type=whole_number, help="the same in the first folder's checkpoints")
    add("--statistic", default="mean", help="what a table or a heat map holds, such as late, arrival or iqm")
    add("--decimal-comma", action="store_true", help="a CSV with 0,5 and semicolons")
    add = parser.add_argument_group("figures").add_argument
    add("--figure", choices=("curves", "heat-map", "tuning", "aggregate", "worlds"), default="curves")
    add("--only", metavar="NAME=VALUE", action="append", default=[], help="choose curves: method=Bored or cost=5")
    add("--width", metavar="CM", type=number, help="the figure's width")
    add("--height", metavar="CM", type=number, help="the figure's height")
    add("--font-size", metavar="POINTS", type=number, help="the size of its text")
    add("--dpi", metavar="N", type=whole_number, help="a PNG's dots per inch")
    add("--greyscale", action="store_true", help="dashes and greys in place of colours")
    add("--title", metavar="TEXT")
    for axis in "xy":
        add(f"--{axis}-label", metavar="TEXT")
        add(f"--{axis}-min", metavar="N", type=number)
        add(f"--{axis}-max", metavar="N", type=number)
    add("--no-caption", dest="caption", action="store_false", help="leave out the line on runs and smoothing")
    add("--dots", action="store_true", help="the paper's pointwise significance dots")


def run(arguments: Namespace) -> None:
    from reloclab.experiments.export import folder_files
    from reloclab.experiments.export.spreadsheet import export_spreadsheet
    from reloclab.experiments.running.study import open_results
    from reloclab.files import write_text

    path, suffix = arguments.file, arguments.file.suffix.lower()
    if suffix not in (*SHEETS, *TEXTS, *FIGURES):
        raise InputError(f"{path}: the name must end with .png, .svg or .pdf, .xlsx or .csv, or .md or .tex")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    studies = [open_results(folder) for folder in arguments.folders]
    for folder, results in zip(arguments.folders, studies, strict=True):
        if any(path.resolve() == (folder / name).resolve() for name in folder_files.names(results.outline)):
            raise InputError(f"{path}: this is one of the results' own files. Choose another name")
        if not results.stored_runs:
            raise InputError(f"{folder}: it has {results.completeness}, so there is nothing to export yet")
    if len(studies) > 1 and (suffix not in FIGURES or arguments.figure != "curves"):
        raise InputError(f"{path}: it holds one study. Only curves can be overlaid")
    if arguments.only and (suffix not in FIGURES or arguments.figure != "curves"):
        raise InputError("--only: it chooses the curves of a figure")
    plot, first = _plot(arguments, studies), studies[0]
    if suffix in SHEETS:
        export_spreadsheet(first, path, plot, arguments.decimal_comma)
    elif suffix in TEXTS:
        write_text(path, (first.to_markdown if suffix == ".md" else first.to_latex)(arguments.statistic, plot.quantity))
    else:
        _draw(arguments, studies, plot)
    for folder, results in zip(arguments.folders, studies, strict=True):
        if not results.complete:
            remedy = "Run its experiment into it again to compute those that are missing or damaged"
            print(f"Warning: {folder} has {results.completeness}. {remedy}.", file=sys.stderr)


def _plot(arguments: Namespace, studies: "list[Results]") -> "Plot":
    from reloclab.experiments.analysis.lines import Plot, spacing

    plot = Plot(arguments.quantity, arguments.against, arguments.smoothing)
    plot.settled(studies)
    if arguments.window is None:
        return plot
    if arguments.window < 1 or arguments.smoothing is not None:
        raise InputError(f"--window: must be 1 or more, and cannot go with --smoothing, not {arguments.window}")
    return plot._replace(smoothing=arguments.window * spacing(studies[0].arms[0], plot.quantity))


def _draw(arguments: Namespace, studies: "list[Results]", plot: "Plot") -> None:
    from reloclab.experiments.analysis.heatmaps import heat_maps
    from reloclab.experiments.export.comparison_figures import save_aggregate, save_sensitivity, save_worlds
    from reloclab.experiments.export.figures import save_curves, save_heat_map
    from reloclab.experiments.export.style import FigureStyle

    given = {name: value for name in FigureStyle.model_fields if (value := getattr(arguments, name)) is not None}
    style, path = FigureStyle.parse(given), arguments.file
    if arguments.figure == "curves":
        names = [folder.resolve().name for folder in arguments.folders]
        save_curves(studies, path, style, plot, names, _hidden(studies, arguments.only))
    elif arguments.figure == "heat-map":
        save_heat_map(heat_maps(studies[0], arguments.statistic, plot.quantity), path, style)
    else:
        save = {"tuning": save_sensitivity, "aggregate": save_aggregate, "worlds": save_worlds}[arguments.figure]
        save(studies[0], path, style)


def _hidden(studies: "list[Results]", choices: list[str]) -> set[int]:
    from reloclab.experiments.analysis.lines import select
    from reloclab.experiments.sweeps import parse_values
    from reloclab.files import naming

    with naming("--only"):
        wanted: dict[str, list[object]] = {}
        for choice in choices:
            name, _, text = (part.strip() for part in choice.partition("="))
            if not text:
                raise InputError(f'write it as NAME=VALUE, such as "method={choice}"')
            wanted.setdefault(name, []).extend([text] if name in ("method", "world") else parse_values(text))
        shown = [(set(select(results, wanted)), len(results.arms)) for results in studies]
    flags = [index in chosen for chosen, count in shown for index in range(count)]
    return {number for number, flag in enumerate(flags) if not flag}
