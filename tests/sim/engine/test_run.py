"""A run's numbers depend on its settings and number alone."""

from dataclasses import replace

import numpy as np
import pytest

from reloclab import Bicycle, GridWorld, InputError, Method, QLearning, Run, Testing
from reloclab.domains.domain import CUT
from reloclab.domains.grid.tiles import Tile
from reloclab.engine import probes
from reloclab.engine.condition import Condition
from reloclab.engine.parts import memory_needed
from reloclab.engine.recorder import ENVELOPE_BINS, RECENT_STEPS

ROOM = GridWorld.from_text("S.......\n" + "........\n" * 6 + ".......A")
IN_TROUBLE = Method.parse({"name": "In Trouble", "when": "in_trouble"})
DOMAINS = pytest.mark.parametrize("domain", [ROOM, Bicycle()], ids=["grid", "bicycle"])


def condition(domain=ROOM, **changes):
    return replace(Condition(domain, IN_TROUBLE, 20_000, cost=0.5, test=Testing(episodes=5, max_steps=300)), **changes)


def finished(condition, number=0):
    run = Run(condition, number)
    run.advance()
    return run


def same_numbers(one, other):
    return one.curve.tobytes() == other.curve.tobytes() and np.array_equal(one.q, other.q)


def with_tile(world, x, y, tile):
    tiles = world.tiles.copy()
    tiles[y, x] = tile
    return GridWorld(tiles, world.rules)


@DOMAINS
def test_watching_pausing_and_playing_change_nothing(domain):
    watched = Run(condition(domain), watched=True)
    while not watched.finished:
        watched.step()
        watched.advance_to_event(50, jump=2, ending=True)
        watched.play()
        watched.advance(333.3)
    assert same_numbers(watched, finished(condition(domain)))


@DOMAINS
def test_training_does_not_depend_on_the_tests(domain):
    often = finished(condition(domain))
    seldom = finished(condition(domain, test=Testing(every=5000, episodes=5, max_steps=300)))
    assert np.array_equal(often.q, seldom.q)
    for column in ("step", "performance", "actions", "relocations", "episodes"):
        assert np.array_equal(often.curve[column][9::10], seldom.curve[column])


def test_seeds_and_run_numbers_give_other_numbers():
    tables = {finished(condition(seed=seed), number).q.tobytes() for seed in (0, 1) for number in (0, 1)}
    assert len(tables) == 4


@DOMAINS
def test_a_restored_run_continues_exactly(domain):
    first, second = Run(condition(domain)), Run(condition(domain))
    first.advance(7777)
    second.restore(first.arrays())
    second.advance()
    assert same_numbers(second, finished(condition(domain)))


def test_arrays_of_another_run_are_refused():
    with pytest.raises(InputError, match="does not fit"):
        Run(condition()).restore(Run(condition(GridWorld.from_text("S.A"))).arrays())


@DOMAINS
@pytest.mark.parametrize("episodes", [1, 30, 75])
def test_side_by_side_episodes_score_what_single_episodes_do(domain, episodes):
    run = finished(condition(domain, steps=2000, test=Testing(episodes=episodes, max_steps=90, measure="return")))
    returns = [run.play(episode).rewards.sum() for episode in range(episodes)]
    assert run.curve["performance"][-1] == pytest.approx(np.mean(returns), abs=1e-9)


def test_a_longer_budget_continues_the_same_run():
    run = finished(condition(steps=10_000))
    run.change(condition())
    run.advance()
    assert same_numbers(run, finished(condition()))


def test_a_new_cost_leaves_the_clock_where_it_stands():
    run = Run(condition())
    run.advance(5000)
    clock, actions, charged = run.clock, run.actions, run.relocations + run.episodes
    run.change(condition(cost=3, learner=QLearning(alpha=0.25)))
    assert run.clock == clock
    run.advance(1000)
    assert run.clock == clock + run.actions - actions + 3 * (run.relocations + run.episodes - charged)
    assert run.curve["alpha"][-1] == 0.25


def test_a_wall_on_the_agent_starts_a_new_episode_with_the_same_values():
    run = Run(condition())
    run.advance(1000)
    while run.snapshot[0] == 0:
        run.step()
    _, y, x = ROOM.locate(run.snapshot)
    q, episodes = run.q.copy(), run.episodes
    run.change(condition(with_tile(ROOM, x, y, Tile.WALL)))
    assert (run.snapshot[0], run.episodes) == (0, episodes + 1)
    assert np.array_equal(run.q, q)


def test_a_wall_on_a_candidate_removes_it():
    run = Run(condition())
    while not (walled := set(probes.candidates(run)[:, 0]) - {0, run.snapshot[0]}):
        run.step()
    others = set(probes.candidates(run)[:, 0]) - {min(walled)}
    run.change(condition(with_tile(ROOM, min(walled) % 8, min(walled) // 8, Tile.WALL)))
    assert set(probes.candidates(run)[:, 0]) == others


def test_another_size_needs_a_new_run():
    run = Run(condition())
    other = condition(GridWorld.from_text("S" + "." * 62 + "A"))
    assert not run.condition.shares_values_with(other)
    with pytest.raises(InputError, match="start a new one"):
        run.change(other)


def test_the_recorder_accounts_for_every_step_in_bounded_memory():
    run = Run(condition(steps=50_000), watched=True)
    run.advance()
    steps, _ = run.recorder.recent()
    envelope = run.recorder.whole_run()
    assert list(steps["number"]) == list(range(run.actions - RECENT_STEPS + 1, run.actions + 1))
    assert len(envelope) <= ENVELOPE_BINS
    assert envelope["steps"].sum() == run.recorder.visits.sum() == run.actions
    assert envelope["relocations"].sum() == run.recorder.arrivals.sum() == run.relocations
    assert envelope["highest"].max() >= steps["rho"].max()


def test_a_watched_run_pauses_at_the_event_asked_for():
    run = Run(condition(), watched=True)
    assert run.advance_to_event(10_000, jump=1)
    assert run.relocations == 1
    assert run.advance_to_event(10_000, ending=True)
    assert run.episodes == 2
    assert not run.advance_to_event(10, jump=10**6)


def test_probes_read_the_table():
    run = finished(condition())
    assert np.array_equal(probes.action_values(run, np.arange(64, dtype=np.uint32)[:, None]), run.q)
    widths = probes.uncertainties(run)
    assert np.isnan(widths[63])
    assert (widths[:63] > 0).all()


def test_advancing_by_nothing_does_nothing():
    run = Run(condition())
    run.advance(0)
    run.advance(-5)
    assert run.actions == 0


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Run(condition()).advance(np.nan), "not nan"),
        (lambda: Run(condition(), -1), "numbered from 0"),
        (lambda: condition(steps=np.inf), "whole number"),
        (lambda: GridWorld("S.A"), "from_text"),
        (lambda: GridWorld(np.array([[2, 256]])), "tile number 256"),
        (lambda: GridWorld(ROOM.tiles, {"gamma": 0.9}), "Rules"),
    ],
)
def test_mistakes_in_a_script_are_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()


def test_a_run_is_made_from_a_condition():
    with pytest.raises(TypeError, match="conditions"):
        Run(IN_TROUBLE)


def test_an_endless_greedy_episode_is_cut_before_it_fills_memory():
    run = Run(condition(GridWorld.from_text("S."), test=Testing(max_steps=10**9)))
    assert len(run.play().actions) == 10**6


def test_the_memory_needed_includes_the_scores_of_the_tests():
    assert memory_needed(condition(test=Testing(episodes=10**6))) > 8 * 10**6


@pytest.mark.parametrize("max_steps", [10, 300])
def test_the_step_on_which_a_rider_falls_is_not_a_successful_one(max_steps):
    run = finished(condition(Bicycle(), steps=500, test=Testing(episodes=5, max_steps=max_steps)))
    plays = [run.play(episode) for episode in range(5)]
    assert all((play.ending == CUT) == (max_steps == 10) for play in plays)
    assert run.curve["performance"][-1] == np.mean([len(play.actions) - (play.ending != CUT) for play in plays])


def test_another_trigger_and_exploration_take_effect_at_once():
    run = Run(condition())
    run.advance(20)
    bored = Method.parse({"name": "Bored", "when": "bored"})
    run.change(condition(method=bored, learner=QLearning(alpha=0.5, epsilon=0.83)))
    assert (run.rho, run.progress["epsilon"]) == (0, 0.83)


def test_a_methods_learner_can_be_named_by_its_kind_alone():
    assert Method.parse({"learner": "sarsa"}) == Method.parse({"learner": {"kind": "sarsa"}})
