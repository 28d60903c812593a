"""What is wrong with a map, and where."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Problem
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.model import model_of
from reloclab.domains.grid.numbering import Numbering, number_states
from reloclab.domains.grid.states import Cells, States
from reloclab.domains.solver.graph import Graph
from reloclab.domains.solver.solution import Solution
from reloclab.errors import InputError

MOST_TILES = 100


def find_problems(
    layout: Layout, numbered: Callable[[Callable[[], bool]], Numbering], cancelled: Callable[[], bool]
) -> list[Problem]:
    """`numbered` is the world's own search, whose result it keeps."""
    problems = [] if len(layout.start_cells) else [Problem("There is no start tile.", blocks_running=True)]
    problems += _check_kinds(layout)
    try:
        numbering = numbered(cancelled)
    except InputError as error:
        return [*problems, Problem(f"{str(error)[0].upper()}{str(error)[1:]}.", blocks_running=True)]
    problems += _check_keys(layout, numbering.states)
    # Teleports can take a map past the solver's limit, which solving will explain.
    with suppress(InputError):
        for fixed in _with_each_goal(layout):
            problems += _check_goals(fixed, layout.rules.hides_goal, cancelled)
    return problems


def find_policy_problems(layout: Layout, states: States, solution: Solution) -> list[Problem]:
    """Judged by what the policy aims for: an unlikely slip into a punishment or a goal does not count."""
    if len(layout.box_cells) and solution.start_value == -np.inf:
        message = "A slip can get a box stuck for ever, so every value is −∞. Turn slips off, or set γ below 1."
        return [Problem(message, _cells(layout, layout.box_cells))]
    if _goes_on_by_design(layout) or (astray := solution.astray()) is None:
        return []
    places = _places(states, np.append(astray.end, astray.starts[astray.starts != astray.end]))
    x, y = places[0]
    if astray.fails:
        tile = layout.palette[layout.tiles[y, x]]
        outcome = f"ends in {'the punishment' if tile.symbol == 'X' else tile.label} at {places[0]}"
        outcome += ", which is worth more than going to a goal"
    elif solution.values[astray.end] > 0:
        outcome = f"never ends the episode on purpose: a loop around {places[0]} pays for ever"
    else:
        outcome = f"never ends the episode on purpose: staying around {places[0]} is worth more than a goal"
    return [Problem(f"From {_name_starts(states, astray.starts[:1])} the best policy {outcome}.", places)]


def can_end(layout: Layout) -> bool:
    """Whether no start is walled off from every ending. The editor asks at each edit, so this follows no moves."""
    from scipy.ndimage import label

    if layout.rules.reward_floor is not None:
        return True
    walls = [kind for kind in layout.used if kind.blocks or (kind.needs and kind.needs not in layout.items)]
    enterable = np.ones(layout.tiles.size, bool)
    enterable[layout.cells_of(walls)] = False
    regions = label(enterable.reshape(layout.tiles.shape))[0].ravel()
    if any(kind.sends_to for kind in layout.used):
        regions = regions > 0
    others = [kind for kind in layout.used if kind.ends == "failure" or (kind.box_target and len(layout.box_cells))]
    endings = (layout.cells_of([*fixed.active_goal_kinds, *others]) for fixed in _with_each_goal(layout))
    return all(np.isin(regions[layout.start_cells], regions[cells]).all() for cells in endings)


def _check_kinds(layout: Layout) -> Iterator[Problem]:
    enterable = [kind for kind in layout.used if not kind.blocks]
    for kind in enterable:
        destinations = [other for other in enterable if other.symbol == kind.sends_to]
        aim = next((other.name for other in layout.kinds if other.symbol == kind.sends_to), "") or kind.sends_to
        complaints = {
            f"needs “{kind.needs}”, which no tile gives": kind.needs and kind.needs not in layout.items,
            f"sends to “{aim}”, and the map has no such tile to stand on": kind.sends_to and not destinations,
            "holds the agent for ever: it takes effect on leaving, but neither ends the episode nor sends anywhere": (
                kind.on_exit and not kind.ends and not kind.sends_to
            ),
        }
        for complaint in (complaint for complaint, holds in complaints.items() if holds):
            yield Problem(f"{kind.label} {complaint}.", _cells(layout, layout.cells_of([kind])))
    boxes, targets = len(layout.box_cells), layout.count(kind for kind in enterable if kind.box_target)
    if boxes > targets:
        message = f"There are more boxes ({boxes:,}) than targets ({targets:,}), so they can never all be placed."
        yield Problem(message, _cells(layout, layout.box_cells))


def _check_keys(layout: Layout, states: States) -> Iterator[Problem]:
    for mark, item in enumerate(states.items, 2 * layout.tiles.size):
        if len(layout.start_cells) and mark not in states.changes and any(kind.needs == item for kind in layout.used):
            keys = layout.cells_of([kind for kind in layout.used if kind.gives == item])
            yield Problem(f"“{item}” cannot be picked up, so its door never opens.", _cells(layout, keys))


def _check_goals(layout: Layout, hidden: bool, cancelled: Callable[[], bool]) -> Iterator[Problem]:
    active = layout.rules.active_goals
    name = "goal" if active == "both" else f"goal {active.upper()}"
    goals = layout.active_goal_kinds
    if not goals and not len(layout.box_cells):
        because = " Half of the episodes need one." if hidden else " The rules make only that one pay."
        if not _goes_on_by_design(layout):
            places = _cells(layout, layout.cells_of(kind for kind in layout.used if kind.ends == "goal"))
            yield Problem(f"There is no {name} tile.{because * (active != 'both')}", places)
        return
    numbering = number_states((layout,), cancelled)
    states = numbering.states
    model = model_of(numbering.outcomes[0], states, layout.rules, cancelled)
    starts = model.starts[Graph(model, cancelled).routes_to(model.successes).policy[model.starts] < 0]
    if len(starts):
        failure = f"No {name} can be reached" if goals else "The boxes cannot all be pushed onto targets"
        yield Problem(f"{failure} from {_name_starts(states, starts)}.", _places(states, starts))


def _goes_on_by_design(layout: Layout) -> bool:
    """A discounted world with tiles that pay needs no goal."""
    return not layout.has_goal and layout.rules.gamma < 1 and any(kind.reward > 0 for kind in layout.used)


def _with_each_goal(layout: Layout) -> list[Layout]:
    return [layout.changed(active_goals=goal) for goal in "ab"] if layout.rules.hides_goal else [layout]


def _name_starts(states: States, starts: Array) -> str:
    first = f"the start at {_places(states, starts[:1])[0]}"
    return first if len(starts) == 1 else f"{first} and {len(starts) - 1:,} more"


def _places(states: States, numbers: Array) -> Cells:
    _, y, x = states.locate(numbers[:MOST_TILES])
    return tuple(zip(x.tolist(), y.tolist(), strict=True))


def _cells(layout: Layout, cells: Array) -> Cells:
    return tuple(map(layout.place, cells[:MOST_TILES]))
