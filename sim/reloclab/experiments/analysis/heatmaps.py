"""A statistic over the grid of two swept settings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.experiments.analysis.statistics import Floats
from reloclab.experiments.analysis.verdicts import counted_scores
from reloclab.experiments.storage.results import Results
from reloclab.experiments.sweeps import format_value, settings_of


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


def heat_maps(results: Results, statistic: str = "mean") -> list[HeatMap]:
    """One for each method that has two swept settings, and for each combination of any further ones."""
    groups: dict[tuple[str, str, str], list[int]] = {}
    for index, arm in enumerate(results.arms):
        if len(arm.settings) >= 2:
            x, y, *rest = arm.settings
            title = ", ".join([arm.name, *(f"{name} = {format_value(arm.settings[name])}" for name in rest)])
            groups.setdefault((title, x, y), []).append(index)
    return [_heat_map(results, statistic, *group, indices) for group, indices in groups.items()]


def _heat_map(results: Results, statistic: str, title: str, x: str, y: str, indices: list[int]) -> HeatMap:
    cells = {tuple(format_value(results.arms[index].settings[name]) for name in (x, y)): index for index in indices}
    x_values, y_values = (list(dict.fromkeys(values)) for values in zip(*cells, strict=True))
    arms = np.array([[cells[column, row] for column in x_values] for row in y_values])
    samples = [counted_scores(results, index, statistic) for index in arms.ravel().tolist()]
    values = np.reshape([sample.mean() if len(sample) else np.nan for sample in samples], arms.shape)
    settings = settings_of(results.arms[indices[0]].condition)
    x_label, y_label = (settings[name].label if name in settings else name for name in (x, y))
    return HeatMap(title, x_label, y_label, x_values, y_values, values, arms, results.statistics[statistic])
