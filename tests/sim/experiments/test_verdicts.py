import numpy as np
import pytest
from scipy import stats

from reloclab import Bicycle, Experiment, GridWorld, judge, run_experiment
from reloclab.experiments.analysis.heatmaps import heat_maps
from studies import made_up


def test_verdicts_in_words_with_scipys_interval():
    curves = np.random.default_rng(0).normal(np.array([0, 5, -5, 0])[:, None, None], 1, (4, 8, 10))
    verdicts = judge(made_up(curves))
    assert [verdict.word for verdict in verdicts] == ["reference", "better", "worse", "no clear difference"]
    expected = stats.ttest_ind(curves[1].mean(axis=1), curves[0].mean(axis=1), equal_var=False)
    assert (verdicts[1].low, verdicts[1].high) == pytest.approx(expected.confidence_interval())
    assert verdicts[1].sentence.startswith("M1 is better than M0. Test performance (−steps), mean over the curve: 4.9")


def test_scores_by_hand():
    results = made_up([[np.arange(10.0)]])
    assert [results.scores(0, name)[0] for name in ("mean", "final", "early", "late")] == [4.5, 9, 1, 8.5]


def test_a_difference_that_survives_alone_may_not_among_many():
    noise = np.array([[-1.0], [0], [1]])
    assert judge(made_up([noise, noise + 2.5]))[1].word == "better"
    among_many = judge(made_up([noise, noise + 2.5, noise, noise]))[1]
    assert among_many.word == "no clear difference"
    assert "could be chance" in among_many.sentence


def test_no_goal_and_one_run_are_answers_too():
    assert judge(made_up(np.full((2, 3, 5), -50), success=0))[1].word == "no test reached the goal"
    assert judge(made_up([[[1, 2]], [[3, 4]]]))[1].word == "too few runs"


def test_runs_that_never_arrive_are_counted():
    slow, quick = [[0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]], [[1, 1, 1, 1]] * 3
    results = made_up([slow, quick], threshold=1)
    assert results.scores(0, "arrival") == pytest.approx([np.nan, 400, np.nan], nan_ok=True)
    reference, sooner = judge(results, "arrival")
    assert (reference.runs, sooner.difference, sooner.word) == (3, -300, "better")
    assert "more than 400. Runs that never arrived: 2 of 3" in reference.sentence
    # By hand: at step 100, three of six arrive where 1.5 were expected, with a variance of 0.45.
    assert sooner.p == pytest.approx(2 * stats.norm.sf(1.5 / 0.45**0.5))
    assert np.isnan(sooner.low)
    assert judge(made_up([slow, slow], threshold=2), "arrival")[1].word == "neither arrived"


def test_the_quantity_on_show_is_the_one_that_is_judged():
    results = made_up(np.random.default_rng(0).normal(np.array([0, 5])[:, None, None], 1, (2, 8, 10)))
    verdict = judge(results, "late", "training_return")[1]
    assert (judge(results, "late")[1].word, verdict.word) == ("better", "worse")
    assert "Return of training episodes, mean over the last 20%" in verdict.sentence


def test_a_diverged_run_gets_no_ordinary_verdict():
    methods = [{"name": "Fast"}, {"name": "Slow", "learner": {"alpha": 0.1}}]
    learner = {"kind": "tile_coding", "alpha": 0.9, "epsilon": 0.5}
    experiment = Experiment(domain=Bicycle(), steps=10**6, runs=3, learner=learner, methods=methods)
    fast, slow = judge(run_experiment(experiment.changed(test={"every": 100_000})))
    assert (fast.word, slow.word) == ("diverged", "reference diverged")
    assert "of 3 runs" in fast.sentence


def test_tiny_rewards_give_the_verdict_of_large_ones():
    def verdict(unit):
        rewards = {"step_reward": -unit, "goal_a_reward": unit, "punishment_reward": -1000 * unit}
        world = GridWorld.from_text("S....\n..#..\n..X.A", **rewards)
        methods = [{"name": "B"}, {"name": "R", "when": "bored"}]
        return judge(run_experiment(Experiment(domain=world, steps=5000, runs=4, methods=methods)))[1]

    tiny, large = verdict(2.0**-664), verdict(1.0)
    assert (tiny.word, tiny.high * 2.0**664) == (large.word, pytest.approx(large.high, rel=0.2))


def test_each_run_is_smoothed_before_the_band_is_built():
    zigzag = np.tile([1.0, -1.0], 10)
    band = made_up([[zigzag, -zigzag, zigzag, -zigzag]]).band(0, window=2)
    assert not band.high[1:-1].any()
    assert band.high[0] > 1


def test_a_heat_map_has_each_arm_in_its_cell():
    curves = np.arange(6.0).reshape(6, 1, 1)
    sweep = {"nu": [0.1, 0.2, 0.3], "alpha": [0.5, 1]}
    (heat_map,) = heat_maps(made_up(curves, methods=[{"name": "T", "when": "in_trouble"}], sweep=sweep))
    assert (heat_map.x_values, heat_map.y_values) == (["0.1", "0.2", "0.3"], ["0.5", "1"])
    assert heat_map.values.tolist() == [[0, 2, 4], [1, 3, 5]]
