"""Greedy tests. The episodes of several tests share one set of vector lanes, which keeps the lanes full."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, compiled, inlined, uint32, uint64
from reloclab.domains.domain import CONTINUES, CUT, Dynamics, State
from reloclab.engine.lanes import BLOCK, LANES, lanes_of
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import write_state
from reloclab.streams import draw, draw32, halves, remix

RETURN, NEGATIVE_STEPS, SUCCESSFUL_STEPS = range(3)
MEASURES = {"return": RETURN, "negative_steps": NEGATIVE_STEPS, "successful_steps": SUCCESSFUL_STEPS}
BURST = 8
"""The steps between two checks for lanes whose episode has ended."""


class Tester(NamedTuple):
    """How to test, and working space that holds nothing between two calls of the loop."""

    episodes: int
    max_steps: int
    measure: int
    key: np.uint64
    batch: int
    """How many tests can wait to be run together."""
    policy_size: int
    policies: Array
    """The frozen greedy policy of each waiting test."""
    scores: Array
    """Of the waiting tests' episodes. They are summed in order, so that it does not matter which ends first."""


class Lanes(NamedTuple):
    states: Array
    actions: Array
    bits: Array
    episodes: Array
    policies: Array
    step_keys: Array
    steps: Array
    returns: Array
    endings: Array


@compiled
def run_tests(domain: Dynamics, values: Values, tester: Tester, rows: Array) -> None:
    """Fill in the performance and success of these rows of the curve, each under its own frozen policy."""
    word = uint32(0)
    lanes = Lanes(
        states=lanes_of(domain.start(word)),
        actions=lanes_of(word),
        bits=lanes_of(word),
        episodes=lanes_of(word),
        policies=lanes_of(word),
        step_keys=lanes_of(word),
        steps=lanes_of(word),
        returns=lanes_of(0.0),
        endings=lanes_of(word),
    )
    episodes = len(rows) * tester.episodes
    for lane in range(LANES):
        _begin(domain, tester, rows, lanes, lane, min(lane, episodes - 1))
    running = begun = min(LANES, episodes)
    while running:
        width = uint64(running + BLOCK - 1 & -BLOCK)
        for _ in range(BURST):
            _choose_actions(domain, values, tester, lanes, width)
            # Two copies of the loop: without the return's 64-bit sums, a vector holds twice as many grid lanes.
            if tester.measure == RETURN or domain.reward_floor > -math.inf:
                _take_actions(domain, lanes, width, uint32(tester.max_steps), True)
            else:
                _take_actions(domain, lanes, width, uint32(tester.max_steps), False)
        ended = uint32(0)
        for lane in range(uint64(running)):
            ended = uint32(ended | lanes.endings[lane])
        if not ended:
            continue
        for lane in range(running - 1, -1, -1):
            if lanes.endings[lane] == CONTINUES:
                continue
            episode = lanes.episodes[lane]
            tester.scores[episode] = _score(domain, tester, rows, lanes, lane)
            rows[episode // tester.episodes]["success"] += domain.succeeded(lanes.endings[lane])
            if begun < episodes:
                _begin(domain, tester, rows, lanes, lane, begun)
                begun += 1
            else:
                running -= 1
                _move(domain, lanes, running, lane)
    for episode in range(episodes):
        rows[episode // tester.episodes]["performance"] += tester.scores[episode]
    for row in rows:
        row["performance"] /= tester.episodes
        row["success"] /= tester.episodes


@inlined
def begin_episode(domain: Dynamics, key: int) -> tuple[State, int]:
    """The first state, and the key of the steps' random bits."""
    start_bits, step_key = halves(key)
    return domain.start(start_bits), step_key


@inlined
def ending_reward(domain: Dynamics, ending: int, key: int) -> float:
    return domain.final_reward(ending, draw(key, 0))


@inlined
def _episode_key(tester: Tester, rows: Array, episode: int) -> int:
    test, number = divmod(episode, tester.episodes)
    return draw(draw(tester.key, rows[test]["step"]), number)


@inlined
def _begin(domain: Dynamics, tester: Tester, rows: Array, lanes: Lanes, lane: int, episode: int) -> None:
    state, lanes.step_keys[lane] = begin_episode(domain, _episode_key(tester, rows, episode))
    write_state(lanes.states[:, lane], state)
    lanes.episodes[lane], lanes.policies[lane] = episode, episode // tester.episodes * tester.policy_size
    lanes.steps[lane], lanes.returns[lane], lanes.endings[lane] = 0, 0.0, CONTINUES


@inlined
def _choose_actions(domain: Dynamics, values: Values, tester: Tester, lanes: Lanes, width: int) -> None:
    for lane in range(width):
        lanes.bits[lane] = bits = draw32(lanes.step_keys[lane], lanes.steps[lane])
        percept = values.perceive(domain, domain.restore(lanes.states[:, lane]))
        lanes.actions[lane] = values.frozen_greedy(tester.policies, lanes.policies[lane], percept, remix(bits))


@inlined
def _take_actions(domain: Dynamics, lanes: Lanes, width: int, max_steps: int, counts_return: bool) -> None:
    """A lane whose episode has ended moves on harmlessly, but its score stands still."""
    for lane in range(width):
        state, earlier = domain.restore(lanes.states[:, lane]), lanes.endings[lane]
        state, reward, ending = domain.step(state, lanes.actions[lane], lanes.bits[lane])
        write_state(lanes.states[:, lane], state)
        lanes.steps[lane] = steps = uint32(lanes.steps[lane] + (earlier == CONTINUES))
        is_cut = steps >= max_steps
        if counts_return:
            lanes.returns[lane] += reward if earlier == CONTINUES else 0.0
            is_cut |= lanes.returns[lane] < domain.reward_floor
        lanes.endings[lane] = earlier if earlier else ending if ending else uint32(CUT * is_cut)


@inlined
def _score(domain: Dynamics, tester: Tester, rows: Array, lanes: Lanes, lane: int) -> float:
    ending, steps, earned = lanes.endings[lane], float(lanes.steps[lane]), float(lanes.returns[lane])
    if tester.measure == NEGATIVE_STEPS:
        return -steps if domain.succeeded(ending) else -float(tester.max_steps)
    if tester.measure == SUCCESSFUL_STEPS:
        return steps if ending == CUT else steps - 1
    if ending == CUT:
        return earned
    return earned + ending_reward(domain, ending, _episode_key(tester, rows, lanes.episodes[lane]))


@inlined
def _move(domain: Dynamics, lanes: Lanes, source: int, lane: int) -> None:
    write_state(lanes.states[:, lane], domain.restore(lanes.states[:, source]))
    lanes.episodes[lane], lanes.policies[lane] = lanes.episodes[source], lanes.policies[source]
    lanes.step_keys[lane], lanes.steps[lane] = lanes.step_keys[source], lanes.steps[source]
    lanes.returns[lane], lanes.endings[lane] = lanes.returns[source], lanes.endings[source]
