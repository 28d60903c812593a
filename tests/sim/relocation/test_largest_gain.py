import math

import numpy as np
import pytest

from reloclab import GridWorld, LargestGain, LargestUpdate, Run, Testing, load_experiment
from reloclab.domains.grid.generators import generate
from reloclab.engine.condition import Condition
from stepping import DOWN, LEFT, RIGHT, UP, Visitor


def settle(agent, state, value, times=1):
    """Every action ends the episode, and has the right value. RIGHT is the best, by 1."""
    for action in list(range(4)) * times:
        reward = value - (action != RIGHT)
        agent.visit(state, action, reward, reward=reward, terminal=True)


def visitor(target):
    """Steps lead to state 0 unless told otherwise. It is worth 0, and well known."""
    agent = Visitor(target)
    settle(agent, 0, 0.0, times=9)
    return agent


def is_check(choice):
    return choice[2] < 1e-100


def test_a_gap_that_no_single_try_can_close_is_not_worth_a_jump():
    def after_a_slip(target):
        agent = visitor(target)
        settle(agent, 1, 8.0, times=3)
        agent.visit(1, RIGHT, 8.0)
        return agent.choice()

    assert after_a_slip(LargestUpdate()) == (1, RIGHT, 2)
    assert is_check(after_a_slip(LargestGain()))


def test_a_value_that_came_from_a_slip_is_put_right_before_it_spreads():
    agent = visitor(LargestGain())
    for action in range(4):
        agent.visit(1, action, 8.0 * (action == RIGHT), reward=8.0 * (action == RIGHT), terminal=True)
        agent.visit(2, action, 4.0, next_state=1)
    agent.visit(1, RIGHT, 0.0)
    assert agent.choice()[:2] == (1, RIGHT)


def test_a_value_that_rises_from_the_initial_value_to_zero_is_passed_back():
    agent = Visitor(LargestUpdate(), initial_value=-16.0)
    for action in range(4):
        agent.visit(1, action, -16.0, reward=-8.0, next_state=2 if action == RIGHT else 1)
    agent.visit(2, RIGHT, 0.0, terminal=True)
    for action in (UP, DOWN, LEFT):
        agent.visit(2, action, -16.0, reward=-16.0, next_state=2)
    assert agent.choice() == (1, RIGHT, 8)


def test_a_wrong_value_is_worth_a_jump_only_if_its_action_could_become_the_best():
    agent = visitor(LargestGain())
    settle(agent, 1, 8.0)
    agent.visit(1, UP, -100.0, reward=7.0, terminal=True)
    assert is_check(agent.choice())
    agent.visit(1, UP, -100.0, reward=16.0, terminal=True)
    assert agent.choice()[:2] == (1, UP) and not is_check(agent.choice())


def test_with_nothing_to_gain_the_least_tried_are_checked_and_greedy_ones_first():
    agent = visitor(LargestGain())
    settle(agent, 1, 8.0)
    assert agent.choice()[:2] == (1, RIGHT)
    for action in (RIGHT, RIGHT, UP, DOWN):
        agent.visit(1, action, 7.0 + (action == RIGHT), reward=7.0 + (action == RIGHT), terminal=True)
    assert agent.choice()[:2] == (1, LEFT)


def test_no_action_falls_far_behind_the_others_of_its_state():
    agent = visitor(LargestGain())
    settle(agent, 1, 8.0)
    for _ in range(4):
        agent.visit(1, RIGHT, 1000.0, reward=8.0, terminal=True)
    _, action, score = agent.choice()
    assert action != RIGHT and score == math.inf


@pytest.mark.parametrize("seed", [7004, 7020])
def test_the_leagues_best_relocation_masters_maps_on_which_largest_update_sticks(seed):
    world = GridWorld(generate("random_walls", 45, 45, seed=seed))
    method = next(one for one in load_experiment("maze-league").methods if one.name == "Best relocation")
    test = Testing(every=2000, episodes=10, max_steps=400, measure="negative_steps")
    solution = world.solve()
    for number in range(5):
        run = Run(Condition(world, method, 40_000, test=test, seed=99), number)
        run.advance()
        assert np.all(run.curve["performance"][9:] > 1.5 * solution.start_value)
        assert run.q[0].max() == pytest.approx(solution.start_value, rel=0.2)
