"""Tuning, several worlds, and the measures that need an exact solution."""

import numpy as np
import pandas as pd
import pytest

from reloclab import Bicycle, GridWorld, InputError, Run, load_experiment, open_results, run_experiment
from reloclab.errors import Cancelled
from reloclab.experiments.analysis.tuning import edge_warnings, sensitivity
from reloclab.experiments.running.estimate import estimate
from studies import results_proper, small_experiment

FILE = """
runs = 3
steps = 3000
worlds = ["line.toml", { generate = "random_walls", width = 7, height = 7, count = 2, seed = 5 }]
[domain]
kind = "grid"
slip_probability = 0
[learner]
epsilon = 0.1
[test]
every = 300
episodes = 4
max_steps = 40
measure = "negative_steps"
[tune]
runs = 6
worlds = [{ generate = "random_walls", width = 6, height = 6, count = 3 }]
alpha = [0, 0.5, 1]
mu = [0.1, 0.3]
[[method]]
name = "Baseline"
[[method]]
name = "In Trouble"
when = "in_trouble"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    (folder / "line.toml").write_text('tiles = "S.A"')
    (folder / "e.toml").write_text(FILE)
    run_experiment(load_experiment(folder / "e.toml"), folder / "out")
    return folder


def test_each_method_takes_its_best_combination_and_hopeless_ones_stop_early(folder):
    trials = pd.read_csv(folder / "out" / "tuning.csv")
    assert list(trials)[:6] == ["method", "alpha", "mu", "runs", "score", "chosen"]
    assert trials.groupby("method").size().tolist() == [3, 6]
    assert trials[trials["chosen"]].index.tolist() == trials.groupby("method")["score"].idxmax().tolist()
    assert set(trials.query("alpha == 0")["runs"]) == {2} and set(trials.query("chosen")["runs"]) == {6}
    experiment = load_experiment(folder / "e.toml")
    thorough = run_experiment(experiment.changed(tune=experiment.tune.changed(drop_early=False)))
    assert [trial.chosen for trial in thorough.trials] == trials["chosen"].tolist()


def test_the_search_has_its_own_seeds_and_worlds_and_the_choice_is_confirmed_on_the_experiments(folder):
    experiment, results = load_experiment(folder / "e.toml"), open_results(folder / "out")
    search = experiment.search()
    assert search.seed != experiment.seed
    assert not {world.name for world in search.worlds} & set(results.worlds)
    assert results.worlds == ["line", "random_walls-7x7-5", "random_walls-7x7-6"]
    best = next(trial for trial in results.trials if trial.chosen)
    by_hand = experiment.changed(tune=None, domain=experiment.worlds[2].domain, worlds=())
    run = Run(by_hand.condition(by_hand.methods[0].changed(learner=best.settings)), 2)
    run.advance()
    assert results.curves("random_walls-7x7-6: Baseline")[2].tolist() == run.curve["performance"].tolist()
    assert (results.q_table("random_walls-7x7-6: Baseline", 2) == run.q).all()
    assert load_experiment(folder / "out" / "tuned.toml").methods[0].learner == best.settings


def test_sensitivity_and_edges(folder):
    results = open_results(folder / "out")
    assert sensitivity(results)[0][:3] == ("Baseline", "alpha", ["0", "0.5", "1"])
    assert "Baseline: the best alpha, 1, is at the edge" in edge_warnings(results)[0]
    assert {"tuning.png", "aggregate.png", "worlds.png", "curves.png"} <= set(results_proper(folder / "out"))


def test_normalised_scores_by_hand(folder):
    curves, runs = (pd.read_csv(folder / "out" / f"{name}.csv") for name in ("curves", "runs"))
    # On S.A a random walk steps right or left a quarter of the time each.
    chances, random = np.array([1.0, 0]), 0.0
    for _ in range(40):
        random -= chances.sum()
        chances = chances @ [[0.75, 0.25], [0.25, 0.5]]
    tests = curves.query("world == 'line'").groupby(["method", "run"])["performance"]
    expected = tests.apply(lambda scores: ((scores - random) / (-2 - random)).clip(lower=0).mean())
    assert runs.query("world == 'line'")["normalised"].tolist() == pytest.approx(expected.tolist())
    table = pd.read_csv(folder / "out" / "aggregate.csv")
    assert list(table)[:5] == ["method", "iqm", "iqm_low", "iqm_high", "probability_of_improvement"]
    assert table["iqm"][0] == pytest.approx(np.sort(runs.query("method == 'Baseline'")["normalised"])[2:-2].mean())


def test_a_tuning_that_is_stopped_resumes_to_the_same_bytes(folder, tmp_path):
    experiment = load_experiment(folder / "e.toml")
    assert (estimate(experiment, folder / "out").runs_left, estimate(experiment).runs_left) == (0, 9 * 3 * 6 + 18)
    with pytest.raises(Cancelled):
        run_experiment(experiment, tmp_path, cancelled=lambda: len(list(tmp_path.rglob("*.npy"))) > 60)
    assert open_results(tmp_path).completeness.endswith("of 162 tuning runs")
    run_experiment(load_experiment(tmp_path / "experiment.toml"), tmp_path)
    assert results_proper(tmp_path) == results_proper(folder / "out")
    with pytest.raises(InputError, match="different experiment"):
        run_experiment(experiment.changed(seed=1), tmp_path)


def test_on_the_bicycle_the_scale_ends_at_max_steps():
    results = run_experiment(small_experiment(worlds=[Bicycle()], methods=[{"name": "Q"}], test={"max_steps": 400}))
    assert results.yardstick(0, "optimal").tolist() == [400]
    assert 30 < results.yardstick(0, "random")[0] < 150


@pytest.mark.parametrize(
    ("tune", "message"),
    [
        ({"runs": 3}, "list the values"),
        ({"alhpa": [1]}, 'tune: .*Did you mean "alpha"'),
        ({"alpha": [2]}, "tune: .*less than or equal to 1"),
        ({"alpha": 0.5}, "must be a list"),
        ({"slip_probability": [0, 0.1]}, "belongs to the world"),
    ],
)
def test_bad_searches_are_explained(tune, message):
    with pytest.raises(InputError, match=message):
        run_experiment(small_experiment(tune=tune))


def test_the_error_of_the_values_and_the_regret():
    world = GridWorld.from_text("S..A", slip_probability=0)
    methods = [{"name": "Idle", "learner": {"alpha": 0}}, {"name": "Quick", "learner": {"alpha": 1}}]
    results = run_experiment(small_experiment(domain=world, methods=methods, exact=True))
    assert results.curves("Idle", "value_error") == pytest.approx(np.sqrt((4 + 1 + 0) / 3))
    assert results.curves("Idle", "regret") == pytest.approx(-3 - world.random_score("negative_steps", 50))
    finals = [results.scores("Quick", "final", name).tolist() for name in ("value_error", "regret", "start_value")]
    assert finals == [[0] * 4, [0] * 4, [-2] * 4]
    plain = run_experiment(small_experiment(domain=world, methods=methods))
    assert (plain.curves("Quick") == results.curves("Quick")).all()
    with pytest.raises(InputError, match="exact = true"):
        plain.curves(0, "regret")
    with pytest.raises(InputError, match="no exact solution"):
        run_experiment(small_experiment(domain=Bicycle(), test={}, exact=True))
