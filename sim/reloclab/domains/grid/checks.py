"""All of the editor's checks in one call."""

from typing import NamedTuple

from reloclab.domains.grid.solver import Solution
from reloclab.domains.grid.world import GridWorld


class Problem(NamedTuple):
    message: str
    tiles: tuple[tuple[int, int], ...] = ()
    """The (x, y) of the tiles concerned, the most telling first."""
    blocks_running: bool = False


def check_map(world: GridWorld, solution: Solution | None = None) -> list[Problem]:
    """The layout's problems or, if it has none and the solution is given, those of the best policy."""
    problems = world.problems() or (world.policy_problems(solution.by_state) if solution else [])
    return [Problem(*problem) for problem in problems]
