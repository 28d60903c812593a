"""Greedy tests. The episodes of several tests advance side by side, which keeps the vector instructions full."""

import math
from typing import Any, NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, int64, lowest_bit, records, uint32, uint64
from reloclab.compiling.hints import in_vectors
from reloclab.domains.domain import CONTINUES, CUT, Domain, Dynamics, Measure, State
from reloclab.engine.addresses import of_run
from reloclab.engine.company import Company
from reloclab.engine.seats import SEATS, new_seats, read, those_set, write
from reloclab.learning.values import Table, Values
from reloclab.relocation.snapshots import write_state
from reloclab.streams import draw, draw32, halves, remix

RETURN, NEGATIVE_STEPS, SUCCESSFUL_STEPS = range(3)
MEASURES = {"return": RETURN, "negative_steps": NEGATIVE_STEPS, "successful_steps": SUCCESSFUL_STEPS}
BLOCK = 16
"""Episodes advance in whole blocks of seats, so that the compiler knows the loop's length."""
BURST = 8
"""The steps between two checks for episodes that have ended."""
ENOUGH_EPISODES = 3 * SEATS
"""With so many at a time, few seats are ever empty."""
EPISODE_WORK = 32


class Frozen(NamedTuple):
    """The greedy policies of a run's tests, which wait so that they can be run together."""

    policies: Array
    batch: int
    """How many tests can wait. One needs no copy of its policy, since training waits for it."""
    size: int

    def is_sound(self, values: Values) -> bool:
        return not isinstance(values, Table) or values.are_tie_lists(self.policies)


def new_frozen(values: Values, runs: int, episodes: int) -> Frozen:
    most, policies = values.room_for_policies()
    size = len(policies) // most
    batch = most if runs == 1 else min(most, math.ceil(ENOUGH_EPISODES / (runs * episodes)))
    size = 0 if batch == 1 and isinstance(values, Table) else size
    return Frozen(policies[: batch * size], batch, size)


class Tester(NamedTuple):
    """How to test, and working space. The runs of a group share it, and it is not saved with them."""

    episodes: int
    max_steps: int
    measure: int
    tests: Array
    scores: Array
    """Of the waiting tests' episodes. They are summed in order, so that it does not matter which ends first."""
    place: Array
    """How far the waiting tests have got, if the last call ran out of work,"""
    parked: Array
    parked_states: Array
    """and their episodes that were under way."""


def new_tester(domain: Domain, episodes: int, max_steps: int, measure: Measure, tests: int) -> Tester:
    return Tester(
        episodes,
        max_steps,
        MEASURES[measure],
        tests=records(tests, key=np.uint64, offset=int, policy=int, row=int, successes=int),
        scores=np.zeros(tests * episodes),
        place=records(1, begun=int, running=int),
        parked=records(SEATS, number=int, steps=int, earned=float),
        parked_states=domain.new_snapshots(SEATS),
    )


class Trial(NamedTuple):
    """A test episode under way."""

    number: int
    offset: int
    policy: int
    step_key: int
    state: State
    steps: int
    earned: float
    ending: int
    bits: int
    action: int


@inlined
def run_tests(
    domain: Dynamics,
    values: Values,
    progress: Array,
    curve: Array,
    frozen: Frozen,
    tester: Tester,
    company: Company,
    order: np.void,
) -> None:
    """Fill in the performance and success of every run's waiting tests, or get as far as the order's work allows."""
    place, waiting = tester.place[0], progress[0]["waiting"]
    tests = company.size() * waiting
    episodes, begun, running, work = tests * tester.episodes, place["begun"], place["running"], order["work"]
    if not begun:
        for index in range(tests):
            test, offset, earlier = tester.tests[index], company.offset(index // waiting), index % waiting
            run = of_run(progress, offset)[0]
            test["offset"], test["policy"], test["successes"] = offset, earlier * frozen.size, 0
            test["row"] = run["tests"] - waiting + earlier
            test["key"] = draw(run["testing_key"], of_run(curve, offset)[test["row"]]["step"])

    trials = new_seats(_begin(domain, tester, 0))
    for seat in range(SEATS):
        parked = tester.parked[seat]
        write(trials, seat, _begin(domain, tester, parked["number"] if seat < running else min(seat, episodes - 1)))
        if seat < running:
            write(trials.state, seat, domain.restore(tester.parked_states[seat]))
            trials.steps[seat], trials.earned[seat] = parked["steps"], parked["earned"]
        in_vectors(1, 1)
    if not begun:
        running = begun = min(SEATS, episodes)

    while running and work > 0:
        width = uint64(running + BLOCK - 1 & -BLOCK)
        for _ in range(BURST):
            for seat in range(width):
                trial = read(trials, seat)
                trials.bits[seat] = bits = draw32(trial.step_key, trial.steps)
                offset = company.offset_in(trial.offset)
                q, policies = of_run(values, offset), of_run(frozen.policies, offset)
                trials.action[seat] = q.frozen_greedy(
                    policies, trial.policy, q.perceive(domain, trial.state), remix(bits)
                )
                in_vectors(0, 4)
            # The return's sums take 64 bits, and steps only 32, so they are worth leaving out where they can be.
            if tester.measure == RETURN or domain.reward_floor > -math.inf:
                for seat in range(width):
                    _take_action(domain, trials, seat, uint32(tester.max_steps), True)
                    in_vectors(16, 1)
            else:
                for seat in range(width):
                    _take_action(domain, trials, seat, uint32(tester.max_steps), False)
                    in_vectors(0, 4)
        work -= BURST * running

        ended = those_set(trials.ending)
        while ended:
            vacated = int64(lowest_bit(ended))
            if vacated >= running:
                break
            trial = read(trials, vacated)
            tester.scores[trial.number] = _score(domain, tester, trial)
            tester.tests[trial.number // uint32(tester.episodes)]["successes"] += domain.succeeded(trial.ending)
            work -= EPISODE_WORK
            if begun < episodes:
                write(trials, vacated, _begin(domain, tester, begun))
                begun += 1
            else:
                running -= 1
                write(trials, vacated, read(trials, running))
            if trials.ending[vacated] == CONTINUES:
                ended &= ended - uint64(1)

    order["work"], place["running"], place["begun"] = work, running, begun if running else 0
    for seat in range(running):
        trial, parked = read(trials, seat), tester.parked[seat]
        parked["number"], parked["steps"], parked["earned"] = trial.number, trial.steps, trial.earned
        write_state(tester.parked_states[seat], trial.state)
    for index in range(0 if running else tests):
        test, total = tester.tests[index], 0.0
        for episode in range(index * tester.episodes, (index + 1) * tester.episodes):
            total += tester.scores[episode]
        row = of_run(curve, test["offset"])[test["row"]]
        row["performance"], row["success"] = total / tester.episodes, test["successes"] / tester.episodes
        of_run(progress, test["offset"])[0]["waiting"] = 0


@inlined
def begin_episode(domain: Dynamics, key: int) -> tuple[State, int]:
    """The first state, and the key of the steps' random bits."""
    start_bits, step_key = halves(key)
    return domain.start(start_bits), step_key


@inlined
def ending_reward(domain: Dynamics, ending: int, key: int) -> float:
    return domain.final_reward(ending, draw(key, 0))


@inlined
def _episode_key(tester: Tester, number: int) -> int:
    return draw(tester.tests[number // uint32(tester.episodes)]["key"], int64(number % uint32(tester.episodes)))


@inlined
def _begin(domain: Dynamics, tester: Tester, episode: int) -> Trial:
    number, zero = uint32(episode), uint32(0)
    test = tester.tests[number // uint32(tester.episodes)]
    state, step_key = begin_episode(domain, _episode_key(tester, number))
    return Trial(number, uint32(test["offset"]), uint32(test["policy"]), step_key, state, zero, 0.0, zero, zero, zero)


@inlined
def _take_action(domain: Dynamics, trials: Any, seat: int, max_steps: int, counts_return: bool) -> None:
    """An episode that has ended moves on harmlessly, but its score stands still."""
    trial = read(trials, seat)
    state, reward, ending = domain.step(trial.state, trial.action, trial.bits)
    write(trials.state, seat, state)
    trials.steps[seat] = steps = uint32(trial.steps + (trial.ending == CONTINUES))
    is_cut = steps >= max_steps
    if counts_return:
        trials.earned[seat] = earned = trial.earned + (reward if trial.ending == CONTINUES else 0.0)
        is_cut |= earned < domain.reward_floor
    trials.ending[seat] = trial.ending if trial.ending else uint32(ending) if ending else uint32(CUT * is_cut)


@inlined
def _score(domain: Dynamics, tester: Tester, trial: Trial) -> float:
    steps = float(trial.steps)
    if tester.measure == NEGATIVE_STEPS:
        return -steps if domain.succeeded(trial.ending) else -float(tester.max_steps)
    if tester.measure == SUCCESSFUL_STEPS:
        return steps if trial.ending == CUT else steps - 1
    if trial.ending == CUT:
        return trial.earned
    return trial.earned + ending_reward(domain, trial.ending, _episode_key(tester, trial.number))
