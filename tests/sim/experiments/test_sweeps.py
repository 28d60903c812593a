import numpy as np
import pytest

from reloclab import InputError, Schedule, load_experiment, save_experiment
from reloclab.experiments.sweeps import format_value, parse_values
from studies import TROUBLE, small_experiment

METHODS = [{"name": "Baseline"}, TROUBLE, {"name": "Bored", "when": "bored"}]


def test_a_setting_applies_to_the_methods_that_have_it():
    arms = small_experiment(methods=METHODS, sweep={"phi": [10, 25], "cost": np.array([0, 1.5])}).arms()
    assert [(arm.label, arm.reference) for arm in arms] == [
        ("Baseline (c = 0)", None),
        ("Baseline (c = 1.5)", 0),
        ("In Trouble (c = 0)", 0),
        ("In Trouble (c = 1.5)", 1),
        ("Bored (φ = 10, c = 0)", 0),
        ("Bored (φ = 10, c = 1.5)", 1),
        ("Bored (φ = 25, c = 0)", 0),
        ("Bored (φ = 25, c = 1.5)", 1),
    ]
    assert (arms[5].condition.method.when.phi, arms[5].condition.effective_cost) == (10, 1.5)


def test_learner_domain_and_kinds_can_be_swept_and_saved(tmp_path):
    schedule = Schedule(start=1, end=0.1, decay=0.01)
    sweep = {"phi": [3], "when": ["Bored"], "alpha": [schedule], "slip": ["sideways"], "clip_rho": [False]}
    save_experiment(small_experiment(sweep=sweep | {"reading": ["fitted"]}), tmp_path / "e.toml")
    condition = load_experiment(tmp_path / "e.toml").arms()[1].condition
    assert (condition.method.when.phi, condition.method.switches) == (3, (True, True, False))
    assert (condition.effective_learner.alpha, condition.domain.rules.slip) == (schedule, "sideways")


def test_a_method_can_be_added_to_a_saved_experiment_by_hand(tmp_path):
    own_learner = {"name": "[method]", "learner": {"alpha": {"start": 1, "end": 0.1, "decay": 0.5}}}
    for methods in (METHODS[:1], [*METHODS, own_learner]):
        experiment = small_experiment(methods=methods, sweep={"cost": [0, 1]})
        save_experiment(experiment, tmp_path / "e.toml")
        with (tmp_path / "e.toml").open("a") as file:
            file.write('\n[[method]]\nname = "Added"\n')
        *kept, added = load_experiment(tmp_path / "e.toml").methods
        assert [method.to_table() for method in kept] == [method.to_table() for method in experiment.methods]
        assert added.name == "Added"


@pytest.mark.parametrize("experiment", ["room-25", "paper-bicycle"])
def test_everything_on_offer_can_be_swept(experiment):
    experiment = load_experiment(experiment)
    for name, setting in experiment.sweepable().items():
        values = parse_values(format_value(-50 if setting.current is None else setting.current))
        assert any(name in arm.settings for arm in experiment.changed(sweep={name: values}).arms())


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"muu": [1]}, 'Did you mean "mu"'),
        ({"phi": [1]}, 'no method has a setting "phi"'),
        ({"mu": 0.1}, "must be a list"),
        ({"mu": []}, "from 1 to"),
        ({"mu": [0.1, 2]}, "less than or equal to 1"),
        ({"cost": [1, 1.0]}, "listed twice"),
        ({"cost": [1e6]}, "below steps"),
        ({"alpha": [float("nan")]}, "alpha"),
        ({"mu": np.linspace(0, 1, 50), "nu": range(50)}, "limit of 2,000"),
    ],
)
def test_bad_sweeps_are_explained(sweep, message):
    with pytest.raises(InputError, match=f"^sweep: .*{message}"):
        small_experiment(sweep=sweep).arms()


def test_lists_as_people_type_them():
    for text in ("0.5, 1, -2", "0.5,1,-2", "[.5 1 −2]", "5e-1; 1; -2;", "0.5 , 1,  -2,"):
        assert parse_values(text) == (0.5, 1, -2)
    assert parse_values("0,1 0,2") == parse_values("0,1;0,2") == (0.1, 0.2)
    assert parse_values("Literal, true") == ("literal", True)
    assert parse_values("0.1, {start = 1, end = 0, decay = 0.5}") == (0.1, {"start": 1, "end": 0, "decay": 0.5})
    for unclear in ("0,5", "250.000", "1..3", "1e999"):
        with pytest.raises(InputError):
            parse_values(unclear)
