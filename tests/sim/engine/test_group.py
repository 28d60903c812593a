"""A run has the same numbers in any company."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from reloclab import Bicycle, GridWorld, Method, QLearning, Run, Schedule, Testing, Visits
from reloclab.compiling import part
from reloclab.engine.condition import Change, Condition
from reloclab.engine.driver import access_for
from reloclab.engine.excerpts import ByExcerpts, InPlace
from reloclab.engine.group import MOST_RUNS, Group
from reloclab.engine.parts import build_parts
from reloclab.errors import Cancelled
from reloclab.relocation.when.trigger import Trigger

ROOM = GridWorld.from_text("S...X\n.#...\n....A", punishment_reward=-7, goal_a_sd=1, reward_floor=-30, gamma=0.9)
WALLED = ROOM.changed(tiles="S.#.X\n.##..\n....A")
DECAYING = QLearning(alpha=Visits(visits=5), epsilon=Schedule(start=0.9, end=0.1, decay=0.05))
BASELINE, BORED = Method(name="Baseline"), Method.parse({"name": "Bored", "when": "bored", "phi": 2})


def condition(method=BORED, domain=ROOM, every=300, **changes):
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
    "excerpts and relocation": condition(),
    "clearing": condition(BORED.changed(reading="fitted"), cost=0),
    "frequent tests": condition(every=7),
    "episodes": condition(BASELINE, steps=None, episodes=150, episode_limit=9, every=20),
    "timed changes": condition(changes=[Change(450, WALLED), Change(900, ROOM.changed(step_reward=-2))]),
    "episodes and changes": condition(BASELINE, steps=None, episodes=90, every=20, changes=[Change(200, WALLED)]),
    "bicycle": condition(domain=Bicycle()),
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_neighbours_change_nothing(name):
    numbers = [7, 3, 11, 0, 5, 8, 2, 40, 1]
    assert together(CONDITIONS[name], numbers) == alone(CONDITIONS[name], numbers)


def test_both_ways_to_reach_the_table_are_covered_above():
    assert isinstance(access_for(build_parts(CONDITIONS["excerpts and relocation"])), ByExcerpts)
    assert isinstance(access_for(build_parts(CONDITIONS["frequent tests"])), InPlace)


@pytest.mark.parametrize("count", [1, 3, 4, MOST_RUNS, MOST_RUNS + 2])
def test_the_size_of_a_group_changes_nothing(count):
    assert together(condition(), range(count)) == alone(condition(), range(count))


@pytest.mark.parametrize("name", ["excerpts and relocation", "episodes", "timed changes"])
def test_pausing_a_group_changes_nothing(name):
    group = Group(CONDITIONS[name], range(5))
    for checkpoint in CONDITIONS[name].checkpoints[:3]:
        group.advance_to(checkpoint)
        assert [run.curve["step"][-1] for run in group.runs] == [checkpoint] * 5
    while not group.finished:
        group.advance(37.5)
    assert [numbers_of(run) for run in group.runs] == alone(CONDITIONS[name], range(5))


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
