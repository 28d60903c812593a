"""What a policy scores in a test, worked out by following the chance of being in each state."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import kernel
from reloclab.domains.solver.model import Flags, Floats, Model
from reloclab.errors import never, stop_if

Wholes = NDArray[np.int64]
_NEGLIGIBLE = 1e-16
_UPDATES_BETWEEN_CHECKS = 2_000_000
_SCATTER = 0x9E3779B1


def score(model: Model, chosen: Flags, measure: str, max_steps: int, cancelled: Callable[[], bool] = never) -> float:
    """The mean score of taking a chosen action at random, in episodes that stop at `max_steps` and at the floor."""
    process = model.following(chosen)
    # The return so far matters only to the floor. It is counted in whole units, so that equal returns merge.
    unit = 2.0 ** (math.frexp(model.step_scale)[1] - 30)
    has_floor = model.rewards[~model.ends].min(initial=0) * max_steps < model.reward_floor
    units = np.round(model.rewards * (has_floor & ~model.ends) / unit).astype(np.int64)
    floor = model.reward_floor / unit if has_floor else -np.inf
    states, returns, chances = model.starts.astype(np.int64), np.zeros(len(model.starts), np.int64), model.start_chances
    totals, step = np.zeros(3), 0
    while len(states) and step < max_steps:
        stop_if(cancelled)
        states, returns, chances, step = _follow(
            process, units, floor, max_steps, states, returns, chances, step, totals
        )
    total_reward, steps_saved, steps_survived = totals.tolist()
    scores = {"return": total_reward, "negative_steps": steps_saved - max_steps, "successful_steps": steps_survived}
    return float(scores[measure])


@kernel
def _follow(
    process: Model,
    units: Wholes,
    floor: float,
    max_steps: int,
    states: Wholes,
    returns: Wholes,
    chances: Floats,
    step: int,
    totals: Floats,
) -> tuple[Wholes, Wholes, Floats, int]:
    """Take some steps. Episodes in the same state with the same return are merged in a hash table."""
    updates = 0
    while len(states) and step < max_steps and updates < _UPDATES_BETWEEN_CHECKS:
        step += 1
        most, size = 0, 16
        for state in states:
            most += process.first[state + 1] - process.first[state]
        updates += most + size
        while size <= 2 * (most if floor > -np.inf else min(most, len(process.acts))):
            size *= 2
        slots, count = np.zeros(size, np.int32), 0
        next_states, next_returns, arriving = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
        for index in range(len(states)):
            for outcome in range(process.first[states[index]], process.first[states[index] + 1]):
                chance, kind = chances[index] * process.chances[outcome, 0], process.kinds[outcome]
                totals[0] += chance * process.rewards[kind]
                totals[1] += chance * process.successes[kind] * (max_steps - step)
                totals[2] += chance * (not process.ends[kind])
                state, earned = process.successors[outcome], returns[index] + units[kind]
                if not process.ends[kind] and earned >= floor and chance > _NEGLIGIBLE:
                    slot = state + (earned % 1000003 * _SCATTER >> 16 if earned else 0) & size - 1
                    while slots[slot] and (
                        next_states[slots[slot] - 1] != state or next_returns[slots[slot] - 1] != earned
                    ):
                        slot = slot * 5 + 1 & size - 1
                    if not slots[slot]:
                        next_states[count], next_returns[count], arriving[count] = state, earned, 0.0
                        slots[slot] = count = count + 1
                    arriving[slots[slot] - 1] += chance
        states, returns, chances = next_states[:count], next_returns[:count], arriving[:count]
    return states, returns, chances, step
