import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grid_reference
from reloclab import Method, Run, Testing
from reloclab.domains.grid.solver import optimal_score, solve
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.condition import Condition
from reloclab.engine.episode import Episode


def random_world(seed):
    random = np.random.default_rng(seed)
    tiles = random.choice([0, 0, 0, 0, 0, 1, 5], random.integers(3, 6, 2))
    tiles.flat[random.choice(tiles.size, 4, replace=False)] = [2, 2, 3, 4]
    choices = {
        "step_reward": [-1, -0.1],
        "collision_reward": [0, -0.7],
        "punishment_reward": [-8, -2],
        "goal_a_reward": [1, 6],
        "goal_b_sd": [0, 2],
        "active_goals": ["a", "both", "random"],
        "slip": ["random", "sideways", "diagonal"],
        "slip_probability": [0.2, 0.6],
        "reward_floor": [None, -4.05],
    }
    rules = {name: values[random.integers(len(values))] for name, values in choices.items()}
    return GridWorld(tiles, GridWorld.from_text("S", gamma=0.85, **rules).rules)


def play(world, policy, max_steps):
    """For many episodes: the discounted return, the return, and minus the steps to a goal."""
    scores = []
    for seed in range(400):
        episode, discounted = Episode(world, seed), 0
        while not episode.ending and episode.steps < max_steps:
            discounted += world.discount**episode.steps * episode.step(policy[episode.observation])
        scores.append(
            (
                discounted,
                episode.total_reward,
                -episode.steps if world.dynamics().succeeded(episode.ending) else -max_steps,
            )
        )
    return [pytest.approx(each.mean(), abs=4.5 * each.std() / 20 + 0.02) for each in np.array(scores).T]


@given(st.integers(0, 10**6))
def test_simulating_the_optimal_policy_earns_what_the_solver_says(seed):
    world = random_world(seed)
    solution = solve(world)
    value, total, negative_steps = play(world, solution.policy.ravel(), 40)
    assert optimal_score(world, "return", 40) == total
    assert optimal_score(world, "negative_steps", 40) == negative_steps
    assert world.rules.reward_floor is not None or solution.start_value == value


@pytest.mark.parametrize("seed", range(30))
def test_the_solver_agrees_with_simulation_on_random_tiles(seed):
    world = grid_reference.random_world(seed, gamma=0.8)
    solution = world.solve()
    value, total, negative_steps = play(world, solution.policy, 30)
    assert world.optimal_score("return", 30) == total
    assert world.optimal_score("negative_steps", 30) == negative_steps
    assert solution.start_value == value


def test_training_and_its_tests_read_the_same_table():
    tile = {
        "t": {"sends_to": "u", "reward": -1, "sd": 1},
        "u": {"push": [1, 0]},
        "k": {"gives": "key", "slip_probability": 0.6},
        "d": {"needs": "key", "reward": 2, "once": True},
    }
    world = GridWorld.from_text("Skt#u.#\n#..#udA", tile=tile, slip="others", slip_probability=0.2)
    test = Testing(every=100_000, episodes=5000, max_steps=200)
    run = Run(Condition(world, Method(), 100_000, test=test))
    run.advance()
    assert run.q.max(axis=1)[0] == pytest.approx(world.solve().start_value, abs=0.5)
    assert run.curve["performance"][-1] == pytest.approx(world.optimal_score("return", 200), abs=0.3)
