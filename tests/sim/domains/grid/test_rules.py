"""Each rule of a grid world, by hand."""

from collections import Counter

import numpy as np
import pytest

from reloclab import GridWorld
from reloclab.domains.domain import CUT
from reloclab.engine.episode import Episode

UP, RIGHT, DOWN, LEFT = range(4)
TRIALS = 3000


def world(rows, **rules):
    return GridWorld.from_text(rows.replace(" ", "\n"), **{"slip_probability": 0} | rules)


def place(episode):
    _, y, x = episode.domain.locate(episode.snapshot)
    return x, y


def outcomes(world, action):
    """The share of first steps with each (x, y, reward)."""
    episodes = [Episode(world, seed) for seed in range(TRIALS)]
    rewards = [episode.step(action) for episode in episodes]
    counts = Counter((*place(episode), reward) for episode, reward in zip(episodes, rewards, strict=True))
    return pytest.approx({outcome: count / TRIALS for outcome, count in counts.items()}, abs=0.03)


def test_moves_collisions_and_the_goal():
    episode = Episode(world("S# .A", collision_reward=-0.5, goal_a_reward=10))
    assert [episode.step(action) for action in (UP, RIGHT, LEFT, DOWN, RIGHT)] == [-1.5, -1.5, -1.5, -1, 9]
    assert episode.ending


def test_a_punishment_ends_the_episode():
    episode = Episode(world("SXA"))
    assert (episode.step(RIGHT), bool(episode.ending)) == (-1001, True)


def test_starts_are_equally_likely():
    assert outcomes(world("S.S.S ....."), DOWN) == {(0, 1, -1): 1 / 3, (2, 1, -1): 1 / 3, (4, 1, -1): 1 / 3}


def test_a_random_slip_can_be_the_intended_move():
    expected = {(2, 1, -1): 0.7, (1, 0, -1): 0.1, (1, 2, -1): 0.1, (0, 1, -1): 0.1}
    assert outcomes(world("... .S. ...", slip="random", slip_probability=0.4), RIGHT) == expected


def test_a_sideways_slip_is_perpendicular():
    expected = {(2, 1, -1): 0.6, (1, 0, -1): 0.2, (1, 2, -1): 0.2}
    assert outcomes(world("... .S. ...", slip="sideways", slip_probability=0.4), RIGHT) == expected


def test_a_blocked_slide_stays_on_the_intended_tile_and_collides():
    sliding = world("..# .S. ...", slip="diagonal", slip_probability=0.4, collision_reward=-2)
    assert outcomes(sliding, RIGHT) == {(2, 1, -1): 0.6, (2, 1, -3): 0.2, (2, 2, -1): 0.2}


def test_a_blocked_move_never_slides():
    assert outcomes(world("... .S# ...", slip="diagonal", slip_probability=1), RIGHT) == {(1, 1, -1): 1}


def test_only_the_last_tile_of_a_slide_counts():
    assert outcomes(world("..A .SX ...", slip="diagonal", slip_probability=1), RIGHT) == {
        (2, 0, 0): 0.5,
        (2, 2, -1): 0.5,
    }


@pytest.mark.parametrize(("active", "rewards"), [("a", [4]), ("both", [4]), ("b", [-1, 6])])
def test_an_inactive_goal_is_floor(active, rewards):
    episode = Episode(world("SAB", active_goals=active, goal_a_reward=5, goal_b_reward=7))
    assert [episode.step(RIGHT) for _ in rewards] == rewards
    assert episode.ending


@pytest.mark.parametrize(("memory", "seen_after_a"), [(True, 3 + 1), (False, 1)])
def test_the_active_goal_is_hidden_and_an_inactive_one_remembered(memory, seen_after_a):
    hidden = world("SAB", active_goals="random", memory=memory)
    episodes = [Episode(hidden, seed) for seed in range(TRIALS)]
    assert {episode.observation for episode in episodes} == {0}
    for episode in episodes:
        episode.step(RIGHT)
    going_on = [episode for episode in episodes if not episode.ending]
    assert len(going_on) / TRIALS == pytest.approx(0.5, abs=0.03)
    assert {episode.observation for episode in going_on} == {seen_after_a}
    assert {(episode.step(RIGHT), bool(episode.ending)) for episode in going_on} == {(0, True)}


def test_a_goals_reward_is_normal():
    noisy = world("SB", goal_b_reward=10, goal_b_sd=4)
    rewards = np.array([Episode(noisy, seed).step(RIGHT) for seed in range(TRIALS)])
    assert (rewards.mean(), rewards.std()) == pytest.approx((9, 4), abs=0.2)
    assert (abs(rewards - 9) > 8).mean() == pytest.approx(0.0455, abs=0.012)


def test_an_episode_is_cut_below_the_floor_but_not_on_it():
    episode = Episode(world("S.A", reward_floor=-2))
    assert [(episode.step(UP), episode.ending) for _ in range(3)] == [(-1, 0), (-1, 0), (-1, CUT)]
