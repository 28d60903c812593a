"""Budgets in episodes, limits on episodes, rates by visits and timed changes, against numbers worked by hand."""

from dataclasses import replace

import numpy as np
import pytest

from reloclab import GridWorld, InputError, Method, QLearning, Run, TableWorld, Testing, Visits
from reloclab.domains.domain import CUT
from reloclab.engine.condition import Change, Condition
from reloclab.engine.group import Group

UP, RIGHT, DOWN, LEFT = range(4)
BASELINE, BORED = Method(name="Baseline"), Method.parse({"name": "Bored", "when": "bored", "phi": 2})
HALF = QLearning(alpha=0.5, epsilon=0.1)


def corridor(tiles="S.A", **rules):
    return GridWorld.from_text(tiles, **{"slip_probability": 0, "goal_a_reward": 0} | rules)


def driven(condition, actions):
    run = Run(condition, watched=True)
    for action in actions:
        run.step(action)
    return run


def test_the_rate_by_visits_is_each_pairs_own():
    learner = QLearning(alpha=Visits(visits=2), epsilon=0)
    run = driven(Condition(corridor(gamma=0), BASELINE, 100, learner), [UP, UP, LEFT, UP])
    assert run.recorder.recent()[0]["alpha"] == pytest.approx([1, 2 / 3, 1, 2 / 4])


def test_one_visit_gives_the_sample_mean():
    learner = QLearning(alpha=Visits(visits=1), epsilon=0)
    run = driven(Condition(corridor("SA", goal_a_sd=3), BASELINE, 100, learner), [RIGHT] * 20)
    assert run.q[0, RIGHT] == pytest.approx(run.recorder.recent()[0]["reward"].mean())


def test_an_unset_rate_is_the_worlds_suggestion_and_a_set_one_stays():
    world = corridor()
    suggested = QLearning.parse({name: getattr(world.suggestion(), name) for name in ("alpha", "epsilon")})
    learner = Condition(world, BASELINE, 100, QLearning(epsilon=0.37)).effective_learner
    assert (learner.alpha, learner.epsilon) == (suggested.alpha, 0.37)


def test_a_cut_episode_bootstraps_and_the_next_has_its_own_limit():
    condition = Condition(corridor(goal_a_reward=9), BASELINE, 100, HALF, episode_limit=3)
    run = driven(condition, [RIGHT, RIGHT, UP, UP, RIGHT, UP, UP, UP])
    assert run.recorder.recent()[0]["ending"].tolist() == [0, 1, 0, 0, CUT, 0, 0, CUT]
    assert run.q[0, RIGHT] == -0.5 + 0.5 * (-1 + 4 + 0.5)


def test_relocating_does_not_put_off_the_limit():
    run = Run(Condition(corridor("S....."), BORED, 700, HALF, episode_limit=7), watched=True)
    run.advance()
    assert run.relocations > 20
    assert np.flatnonzero(run.recorder.recent()[0]["ending"]).tolist() == list(range(6, 700, 7))


def test_a_budget_in_episodes_records_each_and_tests_by_them():
    condition = Condition(corridor(goal_a_reward=9), BASELINE, learner=HALF, episodes=3, cost=5, test=Testing(every=2))
    run = driven(condition, [RIGHT, RIGHT, UP, RIGHT, RIGHT, RIGHT, LEFT, RIGHT, RIGHT, UP, UP])
    assert run.episode_log.tolist() == [(2, 7), (3, 6), (4, 5)]
    assert run.curve[["step", "actions", "total_reward", "training_return"]].tolist() == [
        (2, 5, 13, 6.5),
        (3, 9, 18, 5),
    ]
    assert (run.finished, run.spent, run.actions) == (True, 3, 9)


def test_more_episodes_continue_the_same_run():
    longer = Condition(corridor("S...A"), BASELINE, learner=HALF, episodes=40, test=Testing(every=10))
    whole, extended = Run(longer), Run(replace(longer, episodes=20))
    extended.advance()
    extended.change(longer)
    for run in (whole, extended):
        run.advance()
    assert extended.episode_log.tolist() == whole.episode_log.tolist()
    assert extended.curve.tolist() == whole.curve.tolist()


def test_the_total_reward_counts_steps_that_a_relocation_took_back():
    run = Run(Condition(corridor("S....A", goal_a_reward=5), BORED, 3000, HALF, test=Testing(every=1000)), watched=True)
    run.advance()
    assert run.relocations > 20
    assert run.curve["total_reward"].tolist() == run.recorder.recent()[0]["reward"].cumsum()[999::1000].tolist()


def test_a_change_comes_after_the_test_at_its_step():
    changes = [Change(400, corridor(step_reward=-2)), Change(650, corridor(step_reward=-3))]
    run = Run(Condition(corridor(), BASELINE, 800, HALF, test=Testing(every=200), changes=changes), watched=True)
    run.advance()
    assert run.recorder.recent()[0]["reward"].tolist() == [-1] * 400 + [-2] * 250 + [-3] * 150
    assert run.curve["performance"].tolist() == [-2, -2, -4, -6]
    assert run.domain == changes[1].domain


def test_a_charge_that_crosses_a_change_tests_each_checkpoint_in_its_own_world():
    world, later = corridor("SA"), corridor("SA", step_reward=-2)
    test = Testing(every=2, max_steps=1)
    run = driven(Condition(world, BASELINE, 12, HALF, 5.5, test, changes=[Change(8, later)]), [RIGHT])
    assert run.curve["performance"].tolist() == [-1, -1, -1, -1, -2, -2]


def test_a_wall_that_falls_on_the_agent_starts_a_new_episode():
    condition = Condition(corridor("S..\n..A"), BASELINE, 100, HALF, changes=[Change(1, corridor("S#.\n..A"))])
    run = driven(condition, [RIGHT])
    assert (run.snapshot[0], run.episodes) == (0, 2)


def test_a_restored_run_is_in_the_world_of_its_time():
    condition = Condition(corridor(), BORED, 900, HALF, changes=[Change(300, corridor(step_reward=-2, gamma=0.5))])
    first, second = Run(condition), Run(condition)
    first.advance(400)
    second.restore(first.arrays())
    for run in (first, second):
        run.advance()
    assert second.curve.tolist() == first.curve.tolist()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "either steps or episodes"),
        ({"steps": 5, "episodes": 5}, "either steps or episodes"),
        ({"episodes": 5, "method": BORED}, '"Bored" relocates'),
        ({"episodes": 5, "domain": corridor("S..")}, "never ends"),
        ({"steps": 5, "episode_limit": 0}, "episode_limit: must be a whole number from 1"),
        ({"steps": 5, "changes": [(3, corridor()), (3, corridor())]}, "change 2: at: must be later"),
        ({"steps": 5, "changes": [(3, corridor("S..A"))]}, "change"),
    ],
)
def test_impossible_budgets_and_changes_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Condition(**{"domain": corridor(), "method": BASELINE} | settings)


@pytest.mark.parametrize("actions", [1, 3, 16, 64])
def test_any_number_of_actions_is_learnt_and_ties_are_fair(actions):
    """One step, in which only the last action pays."""
    chances, rewards = np.zeros((2, actions, 2)), np.zeros((2, actions))
    chances[:, :, 1], rewards[0, -1] = 1, 1
    world = TableWorld(chances, rewards, [1, 0], [False, True], gamma=0.9)
    test = Testing(every=4000, episodes=6400)
    ignorant = Run(Condition(world, BASELINE, 1, QLearning(alpha=0, epsilon=0), test=test))
    ignorant.advance()
    assert ignorant.curve["performance"][0] == pytest.approx(1 / actions, abs=4 * (1 / actions / 6400) ** 0.5)
    for runs in (1, 8) if actions < 4 else (1,):
        group = Group(Condition(world, BASELINE, 4000, QLearning(alpha=1, epsilon=0.5), test=test), range(runs))
        group.advance()
        assert all(run.q[0].tolist() == rewards[0].tolist() for run in group.runs)
        assert all(run.curve["performance"][-1] == 1 for run in group.runs)
