"""The pages of a study that was tuned, or run in several worlds. matplotlib is imported only when one is drawn."""

from pathlib import Path

from reloclab.experiments.analysis.aggregate import aggregate
from reloclab.experiments.analysis.tuning import edge_warnings
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.results import Results


def draw_aggregate(results: Results, path: Path, style: FigureStyle) -> None:
    from reloclab.experiments.export.comparison_figures import save_aggregate

    save_aggregate(results, path, style)


def tell_aggregate(results: Results) -> list[str]:
    return [row.sentence for row in aggregate(results)]


def draw_tuning(results: Results, path: Path, style: FigureStyle) -> None:
    from reloclab.experiments.export.comparison_figures import save_sensitivity

    save_sensitivity(results, path, style)


def tell_tuning(results: Results) -> list[str]:
    chosen = [f"{trial.method} takes {trial.words}." for trial in results.trials if trial.chosen and trial.settings]
    return [*chosen, *edge_warnings(results)]
