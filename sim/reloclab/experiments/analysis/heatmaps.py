"""A statistic over the grid of two swept settings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.experiments.analysis.statistics import Floats
from reloclab.experiments.analysis.verdicts import mean_score, score_title
from reloclab.experiments.storage.outline import Outline
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.experiments.sweeps import format_value


class HeatMap(NamedTuple):
    title: str
    x_label: str
    y_label: str
    x_values: list[str]
    y_values: list[str]
    values: Floats
    """The mean over runs, indexed [y, x]. NaN where no run has finished."""
    arms: NDArray[np.intp]
    value_label: str


def grids(outline: Outline) -> dict[tuple[str, str, str], dict[tuple[str, str], int]]:
    """By title and two settings, the arm at each pair of their values."""
    groups: dict[tuple[str, str, str], dict[tuple[str, str], int]] = {}
    for index, arm in enumerate(outline.arms):
        if len(arm.settings) >= 2:
            x, y, *rest = arm.settings
            values = {name: format_value(value) for name, value in arm.settings.items()}
            title = ", ".join(filter(None, [arm.world, arm.name, *(f"{name} = {values[name]}" for name in rest)]))
            groups.setdefault((title, x, y), {})[values[x], values[y]] = index
    return groups


def heat_maps(results: StoredResults, statistic: str = "mean", quantity: str = "performance") -> list[HeatMap]:
    """One for each world and method with two swept settings, and for each combination of any further ones."""
    maps, labels = [], results.outline.labels
    for (title, x, y), cells in grids(results.outline).items():
        x_values, y_values = (list(dict.fromkeys(values)) for values in zip(*cells, strict=True))
        arms = np.array([[cells.get((column, row), -1) for column in x_values] for row in y_values])
        means = {index: mean_score(results, index, statistic, quantity) for index in cells.values()}
        grid = np.reshape([means.get(index, np.nan) for index in arms.ravel().tolist()], arms.shape)
        score = score_title(results, statistic, quantity)
        maps.append(HeatMap(title, labels[x], labels[y], x_values, y_values, grid, arms, score))
    return maps
