"""A planner as plain data, which a lesson can hold and a teacher can type."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reloclab.domains.grid.solver import action_bits
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver.model import Flags
from reloclab.domains.solver.planner import Planner
from reloclab.domains.solver.planning import ALGORITHMS
from reloclab_app.model.view_state import ViewState, taken

_LETTERS = ".^>3v567<9abcde."
"""By a set of actions as bits: an arrow for one, a dot for all, and else the bits as a hexadecimal digit."""
_MOST_SWEEPS, _MOST_VALUES, _MOST_SITUATIONS = 10_000, 20_000, 1000


def opening_state(planner: Planner, world: GridWorld) -> ViewState:
    """What it began from. Unlike its values, this still means something on a map with other states."""
    return {"algorithm": planner.plan.algorithm} | _policy_entry("policy", planner.first_policy, world)


def planner_state(planner: Planner, world: GridWorld) -> ViewState:
    plan = planner.plan
    state = opening_state(planner, world) | {"sweeps": plan.sweeps, "states": plan.updated}
    state |= {"improvements": plan.improvements} if plan.improvements else {}
    if planner.altered and len(plan.old_values) <= _MOST_VALUES:
        state |= {"values": plan.old_values.tolist(), **_policy_entry("present_policy", plan.policy, world)}
    return state


def restored_planner(state: ViewState, world: GridWorld, cancelled: Callable[[], bool]) -> Planner:
    """Any entry may be missing or wrong."""
    algorithm = next((name for name in ALGORITHMS if name == state.get("algorithm")), ALGORITHMS[0])
    planner = Planner(world.model(cancelled), algorithm, _policy(state.get("policy"), world))
    sweeps, improvements = (min(max(taken(state, key, 0), 0), _MOST_SWEEPS) for key in ("sweeps", "improvements"))
    values = [value for value in taken(state, "values", list[float]()) if type(value) is float and abs(value) < 1e100]
    if len(values) == world.state_count:
        counts = {"sweeps": sweeps, "improvements": improvements, "policy": _policy(state.get("present_policy"), world)}
        planner.plan, planner.altered = replace(planner.plan, old_values=np.array(values), **counts), True  # type: ignore[arg-type]
    else:
        planner.sweep_to(sweeps, improvements, cancelled)
    if 0 < (states := taken(state, "states", 0)) < len(planner.plan.order):
        planner.step(states, cancelled)
    return planner


def _policy_entry(key: str, policy: Flags, world: GridWorld) -> ViewState:
    """A text like the map's, or a list with one for each situation."""
    letters = np.array(list(_LETTERS + "."))[np.append(action_bits(policy), len(_LETTERS))]
    painted = world.locate_states(np.flatnonzero(letters[:-1] != "."))[0]
    situations = range(min(painted.max(initial=-1) + 1, _MOST_SITUATIONS))
    texts = ["".join("".join(row) + "\n" for row in letters[world.states_in(each)].tolist()) for each in situations]
    return {key: texts[0] if len(texts) == 1 else texts} if texts else {}


def _policy(given: object, world: GridWorld) -> Flags:
    bits = np.full(world.state_count + 1, 15)
    for situation, text in enumerate((given if isinstance(given, list) else [given])[: world.situation_count]):
        rows = text.lower().split() if isinstance(text, str) else []
        for states, row in zip(world.states_in(situation), rows, strict=False):
            bits[states[: len(row)]] = [max(_LETTERS.find(letter), 0) or 15 for letter in row[: len(states)]]
    return np.asarray(bits[:-1, None] >> np.arange(4) & 1 > 0)
