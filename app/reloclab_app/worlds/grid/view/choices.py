"""Which layers are on show, and the probe that copies just those."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.run import Run
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.situations import MOST_OFFERED, discounting, on_map
from reloclab_app.worlds.grid.view.learnt import Learnt


class Shading(NamedTuple):
    menu_text: str
    legend: str
    blank: str
    scale: str
    tip: str


SHADINGS = {
    "values": Shading("&Values", "Value, {}", "unvisited", "viridis", "The best Q-value of each tile"),
    "triangles": Shading(
        "&Q triangles", "Q, {}", "unvisited", "viridis", "The Q-value of each action, on that side of the tile"
    ),
    "visits": Shading("V&isits", "Visits", "unvisited", "cividis", "How many actions have been taken on each tile"),
    "uncertainty": Shading(
        "&Uncertainty", "Uncertainty", "no samples", "magma", "How unsure the agent is which of two actions is best"
    ),
    "targets": Shading(
        "&Relocation targets", "Jumps to here", "none", "plasma", "How often the agent has jumped to each tile"
    ),
    "error": Shading(
        "&Error against optimal",
        "Error of the value",
        "unvisited",
        "inferno",
        "How far each value is from the exact one",
    ),
    "none": Shading("&No colours", "", "", "viridis", "Only the tiles"),
}
OVERLAYS = {
    "arrows": ("Policy &arrows", "The best known actions"),
    "trail": ("&Trail", "The latest steps and jumps"),
    "candidates": ("&Candidates", "The tiles that the agent could relocate to now"),
    "loops": ("Policy &loops", "Tiles among which the best known actions go round for ever"),
}
_EARLY_ACTIONS = 2000

Limits = tuple[float, float]


class Marks(NamedTuple):
    """Each is None where it is not asked for, or not to be had."""

    numbers: Array | None
    arrows: Array | None
    candidates: Array | None
    loops: Array | None


@dataclass(frozen=True, eq=False)
class Probed:
    world: GridWorld
    shading: Shading
    by_state: Marks
    margin: float
    """How far the scale reaches past the numbers, as a share of their span."""
    situations: list[int]
    """Those worth offering."""
    hovered: str
    _mapped: dict[int, tuple[Marks, Limits | None]] = field(default_factory=dict)

    @property
    def legend(self) -> str:
        return self.shading.legend.format(discounting(self.world))

    def on_map(self, situation: int) -> tuple[Marks, Limits | None]:
        """Indexed [y, x], with the ends of a scale for the numbers."""
        if situation not in self._mapped:
            blanks = zip(self.by_state, (np.nan, 0, False, False), strict=True)
            marks = Marks(
                *(None if each is None else on_map(self.world, each, situation, blank) for each, blank in blanks)
            )
            self._mapped[situation] = marks, _limits(marks.numbers, self.margin)
        return self._mapped[situation]


@dataclass(frozen=True)
class Choices:
    shading: str = "values"
    arrows: bool = True
    trail: bool = True
    candidates: bool = False
    loops: bool = False
    hovered: tuple[int, Cell] | None = None
    """A situation and a cell."""
    solved: tuple[GridWorld, Array] | None = None
    """A world with its optimal values."""

    def __call__(self, run: Run) -> Probed:
        learnt = Learnt(run)
        world = learnt.world
        optimal = self.solved[1] if self.solved and self.solved[0] == world else None
        readers: dict[str, Callable[[], Array | None]] = {
            "values": learnt.values,
            "triangles": learnt.action_values,
            "visits": learnt.visits,
            "uncertainty": learnt.uncertainties,
            "targets": learnt.arrivals,
            "error": lambda: None if optimal is None else learnt.errors(optimal),
            "none": lambda: None,
        }
        marks = Marks(
            readers[self.shading](),
            learnt.best_actions() if self.arrows else None,
            learnt.candidates() if self.candidates else None,
            learnt.loops() if self.loops else None,
        )
        # The first few values differ little, and would glare if they spanned the whole scale.
        margin = 1.5 * max(1 - run.actions / _EARLY_ACTIONS, 0) if self.shading in ("values", "triangles") else 0
        hovered = ""
        if self.hovered and self.hovered[0] < world.situation_count:
            hovered = learnt.describe(self.hovered[0], *self.hovered[1], optimal)
        situations = learnt.busiest_situations(MOST_OFFERED)
        probed = Probed(world, SHADINGS[self.shading], marks, margin, situations, hovered)
        # Done here, a large map's likeliest picture costs the interface nothing.
        probed.on_map(world.start_situation)
        return probed


def _limits(numbers: Array | None, margin: float) -> Limits | None:
    """Rounded outwards to a hundredth or so of their span, so that the legend is short and steady."""
    if numbers is None or not len(finite := numbers.compress(np.isfinite(numbers).ravel())):
        return None
    low, high = float(finite.min()), float(finite.max())
    low, high = low - margin * (high - low), high + margin * (high - low)
    unit = 10.0 ** (math.floor(math.log10(max(high - low, 1e-12))) - 1)
    return (low, high) if low == high else (math.floor(low / unit + 1e-9) * unit, math.ceil(high / unit - 1e-9) * unit)
