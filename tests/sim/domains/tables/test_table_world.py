import pickle
import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from reloclab import (
    DeepSea,
    Experiment,
    InputError,
    RiverSwim,
    TableWorld,
    load_experiment,
    load_world,
    open_results,
    run_experiment,
    save_experiment,
    save_world,
)
from reloclab.cli import main
from reloclab.domains.tables import world as table_world
from reloclab.engine.episode import Episode


def random_arrays(seed, states=6, actions=3):
    random = np.random.default_rng(seed)
    P = random.random((states, actions, states)) * (random.random((states, actions, states)) < 0.5)
    P[..., -1] += 0.05
    start = np.append(random.dirichlet(np.ones(states - 1)), 0)
    terminal = np.arange(states) == states - 1
    return P / P.sum(axis=2, keepdims=True), random.normal(size=P.shape), start, terminal


def value_iteration(P, R, terminal, gamma):
    values = np.zeros(len(P))
    for _ in range(3000):
        values = (P * (R + gamma * values * ~terminal)).sum(axis=2).max(axis=1)
    return values


@pytest.mark.parametrize(("actions", "gamma"), [(1, 0.9), (3, 1), (4, 0.95), (64, 0.9)])
def test_the_solver_agrees_with_plain_value_iteration(actions, gamma):
    for seed in range(3):
        P, R, start, terminal = random_arrays(seed, actions=actions)
        solution = TableWorld(P, R, start, terminal, gamma=gamma).solve()
        expected = value_iteration(P, R, terminal, gamma)
        assert solution.values[:-1] == pytest.approx(expected[:-1], abs=1e-9)
        assert np.isnan(solution.values[-1])
        assert solution.start_value == pytest.approx(expected @ start)


def test_an_undiscounted_swim_against_a_current_has_the_exact_time():
    """A walk that goes forward with chance 0.2 needs t(n) = 5 + 4 t(n − 1) steps to gain its nth place."""
    P = np.zeros((13, 1, 13))
    for state in range(12):
        P[state, 0, [state + 1, max(state - 1, 0)]] = 0.2, 0.8
    world = TableWorld(P, -np.ones((13, 1)), 0, [12], gamma=1)
    assert world.solve().start_value == pytest.approx(-sum(5 * (4**n - 1) / 3 for n in range(1, 13)), rel=1e-6)


def test_every_way_of_giving_the_arrays_is_the_same_world(tmp_path):
    P, R, start, terminal = random_arrays(0)
    world = TableWorld(P, R, start, terminal, gamma=0.9)
    forms = (
        np.ndarray.tolist,
        sparse.coo_array,
        lambda array: sparse.csr_matrix(array.reshape(-1, 6)),
        lambda array: [sparse.csr_array(array[:, action]) for action in range(3)],
    )
    for form in forms:
        assert TableWorld(form(P), form(R), list(start), [5], gamma=0.9) == world
    np.savez(tmp_path / "a.npz", P=P, R=R, start=start, terminal=terminal)
    assert TableWorld.load(tmp_path / "a.npz", gamma=0.9) == world == pickle.loads(pickle.dumps(world))
    assert TableWorld(P, R[..., 0], start) == TableWorld(P, R[..., :1].repeat(6, axis=2), start) != world


def test_steps_follow_the_arrays():
    P, R, start, terminal = random_arrays(1)
    world, seen = TableWorld(P, R, start, terminal), Counter()
    for seed in range(4000):
        episode = Episode(world, seed)
        first, reward = episode.observation, episode.step(2)
        assert reward == R[first, 2, episode.observation]
        assert bool(episode.ending) == terminal[episode.observation]
        seen[first, episode.observation] += 1 / 4000
    expected = {pair: start[pair[0]] * P[pair[0], 2, pair[1]] for pair in np.ndindex(6, 6)}
    assert {pair: seen[pair] for pair in expected} == pytest.approx(expected, abs=0.025)


def altered(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("P", lambda P: altered(P, (3, 1), 0.1), r"P\[3, 1\].* add up to 1, not 0.6"),
        ("P", lambda P: altered(P, (2, 0), 0), r"P\[2, 0\].* add up to 1, not 0"),
        ("P", lambda P: altered(P, (4, 2), [1.5, -0.5, 0, 0, 0, 0]), r"P\[4, 2\].* -0.5 is not a chance"),
        ("P", lambda P: altered(P, (1, 1, 1), np.nan), r"P\[1, 1\].* nan is not a chance"),
        ("P", lambda P: P.transpose(1, 0, 2), r"\[state, action, next state\], but its shape is \(3, 6, 6\)"),
        ("P", lambda P: P.repeat(22, axis=1), "66 actions, and the limit is 64"),
        ("P", lambda P: [[[1], [1, 0]]], "same length"),
        ("R", lambda R: altered(R, (4, 1, 0), np.inf), r"R\[4, 1\].* not inf"),
        ("R", lambda R: R[:, :2], r"must be \(6, 3\) or \(6, 3, 6\)"),
        ("R", lambda R: "high", "real numbers"),
        ("start", lambda start: start * 2, "start: .* not 2"),
        ("start", lambda start: 5, r"start\[5\].* terminal"),
        ("start", lambda start: start[:3], "each of the 6 states"),
        ("terminal", lambda terminal: terminal[:4], "each of the 6 states"),
    ],
)
def test_bad_arrays_get_an_error_that_names_the_place(name, change, cause):
    arrays = dict(zip(("P", "R", "start", "terminal"), random_arrays(0), strict=True))
    with pytest.raises(InputError, match=cause):
        TableWorld(**arrays | {name: change(arrays[name])})


def test_a_file_runs_no_code_and_says_what_it_lacks(tmp_path):
    P, R, start, _ = random_arrays(0)
    cases = {"not a whole .npz": {"P": np.array([print]), "R": R, "start": start}, '"R"': {"P": P, "start": start}}
    for cause, arrays in (cases | {'"terminal"': {"P": P, "R": R, "start": start, "terminals": start}}).items():
        np.savez(tmp_path / "a.npz", **arrays)
        with pytest.raises(InputError, match=f"a.npz: .*{cause}"):
            TableWorld.load(tmp_path / "a.npz")


@pytest.mark.parametrize("largest_inside", [2**20, 10])
def test_an_experiment_and_its_results_reopen_wherever_they_are_moved(tmp_path, monkeypatch, largest_inside):
    monkeypatch.setattr(table_world, "LARGEST_INSIDE", largest_inside)
    for folder in ("first", "saved"):
        (tmp_path / folder).mkdir()
    np.savez(tmp_path / "first/a.npz", **dict(zip(("P", "R", "start", "terminal"), random_arrays(0), strict=True)))
    (tmp_path / "first/a.toml").write_text('runs = 2\nsteps = 2000\n[domain]\nkind = "table"\nfile = "a.npz"\n')
    experiment = load_experiment(tmp_path / "first/a.toml")
    curves = run_experiment(experiment, tmp_path / "saved/out", workers=1).curves(0, "performance")
    save_experiment(experiment, tmp_path / "saved/b.toml")
    (tmp_path / "saved/alone").mkdir()
    save_world(experiment.domain, tmp_path / "saved/alone/world.toml")
    shutil.rmtree(tmp_path / "first")
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    for path in ("b.toml", "out/experiment.toml"):
        assert load_experiment(moved / path).domain == experiment.domain
    assert load_world(moved / "alone/world.toml") == experiment.domain
    assert np.array_equal(open_results(moved / "out").curves(0, "performance"), curves)


def test_the_manuals_table(tmp_path, monkeypatch, capsys):
    blocks = dict(
        re.findall(r"```(\w+)\n(.*?)```", (Path(__file__).parents[4] / "docs/worlds.md").read_text("utf-8"), re.S)
    )
    monkeypatch.chdir(tmp_path)
    exec(blocks["python"], {})
    Path("a.toml").write_text(blocks["toml"])
    assert main(["solve", "a.toml"]) == 0
    assert capsys.readouterr().out == "[ 8. 10. nan]\nstate,value,actions\n0,8,1\n1,10,1\n"


def test_the_checks_say_when_the_best_ending_is_out_of_reach():
    P = np.eye(4)[[[1, 0], [1, 1], [3, 3], [3, 3]]]
    R = np.array([[-1, 0], [0, 0], [5, 5], [0, 0]])
    assert "pays most, 5, cannot be reached" in TableWorld(P, R, 0, [1, 3]).problems()[0].message
    assert "from the start at state 0" in TableWorld(P, R, [0.5, 0, 0.5, 0], [1, 3]).problems()[0].message
    assert "No terminal state" in TableWorld(P, R, 0, [3]).problems()[0].message
    assert not TableWorld(P, R, 0, [3]).can_end
    assert TableWorld(P, R, 2, [1, 3]).problems() == []


def test_deep_sea_pays_for_one_path_alone():
    world = DeepSea(size=6, seed=3)
    assert world.optimal_score("return", 10) == pytest.approx(0.99)
    assert world.random_score("return", 10) == pytest.approx(2**-6 - 0.005)
    assert len(set(world.solve().policy[::7])) == 2


def test_river_swim_rewards_swimming_upstream_only_for_the_far_sighted():
    assert RiverSwim().solve().policy.tolist() == [1] * 6
    assert RiverSwim(gamma=0.1).solve().values[0] == pytest.approx(5 / 0.9)


@pytest.mark.parametrize("world", [RiverSwim(), DeepSea()], ids=["river", "sea"])
def test_the_suggested_settings_learn_the_built_in_worlds(world):
    experiment = Experiment(domain=world, runs=4)
    late = run_experiment(experiment, workers=1).curves(0, "performance")[:, -20:].mean()
    assert late > 0.9 * world.optimal_score("return", experiment.test.max_steps)


def test_the_best_of_64_actions_is_learnt():
    R = np.zeros((2, 64))
    R[0, 63] = R[1, 37] = 1
    world = TableWorld(np.eye(2)[::-1, None].repeat(64, axis=1), R, 0, gamma=0.5)
    experiment = Experiment(domain=world, runs=2, steps=5000, test={"every": 5000, "max_steps": 10})
    assert run_experiment(experiment, workers=1).curves(0, "performance").tolist() == [[10], [10]]
