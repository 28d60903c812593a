"""The built-in worlds, and the findings of Wick's article in those that follow it."""

import numpy as np
import pytest

from reloclab.domains.grid.checks import check_map
from reloclab.domains.grid.mapfile import load_map
from reloclab.domains.grid.rules import MOVES
from reloclab.domains.grid.solver import optimal_score, solve
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.solver.solution import policy_values
from reloclab.engine.group import Group
from reloclab.experiments.experimentfile import load_experiment
from reloclab_resources import built_in, describe


def train(name, runs, method=0):
    group = Group(load_experiment(name).conditions()[method], range(runs))
    group.advance()
    return group.runs


def intended_path(run, start, memory=0):
    """The (y, x) of the greedy policy's steps when nothing slips, until it leaves the floor or meets itself."""
    world = run.condition.domain
    policy, path = run.q.argmax(axis=1).reshape(world.shape)[memory], [tuple(start)]
    while path.count(path[-1]) == 1 and (len(path) == 1 or world.tiles[path[-1]] in (Tile.FLOOR, Tile.START)):
        (y, x), (dx, dy) = path[-1], MOVES[policy[path[-1]]]
        free = 0 <= y + dy < world.height and 0 <= x + dx < world.width and world.tiles[y + dy, x + dx] != Tile.WALL
        path.append((y + dy, x + dx) if free else (y, x))
    return path


def places(world, *tiles):
    return np.argwhere(np.isin(world.tiles, tiles))


def test_every_built_in_file_has_a_title_and_a_sentence():
    for folder in ("maps", "experiments"):
        for name in built_in(folder):
            title, sentence = describe(folder, name)
            assert 0 < len(title) < 40 and sentence.endswith("."), name


@pytest.mark.parametrize("name", built_in("maps"))
def test_every_map_is_sound_and_has_its_experiment_under_the_same_title(name):
    world, experiment = load_map(name), {"maze-50": "paper-maze"}.get(name, name)
    assert load_experiment(experiment).domain == world
    assert not load_experiment(experiment).picked.keys() - {"episode_limit"}
    assert describe("maps", name).title == describe("experiments", experiment).title
    assert check_map(world, solve(world)) == []


def test_the_five_by_five_world_has_the_books_values():
    world = load_map("five-by-five")
    model, corners = world.model(), [0, 1, 2, 3, 4, 24]
    random = policy_values(model, model.all_actions())
    assert random[corners] == pytest.approx([3.3090, 8.7893, 4.4276, 5.3224, 1.4922, -1.9752], abs=5e-5)
    best = world.solve().values
    assert best[corners] == pytest.approx([21.9775, 24.4194, 21.9775, 19.4194, 17.4775, 11.6797], abs=5e-5)


def test_the_other_textbook_worlds_have_their_figures():
    assert load_map("windy-gridworld").solve().start_value == -15
    assert load_map("cliff").solve().start_value == -13
    values = load_map("cs188-book").solve().values
    assert values[[0, 1, 2, 3, 8]] == pytest.approx([0.645, 0.744, 0.848, 1, 0.4907], abs=5e-4)
    bridge = load_map("cs188-bridge")
    assert [world.solve().policy[8] for world in (bridge, bridge.changed(slip_probability=0.01))] == [3, 1]


def test_the_cliffs_training_returns_are_the_books():
    means = [np.mean([run.episode_log["return"][100:] for run in train("cliff", 100, method)]) for method in range(3)]
    assert means == pytest.approx([-49.3, -27.9, -21.1], abs=1.2)


def test_dyna_q_plus_recovers_from_the_block_and_finds_the_shortcut():
    def steps_per_goal(name, method):
        rewards = np.mean([run.curve["total_reward"] for run in train(name, 20, method)], axis=0)
        return load_experiment(name).steps / 5 / (rewards[-1] - rewards[-21])

    assert steps_per_goal("blocking-maze", 1) < 22 < steps_per_goal("blocking-maze", 0)
    # The long way takes 16 steps.
    assert steps_per_goal("shortcut-maze", 1) < 14 < 16 < steps_per_goal("shortcut-maze", 0)


@pytest.mark.parametrize(
    "name",
    [
        "five-by-five",
        "windy-gridworld",
        "cs188-book",
        "key-and-door",
        "three-keys",
        "icy-ledge",
        "one-box",
        "two-boxes",
    ],
)
def test_the_experiment_learns_its_world(name):
    runs = train(name, 4)
    test = runs[0].condition.test
    best = runs[0].condition.domain.optimal_score(test.measure, test.max_steps)
    assert np.median([run.curve["performance"][-20:] for run in runs]) == pytest.approx(best, rel=0.1)


def test_the_classics_have_their_published_values():
    lake = load_map("frozen-lake")
    assert solve(lake).start_value == pytest.approx(0.542026, abs=1e-6)
    assert solve(type(lake)(lake.tiles, lake.rules.changed(gamma=1))).start_value == pytest.approx(14 / 17, abs=1e-9)
    assert solve(load_map("cliff-walking")).start_value == pytest.approx(-13)


def test_alpha_1_solves_the_basic_world():
    for run in train("basic-world", 3):
        world = run.condition.domain
        assert run.episodes >= 3000
        assert run.curve["performance"][-1] == pytest.approx(optimal_score(world, "return", 500))
        starts = world.tiles == Tile.START
        assert run.q.max(axis=1)[starts.ravel()] == pytest.approx(solve(world).values[0][starts])


def test_a_high_alpha_leaves_policy_loops_and_a_decaying_one_removes_them():
    def share_with_loops(runs):
        world = runs[0].condition.domain
        paths = [[intended_path(run, place) for place in places(world, Tile.FLOOR, Tile.START)] for run in runs]
        return np.mean([any(path.count(path[-1]) > 1 for path in each) for each in paths])

    decaying, high = train("random-reward", 40), train("random-reward", 40, method=1)
    assert min(run.episodes for run in decaying) >= 4000
    assert share_with_loops(high) > 0.5
    assert share_with_loops(decaying) <= 0.1


def test_the_tunnels_policy_keeps_clear_of_the_punishments():
    for run in train("stochastic-tunnel", 10):
        world = run.condition.domain
        path = intended_path(run, places(world, Tile.START)[0])
        assert run.episodes >= 6000
        assert world.tiles[path[-1]] == Tile.GOAL_A
        across = np.diff(path, axis=0)[:, ::-1]
        slides = np.concatenate([path[1:] + across, path[1:] - across])
        assert not {*map(tuple, slides)} & {*map(tuple, places(world, Tile.PUNISHMENT))}
        assert run.curve["success"][-10:].mean() > 0.99


def test_the_two_tunnel_agent_tries_the_nearer_goal_and_then_the_other():
    as_expected = []
    for run in train("two-tunnel", 5):
        world = run.condition.domain
        assert run.episodes >= 150_000
        left, right = places(world, Tile.START)
        for start, memory, goals in [(left, 1, [Tile.GOAL_A, Tile.GOAL_B]), (right, 2, [Tile.GOAL_B, Tile.GOAL_A])]:
            first = intended_path(run, start)[-1]
            second = first
            for _ in range(3):  # It may walk along the inactive goal's three tiles.
                if world.tiles[second] == goals[0]:
                    second = intended_path(run, second, memory)[-1]
            as_expected.append([world.tiles[first], world.tiles[second]] == goals)
    # As in the article, the odd run settles on a worse policy.
    assert np.mean(as_expected) >= 0.8
