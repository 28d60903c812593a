"""The loop against the method as written, step by step, and against numbers worked by hand."""

import math
from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

from reloclab import GridWorld, Method, QLearning, Run, SarsaLambda, Schedule, Testing
from reloclab.domains.domain import CUT
from reloclab.engine.condition import Condition

UP, RIGHT, DOWN, LEFT = range(4)
BASELINE = Method(name="Baseline")
TUNNELS = GridWorld.from_text(
    "A...X.\n.#....\n..S..B",
    active_goals="random",
    slip="diagonal",
    goal_a_sd=2,
    punishment_reward=-9,
    gamma=0.9,
    reward_floor=-25,
)


def corridor(tiles="S.A", **rules):
    return GridWorld.from_text(tiles, slip_probability=0, **rules)


def driven(world, actions, learner=None, **settings):
    run = Run(Condition(world, BASELINE, settings.pop("steps", 100), learner or QLearning(alpha=0.5), **settings))
    for action in actions:
        run.step(action)
    return run


def test_q_learning_by_hand():
    run = driven(corridor(gamma=0.5, goal_a_reward=9), [RIGHT, RIGHT, RIGHT])
    # Q(1) = ½·8 = 4. Q(0) = −½, and then −½ + ½(−1 + ½·4 + ½).
    assert run.q[:, RIGHT].tolist() == [0.25, 4, 0]


def test_the_floor_bootstraps_and_an_ending_does_not():
    run = driven(corridor(goal_a_reward=9, reward_floor=-2.5), [RIGHT, RIGHT, UP, UP, RIGHT])
    assert run.episodes == 3
    assert run.q[0, RIGHT] == -0.5 + 0.5 * (-1 + 4 + 0.5)


def test_schedules_decay_by_episode():
    learner = QLearning(alpha=Schedule(start=1, end=0.2, decay=0.5), epsilon=Schedule(start=0.5, end=0.1, decay=0.75))
    run = driven(corridor("SA"), [UP, RIGHT, RIGHT], learner, test=Testing(every=1))
    assert run.curve["alpha"] == pytest.approx([1, 0.6, 0.4])
    assert run.curve["epsilon"] == pytest.approx([0.5, 0.2, 0.125])


def test_a_charge_can_cross_several_checkpoints_and_the_budget_ends_with_a_test():
    run = driven(corridor("SA", goal_a_reward=3), [UP, RIGHT, RIGHT], steps=11, cost=4.5, test=Testing(every=2))
    # The clock reads 4.5, 5.5 and 11.
    assert run.curve["step"].tolist() == [2, 4, 6, 8, 10, 11]
    assert run.curve["actions"].tolist() == [0, 0, 2, 2, 2, 2]
    np.testing.assert_array_equal(run.curve["training_return"], [np.nan, np.nan, 1, np.nan, np.nan, np.nan])
    assert (run.finished, run.actions) == (True, 2)


@pytest.mark.parametrize(
    ("tiles", "rules", "measure", "performance", "success"),
    [
        ("S..A", {}, "negative_steps", -3, 1),
        ("S..A", {"goal_a_reward": 10}, "return", 7, 1),
        ("SX", {"punishment_reward": 0}, "negative_steps", -50, 0),
        ("S#A", {}, "return", -50, 0),
        ("S#A", {"reward_floor": -4.5}, "return", -5, 0),
        ("S..A", {"reward_floor": -1.5}, "negative_steps", -50, 0),
    ],
)
def test_measures(tiles, rules, measure, performance, success):
    run = driven(corridor(tiles, **rules), [], steps=2000, test=Testing(max_steps=50, measure=measure))
    run.advance()
    assert run.curve[["performance", "success"]][-1].tolist() == (performance, success)


def test_ties_are_broken_at_random_in_tests():
    # Of the three untried actions, one reaches the goal.
    run = driven(corridor("XSA"), [UP], steps=1, test=Testing(episodes=6000, max_steps=1))
    assert run.curve["success"][0] == pytest.approx(1 / 3, abs=0.02)


def test_exploration_is_uniform_over_all_actions():
    run = Run(
        Condition(corridor("S", step_reward=1, gamma=0), BASELINE, 4000, QLearning(alpha=1, epsilon=0.4)), watched=True
    )
    run.advance(1)
    run.change(Condition(run.condition.domain, BASELINE, 4000, QLearning(alpha=0, epsilon=0.4)))
    run.advance()
    shares = np.bincount(run.recorder.recent()[0]["action"]) / 4000
    assert sorted(shares) == pytest.approx([0.1, 0.1, 0.1, 0.7], abs=0.025)


def interval_width(q_row, samples):
    first, second = np.argsort(-q_row, kind="stable")[:2]
    x, y = samples[first], samples[second]
    if min(len(x), len(y)) < 2:
        return math.inf
    freedom = len(x) + len(y) - 2
    pooled = (np.var(x) * len(x) + np.var(y) * len(y)) / freedom
    return 2 * stats.t.ppf(0.975, freedom) * math.sqrt(pooled * (1 / len(x) + 1 / len(y)))


@pytest.mark.parametrize(
    "settings",
    [
        {"when": "in_trouble", "reading": "fitted"},
        {"when": "in_trouble", "reading": "literal", "mu": 0.6},
        {"when": "in_trouble", "reading": "literal", "clip_rho": True, "mu": 0.6},
        {"when": "in_trouble", "reading": "fitted", "value_before_update": False, "mu": 0.4},
        {"when": "bored", "phi": 3},
        {"when": "bored", "phi": 3, "clear_on_relocation": True},
    ],
    ids=lambda settings: "-".join(map(str, settings.values())),
)
def test_every_step_follows_the_method(settings):
    method, cost = Method.parse({"name": "method"} | settings), 0.5
    run = Run(Condition(TUNNELS, method, 3000, QLearning(alpha=0.7, epsilon=0.1), cost), watched=True)
    run.advance()
    trigger, switches = method.when, method.switches
    fresh = getattr(trigger, "mu", 0)
    q, samples, candidates = np.zeros(run.q.shape), defaultdict(lambda: defaultdict(list)), {}
    rho, earned, largest, chances, must_be_greedy = fresh, 0, {True: 0, False: 0}, [], False

    for step, (state, landed, following) in zip(*run.recorder.recent(), strict=True):
        s, a, s_next = step["observed"], step["action"], step["next_observed"]
        assert not must_be_greedy or q[s, a] == q[s].max()
        assert (step["rho"], step["return_so_far"]) == pytest.approx((rho, earned))
        before = q[s, a]
        q[s, a] += 0.7 * (step["reward"] + (0.9 * q[s_next].max() if step["ending"] in (0, CUT) else 0) - before)
        change = q[s, a] - before
        largest[change > 0] = max(largest[change > 0], abs(change))
        samples[s][a].append(q[s, a])
        candidates.pop(s, None)
        if q[s, a] < q[s].max():
            candidates[s] = (interval_width(q[s], samples[s]), step["number"], state[0], earned)
        earned += step["reward"]

        must_be_greedy = step["steps_back"] > 0
        if step["ending"]:
            assert not must_be_greedy
            candidates, rho, earned = {}, fresh, 0
            continue
        assert step["on_offer"] == len(candidates)
        chances.append(max(rho, 0) / (1 + cost) if candidates else 0)
        if must_be_greedy:
            width, _, snapshot, earned = max(candidates.values())
            assert (following[0], step["score"]) == (snapshot, pytest.approx(width, rel=1e-5, abs=1e-9))
            candidates = {} if switches.clear_on_relocation else candidates
        else:
            assert following == landed
        if trigger.kind == "bored":
            rho = 0.5 * math.exp(-trigger.phi * abs(change) / largest[change > 0]) if change else 0.5
        else:
            grown = rho + trigger.nu * ((before if switches.value_before_update else q[s, a]) - q[s_next].max())
            rho = fresh if must_be_greedy else min(0.9, max(grown, 0) if switches.clip_rho else grown)

    np.testing.assert_array_equal(run.q, q)
    assert run.relocations > 30
    assert run.relocations == pytest.approx(sum(chances), abs=4 * math.sqrt(sum(chances)))
    assert run.clock == run.actions + cost * (run.relocations + run.episodes)


def test_an_ending_does_not_bootstrap_even_from_a_state_that_has_a_value():
    run = driven(corridor("SA", goal_a_reward=3, gamma=0.5), [RIGHT], QLearning(alpha=0.5, initial_value=10))
    assert run.q[0, RIGHT] == 10 + 0.5 * (2 - 10)


def traced(method, steps):
    """Every value that each step changed, in a world where all values keep falling."""
    sarsa = SarsaLambda(alpha=0.5, epsilon=0.3, trace_decay=0.9)
    run = Run(Condition(corridor("S...A", goal_a_reward=0, gamma=0.9), method, steps, sarsa), watched=True)
    changed = []
    for _ in range(steps):
        before = run.q.copy()
        run.step()
        changed.append(set(map(tuple, np.argwhere(run.q != before))))
    return run.recorder.recent()[0], changed


@pytest.mark.parametrize(
    ("method", "event"), [(BASELINE, "ending"), (Method.parse({"when": "fixed_rate", "rho": 0.3}), "steps_back")]
)
def test_no_trace_spans_a_restart_or_a_relocation(method, event):
    steps, changed = traced(method, 150)
    afterwards = np.flatnonzero(steps[event][:-1]) + 1
    assert len(afterwards) > 3
    assert all(changed[index] <= {(steps["observed"][index], steps["action"][index])} for index in afterwards)
    assert max(map(len, changed)) > 2


def test_steps_that_leave_rho_at_its_limit_are_counted():
    method = Method.parse({"when": "in_trouble", "mu": 0.6, "nu": 5})
    run = Run(Condition(TUNNELS, method, 3000, QLearning(alpha=0.7, epsilon=0.1)), watched=True)
    run.advance()
    assert run.curve["high_rho_steps"][-1] == np.count_nonzero(run.recorder.recent()[0]["next_rho"] == 0.9) > 0


def test_an_unvisited_state_is_worth_the_initial_value():
    run = driven(corridor(gamma=0.5), [RIGHT], QLearning(alpha=0.5, initial_value=10))
    assert run.q[0, RIGHT] == 10 + 0.5 * (-1 + 0.5 * 10 - 10)
