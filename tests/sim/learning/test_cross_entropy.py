import math

import numpy as np
import pytest

from reloclab import Bicycle, GridWorld, InputError, Method, Run, Testing, load_experiment
from reloclab.engine.condition import Condition
from reloclab.experiments.watching.narration import narrate
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.search_report import search_report
from reloclab.learning.cross_entropy import CrossEntropy
from stepping import KEY, move

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")
BICYCLE = Bicycle(gamma=0.5)


def build(**settings):
    learner = CrossEntropy(policies=4, elites=2, **settings)
    return learner.build_values(BICYCLE), learner.build_rule(BICYCLE)


def play_round(values, rule, scores):
    """Each episode pays on its second step, which γ halves."""
    for score in scores:
        rule.interrupt()
        rule.act(values, 0, 0.0, int(rule.search[0]["episodes"]))
        rule.learn(values, move(0, 0, 0.0, 0), 0.0, 0.0, KEY)
        rule.learn(values, move(0, 0, 2.0 * score, 0), 0.0, 0.0, KEY)
        rule.finish(values)
    return rule.tried[:, 0].copy()


def unit(weights):
    return weights / np.linalg.norm(weights)


def test_the_next_round_is_centred_on_the_best_by_rank():
    values, rule = build()
    tried = play_round(values, rule, [-8, -1, -4, -16])
    assert rule.scores[0].tolist() == [-8, -1, -4, -16]
    assert np.array_equal(tried[0], -tried[1])
    expected = math.log(2.5) * tried[1] + math.log(2.5 / 2) * tried[2]
    assert unit(rule.mean[0]) == pytest.approx(unit(expected))
    assert values.q[:6, 8].tolist() == (-values.q[:6, 0]).tolist() == rule.mean[0].tolist()


def test_equals_all_count():
    values, rule = build()
    tried = play_round(values, rule, [0, 0, 0, -1])
    assert unit(rule.mean[0]) == pytest.approx(unit(tried[:3].mean(0)))


@pytest.mark.parametrize(("noise", "least", "most"), [(0, 0, 0.01), (0.3, 0.25, 0.5)])
def test_noise_keeps_the_search_from_closing_in(noise, least, most):
    values, rule = build(noise=noise, patience=999)
    for _ in range(100):
        play_round(values, rule, [0, -1, -1, 0])
    assert least <= np.sqrt(rule.variance.mean() / np.mean(rule.mean**2)) < most


def test_a_fresh_start_keeps_the_tested_policy_until_it_is_matched():
    values, rule = build(patience=2)
    play_round(values, rule, [-1, -9, -1, -9])
    kept = values.q.copy()
    for _ in range(2):
        play_round(values, rule, [-3, -9, -3, -9])
    assert kept.any() and not rule.mean.any()
    play_round(values, rule, [-2, -9, -2, -9])
    assert np.array_equal(values.q, kept)
    play_round(values, rule, [-9, -1, -9, -1])
    assert values.q[:6, 8].tolist() == rule.mean[0].tolist()


def test_a_linear_policy_reads_the_variables_as_shares_of_their_ranges():
    values, dynamics = CrossEntropy().build_values(BICYCLE), BICYCLE.dynamics()
    values.q[[1, 5, 6], 2] = 8, 2, 1
    percept = values.perceive(dynamics, dynamics.start(0)._replace(theta_dot=1.5, x_front=-99.0))
    assert values.value(percept, 2) == pytest.approx(8 / 4 - 2 + 1, abs=0.02)
    values.add(percept, 7, 3.0)
    assert (values.best(percept), values.greedy(percept, 0)) == (pytest.approx(3), 7)


@pytest.mark.parametrize(
    ("world", "settings", "message"),
    [
        (GridWorld.from_text("SA"), {}, "needs a world with continuous variables"),
        (BICYCLE, {"when": "bored"}, "cannot relocate"),
        (BICYCLE, {"learner": CrossEntropy().to_table() | {"policies": 2}}, "elites: must be at most policies"),
    ],
)
def test_it_says_what_it_cannot_do(world, settings, message):
    with pytest.raises(InputError, match=message):
        Condition(world, Method(**{"learner": CrossEntropy()} | settings), 10)


def test_the_quick_rider_masters_unseen_tracks_and_stays_there():
    quick, curves = load_experiment("quick-rider"), []
    for seed in range(500, 508):
        track = Bicycle.from_table({"generate": "track", "seed": seed, "closed": seed % 2 == 0, "radius": 8})
        run = Run(quick.changed(domain=track, test=Testing(every=25_000, episodes=4)).conditions()[0], seed)
        run.advance()
        curves.append(run.curve["performance"])
    assert np.mean(curves, 0)[7:].min() >= 1900


def test_watch_can_read_the_rounds_and_carry_on_from_a_saved_run():
    race = Race([Condition(Bicycle(points=[[0, 0], [0, 20], [8, 40]]), Method(learner=CrossEntropy()), 10**6)])
    for _ in range(16):
        race.advance_to_event(5000, ending=True)
    report = search_report(race.watched)
    assert (report.weights.shape, report.names[2], report.scores.shape) == ((1, 6), "omega", (1, 16))
    assert dict(narrate(race))["Search"].startswith("Policy 16 of 16 in round 1 scored −")
    race.advance_to_event(5000, ending=True)
    race.step()
    assert np.isfinite(search_report(race.watched).scores).sum(1).tolist() == [16, 1]
    assert dict(narrate(race))["Search"] == "Policy 2 of 16 in round 2 has a discounted return of 0 so far."

    saved, resumed = race.watched.saved_arrays(), Run(race.watched.condition, watched=True)
    assert not resumed.load(lambda name, most_bytes: saved.get(name))
    for run in (race.watched, resumed):
        run.advance(10_000)
    assert np.array_equal(resumed.q, race.watched.q)
