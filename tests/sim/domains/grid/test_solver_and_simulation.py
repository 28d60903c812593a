import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reloclab.domains.grid.solver import optimal_score, solve
from reloclab.domains.grid.world import GridWorld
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
        scores.append((discounted, episode.total_reward, -episode.steps if episode.ending in (1, 2) else -max_steps))
    return [pytest.approx(each.mean(), abs=4.5 * each.std() / 20 + 0.02) for each in np.array(scores).T]


@given(st.integers(0, 10**6))
def test_simulating_the_optimal_policy_earns_what_the_solver_says(seed):
    world = random_world(seed)
    solution = solve(world)
    value, total, negative_steps = play(world, solution.policy.ravel(), 40)
    assert optimal_score(world, "return", 40) == total
    assert optimal_score(world, "negative_steps", 40) == negative_steps
    assert world.rules.reward_floor is not None or solution.start_value == value
