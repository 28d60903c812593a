"""The one training loop: the paper's Algorithm 1, for one run or for several side by side.

A run's step must wait for its last, but runs do not wait for each other. So each line of the algorithm is done for
every run before the next line is: in vector instructions where that is possible, and overlapping where it is not.
"""

from typing import Any, NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, int64, kernel, uint32, uint64
from reloclab.domains.domain import CONTINUES, CUT, Dynamics, State
from reloclab.engine.addresses import call, of_run
from reloclab.engine.company import Company
from reloclab.engine.evaluation import Frozen, Tester
from reloclab.engine.hooks import finish
from reloclab.engine.progress import Plan, charges, stopping_point
from reloclab.engine.recorder import Decision, Recorder
from reloclab.engine.seats import new_seats, read, write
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
# What they count for against an order's work, in which a test step is 1.
STEP_WORK, UPDATE_WORK = 8, 4


@inlined
def take_step(
    domain: Dynamics,
    values: Values,
    rule: Rule,
    rates: PairRates,
    trigger: Rho,
    target: Destinations | None,
    recorder: Recorder | None,
    plan: Plan,
    progress: Array,
    episode_log: Array,
    order: np.void,
    company: Company,
    agents: Any,
    steps: Any,
    notes: Any,
    running: int,
) -> int:
    """One step of each run. The last three are seats of `Agent`, `Step` and `Notes`. Returns the further updates."""
    padded, present, updates = company.padded(running), uint32((1 << company.occupied(running)) - 1), 0

    # Take action a from s to s′.
    for seat in range(padded):
        agent = read(agents, seat)
        key, number = draw(agent.key, agent.actions), agent.actions + 1
        landed, reward, outcome = domain.step(agent.state, agent.action, halves(key)[0])
        next_percept = int64(of_run(values, agent.offset).perceive(domain, landed))
        move = Transition(agent.percept, agent.action, reward, next_percept, outcome != CONTINUES)
        ended = move.terminal | (agent.earned + reward < domain.reward_floor) | (number >= agent.cut_at)
        write(steps, seat, Step(number, agent.state, agent.earned, move, ended, 0.0, 0.0, 0.0))
        write(notes, seat, Notes(key, landed, outcome, 0.0, 0, 0, 0.0))
        agents.actions[seat] = number

    # Update Q(s, a), and what is known of s as a place to return to.
    for seat in range(company.occupied(running)):
        offset, key = agents.offset[seat], notes.key[seat]
        if steps.move.terminal[seat]:
            steps.move.reward[seat] += domain.final_reward(notes.outcome[seat], draw(key, FINAL_REWARD))
        move, q = read(steps.move, seat), of_run(values, offset)
        pair = q.row(move.percept, 0) * len(q.actions) + move.action
        notes.alpha[seat] = alpha = of_run(rates, offset).at_visit(pair, agents.alpha[seat])
        steps.before[seat] = q.value(move.percept, move.action)
        further = int64(of_run(rule, offset).learn(q, move, alpha, agents.epsilon[seat], draw(key, LEARNING)))
        if steps.ended[seat]:
            further += finish(of_run(rule, offset), q)
        steps.after[seat], steps.next_best[seat] = q.value(move.percept, move.action), q.best(move.next_percept)
        if target is not None:
            further += int64(of_run(target, offset).visit(q, read(steps, seat)))
            notes.on_offer[seat] = of_run(target, offset).on_offer()
        of_run(progress, offset)[0]["planning_updates"] += further
        updates += further

    # Restart if the episode has ended, and otherwise relocate with probability ρ / (1 + c).
    restarting = relocating = uint32(0)
    for seat in range(padded):
        agents.earned[seat] += steps.move.reward[seat]
        restarting = uint32(restarting | uint32(steps.ended[seat]) << uint32(seat))
        if target is not None:
            chance = uniform(halves(draw(notes.key[seat], RELOCATION))[0])
            goes = (notes.on_offer[seat] > 0) & (chance * (1 + plan.cost) < agents.rho[seat])
            relocating = uint32(relocating | uint32(goes) << uint32(seat))
    staying = uint32(present & ~(restarting | relocating))
    restarting, relocating = uint32(restarting & present), uint32(relocating & present & ~restarting)

    while restarting:
        seat, restarting = company.first(restarting), uint32(restarting & restarting - 1)
        offset = agents.offset[seat]
        run, q = of_run(progress, offset)[0], of_run(values, offset)
        run["actions"], run["episode_return"] = agents.actions[seat], agents.earned[seat]
        run["ended_returns"] += run["episode_return"]
        run["ended_episodes"] += 1
        key, log = draw(notes.key[seat], RESTART), of_run(episode_log, offset)
        state = start_episode(domain, q, of_run(rule, offset), of_run(target, offset), plan, run, log, key)
        run["rho"], run["high_rho_steps"] = agents.rho[seat], agents.high_rho_steps[seat]
        write(agents, seat, agent_of(domain, q, plan, run, state, offset, order))

    if target is not None:
        while relocating:
            seat, relocating = company.first(relocating), uint32(relocating & relocating - 1)
            offset, key = agents.offset[seat], notes.key[seat]
            run, q, places = of_run(progress, offset)[0], of_run(values, offset), of_run(target, offset)
            slot, action, notes.score[seat] = places.choose(q, halves(draw(key, RELOCATION))[1])
            moment = places.snapshots.moments[uint32(slot)]
            write(agents.state, seat, domain.restore(places.snapshots.states[uint32(slot)]))
            agents.action[seat] = int64(q.greedy(moment["percept"], halves(key)[1])) if action == GREEDY else action
            run["other_rewards"] += agents.earned[seat] - moment["return_so_far"]
            agents.percept[seat], agents.earned[seat] = moment["percept"], moment["return_so_far"]
            of_run(rule, offset).interrupt()
            run["relocations"] += 1
            notes.steps_back[seat] = agents.actions[seat] + 1 - moment["number"]
            agents.stop_at[seat] = stopping_point(run, plan.cost, order)

    # The others carry on from s′, ε-greedily.
    for seat in range(padded):
        if uint32(staying >> uint32(seat)) & 1:
            offset, percept, bits = agents.offset[seat], steps.move.next_percept[seat], halves(notes.key[seat])[1]
            agents.action[seat] = of_run(rule, offset).act(of_run(values, offset), percept, agents.epsilon[seat], bits)
            agents.percept[seat] = percept
            write(agents.state, seat, read(notes.landed, seat))

    # Update ρ.
    rho = agents.rho[0]
    if target is not None:
        for seat in range(padded):
            if uint32(present >> uint32(seat)) & 1:
                step, urge = read(steps, seat), of_run(trigger, agents.offset[seat])
                next_rho = urge.update(agents.rho[seat], step, notes.steps_back[seat] > 0)
                agents.rho[seat] = urge.fresh() if step.ended else next_rho
                agents.high_rho_steps[seat] += (next_rho >= RHO_LIMIT) & (not step.ended)

    if recorder is not None:
        agent, step, noted = read(agents, 0), read(steps, 0), read(notes, 0)
        ending = CUT if step.ended and not step.move.terminal else int64(noted.outcome)
        clock = agent.actions + charges(progress[0], plan.cost)
        decision = Decision(
            noted.landed, ending, noted.alpha, rho, agent.rho, noted.on_offer, noted.steps_back, noted.score,
            agent.state, clock,
        )  # fmt: skip
        if recorder.record(domain, step, decision):
            order["paused"], agents.stop_at[0] = True, 0
    return updates


class Agent(NamedTuple):
    """A run between two steps."""

    offset: int
    """Of its arrays, from those of the first run."""
    key: int
    actions: int
    state: State
    percept: int
    action: int
    """Chosen, but not yet taken."""
    earned: float
    rho: float
    alpha: float
    epsilon: float
    high_rho_steps: int
    cut_at: int
    stop_at: int
    """Both are numbers of actions."""


class Notes(NamedTuple):
    """What one line of a step leaves for the next, beyond what a `Step` holds."""

    key: int
    landed: State
    outcome: int
    alpha: float
    on_offer: int
    steps_back: int
    score: float


@inlined
def start_episode(
    domain: Dynamics,
    values: Values,
    rule: Rule,
    target: Destinations | None,
    plan: Plan,
    run: np.void,
    episode_log: Array,
    key: int,
) -> State:
    """Close the run's episode, and choose the first state and action of the next."""
    rule.interrupt()
    if target is not None:
        target.end_episode()
    if 0 < run["episodes"] <= len(episode_log):
        entry = episode_log[run["episodes"] - 1]
        entry["steps"], entry["return"] = run["actions"] - run["episode_began"], run["episode_return"]
    run["other_rewards"] += run["episode_return"]
    run["episode_began"], run["episode_return"] = run["actions"], 0.0
    run["alpha"], run["epsilon"] = plan.alpha.in_episode(run["episodes"]), plan.epsilon.in_episode(run["episodes"])
    run["episodes"] += 1
    start_bits, action_bits = halves(key)
    state = domain.start(start_bits)
    run["action"] = rule.act(values, int64(values.perceive(domain, state)), run["epsilon"], action_bits)
    return state


@inlined
def agent_of(
    domain: Dynamics, values: Values, plan: Plan, run: np.void, state: State, offset: int, order: np.void
) -> Agent:
    return Agent(
        offset, run["training_key"], run["actions"], state, int64(values.perceive(domain, state)), run["action"],
        run["episode_return"], run["rho"], run["alpha"], run["epsilon"], run["high_rho_steps"],
        run["episode_began"] + plan.episode_limit, stopping_point(run, plan.cost, order),
    )  # fmt: skip


def _advance(
    domain: Dynamics,
    values: Values,
    rule: Rule,
    rates: PairRates,
    trigger: Rho,
    target: Destinations | None,
    recorder: Recorder | None,
    plan: Plan,
    progress: Array,
    snapshot: Array,
    curve: Array,
    episode_log: Array,
    frozen: Frozen,
    tester: Tester,
    company: Company,
    orders: Array,
    attend: Any,
) -> None:
    """Carry out an order, as far as its work allows. `attend` sees to the checkpoints, and says where to stop next."""
    order = orders[0]
    for number in range(company.size()):
        offset = company.offset(number)
        run, q, log = of_run(progress, offset)[0], of_run(values, offset), of_run(episode_log, offset)
        if run["must_restart"]:
            key = draw(run["training_key"], -1 - run["episodes"])
            state = start_episode(domain, q, of_run(rule, offset), of_run(target, offset), plan, run, log, key)
            write_state(of_run(snapshot, offset), state)
            run["rho"], run["must_restart"] = of_run(trigger, offset).fresh(), False

    agent = agent_of(domain, values, plan, progress[0], domain.restore(snapshot), company.offset(0), order)
    agents = new_seats(agent)
    steps = new_seats(Step(0, agent.state, 0.0, Transition(0, 0, 0.0, 0, False), False, 0.0, 0.0, 0.0))
    notes = new_seats(Notes(uint64(0), agent.state, uint32(0), 0.0, 0, 0, 0.0))
    # Empty seats go through the motions in vector instructions, so they need a real state too.
    for seat in range(company.padded(company.size())):
        write(agents, seat, agent)

    while call(attend, (domain, values, plan, progress, snapshot, curve, frozen, tester, company, orders)):
        running, work = 0, order["work"]
        for number in range(company.size()):
            offset = company.offset(number)
            run, state = of_run(progress, offset)[0], domain.restore(of_run(snapshot, offset))
            agent = agent_of(domain, of_run(values, offset), plan, run, state, offset, order)
            write(agents, company.seat(running), agent)
            running += agent.actions < agent.stop_at
        while running:
            stopping = False
            while not stopping:
                updates = take_step(
                    domain, values, rule, rates, trigger, target, recorder, plan, progress, episode_log, order,
                    company, agents, steps, notes, running,
                )  # fmt: skip
                work -= STEP_WORK * company.occupied(running) + UPDATE_WORK * updates
                stopping = work <= 0
                for seat in range(company.padded(running)):
                    stopping |= (agents.actions[seat] >= agents.stop_at[seat]) & (seat < running)
            for seat in range(company.occupied(running) - 1, -1, -1):
                agent = read(agents, seat)
                if agent.actions >= agent.stop_at or work <= 0:
                    run = of_run(progress, agent.offset)[0]
                    run["actions"], run["action"], run["episode_return"] = agent.actions, agent.action, agent.earned
                    run["rho"], run["high_rho_steps"] = agent.rho, agent.high_rho_steps
                    write_state(of_run(snapshot, agent.offset), agent.state)
                    running -= 1
                    write(agents, seat, read(agents, company.seat(running)))
        order["work"] = work


advance = kernel(_advance, allocates=False)
