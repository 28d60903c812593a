"""What happens between two stretches of training. It is compiled once for all rules, triggers and targets."""

import math

import numpy as np

from reloclab.compiling import Array, inlined, int64, kernel
from reloclab.domains.domain import Dynamics
from reloclab.engine.addresses import of_run, own_address
from reloclab.engine.company import Company
from reloclab.engine.evaluation import Frozen, Tester, run_tests
from reloclab.engine.progress import Plan, charges, stopping_point
from reloclab.learning.values import Values

DIVERGED = 1e30
"""No return can be this large, so a value that is has diverged."""


def _attend(
    domain: Dynamics,
    values: Values,
    plan: Plan,
    progress: Array,
    snapshot: Array,
    curve: Array,
    frozen: Frozen,
    tester: Tester,
    company: Company,
    orders: Array,
) -> bool:
    """Record and test each checkpoint that all the runs have reached. Returns whether they are to train next."""
    first, order = progress[0], orders[0]
    order["attend"] = own_address()
    while order["work"] > 0:
        checkpoint = min((first["tested_at"] // plan.test_every + 1) * plan.test_every, plan.budget)
        order["next_clock"], order["next_episodes"] = order["clock"], order["episodes"]
        if plan.counts_episodes:
            order["next_episodes"] = min(checkpoint, order["episodes"])
        else:
            order["next_clock"] = min(checkpoint, order["clock"])
        due, can_train = first["tested_at"] < checkpoint <= order["last_checkpoint"], False
        for number in range(company.size()):
            run = of_run(progress, company.offset(number))[0]
            spent = run["episodes"] - 1 if plan.counts_episodes else run["actions"] + charges(run, plan.cost)
            due &= spent >= checkpoint
            can_train |= run["actions"] < stopping_point(run, plan.cost, order) and not order["paused"]

        if first["waiting"] and (
            first["waiting"] == frozen.batch or tester.place[0]["begun"] or not (due or can_train)
        ):
            run_tests(domain, values, progress, curve, frozen, tester, company, order)
        elif can_train and not due:
            return True
        else:
            for number in range(company.size()):
                offset = company.offset(number)
                run, q = of_run(progress, offset)[0], of_run(values, offset)
                percept = int64(q.perceive(domain, domain.restore(of_run(snapshot, offset))))
                diverged = _has_diverged(q, percept, due and checkpoint == plan.budget)
                run["diverged"] |= diverged
                if due:
                    for row in range(len(q.q)):
                        company.access.rank(q, row)
                    start = run["waiting"] * frozen.size
                    q.freeze(of_run(frozen.policies, offset)[start : start + frozen.size])
                    _record(run, of_run(curve, offset), checkpoint, diverged)
            if not due:
                order["done"] = True
                break
    return False


attend = kernel(_attend, allocates=False)


@inlined
def _has_diverged(values: Values, percept: int, looks_everywhere: bool) -> bool:
    """Values diverge where the agent goes, so the rest are read only at the end of the budget."""
    is_tame = True
    for action in range(len(values.actions)):
        is_tame &= abs(values.value(percept, action)) < DIVERGED
    if looks_everywhere:
        for value in values.q.flat:
            is_tame &= abs(value) < DIVERGED
    return not is_tame


@inlined
def _record(run: np.void, curve: Array, checkpoint: int, diverged: bool) -> None:
    row = curve[run["tests"]]
    row["training_return"] = run["ended_returns"] / run["ended_episodes"] if run["ended_episodes"] else math.nan
    row["total_reward"] = run["other_rewards"] + run["episode_return"]
    row["step"], row["alpha"], row["epsilon"] = checkpoint, run["alpha"], run["epsilon"]
    row["actions"], row["relocations"], row["episodes"] = run["actions"], run["relocations"], run["episodes"]
    row["planning_updates"], row["high_rho_steps"] = run["planning_updates"], run["high_rho_steps"]
    row["diverged"] = diverged | curve[max(run["tests"] - 1, 0)]["diverged"]
    run["ended_returns"], run["ended_episodes"], run["tested_at"] = 0.0, 0, checkpoint
    run["tests"] += 1
    run["waiting"] += 1
