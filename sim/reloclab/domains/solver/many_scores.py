"""What many policies score in a test. They are followed side by side, in vector instructions."""

from collections.abc import Callable

import numpy as np

from reloclab.compiling import Array, uint32
from reloclab.domains.solver.model import Flags, Floats, Indices, Model, plain_kernel
from reloclab.domains.solver.score import score
from reloclab.errors import never, stop_if

TOGETHER = 32
"""More are no faster for each."""
_MOST_OUTCOMES, _STEPS_BETWEEN_CHECKS = 2**18, 64
_NEGLIGIBLE = 1e-18


def scores(
    model: Model, policies: Flags, measure: str, max_steps: int, cancelled: Callable[[], bool] = never
) -> Floats:
    """`score` for each of `policies`, which are indexed [policy, state, action]."""
    if not _suits(model):
        return np.array([score(model, chosen, measure, max_steps, cancelled) for chosen in policies])
    chances, kinds, owners = _chances(model, policies), model.kinds, model.owners()
    paid = {"return": model.rewards, "negative_steps": model.successes, "successful_steps": ~model.ends}[measure][kinds]
    # What each state expects of the step that lies so many steps ahead: at first, of the next.
    ahead = np.stack([np.bincount(owners, one * paid, len(model.acts)) for one in chances.T], 1, dtype=float)
    negligible, spare = _NEGLIGIBLE * float(np.abs(paid).max()), np.empty_like(ahead)
    chances[model.ends[kinds]] = 0
    first = np.ascontiguousarray(model.first[:: model.rows_per_state])
    totals, step = np.zeros(len(policies)), 0
    while step < max_steps and ahead.any():
        stop_if(cancelled)
        steps = np.arange(step + 1, min(step + _STEPS_BETWEEN_CHECKS, max_steps) + 1)
        weights = max_steps - steps if measure == "negative_steps" else np.ones_like(steps)
        _look_ahead(model, first, chances, negligible, weights, ahead, spare, totals)
        step += len(steps)
    return totals - max_steps * (measure == "negative_steps")


def _suits(model: Model) -> bool:
    """`score` follows only the states that episodes are in, which are few where nothing is left to chance."""
    is_random = bool(((model.chances > 0) & (model.chances < 1)).any())
    return is_random and model.reward_floor == -np.inf and len(model.successors) <= _MOST_OUTCOMES


def _chances(model: Model, policies: Flags) -> Floats:
    """Of each outcome from its own state, indexed [outcome, policy]."""
    shares = policies * model.acts[:, None] / policies.sum(axis=2, keepdims=True).clip(1)
    rows = np.arange(len(model.first) - 1).repeat(np.diff(model.first))
    lines = model.chances[model.lines[rows] + np.arange(len(rows)) - model.first[rows]]
    by_row = shares.reshape(len(policies), -1, lines.shape[1])
    return np.stack([(lines * one[rows]).sum(axis=1) for one in by_row], axis=1)


@plain_kernel
def _look_ahead(
    model: Model,
    first: Indices,
    chances: Floats,
    negligible: float,
    weights: Array,
    ahead: Floats,
    spare: Floats,
    totals: Floats,
) -> None:
    """Add a step to the totals for each weight. After an even number, `ahead` is ready for the next."""
    count = len(totals)
    for weight in weights:
        for place in range(len(model.starts)):
            for policy in range(count):
                totals[policy] += weight * model.start_chances[place] * ahead[model.starts[place], policy]
        for state in range(len(ahead)):
            for policy in range(count):
                spare[state, policy] = 0.0
            for outcome in range(uint32(first[state]), uint32(first[state + 1])):
                successor = uint32(model.successors[outcome])
                for policy in range(count):
                    spare[state, policy] += chances[outcome, policy] * ahead[successor, policy]
            for policy in range(count):
                spare[state, policy] *= abs(spare[state, policy]) > negligible
        ahead, spare = spare, ahead
