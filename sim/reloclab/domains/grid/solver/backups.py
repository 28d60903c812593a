"""The Bellman update, compiled."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import inlined, kernel
from reloclab.domains.grid.solver.model import ALL_ACTIONS, GOES_ON, ActionSets, Floats, Model, Policy, States

ENORMOUS = 1e200
"""Stands for infinity in kernels, where it must survive being multiplied by a chance of 0."""
SETTLED, TIED = 1e-14, 1e-10
"""Relative differences below which a value has stopped changing, and two actions are equally good."""
_BLOCK = 32
# Counting references to the tuple's arrays would make a sweep ten times slower.
_without_allocation = partial(kernel, allocates=False)


class Bellman(NamedTuple):
    successors: States
    kinds: NDArray[np.uint8]
    chances: Floats
    rewards: Floats
    carried: Floats
    """For each kind of outcome, the weight of the next state's value."""
    scale: float
    discounted: bool


def bellman_of(model: Model, discount: float) -> Bellman:
    rewards, carried = model.move_rewards + model.ending_rewards, discount * GOES_ON
    return Bellman(model.successors, model.kinds, model.chances, rewards, carried, model.move_scale, discount < 1)


def best_actions(model: Model, values: Floats, discount: float) -> ActionSets:
    """All the actions that are as good as the best, to rounding error."""
    finite = np.clip(np.where(model.available, values, 0), -ENORMOUS, ENORMOUS)
    actions = np.zeros_like(model.available)
    _best_actions(bellman_of(model, discount), finite, actions)
    actions[values == -np.inf] = ALL_ACTIONS
    return actions & model.available


@kernel
def block_inputs(successors: States) -> tuple[States, States]:
    """States are swept in blocks. Block b reads the values of blocks `inputs[first[b] : first[b + 1]]`."""
    blocks = (len(successors) + _BLOCK - 1) // _BLOCK
    first, inputs = np.zeros(blocks + 1, np.int32), np.empty(successors.size, np.int32)
    last_reader, count = np.full(blocks, -1, np.int32), 0
    for state in range(len(successors)):
        for column in range(successors.shape[1]):
            successor = successors[state, column]
            if successor < len(successors) and last_reader[successor // _BLOCK] != state // _BLOCK:
                last_reader[successor // _BLOCK], inputs[count] = state // _BLOCK, successor // _BLOCK
                count += 1
        first[state // _BLOCK + 1] = count
    return first, inputs[:count]


@_without_allocation
def sweep(
    bellman: Bellman,
    first: States,
    inputs: States,
    changed: States,
    done: int,
    budget: int,
    values: Floats,
    policy: Policy,
) -> tuple[int, int]:
    """Sweep the blocks whose inputs have just `changed`. Returns the sweeps `done` and the work, or 0 once settled."""
    work = 0
    while work < budget:
        done += 1
        settled = True
        for block in range(len(changed)):
            stale = False
            for index in range(first[block], first[block + 1]):
                stale |= changed[inputs[index]] >= done - 1
            work += 1
            if stale or done == 1:
                begin, end = block * _BLOCK, min((block + 1) * _BLOCK, len(policy))
                work += end - begin
                for state in range(begin, end):
                    if _update(bellman, values, policy, state):
                        changed[block], settled = done, False
        if settled:
            return done, 0
    return done, work


@inlined
def _update(bellman: Bellman, values: Floats, policy: Policy, state: int) -> bool:
    """Undiscounted, values only rise and an action is replaced only for a gain, so that no idle loop can form."""
    worth = _action_values(bellman, values, state)
    best, old = max(max(worth[0], worth[1]), max(worth[2], worth[3])), values[state]
    noise = SETTLED * (abs(best) + bellman.scale)
    if best > worth[policy[state]] + noise and (bellman.discounted or best > old):
        for action in range(4):
            if worth[action] == best:
                policy[state] = action
    new: float = best if bellman.discounted else max(best, old)
    values[state] = new
    changed: bool = abs(new - old) > noise
    return changed


@_without_allocation
def _best_actions(bellman: Bellman, values: Floats, actions: ActionSets) -> None:
    for state in range(len(values)):
        worth = _action_values(bellman, values, state)
        best = max(max(worth[0], worth[1]), max(worth[2], worth[3]))
        least = ENORMOUS**0.5 if best > ENORMOUS**0.5 else best - TIED * (abs(best) + bellman.scale)
        for action in range(4):
            actions[state] |= (worth[action] >= least) << action


@inlined
def _action_values(bellman: Bellman, values: Floats, state: int) -> tuple[float, float, float, float]:
    up = right = down = left = 0.0
    row, chances = np.uint64(state), bellman.chances
    for column in range(len(chances)):
        kind = bellman.kinds[row, column]
        outcome = bellman.rewards[kind] + bellman.carried[kind] * values[np.uint32(bellman.successors[row, column])]
        up += chances[column, 0] * outcome
        right += chances[column, 1] * outcome
        down += chances[column, 2] * outcome
        left += chances[column, 3] * outcome
    return up, right, down, left
