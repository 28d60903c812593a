"""What the optimal policy scores in a test, worked out by following the chance of being in each state."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import kernel
from reloclab.domains.domain import Measure
from reloclab.domains.grid.outcomes import COLLIDED
from reloclab.domains.grid.solver.model import AT_GOAL, GOES_ON, Floats, Model, Policy
from reloclab.domains.grid.solver.solution import solve
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import never, stop_if

_NEGLIGIBLE = 1e-16
_UPDATES_BETWEEN_CHECKS = 500_000
_SCATTER = 0x9E3779B1


def optimal_score(world: GridWorld, measure: Measure, max_steps: int, cancelled: Callable[[], bool] = never) -> float:
    """The mean score of the optimal policy's test episodes, which stop at `max_steps` and at the reward floor."""
    world.check_ready()
    solution, rules = solve(world, cancelled), world.rules
    model = solution.graph.model
    floor = -np.inf if rules.reward_floor is None else rules.reward_floor
    # The return so far follows from the numbers of steps and collisions. The latter matters only to the floor.
    collision = rules.collision_reward if model.move_rewards.min() * max_steps < floor else 0.0
    places, chances = model.starts.astype(np.int64), np.full(len(model.starts), 1 / len(model.starts))
    totals, step = np.zeros(2), 0
    while len(places) and step < max_steps:
        stop_if(cancelled)
        places, chances, step = _follow(
            model, solution.policy.ravel(), floor, collision, max_steps, places, chances, step, totals
        )
    total_reward, steps_saved = totals.tolist()
    return float(total_reward if measure == "return" else steps_saved - max_steps)


@kernel
def _follow(
    model: Model,
    policy: Policy,
    floor: float,
    collision_reward: float,
    max_steps: int,
    places: NDArray[np.int64],
    chances: Floats,
    step: int,
    totals: Floats,
) -> tuple[NDArray[np.int64], Floats, int]:
    """Take some steps. A place is collisions × states + state; the next ones are merged in a hash table."""
    states, columns = model.successors.shape
    updates = 0
    while len(places) and step < max_steps and updates < _UPDATES_BETWEEN_CHECKS:
        step += 1
        updates += len(places)
        size = 16
        while size <= len(places) * columns:
            size *= 2
        slots, arriving = np.full(size, -1, np.int64), np.zeros(size)
        for index in range(len(places)):
            collisions, state = divmod(places[index], states)
            for column in range(columns):
                chance, kind = chances[index] * model.chances[column, policy[state]], model.kinds[state, column]
                totals[0] += chance * (model.move_rewards[kind] + model.ending_rewards[kind])
                totals[1] += chance * AT_GOAL[kind] * (1 - GOES_ON[kind]) * (max_steps - step)
                counted = collisions + (collision_reward != 0 and kind & COLLIDED != 0)
                if chance * GOES_ON[kind] > 0 and step * model.move_rewards[0] + counted * collision_reward >= floor:
                    place = counted * states + model.successors[state, column]
                    slot = (place * _SCATTER >> 16) & size - 1
                    while slots[slot] != place and slots[slot] >= 0:
                        slot = slot + 1 & size - 1
                    slots[slot] = place
                    arriving[slot] += chance * GOES_ON[kind]
        kept = 0
        for slot in range(size):
            slots[kept], arriving[kept] = slots[slot], arriving[slot]
            kept += arriving[slot] > _NEGLIGIBLE
        places, chances = slots[:kept], arriving[:kept]
    return places, chances, step
