"""Updates that can be checked by hand. γ is ½ in the corridor, and α is ½ unless a test says otherwise."""

import math
from collections import Counter

import numpy as np
import pytest

from reloclab import GridWorld, InputError, Method, QLearning, Run, Testing
from reloclab.engine.condition import Condition
from reloclab.experiments.experimentfile import format_experiment, load_experiment
from reloclab.learning import LEARNERS, override_learner
from reloclab.streams import stream_key
from stepping import CORRIDOR, DOWN, KEY, LEFT, RIGHT, UP, move

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")
KEYS = [stream_key(KEY, count) for count in range(40)]


def build(kind, ahead=(0, 0, 0, 0), **settings):
    """`ahead` is what the actions in state 1 are worth."""
    learner = LEARNERS[kind].parse(settings)
    values = learner.build_values(CORRIDOR)
    for action, value in enumerate(ahead):
        values.add(1, action, float(value))
    return values, learner.build_rule(CORRIDOR)


def test_sarsa_learns_from_the_action_that_it_then_takes():
    seen = {}
    for key in KEYS:
        values, rule = build("sarsa", ahead=(0, 8, 16, 24))
        rule.learn(values, move(0, RIGHT, 2.0, 1), 0.5, 1.0, key)
        seen[rule.act(values, 1, 0.0, 0)] = values.q[0, RIGHT]
        rule.interrupt()
        assert rule.act(values, 1, 0.0, 0) == 3
    assert seen == {0: 1, 1: 3, 2: 5, 3: 7}


def test_expected_sarsa_weighs_the_next_actions_by_their_chances():
    values, rule = build("expected_sarsa", ahead=(0, 8, 16, 24))
    rule.learn(values, move(0, RIGHT, 2.0, 1), 0.5, 0.5, KEY)
    assert values.q[0, RIGHT] == (2 + (0 / 8 + 8 / 8 + 16 / 8 + 24 * 5 / 8) / 2) / 2


@pytest.mark.parametrize("offset", [0, 1e6])
def test_softmax_chooses_in_proportion_to_the_exponential(offset):
    ahead = [offset + 2 * math.log(weight) for weight in (1, 2, 3, 4)]
    values, rule = build("expected_sarsa", ahead, temperature=2)
    picks = Counter(rule.act(values, 1, 1.0, int((index + 0.5) * 2**32 / 100)) for index in range(100))
    assert picks == {0: 10, 1: 20, 2: 30, 3: 40}
    rule.learn(values, move(0, RIGHT, 0.0, 1), 1.0, 1.0, KEY)
    assert values.q[0, RIGHT] == pytest.approx(np.dot(ahead, [0.1, 0.2, 0.3, 0.4]) / 2, abs=1e-6)


def test_double_q_picks_with_one_table_and_values_with_the_other():
    heads, tails = np.uint64(0), np.uint64(1)
    values, rule = build("double_q")
    # In state 1, Q₁ comes to be (8, 2, 0, 0) and Q₂ (4, 16, 0, 0).
    for coin, action, reward in [(heads, UP, 8.0), (heads, RIGHT, 2.0), (tails, UP, 4.0), (tails, RIGHT, 16.0)]:
        rule.learn(values, move(1, action, reward, 5, terminal=True), 1.0, 0.0, coin)
    assert values.q[1].tolist() == [6, 9, 0, 0]
    rule.learn(values, move(0, RIGHT, 0.0, 1), 1.0, 0.0, heads)
    rule.learn(values, move(2, LEFT, 0.0, 1), 1.0, 0.0, tails)
    assert [rule.in_table(side, values, 0, RIGHT) for side in (1, -1)] == [4 / 2, 0]
    assert [rule.in_table(side, values, 2, LEFT) for side in (1, -1)] == [0, 2 / 2]


def test_double_q_breaks_ties_at_random():
    values, rule = build("double_q")
    rule.learn(values, move(1, LEFT, 8.0, 5, terminal=True), 1.0, 0.0, np.uint64(1))
    seen = set()
    for key in KEYS:
        rule.learn(values, move(0, RIGHT, 0.0, 1), 1.0, 0.0, key & ~np.uint64(1))
        seen.add(rule.in_table(1, values, 0, RIGHT))
    assert seen == {0, 4}


def test_a_share_epsilon_of_the_actions_is_random():
    values, rule = build("q_learning", ahead=(0, 0, 0, 1))
    picks = Counter(rule.act(values, 1, 0.4, int(stream_key(KEY, count)) % 2**32) for count in range(2000))
    assert [picks[action] / 2000 for action in range(4)] == pytest.approx([0.1, 0.1, 0.1, 0.7], abs=0.03)


def episode(values, rule, moves, alpha=0.5):
    before = values.q.copy()
    for each in moves:
        rule.learn(values, each, alpha, 0.0, KEY)
    assert np.array_equal(values.q, before)
    updates = rule.finish(values)
    rule.interrupt()
    return updates


def test_monte_carlo_uses_the_return_after_each_first_visit():
    values, rule = build("monte_carlo")
    there, back = move(3, RIGHT, 1.0, 4), move(4, LEFT, 2.0, 3)
    assert episode(values, rule, [there, back, there, move(4, RIGHT, 32.0, 5, terminal=True)]) == 2
    assert values.q[3, RIGHT] == (1 + 2 / 2 + 1 / 4 + 32 / 8) / 2
    assert values.q[4].tolist() == [0, 32 / 2, 0, (2 + 1 / 2 + 32 / 4) / 2]


def test_monte_carlo_can_average_its_returns_and_bootstraps_only_when_cut():
    values, rule = build("monte_carlo", ahead=(0, 0, 0, 8), alpha={"visits": 1})
    for reward in (4.0, 8.0, 24.0):
        episode(values, rule, [move(0, UP, 0.0, 0)] * 2 + [move(0, RIGHT, reward, 1, terminal=True)])
    episode(values, rule, [move(0, DOWN, 1.0, 1)])
    assert values.q[0].tolist() == [12 / 4, 12, 1 + 8 / 2, 0]


def test_dyna_q_plus_pays_for_time_untried_and_remembers_only_the_last_outcome():
    values, rule = build("dyna_q_plus", planning=0, kappa=2)
    for each in [move(2, RIGHT, -9.0, 2), move(2, RIGHT, 1.0, 5, terminal=True), *[move(2, UP, 0.0, 5, True)] * 8]:
        rule.learn(values, each, 1.0, 0.0, KEY)
    assert rule._replace(planning=200).learn(values, move(2, UP, 0.0, 5, terminal=True), 1.0, 0.0, KEY) == 200
    # Right was last tried 9 steps ago. Down and left stay put for 2√11 each time, which γ = ½ doubles.
    assert values.q[2].tolist() == pytest.approx([0, 1 + 2 * 3, 4 * math.sqrt(11), 4 * math.sqrt(11)])


@pytest.mark.parametrize(
    "kind",
    ["q_learning", "count_based", "sarsa", "expected_sarsa", "double_q", "dyna_q_plus", "dyna_q", "sarsa_lambda"],
)
def test_values_start_where_asked_and_an_ending_has_no_future(kind):
    values, rule = build(kind, initial_value=8, **({"planning": 0} if "dyna" in kind else {}))
    rule.learn(values, move(0, RIGHT, 2.0, 1, terminal=True), 1.0 if kind == "double_q" else 0.5, 0.1, KEY)
    assert values.q[0].tolist() == [8, 5, 8, 8]


@pytest.mark.parametrize(
    ("kind", "array", "field", "wrong"),
    [
        ("sarsa", "upcoming", "action", 4),
        ("monte_carlo", "stretches", "pair", 99),
        ("monte_carlo", "episode", "length", 2),
        ("dyna_q_plus", "outcomes", "next", 99),
        ("dyna_q_plus", "outcomes", "step", 99),
        ("dyna_q_plus", "counts", "visited", 99),
    ],
)
def test_a_rule_notices_impossible_saved_arrays(kind, array, field, wrong):
    values, rule = build(kind)
    rule.learn(values, move(0, RIGHT, 2.0, 1), 0.5, 0.1, KEY)
    assert rule.is_sound(values)
    getattr(rule, array)[field] = wrong
    assert not rule.is_sound(values)


def test_new_settings_follow_a_change_of_kind_and_leave_old_files_as_they_were():
    assert QLearning().to_table() == {"kind": "q_learning", "alpha": 0.7, "epsilon": 0.1}
    sarsa = override_learner(QLearning(initial_value=-5, temperature=2), {"kind": "sarsa"})
    assert sarsa.model_dump(exclude_unset=True) == {"initial_value": -5, "temperature": 2}
    assert override_learner(sarsa, {"kind": "count_based"}).initial_value == -5


def test_monte_carlo_says_why_it_cannot_relocate():
    with pytest.raises(InputError, match="whole episodes"):
        Condition(CORRIDOR, Method(when="bored", learner={"kind": "monte_carlo"}), 10)


@pytest.mark.parametrize(
    "settings",
    [
        {"when": "bored", "learner": {"kind": "sarsa"}},
        {"when": "bored", "learner": {"kind": "expected_sarsa", "temperature": 0.3}},
        {"when": "bored", "learner": {"kind": "double_q"}},
        {"when": "bored", "learner": {"kind": "dyna_q_plus"}},
        {"learner": {"kind": "monte_carlo", "epsilon": 0.2, "alpha": 0.02}},
    ],
    ids=lambda settings: settings["learner"]["kind"],
)
def test_each_finds_the_shortest_path(settings):
    world, test = GridWorld.from_text("S..#.\n.#...\n...#A", slip_probability=0), Testing(measure="negative_steps")
    run = Run(Condition(world, Method(**settings), 20_000, QLearning(alpha=0.2), test=test, episode_limit=100))
    run.advance()
    assert run.curve["performance"][-1] == -6
    assert (run.relocations > 100) == ("when" in settings)


@pytest.mark.parametrize("learner", [{"initial_value": 1}, {"temperature": 1}, {"kind": "sarsa"}, {}])
def test_a_file_has_format_2_only_for_a_learner_that_is_new(learner):
    experiment = load_experiment("paper-maze").changed(learner={"alpha": 0.7, "epsilon": 0.1} | learner)
    assert format_experiment(experiment).startswith(f"format = {2 if learner else 1}\n")
