"""What a policy scores in a test, worked out by following the chance of being in each state."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.solver.model import Flags, Floats, Indices, Model, plain_kernel
from reloclab.errors import never, stop_if

Wholes = NDArray[np.int64]
_NEGLIGIBLE = 1e-16
_UPDATES_BETWEEN_CHECKS = 2_000_000
_SCATTER = 0x9E3779B1


class _Episodes(NamedTuple):
    """Those under way, grouped by their state and their return so far."""

    states: Indices
    returns: Wholes
    chances: Floats


def _room(size: int) -> _Episodes:
    return _Episodes(np.zeros(size, np.int32), np.zeros(size, np.int64), np.zeros(size))


def score(model: Model, chosen: Flags, measure: str, max_steps: int, cancelled: Callable[[], bool] = never) -> float:
    """The mean score of taking a chosen action at random, in episodes that stop at `max_steps` and at the floor."""
    process = model.following(chosen)
    # The return so far matters only to the floor. It is counted in whole units, so that equal returns merge.
    unit = 2.0 ** (math.frexp(model.step_scale)[1] - 30)
    has_floor = model.rewards[~model.ends].min(initial=0) * max_steps < model.reward_floor
    units = np.round(model.rewards * (has_floor & ~model.ends) / unit).astype(np.int64)
    floor = model.reward_floor / unit if has_floor else -np.inf
    count, step, totals = len(model.starts), 0, np.zeros(3)
    now = _Episodes(model.starts, np.zeros(count, np.int64), model.start_chances)
    widest = int(np.diff(process.first).max(initial=1))
    while count and step < max_steps:
        stop_if(cancelled)
        # Without a floor there is at most one group for each state.
        size = 2 ** (4 * count * widest if has_floor else min(4 * count * widest, len(model.acts))).bit_length()
        before, now, following, slots = now, _room(size), _room(size), np.zeros(2 * size, np.int32)
        now.states[:count], now.returns[:count] = before.states[:count], before.returns[:count]
        now.chances[:count] = before.chances[:count]
        safe = size // widest if has_floor or size <= len(model.acts) else size
        count, step = _follow(process, units, floor, max_steps, now, following, slots, count, safe, step, totals)
    total_reward, steps_saved, steps_survived = totals.tolist()
    scores = {"return": total_reward, "negative_steps": steps_saved - max_steps, "successful_steps": steps_survived}
    return float(scores[measure])


@plain_kernel
def _follow(
    process: Model,
    units: Wholes,
    floor: float,
    max_steps: int,
    now: _Episodes,
    following: _Episodes,
    slots: Indices,
    count: int,
    safe_count: int,
    step: int,
    totals: Floats,
) -> tuple[int, int]:
    """Take steps while there is sure to be room. Equal groups are merged in the hash table `slots`."""
    updates, mask = 0, len(slots) - 1
    while 0 < count <= safe_count and step < max_steps and updates < _UPDATES_BETWEEN_CHECKS:
        step += 1
        arrived = 0
        for index in range(count):
            for outcome in range(process.first[now.states[index]], process.first[now.states[index] + 1]):
                chance, kind = now.chances[index] * process.chances[outcome, 0], process.kinds[outcome]
                totals[0] += chance * process.rewards[kind]
                totals[1] += chance * process.successes[kind] * (max_steps - step)
                totals[2] += chance * (not process.ends[kind])
                state, earned = process.successors[outcome], now.returns[index] + units[kind]
                updates += 1
                if not process.ends[kind] and earned >= floor and chance > _NEGLIGIBLE:
                    slot = state + (earned % 1000003 * _SCATTER >> 16) & mask
                    # A slot holds a group's place plus 1.
                    at = slots[slot] - 1
                    while at >= 0 and (following.states[at] != state or following.returns[at] != earned):
                        slot = slot * 5 + 1 & mask
                        at = slots[slot] - 1
                    if at < 0:
                        following.states[arrived], following.returns[arrived] = state, earned
                        following.chances[arrived] = chance
                        slots[slot] = arrived = arrived + 1
                    else:
                        following.chances[at] += chance
        count, updates = arrived, updates + mask // 8
        for index in range(count):
            now.states[index], now.returns[index] = following.states[index], following.returns[index]
            now.chances[index] = following.chances[index]
        for slot in range(len(slots)):
            slots[slot] = 0
    return count, step
