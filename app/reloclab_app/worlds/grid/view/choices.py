"""Which layers are on show, and the probe that copies just those."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.grid.solver import Solution
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.run import Run
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.view.learnt import GridMaps


class Shading(NamedTuple):
    menu_text: str
    legend: str
    blank: str
    scale: str
    tip: str


VALUES = Shading("&Values", "Value", "unvisited", "viridis", "The best Q-value of each tile")
TRIANGLES = Shading("&Q triangles", "Q", "unvisited", "viridis", "The Q-value of each action, on that side of the tile")
VISITS = Shading("V&isits", "Visits", "unvisited", "cividis", "How many actions have been taken on each tile")
UNCERTAINTY = Shading(
    "&Uncertainty",
    "Uncertainty",
    "no samples",
    "magma",
    "How unsure the agent is which of its two best actions is better",
)
TARGETS = Shading(
    "&Relocation targets", "Jumps to here", "none", "plasma", "How often the agent has jumped to each tile"
)
ERROR = Shading(
    "&Error against optimal", "|V − V*|", "unvisited", "inferno", "How far each value is from the exact one"
)
PLAIN = Shading("&No colours", "", "", "viridis", "Only the tiles")
SHADINGS = (VALUES, TRIANGLES, VISITS, UNCERTAINTY, TARGETS, ERROR, PLAIN)
_EARLY_ACTIONS = 2000


class Probed(NamedTuple):
    """Arrays are indexed [memory, y, x], or None where not asked for or not to be had."""

    shading: Shading
    numbers: Array | None
    limits: tuple[float, float] | None
    triangles: Array | None
    arrows: Array | None
    candidates: Array | None
    loops: Array | None
    hovered: str


@dataclass(frozen=True)
class Choices:
    shading: Shading = VALUES
    arrows: bool = True
    trail: bool = True
    candidates: bool = False
    loops: bool = False
    hovered: tuple[int, Cell] | None = None
    """A memory and a cell."""
    solved: tuple[GridWorld, Solution] | None = None

    def __call__(self, run: Run) -> Probed:
        maps = GridMaps(run)
        solution = self.solved[1] if self.solved and self.solved[0] == run.condition.domain else None
        numbers = self._numbers(maps, solution)
        triangles = maps.action_values() if self.shading is TRIANGLES else None
        # The first few values differ little, and would glare if they spanned the whole scale.
        margin = 1.5 * max(1 - run.actions / _EARLY_ACTIONS, 0) if self.shading in (VALUES, TRIANGLES) else 0
        return Probed(
            self.shading,
            numbers,
            _limits(numbers if triangles is None else triangles, margin),
            triangles,
            maps.best_actions() if self.arrows else None,
            maps.candidates() if self.candidates else None,
            maps.loops() if self.loops else None,
            maps.describe(self.hovered[0], *self.hovered[1], solution) if self.hovered else "",
        )

    def _numbers(self, maps: GridMaps, solution: Solution | None) -> Array | None:
        if self.shading is ERROR:
            return maps.errors(solution.values) if solution else None
        readers = {VISITS: maps.visits, UNCERTAINTY: maps.uncertainties, TARGETS: maps.arrivals}
        return None if self.shading is PLAIN else readers.get(self.shading, maps.values)()


def _limits(numbers: Array | None, margin: float) -> tuple[float, float] | None:
    """Rounded outwards to a hundredth or so of their span, so that the legend is short and steady."""
    if numbers is None or not len(finite := numbers.compress(np.isfinite(numbers).ravel())):
        return None
    low, high = float(finite.min()), float(finite.max())
    low, high = low - margin * (high - low), high + margin * (high - low)
    unit = 10.0 ** (math.floor(math.log10(max(high - low, 1e-12))) - 1)
    return (low, high) if low == high else (math.floor(low / unit + 1e-9) * unit, math.ceil(high / unit - 1e-9) * unit)
