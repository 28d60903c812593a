"""The one training loop: the paper's Algorithm 1, for one run or for several side by side.

A run's step must wait for its last, but runs do not wait for each other. So each line of the algorithm is done for
every run before the next line is: in vector instructions where that is possible, and overlapping where it is not.
"""

from typing import Any

import numpy as np

from reloclab.compiling import Array, inlined, int64, kernel, uint32, uint64
from reloclab.compiling.hints import prefetch, seldom
from reloclab.domains.domain import CONTINUES, CUT, Dynamics, State
from reloclab.engine.addresses import call, of_run
from reloclab.engine.company import Company
from reloclab.engine.evaluation import Frozen, Tester
from reloclab.engine.progress import Plan, charges
from reloclab.engine.recorder import Decision, Recorder
from reloclab.engine.seats import new_seats, read, write
from reloclab.engine.team import FINAL_REWARD, LEARNING, RELOCATION, RESTART, Agent, Dice, Team, Turns, no_notes, nobody
from reloclab.learning.hooks import expect, finish
from reloclab.learning.learner import Rule
from reloclab.learning.schedules import PairRates
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import write_state
from reloclab.relocation.step import Step
from reloclab.relocation.when.trigger import RHO_LIMIT, Rho
from reloclab.relocation.where.target import GREEDY, Destinations
from reloclab.streams import draw, halves


@inlined
def take_step(
    team: Team,
    domain: Dynamics,
    values: Values,
    rule: Rule,
    rates: PairRates,
    trigger: Rho,
    target: Destinations | None,
    recorder: Recorder | None,
    episode_log: Array,
) -> None:
    """One step of each run. `ended` and `relocating` are sets of runs."""
    if target is not None:
        fetch_ahead(team, values, target)

    ended = take_action(team, domain, values)
    update_value(team, values, rule, rates)
    before, step, relocating = read(team.agents, 0), team.step(0), 0
    if target is not None:
        note_visit(team, values, target)
        relocating = decide_to_relocate(team)
        update_rho(team, trigger)

    carry_on(team, values, rule, ended | relocating)
    if seldom(ended != 0):
        restart(team, domain, values, rule, target, episode_log, ended)
    if target is not None:
        relocate(team, domain, values, rule, target, relocating)

    if recorder is not None:
        record(team, domain, recorder, before, step)


@inlined
def take_action(team: Team, domain: Dynamics, values: Values) -> int:
    """Take action a from s to s′. Returns the runs whose episode that ends."""
    agents, notes = team.agents, team.notes
    for seat in range(team.padded()):
        agent = read(agents, seat)
        landed, reward, outcome = domain.step(agent.state, agent.action, halves(team.thrown(seat).key)[0])
        write(notes.landed, seat, landed)
        notes.next_percept[seat] = of_run(values, agent.offset).perceive(domain, landed)
        notes.reward[seat], notes.outcome[seat] = reward, outcome
    # In one loop, each vector's look-ups would wait for the flags of the last: they share a mask register.
    for seat in range(team.padded()):
        agent, noted = read(agents, seat), read(notes, seat)
        is_cut = (agent.earned + noted.reward < domain.reward_floor) | (team.turns.now[0] >= agent.cut_turn)
        notes.ended[seat] = (noted.outcome != CONTINUES) | is_cut
    notes.on_offer[0], notes.steps_back[0], notes.score[0] = 0, 0, 0.0
    ended = seats = team.those(notes.ended)
    while seldom(seats != 0):
        seat, seats = team.company.first(seats), seats & seats - 1
        if notes.outcome[seat] != CONTINUES:
            notes.reward[seat] += domain.final_reward(notes.outcome[seat], draw(team.thrown(seat).key, FINAL_REWARD))
    return ended


@inlined
def update_value(team: Team, values: Values, rule: Rule, rates: PairRates) -> None:
    """Update Q(s, a), or whatever else the rule learns from the step."""
    agents, notes, access = team.agents, team.notes, team.company.access
    if len(rates.visits):
        for seat in range(team.occupied()):
            agent = read(agents, seat)
            pair = of_run(values, agent.offset).row(agent.percept, 0) * len(values.actions) + agent.action
            agents.alpha[seat] = of_run(rates, agent.offset).at_visit(pair)
    access.fetch(values, agents, notes, team.padded())
    for seat in range(team.padded() if access.is_harmless() else team.occupied()):
        access.take_up(notes, seat)
        agent, move = read(agents, seat), team.step(seat).move
        q, learner = access.for_rule(of_run(values, agent.offset), agents, notes, seat), of_run(rule, agent.offset)
        notes.before[seat] = q.value(move.percept, move.action)
        updates = int64(learner.learn(q, move, agent.alpha, agent.epsilon, draw(team.thrown(seat).key, LEARNING)))
        if notes.ended[seat]:
            updates += finish(learner, q)
        notes.after[seat], notes.next_best[seat] = q.value(move.percept, move.action), q.best(move.next_percept)
        team.count_updates(seat, updates)
    access.put_back(values, agents, team.occupied(), team.padded())


@inlined
def note_visit(team: Team, values: Values, target: Destinations) -> None:
    """Update what is known of s as a place to return to."""
    for seat in range(team.occupied()):
        offset = team.agents.offset[seat]
        q, places = of_run(values, offset), of_run(target, offset)
        team.count_updates(seat, int64(places.visit(q, team.step(seat))))
        team.notes.on_offer[seat] = places.on_offer()


@inlined
def decide_to_relocate(team: Team) -> int:
    """With probability ρ / (1 + c), if the episode goes on and there is somewhere to go."""
    agents, notes = team.agents, team.notes
    for seat in range(team.padded()):
        can_go = (notes.on_offer[seat] > 0) & (notes.ended[seat] == 0)
        notes.relocates[seat] = can_go & (team.thrown(seat).chance < agents.rho[seat])
    return team.those(notes.relocates)


@inlined
def update_rho(team: Team, trigger: Rho) -> None:
    agents, occupied = team.agents, team.occupied()
    for seat in range(team.padded()):
        rho, is_high = 0.0, False
        if seat < occupied:
            step, urge = team.step(seat), of_run(trigger, agents.offset[seat])
            rho = urge.update(agents.rho[seat], step, team.notes.relocates[seat] != 0)
            rho, is_high = (urge.fresh(), False) if step.ended else (rho, rho >= RHO_LIMIT)
        agents.rho[seat] = rho
        agents.high_rho_steps[seat] += is_high


@inlined
def carry_on(team: Team, values: Values, rule: Rule, leaving: int) -> None:
    """Go to s′, and choose the next action there by the rule: ε-greedily, in the paper."""
    agents, notes, access, occupied = team.agents, team.notes, team.company.access, team.occupied()
    for seat in range(team.padded()):
        agent, percept, action = read(agents, seat), notes.next_percept[seat], 0
        if access.is_harmless() or not seldom((leaving >> seat & 1 != 0) | (seat >= occupied)):
            q, bits = access.for_rule(of_run(values, agent.offset), agents, notes, seat), halves(team.thrown(seat).key)
            action = int64(of_run(rule, agent.offset).act(q, percept, agent.epsilon, bits[1]))
        # Every seat is written to, because the processor is slow to read back a store that skips some.
        write(agents.state, seat, read(notes.landed, seat) if seat < occupied else team.idle)
        agents.percept[seat], agents.action[seat] = percept, action
        agents.earned[seat] = agent.earned + notes.reward[seat]
    access.keep_chosen(agents, notes, team.padded())


@inlined
def restart(
    team: Team, domain: Dynamics, values: Values, rule: Rule, target: Destinations | None, log: Array, seats: int
) -> None:
    agents = team.agents
    while seats:
        seat, seats = team.company.first(seats), seats & seats - 1
        run, offset, key = team.run(seat), agents.offset[seat], draw(team.thrown(seat).key, RESTART)
        run["actions"], run["episode_return"] = team.actions(seat), agents.earned[seat]
        run["ended_returns"] += run["episode_return"]
        run["ended_episodes"] += 1
        state, percept = start_episode(team, domain, values, rule, target, log, offset, key)
        write(agents.state, seat, state)
        agents.percept[seat], agents.action[seat], agents.earned[seat] = percept, run["action"], 0.0
        agents.value[seat] = of_run(values, offset).value(percept, run["action"])
        agents.alpha[seat], agents.epsilon[seat] = run["alpha"], run["epsilon"]
        agents.cut_turn[seat] = team.turns.now[0] + team.plan.episode_limit
        team.count_charge(seat)


@inlined
def relocate(team: Team, domain: Dynamics, values: Values, rule: Rule, target: Destinations, seats: int) -> None:
    """Go back to the moment that the target chooses, and take the greedy action there unless it names another."""
    agents = team.agents
    while seats:
        seat, seats = team.company.first(seats), seats & seats - 1
        run, offset, key = team.run(seat), agents.offset[seat], team.thrown(seat).key
        q, places = of_run(values, offset), of_run(target, offset)
        slot, action, score = places.choose(q, halves(draw(key, RELOCATION))[1])
        moment = places.snapshots.moments[uint32(slot)]
        write(agents.state, seat, domain.restore(places.snapshots.states[uint32(slot)]))
        agents.action[seat] = int64(q.greedy(moment["percept"], halves(key)[1])) if action == GREEDY else action
        run["other_rewards"] += agents.earned[seat] - moment["return_so_far"]
        agents.percept[seat], agents.earned[seat] = moment["percept"], moment["return_so_far"]
        team.notes.steps_back[seat], team.notes.score[seat] = team.actions(seat) + 1 - moment["number"], score
        of_run(rule, offset).interrupt()
        run["relocations"] += 1
        if team.plan.cost:
            team.count_charge(seat)


@inlined
def start_episode(
    team: Team,
    domain: Dynamics,
    values: Values,
    rule: Rule,
    target: Destinations | None,
    log: Array,
    offset: int,
    key: int,
) -> tuple[State, int]:
    """Close a run's episode, and choose the first action of the next. Returns its first state and percept."""
    run: np.void = of_run(team.progress, offset)[0]
    plan, learner = team.plan, of_run(rule, offset)
    learner.interrupt()
    if target is not None:
        of_run(target, offset).end_episode()
    if 0 < run["episodes"] <= len(log):
        entry = of_run(log, offset)[run["episodes"] - 1]
        entry["steps"], entry["return"] = run["actions"] - run["episode_began"], run["episode_return"]
    run["other_rewards"] += run["episode_return"]
    run["episode_began"], run["episode_return"] = run["actions"], 0.0
    run["alpha"], run["epsilon"] = plan.alpha.in_episode(run["episodes"]), plan.epsilon.in_episode(run["episodes"])
    run["episodes"] += 1
    start_bits, action_bits = halves(key)
    state, q = domain.start(start_bits), of_run(values, offset)
    percept = int64(q.perceive(domain, state))
    team.company.access.rank(q, percept)
    run["action"] = learner.act(q, percept, run["epsilon"], action_bits)
    return state, percept


@inlined
def fetch_ahead(team: Team, values: Values, target: Destinations) -> None:
    """The tables of several runs do not fit the processor's nearer caches."""
    for seat in range(team.occupied() if team.company.size() > 1 else 0):
        agent = read(team.agents, seat)
        q = of_run(values, agent.offset)
        prefetch(q.q, q.row(agent.percept, 0) * len(q.actions) + agent.action)
        expect(of_run(target, agent.offset), q, agent.percept, agent.action)


@inlined
def record(team: Team, domain: Dynamics, recorder: Recorder, before: Agent, step: Step) -> None:
    """A watched run is always alone."""
    after, noted = read(team.agents, 0), read(team.notes, 0)
    ending = CUT if step.ended and not step.move.terminal else int64(noted.outcome)
    decision = Decision(
        noted.landed, ending, before.alpha, before.rho, after.rho, noted.on_offer, noted.steps_back, noted.score,
        after.state, step.number + charges(team.run(0), team.plan.cost),
    )  # fmt: skip
    if recorder.record(domain, step, decision):
        team.order["paused"] = True
        team.stop()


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
    idle, turns = domain.restore(snapshot), new_seats(Turns(0, 0, 0))
    agents, notes, dice = new_seats(nobody(idle)), new_seats(no_notes(idle)), new_seats(Dice(uint64(0), 0.0))
    team = Team(company, agents, notes, dice, turns, idle, plan, progress, orders[0])
    for number in range(company.size()):
        offset = company.offset(number)
        run = of_run(progress, offset)[0]
        if run["must_restart"]:
            key = draw(run["training_key"], -1 - run["episodes"])
            state, _ = start_episode(team, domain, values, rule, target, episode_log, offset, key)
            write_state(of_run(snapshot, offset), state)
            run["rho"], run["must_restart"] = of_run(trigger, offset).fresh(), False

    while call(attend, (domain, values, plan, progress, snapshot, curve, frozen, tester, company, orders)):
        team.sit_down(domain, values, snapshot)
        while turns.now[0] < turns.last[0]:
            team.begin_turn()
            take_step(team, domain, values, rule, rates, trigger, target, recorder, episode_log)
        team.stand_up(snapshot)


advance = kernel(_advance, allocates=False)
