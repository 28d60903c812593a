"""The one training loop: the paper's Algorithm 1."""

import math

import numpy as np

from reloclab.compiling import Array, compiled, inlined, int64
from reloclab.domains.domain import CONTINUES, CUT, Dynamics, State
from reloclab.engine.evaluation import Tester, run_tests
from reloclab.engine.progress import Plan, charges
from reloclab.engine.recorder import Decision, Recorder
from reloclab.learning.learner import Rule, Transition
from reloclab.learning.schedules import PairRates
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import write_state
from reloclab.relocation.step import Step
from reloclab.relocation.when.trigger import RHO_LIMIT, Rho
from reloclab.relocation.where.target import GREEDY, Destinations
from reloclab.streams import draw, halves, uniform

# Each step has its own key, and these name the streams under it.
FINAL_REWARD, LEARNING, RELOCATION, RESTART = range(4)


def advance(
    domain: Dynamics,
    values: Values,
    rule: Rule,
    rates: PairRates,
    trigger: Rho,
    target: Destinations | None,
    recorder: Recorder | None,
    tester: Tester,
    plan: Plan,
    progress: Array,
    snapshot: Array,
    curve: Array,
    until: float,
    restart: bool,
) -> None:
    """Train until the charged clock reaches `until`, testing at each checkpoint on the way."""
    run = progress[0]
    if restart:
        key = draw(plan.key, -1 - run["episodes"])
        state, action = start_episode(domain, values, rule, target, plan, run, key)
        run["action"], run["rho"], run["episode_return"] = action, trigger.fresh(), 0.0
        write_state(snapshot, state)
    paused, waiting = False, 0
    while True:
        checkpoint = min((run["tested_at"] // plan.test_every + 1) * plan.test_every, plan.steps)
        clock = run["actions"] + charges(run, plan.cost)
        due = run["tested_at"] < checkpoint <= clock
        done = not due and (paused or clock >= min(until, plan.steps))
        if due:
            record_checkpoint(run, curve[run["tests"]], checkpoint)
            values.freeze(tester.policies[waiting * tester.policy_size : (waiting + 1) * tester.policy_size])
            waiting += 1
        elif not done:
            paused = train(
                domain, values, rule, rates, trigger, target, recorder, plan, run, snapshot, min(checkpoint, until)
            )
        if waiting == tester.batch or (waiting and done):
            run_tests(domain, values, tester, curve[run["tests"] - waiting : run["tests"]])
            waiting = 0
        if done:
            return


@compiled
def train(
    domain: Dynamics,
    values: Values,
    rule: Rule,
    rates: PairRates,
    trigger: Rho,
    target: Destinations | None,
    recorder: Recorder | None,
    plan: Plan,
    run: np.void,
    snapshot: Array,
    until: float,
) -> bool:
    """Act, learn and relocate until the clock reaches `until`. Returns whether the recorder asked for a pause."""
    state, action, rho, earned = domain.restore(snapshot), run["action"], run["rho"], run["episode_return"]
    percept, actions, charged, paused = values.perceive(domain, state), run["actions"], charges(run, plan.cost), False
    while actions + charged < until and not paused:
        key = draw(plan.key, actions)
        step_bits, action_bits = halves(key)
        alpha, epsilon = run["alpha"], run["epsilon"]
        alpha = rates.at_visit(values.row(percept, 0) * len(values.actions) + action, alpha)
        actions += 1

        # Take action a from s to s′.
        landed, reward, outcome = domain.step(state, action, step_bits)
        if outcome != CONTINUES:
            reward += domain.final_reward(outcome, draw(key, FINAL_REWARD))
        is_cut = (earned + reward < domain.reward_floor) | (actions - run["episode_began"] >= plan.episode_limit)
        ending = CUT if outcome == CONTINUES and is_cut else int64(outcome)
        move = Transition(percept, action, reward, values.perceive(domain, landed), outcome != CONTINUES)

        # Update Q(s, a), and what is known of s as a place to return to.
        before = values.value(percept, action)
        run["planning_updates"] += rule.learn(values, move, alpha, epsilon, draw(key, LEARNING))
        after, next_best = values.value(percept, action), values.best(move.next_percept)
        step = Step(actions, state, earned, move, ending != CONTINUES, before, after, next_best)
        state, percept, earned = landed, move.next_percept, earned + reward
        on_offer, steps_back, score = 0, 0, 0.0
        if target is not None:
            run["planning_updates"] += target.visit(values, step)
            on_offer = int64(target.on_offer())

        # Restart, relocate with probability ρ / (1 + c), or carry on from s′.
        chance_bits, choice_bits = halves(draw(key, RELOCATION))
        if step.ended:
            run["ended_returns"] += earned
            run["ended_episodes"] += 1
            run["episode_began"] = actions
            state, action = start_episode(domain, values, rule, target, plan, run, draw(key, RESTART))
            percept, earned, charged = values.perceive(domain, state), 0.0, charges(run, plan.cost)
        elif target is not None and (on_offer > 0) & (uniform(chance_bits) * (1 + plan.cost) < rho):
            slot, action, score = target.choose(values, choice_bits)
            moment = target.snapshots.moments[slot]
            state = domain.restore(target.snapshots.states[slot])
            percept, earned = moment["percept"], moment["return_so_far"]
            if action == GREEDY:
                action = int64(values.greedy(percept, action_bits))
            rule.interrupt()
            run["relocations"] += 1
            steps_back, charged = actions + 1 - moment["number"], charges(run, plan.cost)
        else:
            action = int64(rule.act(values, percept, epsilon, action_bits))

        # Update ρ.
        next_rho = trigger.update(rho, step, steps_back > 0)
        if step.ended:
            next_rho = trigger.fresh()
        elif target is not None:
            run["high_rho_steps"] += next_rho >= RHO_LIMIT
        if recorder is not None:
            clock = actions + charged
            decision = Decision(landed, ending, alpha, rho, next_rho, on_offer, steps_back, score, state, clock)
            paused = recorder.record(domain, step, decision)
        rho = next_rho

    run["actions"], run["action"], run["rho"], run["episode_return"] = actions, action, rho, earned
    write_state(snapshot, state)
    return paused


@inlined
def start_episode(
    domain: Dynamics, values: Values, rule: Rule, target: Destinations | None, plan: Plan, run: np.void, key: int
) -> tuple[State, int]:
    """The first state and action of the next episode."""
    rule.interrupt()
    if target is not None:
        target.end_episode()
    run["alpha"], run["epsilon"] = plan.alpha.in_episode(run["episodes"]), plan.epsilon.in_episode(run["episodes"])
    run["episodes"] += 1
    start_bits, action_bits = halves(key)
    state = domain.start(start_bits)
    return state, int64(rule.act(values, values.perceive(domain, state), run["epsilon"], action_bits))


@inlined
def record_checkpoint(run: np.void, row: np.void, checkpoint: int) -> None:
    row["training_return"] = run["ended_returns"] / run["ended_episodes"] if run["ended_episodes"] else math.nan
    row["step"], row["alpha"], row["epsilon"] = checkpoint, run["alpha"], run["epsilon"]
    row["actions"], row["relocations"], row["episodes"] = run["actions"], run["relocations"], run["episodes"]
    row["planning_updates"], row["high_rho_steps"] = run["planning_updates"], run["high_rho_steps"]
    run["ended_returns"], run["ended_episodes"], run["tested_at"] = 0.0, 0, checkpoint
    run["tests"] += 1
