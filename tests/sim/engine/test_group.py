"""A run has the same numbers in any company."""

import gc
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from reloclab import Bicycle, GridWorld, Method, QLearning, Run, Schedule, Testing, Visits
from reloclab.compiling import part
from reloclab.engine.condition import Change, Condition
from reloclab.engine.group import MOST_RUNS, Group, group_size
from reloclab.engine.layout import suits_excerpts
from reloclab.engine.parts import build_parts
from reloclab.errors import Cancelled
from reloclab.relocation.when.trigger import Trigger

ROOM = GridWorld.from_text("S...X\n.#...\n....A", punishment_reward=-7, goal_a_sd=1, reward_floor=-30, gamma=0.9)
WALLED = ROOM.changed(tiles="S.#.X\n.##..\n....A")
DECAYING = QLearning(alpha=Visits(visits=5), epsilon=Schedule(start=0.9, end=0.1, decay=0.05))
BASELINE, BORED = Method(name="Baseline"), Method.parse({"name": "Bored", "when": "bored", "phi": 2})


def condition(method=BORED, every=300, **changes):
    """Groups form for plain Q-learning on a map, and for any method on the Bicycle."""
    domain = Bicycle() if method.relocates else ROOM
    test = Testing(every=every, episodes=3, max_steps=40)
    return replace(Condition(domain, method, 2000, DECAYING, 0.7, test), **changes)


def numbers_of(run):
    return run.curve.tolist().__repr__(), run.q.tobytes(), run.episode_log.tolist(), run.snapshot.tolist(), run.rho


def alone(condition, numbers):
    runs = [Run(condition, number) for number in numbers]
    for run in runs:
        run.advance()
    return [numbers_of(run) for run in runs]


def together(condition, numbers):
    group = Group(condition, numbers)
    group.advance()
    assert group.finished
    return [numbers_of(run) for run in group.runs]


CONDITIONS = {
    "excerpts": condition(BASELINE),
    "episodes": condition(BASELINE, steps=None, episodes=150, episode_limit=9, every=40),
    "timed changes": condition(BASELINE, changes=[Change(450, WALLED), Change(900, ROOM.changed(step_reward=-2))]),
    "relocation": condition(),
    "clearing": condition(method=BORED.changed(reading="fitted"), cost=0),
    "frequent tests": condition(every=7),
    "a narrowing lane": condition(changes=[Change(700, Bicycle(lane_width=0.02))]),
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_neighbours_change_nothing(name):
    numbers = [7, 3, 11, 0, 5, 8, 2, 40, 1]
    assert together(CONDITIONS[name], numbers) == alone(CONDITIONS[name], numbers)


def test_all_those_do_form_groups_with_both_ways_to_reach_the_table():
    assert all(group_size(each) >= 9 for each in CONDITIONS.values())
    assert [suits_excerpts(build_parts(each)) for each in CONDITIONS.values()] == [True] * 3 + [False] * 4


def test_runs_that_count_episodes_meet_timed_changes_one_by_one():
    each = condition(BASELINE, steps=None, episodes=90, every=40, changes=[Change(200, WALLED)])
    assert together(each, range(8)) == alone(each, range(8))


def test_a_groups_memory_is_free_at_once_for_the_next():
    gc.disable()
    try:
        places = {Group(condition(BASELINE), range(8)).runs[0].q.ctypes.data for _ in range(3)}
    finally:
        gc.enable()
    assert len(places) == 1


def test_a_later_group_leaves_an_earlier_ones_runs_alone_and_starts_blank():
    first = Group(condition(BASELINE), range(8))
    first.advance()
    expected = [numbers_of(run) for run in first.runs]
    together(condition(BASELINE), range(8, 16))
    assert together(condition(BASELINE), range(8)) == expected == [numbers_of(run) for run in first.runs]


@pytest.mark.parametrize("count", [1, 7, 8, 33, MOST_RUNS, MOST_RUNS + 2])
def test_the_size_of_a_group_changes_nothing(count):
    assert together(condition(BASELINE), range(count)) == alone(condition(BASELINE), range(count))


@pytest.mark.parametrize("name", ["relocation", "episodes", "timed changes"])
def test_pausing_a_group_changes_nothing(name):
    group = Group(CONDITIONS[name], range(8))
    for checkpoint in CONDITIONS[name].checkpoints[:3]:
        group.advance_to(checkpoint)
        assert [run.curve["step"][-1] for run in group.runs] == [checkpoint] * 8
    while not group.finished:
        group.advance(37.5)
    assert [numbers_of(run) for run in group.runs] == alone(CONDITIONS[name], range(8))


def test_cancelling_a_group_changes_nothing(monkeypatch):
    monkeypatch.setattr("reloclab.engine.driver.LEAST_WORK", 100)
    monkeypatch.setattr("reloclab.engine.driver.MOST_WORK", 100)
    group, stops = Group(condition(), range(6)), 0
    while not group.finished:
        try:
            group.advance(cancelled=lambda: True)
        except Cancelled:
            stops += 1
    assert stops > 100
    assert [numbers_of(run) for run in group.runs] == alone(condition(), range(6))


@part
class CountingRho(NamedTuple):
    counts: np.ndarray
    alias: np.ndarray

    def fresh(self):
        return 0.0

    def update(self, rho, step, relocated):
        self.counts[1] += step.move.action
        return self.alias[-1] % 3 / 3


@pytest.mark.parametrize("view", [lambda counts: counts, lambda counts: counts[1:]], ids=["same array", "a view"])
def test_a_users_part_keeps_its_own_state_in_each_run(view):
    class Counting(Trigger):
        kind, title = "counting", "Counting"

        def build(self, context):
            counts = np.ones(2)
            return CountingRho(counts, view(counts))

    own = condition(Method(name="Own", when=Counting()))
    expected = alone(own, range(5))
    assert together(own, range(5)) == expected
    assert len({rho for *_, rho in expected}) > 1
