import tomllib

import pytest
import tomli_w

from reloclab import GridWorld, InputError, InTrouble, Method, QLearning, SarsaLambda, Schedule
from reloclab.engine.condition import Condition
from reloclab.learning import LEARNERS, override_learner


def test_a_learner_given_to_a_method_replaces_only_what_it_sets():
    method = Method(learner=QLearning(alpha=Schedule(start=1, end=0, decay=0.5)))
    learner = Condition(GridWorld.from_text("SA"), method, 10, SarsaLambda(alpha=0.9, epsilon=0.4)).effective_learner
    assert learner == QLearning(alpha=Schedule(start=1, end=0, decay=0.5), epsilon=0.4)
    assert Method.parse(method.to_table()) == method


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "Baseline"),
        ({"name": "Mine", "when": "bored"}, "Mine"),
        ({"when": "bored", "phi": 25}, "Bored"),
        ({"learner": QLearning(alpha=0.3)}, "Q-learning (α = 0.3)"),
        ({"learner": QLearning(), "when": InTrouble()}, "Q-learning + In Trouble"),
        ({"when": InTrouble(nu=0.5), "where": "start", "cost": 2}, "In Trouble + The start (ν = 0.5, c = 2)"),
    ],
)
def test_an_unnamed_method_is_named_after_its_settings(settings, name):
    assert Method(**settings).name == name


def test_the_shared_learner_completes_a_name():
    assert Method(when="bored").automatic_name(SarsaLambda()) == "SARSA(λ) + Bored"


def test_a_subclass_is_not_taken_for_the_learner_whose_kind_it_inherits():
    class Mine(QLearning):
        pass

    with pytest.raises(InputError, match="Mine needs a kind of its own"):
        Method.parse({"learner": Mine()})


def test_an_unknown_learner_is_refused():
    with pytest.raises(InputError, match='learner: unknown choice "q_lerning"'):
        Method.parse({"learner": {"kind": "q_lerning"}})


@pytest.mark.parametrize("kind", LEARNERS.values())
def test_every_learner_survives_a_file(kind):
    table = tomllib.loads(tomli_w.dumps(kind().to_table()))
    assert override_learner(QLearning(), table) == kind()
