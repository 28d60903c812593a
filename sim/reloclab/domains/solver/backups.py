"""The Bellman update, compiled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import inlined, uint32
from reloclab.domains.solver.model import Flags, Floats, Indices, Model, Policy, plain_kernel

ENORMOUS = 1e200
"""Stands for infinity in kernels, where it must survive being multiplied by a chance of 0."""
SETTLED, TIED = 1e-14, 1e-10
"""Relative differences below which a value has stopped changing, and two actions are equally good."""
BLOCK = 32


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
    return Bellman(*rows, model.rewards, np.where(model.ends, 0.0, discount), model.step_scale)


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


class Blocks(NamedTuple):
    """States are swept in blocks. The values of block b are read by blocks `readers[first[b] : first[b + 1]]`."""

    first: Indices
    readers: Indices
    stale: Flags
    """Whether something that a block reads has changed since it was swept."""


def blocks_of(model: Model) -> Blocks:
    edges = np.append(model.first[: -1 : BLOCK * model.rows_per_state], model.first[-1])
    sources, readers = np.empty_like(model.successors), np.empty_like(model.successors)
    last_reader = np.full(len(edges), -1, np.int32)
    sources = sources[: _link_blocks(edges, model.successors, len(model.acts), last_reader, sources, readers)]
    order = np.argsort(sources, kind="stable")
    first = np.searchsorted(sources[order], np.arange(len(edges), dtype=np.int32)).astype(np.int32)
    return Blocks(first, readers[order], np.ones(len(edges) - 1, bool))


@plain_kernel
def _link_blocks(
    edges: Indices, successors: Indices, states: int, last_reader: Indices, sources: Indices, readers: Indices
) -> int:
    count = 0
    for block in range(len(edges) - 1):
        for outcome in range(edges[block], edges[block + 1]):
            source = successors[outcome] // BLOCK
            if successors[outcome] < states and last_reader[source] != block:
                last_reader[source], sources[count], readers[count] = block, source, block
                count += 1
    return count


@plain_kernel
def sweep(
    bellman: Bellman,
    blocks: Blocks,
    begin: int,
    end: int,
    rising: bool,
    stride: float,
    values: Floats,
    policy: Policy,
    worth: Floats,
) -> int:
    """Sweep those of these blocks that are stale, and return how many were. A `stride` above 1 overshoots."""
    swept = 0
    for block in range(begin, end):
        if blocks.stale[block]:
            blocks.stale[block] = changed = False
            swept += 1
            for state in range(block * BLOCK, min((block + 1) * BLOCK, len(policy))):
                changed |= _update(bellman, rising, stride, values, policy, uint32(state), worth)
            for index in range(blocks.first[block], blocks.first[block + 1] * changed):
                blocks.stale[blocks.readers[index]] = True
    return swept


@inlined
def _update(
    bellman: Bellman, rising: bool, stride: float, values: Floats, policy: Policy, state: int, worth: Floats
) -> bool:
    """When `rising`, values never fall and an action is replaced only for a gain, so that no idle loop can form."""
    best, old = _action_values(bellman, values, state, worth), values[state]
    noise = SETTLED * (abs(best) + bellman.scale)
    if best > worth[uint32(policy[state])] + noise and (best > old or not rising):
        for action in range(len(worth)):
            if worth[action] == best:
                policy[state] = action
    new: float = max(best, old) if rising else best
    values[state] = new + (stride - 1) * (new - old)
    changed: bool = abs(new - old) > noise
    return changed


@plain_kernel
def _all_action_values(bellman: Bellman, values: Floats, q: Floats) -> None:
    for state in range(len(q)):
        _action_values(bellman, values, uint32(state), q[state])


@plain_kernel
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
