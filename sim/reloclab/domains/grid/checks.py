"""What is wrong with a map, and where."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.grid.outcomes import ENDING_MASK, PUNISHED
from reloclab.domains.grid.solver import Solution
from reloclab.domains.grid.solver.graph import Graph
from reloclab.domains.grid.solver.model import AT_GOAL, BITS, States, model_of
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld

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
    graph = Graph(model_of(fixed))
    starts, available = graph.model.starts, graph.model.available
    cut_off = starts[graph.routes(available, graph.exits(available, AT_GOAL)).policy[starts] < 0]
    if not len(cut_off):
        return []
    return [Problem(f"No {name} can be reached from {_name_starts(world, cut_off)}.", _tiles(world, cut_off))]


def _check_policy(world: GridWorld, solution: Solution) -> list[Problem]:
    """Judged by what the policy aims for: an unlikely slip into a punishment or a goal does not count."""
    graph, policy = solution.graph, solution.policy.ravel()
    chosen = BITS[policy] & graph.model.available
    starts = graph.model.starts
    astray = starts[graph.routes(chosen, graph.exits(chosen, AT_GOAL), by_luck=False).policy[starts] < 0]
    if not len(astray):
        return []
    end, punished = _follow(solution, int(astray[0]))
    tiles = _tiles(world, np.append(end, astray[astray != end]))
    if punished:
        outcome = f"ends in the punishment at {tiles[0]}, which is worth more than going to a goal"
    else:
        outcome = f"never ends the episode on purpose: staying around {tiles[0]} is worth more than a goal"
    return [Problem(f"From {_name_starts(world, astray[:1])} the best policy {outcome}.", tiles)]


def _follow(solution: Solution, start: int) -> tuple[int, bool]:
    """The nearest punishment that the policy's likely moves lead to, or else the last state that they reach."""
    graph, policy = solution.graph, solution.policy.ravel()
    columns = [np.flatnonzero(chances >= graph.likely).tolist() for chances in graph.model.chances.T]
    queue, seen = deque([start]), {start}
    while queue:
        state = queue.popleft()
        for column in columns[policy[state]]:
            successor = int(graph.model.successors[state, column])
            if graph.model.kinds[state, column] & ENDING_MASK == PUNISHED:
                return successor, True
            if successor not in seen:
                seen.add(successor)
                queue.append(successor)
    return state, False


def _name_starts(world: GridWorld, starts: States) -> str:
    first = f"the start at {_tiles(world, starts[:1])[0]}"
    return first if len(starts) == 1 else f"{first} and {len(starts) - 1:,} more"


def _tiles(world: GridWorld, states: NDArray[np.integer]) -> tuple[tuple[int, int], ...]:
    _, y, x = np.unravel_index(states[:MOST_TILES], world.shape)
    return tuple(zip(x.tolist(), y.tolist(), strict=True))
