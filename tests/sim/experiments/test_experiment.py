import pickle
import tomllib

import pytest

from reloclab import Bicycle, Experiment, GridWorld, InputError, QLearning, Testing, load_experiment, save_experiment
from reloclab.experiments.experimentfile import format_experiment, parse_experiment
from reloclab.experiments.proposal import propose_experiment
from reloclab_resources import built_in
from studies import small_experiment

SMALL, LARGE = (
    GridWorld.from_text("S.A"),
    GridWorld.from_text("S" + "." * 39 + ("\n" + "." * 40) * 38 + "\n" + "A" * 40),
)
CHANGING = """
steps = 300
[domain]
tiles = "S#A\\n..."
slip_probability = 0.0
[[change]]
at = 100
tiles = "S.A\\n..."
[[change]]
at = 200
step_reward = -2
"""


def parsed(text):
    return parse_experiment(tomllib.loads(text))


def test_what_is_unset_comes_from_the_world_and_follows_it():
    experiment = Experiment(domain=SMALL, learner=QLearning(epsilon=0.3), test=Testing(episodes=7))
    for world in (SMALL, LARGE, Bicycle()):
        moved, suggestion = experiment.changed(domain=world), world.suggestion()
        assert (moved.steps, moved.test.every, moved.test.max_steps) == suggestion[2:5]
        assert moved.learner.to_table()["alpha"] == suggestion.alpha
        assert (moved.learner.epsilon, moved.test.episodes) == (0.3, 7)
        assert "epsilon" not in moved.picked


def test_a_value_once_set_is_the_users():
    picked = Experiment(domain=SMALL)
    assert picked.changed(steps=picked.steps).changed(domain=LARGE).steps == picked.steps
    assert "steps" not in picked.changed(steps=picked.steps).picked
    assert picked.changed(learner=picked.learner.changed(alpha=0.25)).changed(domain=Bicycle()).learner.alpha == 0.25
    assert picked.changed(steps=4_000_000).test.every == 20_000
    assert picked.changed(steps=77).changed(steps=None).steps == picked.steps


def test_picks_are_recorded_and_an_edit_by_hand_wins():
    text = format_experiment(Experiment(domain=SMALL))
    assert parsed(text).changed(domain=LARGE).steps == LARGE.suggestion().steps
    assert parsed(text).picked == Experiment(domain=SMALL).picked
    edited = parsed(text.replace(f"steps = {SMALL.suggestion().steps}\n", "steps = 1234\n", 1))
    assert edited.changed(domain=LARGE).steps == 1234


def test_a_stated_budget_keeps_the_papers_tests():
    experiment = Experiment(domain=LARGE, steps=5000)
    assert (experiment.test, experiment.episode_limit) == (Testing(), None)


def test_a_budget_in_episodes_takes_the_place_of_steps():
    experiment = load_experiment("room-25").changed(methods=[{"name": "Q"}], episodes=1000)
    assert (experiment.steps, experiment.conditions()[0].checkpoint_count) == (None, 200)
    assert parsed(format_experiment(experiment)).episodes == 1000
    with pytest.raises(InputError, match="not both"):
        experiment.changed(steps=10, episodes=10)


@pytest.mark.parametrize("name", [name for name in built_in("experiments") if name.startswith("paper-")])
def test_the_papers_experiments_state_its_values_and_keep_the_first_format(name):
    experiment = load_experiment(name)
    assert not experiment.picked
    assert format_experiment(experiment).startswith("format = 1\n")
    assert experiment.as_picked().changed(domain=SMALL, test={}).steps == SMALL.suggestion().steps


@pytest.mark.parametrize(
    "new",
    [
        {"episode_limit": 5},
        {"changes": [(5, SMALL)]},
        {"worlds": ["room-25"]},
        {"tune": {"alpha": [0.1, 1]}},
        {"sweep": {"alpha": [{"visits": 5}]}},
        {"methods": [{"name": "V", "learner": {"alpha": {"visits": 5}}}]},
        {"learner": {}},
    ],
)
def test_anything_new_raises_the_format_and_reopens(new, tmp_path):
    experiment = small_experiment(domain=SMALL).changed(**new)
    save_experiment(experiment, tmp_path / "e.toml")
    assert (text := (tmp_path / "e.toml").read_text()).startswith("format = 2\n")
    assert format_experiment(load_experiment(tmp_path / "e.toml")) == text
    assert format_experiment(pickle.loads(pickle.dumps(experiment))) == text


def test_changes_add_up_and_follow_a_sweep():
    experiment = parsed(format_experiment(parsed(CHANGING))).changed(sweep={"slip_probability": [0.5]})
    last = experiment.conditions()[0].changes[1]
    assert last == (200, GridWorld.from_text("S.A\n...", slip_probability=0.5, step_reward=-2))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("at = 200", "at = 50", "change 2: at: must be later"),
        ("at = 200", "", "change 2: at: is missing"),
        ("step_reward", "step_rewrad", 'change 2: .*Did you mean "step_reward"'),
        ('"S.A\\n..."', '"S.A"', "change"),
        ('tiles = "S#A\\n..."', 'map = "/etc/passwd"', "must be inside this file"),
        ("steps = 300", 'worlds = ["../m.toml"]', "must be inside this file"),
    ],
)
def test_bad_changes_and_outside_files_are_explained(old, new, message):
    with pytest.raises(InputError, match=message):
        parsed(CHANGING.replace(old, new))


def test_worlds_share_the_domains_rules_but_never_its_tiles_and_each_picks_for_itself():
    text = 'worlds = ["room-25", "maze-50", "room-25"]\n[domain]\ntiles = "SA"\nslip_probability = 0.05'
    arms = parsed(format_experiment(parsed(text))).arms()
    assert [arm.label for arm in arms] == ["room-25: Baseline", "maze-50: Baseline", "room-25 (2): Baseline"]
    for arm, width in zip(arms, (25, 50, 25), strict=True):
        world = arm.condition.domain
        assert (world.width, world.rules.slip_probability) == (width, 0.05)
        assert arm.condition.steps == world.suggestion().steps


def test_too_many_large_worlds_are_refused_before_they_are_made():
    with pytest.raises(InputError, match="has room for 31 worlds"):
        small_experiment(worlds=[{"generate": "empty_room", "width": 1024, "height": 1024, "count": 1000}])


def test_a_budget_written_as_text_gets_the_same_tests():
    assert small_experiment(steps=None, episodes="1,200", test={}).test.every == 6


def test_a_learner_may_be_given_by_its_kind_alone():
    assert small_experiment(learner="sarsa") == small_experiment(learner={"kind": "sarsa"})


def test_a_constructor_explains_bad_settings_as_a_file_does():
    with pytest.raises(InputError, match=r"^test\.every: must be greater than or equal to 1, not 0$"):
        Experiment(domain=SMALL, test={"every": 0})


def test_conditions_follow_the_sweep():
    conditions = small_experiment(sweep={"mu": [0.2, 0.3]}).conditions()
    assert [one.method.name for one in conditions] == ["Baseline", "In Trouble (μ = 0.2)", "In Trouble (μ = 0.3)"]
    assert conditions[2].method.when.mu == 0.3


def test_a_proposal_keeps_what_works_in_the_new_world():
    like = small_experiment(runs=3, sweep={"slip_probability": [0, 0.5]})
    assert propose_experiment(LARGE, like).sweep == like.sweep
    riding = propose_experiment(Bicycle(), like)
    assert (riding.runs, riding.sweep, riding.steps) == (3, {}, Bicycle().suggestion().steps)
    assert not propose_experiment(SMALL).methods[0].relocates


def test_a_proposal_ends_with_the_learner_that_the_world_suggests():
    def learners(world):
        return [condition.effective_learner.kind for condition in propose_experiment(world).conditions()]

    assert learners(SMALL) == 3 * ["q_learning"]
    assert learners(Bicycle()) == 3 * ["q_learning"] + ["cross_entropy"]
