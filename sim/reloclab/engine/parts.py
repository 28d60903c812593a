"""The parts of a run, and the plain arrays that hold all of its state."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Dynamics
from reloclab.engine.condition import Condition
from reloclab.engine.evaluation import MEASURES, Tester
from reloclab.engine.progress import Plan, new_curve, new_progress
from reloclab.engine.recorder import Recorder, new_recorder
from reloclab.learning.learner import Rule
from reloclab.learning.schedules import PairRates, compile_rate, new_pair_rates
from reloclab.learning.values import Values
from reloclab.relocation.step import Context
from reloclab.relocation.when.trigger import Rho
from reloclab.relocation.where.target import Destinations
from reloclab.streams import run_keys


class Parts(NamedTuple):
    """In the order of the loop's arguments."""

    domain: Dynamics
    values: Values
    rule: Rule
    rates: PairRates
    trigger: Rho
    target: Destinations | None
    recorder: Recorder | None
    tester: Tester
    plan: Plan
    progress: Array
    snapshot: Array
    curve: Array


def build_parts(condition: Condition, number: int, watched: bool) -> Parts:
    domain, method, learner, test = (
        condition.domain,
        condition.effective_method,
        condition.effective_learner,
        condition.test,
    )
    values = learner.build_values(domain)
    context = Context(domain, values, method.switches, condition.effective_cost)
    training_key, testing_key = run_keys(condition.seed, number)
    plan = Plan(
        compile_rate(learner.alpha),
        compile_rate(learner.epsilon),
        condition.effective_cost,
        condition.budget,
        test.every,
        condition.episode_limit or 2**62,
        training_key,
    )
    batch, policies = values.room_for_policies()
    scores = np.zeros(batch * test.episodes)
    return Parts(
        domain=domain.dynamics(),
        values=values,
        rule=learner.build_rule(domain),
        rates=new_pair_rates(learner.alpha, values.q.size),
        trigger=method.when.build(context),
        target=method.where.build(context) if method.relocates else None,
        recorder=new_recorder(domain) if watched else None,
        tester=Tester(
            test.episodes,
            test.max_steps,
            MEASURES[condition.measure],
            testing_key,
            batch,
            len(policies) // batch,
            policies,
            scores,
        ),
        plan=plan,
        progress=new_progress(),
        snapshot=domain.new_snapshots(1)[0],
        curve=new_curve(condition.checkpoint_count),
    )


def members(parts: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Everything inside a part, by its dotted name."""
    for name in getattr(parts, "_fields", ()):
        yield prefix + name, getattr(parts, name)
        yield from members(getattr(parts, name), f"{prefix}{name}.")


def state_arrays(parts: Parts) -> dict[str, Array]:
    return {
        name: item for name, item in members(parts) if _is_state(item) and item.size and not name.startswith("tester.")
    }


def carry_over(old: Parts, new: Parts) -> Parts:
    """The new parts with the old state, in each part that is of the same build."""
    return Parts._make(
        _with_state(was, now) if _build(was) == _build(now) else now for was, now in zip(old, new, strict=True)
    )


def memory_needed(condition: Condition) -> int:
    """The bytes that one run's state and tests can grow to."""
    shortest = replace(condition, test=condition.test.changed(every=condition.budget))
    state = sum(item.nbytes for _, item in members(build_parts(shortest, 0, False)) if _is_state(item))
    return state + new_curve(1).nbytes * condition.checkpoint_count


def _is_state(item: object) -> TypeGuard[Array]:
    return isinstance(item, np.ndarray) and item.flags.writeable


def _build(part: Any) -> object:
    if hasattr(part, "_fields"):
        return type(part), [_build(item) for item in part]
    return (part.shape, part.dtype) if _is_state(part) else None


def _with_state(old: Any, new: Any) -> Any:
    if hasattr(new, "_fields"):
        return type(new)(*map(_with_state, old, new))
    return old if _is_state(new) else new
