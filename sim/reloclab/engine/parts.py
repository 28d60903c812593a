"""The parts of a run, and the plain arrays that hold all of its state."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Dynamics
from reloclab.engine.condition import Condition
from reloclab.engine.evaluation import Frozen, new_frozen
from reloclab.engine.progress import NEVER, Plan, new_curve, new_episode_log, new_progress
from reloclab.engine.recorder import Recorder, new_recorder
from reloclab.learning.learner import Rule
from reloclab.learning.schedules import PairRates, compile_rate, new_pair_rates
from reloclab.learning.values import Values
from reloclab.relocation.step import Context
from reloclab.relocation.when.trigger import Rho
from reloclab.relocation.where.target import Destinations


class Parts(NamedTuple):
    """In the order of the loop's arguments."""

    domain: Dynamics
    values: Values
    rule: Rule
    rates: PairRates
    trigger: Rho
    target: Destinations | None
    recorder: Recorder | None
    plan: Plan
    progress: Array
    snapshot: Array
    curve: Array
    episode_log: Array
    frozen: Frozen


def build_parts(condition: Condition, *, watched: bool = False, version: int = 0, runs: int = 1) -> Parts:
    """For one of so many runs side by side, after `version` of the timed changes."""
    domain, method, learner = condition.versions[version], condition.effective_method, condition.effective_learner
    values = learner.build_values(domain)
    context = Context(domain, values, method.switches, condition.effective_cost)
    return Parts(
        domain=domain.dynamics(),
        values=values,
        rule=learner.build_rule(domain),
        rates=new_pair_rates(learner.alpha, len(values.q) * len(values.actions)),
        trigger=method.when.build(context),
        target=method.where.build(context) if method.relocates else None,
        recorder=new_recorder(domain) if watched else None,
        plan=Plan(
            compile_rate(learner.alpha),
            compile_rate(learner.epsilon),
            condition.effective_cost,
            condition.budget,
            condition.episodes is not None,
            condition.test.every,
            int(condition.effective_episode_limit or NEVER),
        ),
        progress=new_progress(),
        snapshot=domain.new_snapshots(1)[0],
        curve=new_curve(condition.checkpoint_count),
        episode_log=new_episode_log(condition.episodes or 0),
        frozen=new_frozen(values, runs, condition.test.episodes),
    )


def members(parts: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Everything inside a part, by its dotted name."""
    if isinstance(parts, tuple):
        for name, item in zip(getattr(parts, "_fields", range(len(parts))), parts, strict=True):
            yield f"{prefix}{name}", item
            yield from members(item, f"{prefix}{name}.")


def state_arrays(parts: Parts) -> dict[str, Array]:
    """All that can change. The domain's arrays cannot, even if it has not marked them so."""
    return {name: item for name, item in members(parts._replace(domain=None)) if _is_state(item)}  # type: ignore[arg-type]


def runs_as_python(parts: Parts) -> bool:
    """Whether a user's part is being debugged."""
    return any(getattr(item, "_runs_as_python", False) for _, item in members(parts))


def carry_over(old: Parts, new: Parts) -> Parts:
    """The new parts with the old state, in each part that is of the same build."""
    kept: dict[int, Array] = {}
    for was, now in zip(old[1:], new[1:], strict=True):
        if _build(was) == _build(now):
            kept |= {id(fresh): used for (_, used), (_, fresh) in zip(members((was,)), members((now,)), strict=True)}
    return with_arrays(new, lambda array: kept.get(id(array), array))


def sample_parts(condition: Condition) -> Parts:
    """To be looked at, not trained: they have no room for the whole curve, which may not fit in memory."""
    one_test = condition.test.changed(every=10**12)
    parts = build_parts(replace(condition, test=one_test, episodes=condition.episodes and 1))
    return parts._replace(plan=parts.plan._replace(test_every=condition.test.every))


def memory_needed(condition: Condition) -> int:
    """The bytes that one run's state and tests can grow to."""
    parts = sample_parts(condition)
    records = new_curve(1).nbytes * condition.checkpoint_count + new_episode_log(1).nbytes * (condition.episodes or 0)
    scores = np.zeros(1).nbytes * parts.frozen.batch * condition.test.episodes
    return sum(array.nbytes for array in distinct_state(parts)) + records + scores


def _is_state(item: object) -> TypeGuard[Array]:
    return isinstance(item, np.ndarray) and item.flags.writeable


def distinct_state(parts: Parts) -> list[Array]:
    return list({id(array): array for array in state_arrays(parts).values()}.values())


def _build(part: Any) -> object:
    if isinstance(part, tuple):
        return type(part), [_build(item) for item in part]
    return (part.shape, part.dtype) if _is_state(part) else None


def with_arrays(parts: Parts, replacement: Callable[[Array], Array]) -> Parts:
    return Parts(parts.domain, *_rebuilt(parts[1:], replacement))


def _rebuilt(item: Any, replacement: Callable[[Array], Array]) -> Any:
    if isinstance(item, tuple):
        return tuple.__new__(type(item), (_rebuilt(member, replacement) for member in item))
    return replacement(item) if _is_state(item) else item
