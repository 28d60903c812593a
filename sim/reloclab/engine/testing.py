"""Greedy test episodes, advanced side by side in vector lanes."""

from typing import NamedTuple

from reloclab.compiling import Array, inlined, uint32, uint64
from reloclab.domains.domain import CONTINUES, CUT, Dynamics, State
from reloclab.engine.lanes import BLOCK, LANES, lanes_of
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import write_state
from reloclab.streams import draw, draw32, halves, remix

RETURN, NEGATIVE_STEPS, SUCCESSFUL_STEPS = range(3)
MEASURES = {"return": RETURN, "negative_steps": NEGATIVE_STEPS, "successful_steps": SUCCESSFUL_STEPS}
BURST = 8
"""The steps between two checks for lanes whose episode has ended."""


class GreedyTest(NamedTuple):
    episodes: int
    max_steps: int
    measure: int


class Lanes(NamedTuple):
    states: Array
    actions: Array
    bits: Array
    keys: Array
    step_keys: Array
    steps: Array
    returns: Array
    endings: Array


@inlined
def run_test(domain: Dynamics, values: Values, test: GreedyTest, key: int) -> tuple[float, float]:
    """The mean score of the test's episodes, and the share that succeeded."""
    word = uint32(0)
    lanes = Lanes(
        lanes_of(domain.start(word)),
        lanes_of(word),
        lanes_of(word),
        lanes_of(key),
        lanes_of(word),
        lanes_of(word),
        lanes_of(0.0),
        lanes_of(word),
    )
    for lane in range(LANES):
        _begin(domain, lanes, lane, draw(key, lane))
    running = begun = min(LANES, test.episodes)
    total, successes = 0.0, 0
    while running:
        for _ in range(BURST):
            _advance(domain, values, lanes, running, uint32(test.max_steps))
        ended = uint32(0)
        for lane in range(running):
            ended = uint32(ended | lanes.endings[lane])
        if not ended:
            continue
        for lane in range(running - 1, -1, -1):
            if lanes.endings[lane] == CONTINUES:
                continue
            total += _score(domain, lanes, lane, test)
            successes += domain.succeeded(lanes.endings[lane])
            if begun < test.episodes:
                _begin(domain, lanes, lane, draw(key, begun))
                begun += 1
            else:
                running -= 1
                _move(domain, lanes, running, lane)
    return total / test.episodes, successes / test.episodes


@inlined
def begin_episode(domain: Dynamics, key: int) -> tuple[State, int]:
    """The first state, and the key of the steps' random bits."""
    start_bits, step_key = halves(key)
    return domain.start(start_bits), step_key


@inlined
def ending_reward(domain: Dynamics, ending: int, key: int) -> float:
    return domain.final_reward(ending, draw(key, 0))


@inlined
def _begin(domain: Dynamics, lanes: Lanes, lane: int, key: int) -> None:
    state, lanes.step_keys[lane] = begin_episode(domain, key)
    write_state(lanes.states[:, lane], state)
    lanes.keys[lane], lanes.steps[lane], lanes.returns[lane], lanes.endings[lane] = key, 0, 0.0, CONTINUES


@inlined
def _advance(domain: Dynamics, values: Values, lanes: Lanes, running: int, max_steps: int) -> None:
    """One step in every lane. A lane whose episode has ended moves on harmlessly, but its score stands still."""
    for first in range(0, running, BLOCK):
        for offset in range(BLOCK):
            lane = uint64(first + offset)
            bits = draw32(lanes.step_keys[lane], lanes.steps[lane])
            lanes.bits[lane] = bits
            lanes.actions[lane] = values.greedy(
                values.perceive(domain, domain.restore(lanes.states[:, lane])), remix(bits)
            )
    for first in range(0, running, BLOCK):
        for offset in range(BLOCK):
            lane = uint64(first + offset)
            state, reward, ending = domain.step(
                domain.restore(lanes.states[:, lane]), lanes.actions[lane], lanes.bits[lane]
            )
            write_state(lanes.states[:, lane], state)
            earlier = lanes.endings[lane]
            steps = uint32(lanes.steps[lane] + (earlier == CONTINUES))
            total = lanes.returns[lane] + (reward if earlier == CONTINUES else 0.0)
            cut = uint32(CUT if (steps >= max_steps) | (total < domain.reward_floor) else CONTINUES)
            lanes.steps[lane], lanes.returns[lane] = steps, total
            lanes.endings[lane] = earlier if earlier else ending if ending else cut


@inlined
def _score(domain: Dynamics, lanes: Lanes, lane: int, test: GreedyTest) -> float:
    ending, steps = lanes.endings[lane], float(lanes.steps[lane])
    if test.measure == NEGATIVE_STEPS:
        return -steps if domain.succeeded(ending) else -float(test.max_steps)
    if test.measure == SUCCESSFUL_STEPS:
        return steps if ending == CUT else steps - 1
    return float(lanes.returns[lane]) + (0.0 if ending == CUT else ending_reward(domain, ending, lanes.keys[lane]))


@inlined
def _move(domain: Dynamics, lanes: Lanes, source: int, lane: int) -> None:
    write_state(lanes.states[:, lane], domain.restore(lanes.states[:, source]))
    lanes.keys[lane], lanes.step_keys[lane] = lanes.keys[source], lanes.step_keys[source]
    lanes.steps[lane], lanes.returns[lane] = lanes.steps[source], lanes.returns[source]
    lanes.endings[lane] = lanes.endings[source]
