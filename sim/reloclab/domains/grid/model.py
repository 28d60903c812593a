"""A map's outcome table as the solver's model."""

import math
from collections.abc import Callable

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import CONTINUES
from reloclab.domains.grid.outcomes import ENDING_MASK, SUCCESSES, Outcomes
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.states import States
from reloclab.domains.solver.model import Indices, Model, ranges
from reloclab.errors import InputError, never, stop_if

MOST_TELEPORT_OUTCOMES = 30_000_000


def model_of(outcomes: Outcomes, states: States, rules: Rules, cancelled: Callable[[], bool] = never) -> Model:
    if rules.hides_goal and not rules.memory:
        raise InputError(
            "random goals without memory have no exact solution, because the best action then depends on more than "
            "the state. Turn memory on, or choose the active goals."
        )
    stop_if(cancelled)
    by_goal = outcomes.table.reshape(states.count, 1 << outcomes.hidden_bits, -1)
    if not rules.hides_goal:
        return _with_teleports(_plain_model(by_goal[:, 0], outcomes, rules), outcomes)
    # Visiting one goal in vain shows that the other is active. Before that, either is with chance ½.
    memories = states.locate(np.arange(states.count))[0] % len(states.memories)
    entries = by_goal[np.arange(states.count), 1 * (memories == 1)]
    stop_if(cancelled)
    model = _plain_model(entries, outcomes, rules)
    stop_if(cancelled)
    unsure = np.flatnonzero((by_goal[:, 0] ^ by_goal[:, 1]).astype(np.uint8) & ENDING_MASK)
    unsure = unsure[memories[unsure // by_goal.shape[2]] == 0]
    stop_if(cancelled)
    either = _decode(by_goal[unsure // by_goal.shape[2], :, unsure % by_goal.shape[2]], outcomes)
    model = model.split(unsure, np.full_like(unsure, 2), np.full(2 * len(unsure), 0.5), *either)
    return _with_teleports(model, outcomes)


def _plain_model(entries: Array, outcomes: Outcomes, rules: Rules) -> Model:
    states, columns = entries.shape
    chances, endings = outcomes.chances, np.arange(len(outcomes.rewards)) & ENDING_MASK
    starts = (outcomes.starts[:: 1 << outcomes.hidden_bits] >> outcomes.hidden_bits).astype(np.int32)
    return Model(
        np.arange(0, entries.size + 1, columns, dtype=np.int32),
        *_decode(entries, outcomes),
        lines=np.zeros(states, np.int32) if outcomes.profiles is None else outcomes.profiles.astype(np.int32) * columns,
        chances=chances.reshape(-1, 4),
        likely=(chances >= chances.max(axis=1, keepdims=True) / 2).reshape(-1, 4),
        rewards=outcomes.rewards + np.array(outcomes.ending_rewards)[endings],
        ends=endings != CONTINUES,
        successes=np.isin(endings, SUCCESSES),
        acts=outcomes.can_act.copy(),
        starts=starts,
        start_chances=np.full(len(starts), 1 / max(len(starts), 1)),
        actions=4,
        discount=float(rules.gamma),
        reward_floor=-math.inf if rules.reward_floor is None else float(rules.reward_floor),
    )


def _decode(entries: Array, outcomes: Outcomes) -> tuple[Indices, Indices]:
    """The next states and the effects. For a teleport's choice, the state is −1 less its place in `destinations`."""
    rows = (entries.ravel() >> outcomes.shift).view(np.int32)
    successors = rows >> outcomes.hidden_bits if outcomes.hidden_bits else rows
    if len(outcomes.destinations):
        successors = np.where(rows < len(outcomes.table), successors, len(outcomes.table) - 1 - rows)
    return successors, (entries.ravel() & (1 << outcomes.shift) - 1).view(np.int32)


def _with_teleports(model: Model, outcomes: Outcomes) -> Model:
    if not len(outcomes.destinations):
        return model
    at = np.flatnonzero(model.successors < 0)
    lists = -1 - model.successors[at]
    counts = outcomes.destinations[lists].astype(np.int64)
    if counts.sum() > MOST_TELEPORT_OUTCOMES:
        raise InputError(
            f"the ways into teleports, times their destinations, come to {counts.sum():,}, and the solver's limit is "
            f"{MOST_TELEPORT_OUTCOMES:,}"
        )
    destinations = outcomes.destinations[ranges(lists + 1, counts)].astype(np.int32)
    return model.split(at, counts, (1 / counts).repeat(counts), destinations, model.kinds[at].repeat(counts))
