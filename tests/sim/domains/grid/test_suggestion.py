"""With nothing but what a map suggests, Q-learning learns it."""

import numpy as np
import pytest

from reloclab import GridWorld, load_map
from reloclab.engine.group import Group
from reloclab.experiments.proposal import propose_experiment

PITS = """
S..........#........
...XXXX....#...XX...
...........#........
....####.......X....
.......#...#........
..XX...#...#..XXX...
.......#...#........
...........#.......A
"""


def last_tests(world, column, runs=4, **changes):
    group = Group(propose_experiment(world).changed(**changes).conditions()[0], range(runs))
    group.advance()
    return np.array([run.curve[column][-5:] for run in group.runs])


def test_a_short_budget_among_pits_ends_near_the_optimum():
    world = GridWorld.from_text(PITS)
    scores = last_tests(world, "performance", 32, steps=100_000, test={"every": 1000, "measure": "return"})
    assert scores.mean() > 1.5 * world.optimal_score("return", 2000)


@pytest.mark.parametrize("seed", range(4))
def test_pits_beside_the_route(seed):
    world = GridWorld.generated("pits", 12, 8, seed)
    assert last_tests(world, "success").mean() > 0.8


@pytest.mark.parametrize(
    "world",
    [
        *(GridWorld.generated(kind, 15, 11, 3) for kind in ("perfect_maze", "caves", "keys_and_doors")),
        *map(load_map, ["one-box", "frozen-lake", "windy-gridworld"]),
    ],
)
def test_other_sorts_of_map_end_near_the_optimum(world):
    suggestion = world.suggestion()
    best = world.optimal_score(suggestion.measure, suggestion.max_steps)
    assert last_tests(world, "performance").mean() == pytest.approx(best, rel=0.1)


@pytest.mark.parametrize("slip", [0, 0.1])
def test_a_box_puzzle_is_learnt_late_enough_for_its_curve_to_show_it(slip):
    world = load_map("one-box").changed(slip_probability=slip)
    group = Group(propose_experiment(world).conditions()[0], range(4))
    group.advance()
    success = np.mean([run.curve["success"] for run in group.runs], axis=0)
    assert success[:10].mean() < 0.5
    assert success[-50:].mean() > 0.85


@pytest.mark.parametrize("slip", [0, 0.1])
def test_boxes_beside_the_way_to_a_near_goal_leave_the_budget_short(slip):
    tiles = "\n".join(["S...A....", ".$....$..", ".......oo", *["........."] * 4])
    world = GridWorld.from_text(tiles, tile={"$": {"box": True}, "o": {"box_target": True}}, slip_probability=slip)
    assert world.suggestion().steps <= 100_000
    assert last_tests(world, "performance").mean() > -5


def test_a_small_prize_nearby_does_not_hide_a_large_one_further_away():
    world = GridWorld.from_text("S.A......\n.........\n.........\n........B", goal_b_reward=100)
    assert last_tests(world, "performance").min() > 80


@pytest.mark.parametrize(("tiles", "measure"), [("S..A", "negative_steps"), ("XS.A", "return")])
def test_where_only_the_discount_rewards_haste_steps_are_shown_unless_an_episode_can_fail(tiles, measure):
    assert GridWorld.from_text(tiles, step_reward=0, gamma=0.9).suggestion().measure == measure


def test_an_open_room_keeps_the_papers_rates():
    assert load_map("maze-50").suggestion()[:2] == (0.7, 0.1)


@pytest.mark.parametrize(
    ("world", "limited"),
    [
        (load_map("two-boxes"), True),
        (load_map("five-by-five"), True),
        (GridWorld.from_text("SA#S"), True),
        (GridWorld.from_text("S.."), True),
        (GridWorld.from_text("S.A", step_reward=1), True),
        (GridWorld.from_text(PITS), False),
    ],
)
def test_a_world_that_can_trap_the_agent_gets_an_episode_limit(world, limited):
    assert (propose_experiment(world).episode_limit is not None) == limited


@pytest.mark.parametrize("tiles", ["#", ".", "A", "S", "$", "c" * 900])
def test_an_unfinished_map_has_a_suggestion(tiles):
    world = GridWorld.from_text(tiles, tile={"$": {"box": True}, "c": {"reward": 1, "once": True}})
    assert world.suggestion().steps >= 10_000
