"""What is wrong with a map, and where."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.grid.solver import Solution
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver.graph import Graph
from reloclab.domains.solver.model import Indices

MOST_TILES = 100
_GOALS = {"a": Tile.GOAL_A, "b": Tile.GOAL_B}


class Problem(NamedTuple):
    message: str
    tiles: tuple[tuple[int, int], ...] = ()
    """The (x, y) of the tiles concerned, the most telling first."""
    blocks_running: bool = False


def check_map(world: GridWorld, solution: Solution | None = None) -> list[Problem]:
    """The layout's problems or, if it has none and the solution is given, those of the best policy."""
    problems = []
    if not (world.tiles == Tile.START).any():
        problems.append(Problem("There is no start tile.", blocks_running=True))
    for active in tuple(_GOALS) if world.rules.hides_goal else (world.rules.active_goals,):
        problems += _check_goals(world, active)
    return problems if problems or solution is None else _check_policy(world, solution)


def _check_goals(world: GridWorld, active: str) -> list[Problem]:
    goals = np.isin(world.tiles, [tile for name, tile in _GOALS.items() if active in (name, "both")])
    name = "goal" if active == "both" else f"goal {active.upper()}"
    if not goals.any():
        others = _tiles(world, np.flatnonzero(np.isin(world.tiles, list(_GOALS.values()))))
        because = " Half of the episodes need one." if world.rules.hides_goal else " The rules make only that one pay."
        return [Problem(f"There is no {name} tile.{because * (active != 'both')}", others)]
    fixed = GridWorld(world.tiles, world.rules.changed(active_goals=active)) if world.rules.hides_goal else world
    model = fixed.model()
    cut_off = model.starts[Graph(model).routes_to(model.successes).policy[model.starts] < 0]
    if not len(cut_off):
        return []
    return [Problem(f"No {name} can be reached from {_name_starts(world, cut_off)}.", _tiles(world, cut_off))]


def _check_policy(world: GridWorld, solution: Solution) -> list[Problem]:
    """Judged by what the policy aims for: an unlikely slip into a punishment or a goal does not count."""
    if (found := solution.by_state.astray()) is None:
        return []
    astray, end, punished = found
    tiles = _tiles(world, np.append(end, astray[astray != end]))
    if punished:
        outcome = f"ends in the punishment at {tiles[0]}, which is worth more than going to a goal"
    else:
        outcome = f"never ends the episode on purpose: staying around {tiles[0]} is worth more than a goal"
    return [Problem(f"From {_name_starts(world, astray[:1])} the best policy {outcome}.", tiles)]


def _name_starts(world: GridWorld, starts: Indices) -> str:
    first = f"the start at {_tiles(world, starts[:1])[0]}"
    return first if len(starts) == 1 else f"{first} and {len(starts) - 1:,} more"


def _tiles(world: GridWorld, states: NDArray[np.integer]) -> tuple[tuple[int, int], ...]:
    _, y, x = np.unravel_index(states[:MOST_TILES], world.shape)
    return tuple(zip(x.tolist(), y.tolist(), strict=True))
