"""The Bellman update, compiled."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import inlined, kernel, uint32
from reloclab.domains.solver.model import Flags, Floats, Indices, Model, Policy

ENORMOUS = 1e200
"""Stands for infinity in kernels, where it must survive being multiplied by a chance of 0."""
SETTLED, TIED = 1e-14, 1e-10
"""Relative differences below which a value has stopped changing, and two actions are equally good."""
_BLOCK = 32
# Counting references to the tuple's arrays would make a sweep ten times slower.
_without_allocation = partial(kernel, allocates=False)


class Bellman(NamedTuple):
    first: Indices
    successors: Indices
    kinds: Indices
    lines: Indices
    chances: Floats
    rewards: Floats
    carried: Floats
    """For each kind of outcome, the weight of the next state's value."""
    scale: float


def bellman_of(model: Model, discount: float) -> Bellman:
    rows = model.first, model.successors, model.kinds, model.lines, model.chances
    return Bellman(*rows, model.rewards, discount * ~model.ends, model.step_scale)


def expect(model: Model, by_kind: NDArray[np.generic]) -> Floats:
    """The mean of a number that depends on the outcome's kind, indexed [state, action]."""
    bellman = bellman_of(model, 0.0)._replace(rewards=by_kind.astype(float), carried=np.zeros(len(by_kind)))
    means = np.empty((len(model.acts), model.actions))
    _all_action_values(bellman, np.zeros(len(model.acts) + 1), means)
    return means


def action_values(model: Model, values: Floats) -> Floats:
    """Q, indexed [state, action], from the next states' values. It is not a number where the agent cannot act."""
    q = np.empty((len(model.acts), model.actions))
    _all_action_values(bellman_of(model, model.discount), _finite(model, values), q)
    if np.isinf(values).any():
        q[np.abs(q) > ENORMOUS**0.5] *= np.inf
    q[~model.acts] = np.nan
    return q


def best_actions(model: Model, values: Floats) -> Flags:
    """All the actions that are as good as the best, to rounding error."""
    best = model.all_actions()
    _best_actions(bellman_of(model, model.discount), _finite(model, values), np.empty(model.actions), best)
    best[(values == -np.inf) & model.acts] = True
    return best


def _finite(model: Model, values: Floats) -> Floats:
    return np.clip(np.where(model.acts, values, 0), -ENORMOUS, ENORMOUS)


def block_inputs(model: Model) -> tuple[Indices, Indices]:
    """States are swept in blocks. Block b reads the values of blocks `inputs[first[b] : first[b + 1]]`."""
    edges = np.append(model.first[: -1 : _BLOCK * model.rows_per_state], model.first[-1])
    return _block_inputs(edges, model.successors, len(model.acts))


@kernel
def _block_inputs(edges: Indices, successors: Indices, states: int) -> tuple[Indices, Indices]:
    first, inputs = np.zeros(len(edges), np.int32), np.empty(len(successors), np.int32)
    last_reader, count = np.full(len(edges), -1, np.int32), 0
    for block in range(len(edges) - 1):
        for outcome in range(edges[block], edges[block + 1]):
            source = successors[outcome] // _BLOCK
            if successors[outcome] < states and last_reader[source] != block:
                last_reader[source], inputs[count] = block, source
                count += 1
        first[block + 1] = count
    return first, inputs[:count]


@_without_allocation
def sweep(
    bellman: Bellman,
    first: Indices,
    inputs: Indices,
    changed: Indices,
    done: int,
    budget: int,
    rising: bool,
    values: Floats,
    policy: Policy,
    worth: Floats,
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
                    if _update(bellman, rising, values, policy, uint32(state), worth):
                        changed[block], settled = done, False
        if settled:
            return done, 0
    return done, work


@inlined
def _update(bellman: Bellman, rising: bool, values: Floats, policy: Policy, state: int, worth: Floats) -> bool:
    """When `rising`, values never fall and an action is replaced only for a gain, so that no idle loop can form."""
    best, old = _action_values(bellman, values, state, worth), values[state]
    noise = SETTLED * (abs(best) + bellman.scale)
    if best > worth[uint32(policy[state])] + noise and (best > old or not rising):
        for action in range(len(worth)):
            if worth[action] == best:
                policy[state] = action
    new: float = max(best, old) if rising else best
    values[state] = new
    changed: bool = abs(new - old) > noise
    return changed


@_without_allocation
def _all_action_values(bellman: Bellman, values: Floats, q: Floats) -> None:
    for state in range(len(q)):
        _action_values(bellman, values, uint32(state), q[state])


@_without_allocation
def _best_actions(bellman: Bellman, values: Floats, worth: Floats, actions: Flags) -> None:
    for state in range(len(values)):
        best = _action_values(bellman, values, uint32(state), worth)
        least = ENORMOUS**0.5 if best > ENORMOUS**0.5 else best - TIED * (abs(best) + bellman.scale)
        for action in range(len(worth)):
            actions[state, action] &= worth[action] >= least


@inlined
def _action_values(bellman: Bellman, values: Floats, state: int, worth: Floats) -> float:
    """Fill in the worth of each action, and return the greatest."""
    chances = bellman.chances
    if chances.shape[1] == 4:
        up = right = down = left = 0.0
        line = uint32(bellman.lines[state])
        for outcome in range(uint32(bellman.first[state]), uint32(bellman.first[uint32(state + 1)])):
            result = _result(bellman, values, outcome)
            up += chances[line, 0] * result
            right += chances[line, 1] * result
            down += chances[line, 2] * result
            left += chances[line, 3] * result
            line = uint32(line + 1)
        worth[0], worth[1], worth[2], worth[3] = up, right, down, left
        return max(max(up, right), max(down, left))
    best = -np.inf
    for action in range(len(worth)):
        row, total = uint32(state * len(worth) + action), 0.0
        shift = bellman.lines[row] - bellman.first[row]
        for outcome in range(uint32(bellman.first[row]), uint32(bellman.first[uint32(row + 1)])):
            total += chances[uint32(outcome + shift), 0] * _result(bellman, values, outcome)
        worth[action], best = total, max(best, total)
    return best


@inlined
def _result(bellman: Bellman, values: Floats, outcome: int) -> float:
    kind = uint32(bellman.kinds[outcome])
    result: float = bellman.rewards[kind] + bellman.carried[kind] * values[uint32(bellman.successors[outcome])]
    return result
