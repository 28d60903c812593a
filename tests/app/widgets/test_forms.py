from typing import Literal

import pytest
from PySide6.QtWidgets import QLabel

from reloclab.domains.grid.rules import Rules
from reloclab.engine.method import Method
from reloclab.learning import LEARNERS
from reloclab.learning.q_learning import QLearning
from reloclab.learning.schedules import Schedule
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.when.trigger import Trigger
from reloclab.relocation.where import TARGETS
from reloclab.settings import setting
from reloclab_app.widgets.forms import LearnerForm, SettingsForm
from reloclab_app.widgets.method_form import MethodForm
from study_driving import choose


def test_each_sort_of_input_edits_its_setting(show, user):
    form = show(SettingsForm(Rules()))
    seen = []
    form.edited.connect(seen.append)
    user.enter(form.field("gamma"), "0.987654321")
    user.pick(form.field("slip"), "Sideways")
    user.click(form.field("memory"))
    user.enter(form.field("reward_floor"), "−50")
    assert form.value == Rules(gamma=0.987654321, slip="sideways", memory=False, reward_floor=-50)
    user.enter(form.field("reward_floor"), "")
    assert form.value.reward_floor is None
    assert len(seen) == 5


@pytest.mark.parametrize(("typed", "cause"), [("1.5", "equal to 1"), ("nan", "finite"), ("<b>", '"<b>" is not')])
def test_a_wrong_entry_is_explained_and_undone(show, user, qtbot, typed, cause):
    form = show(SettingsForm(Rules()))
    with qtbot.assertNotEmitted(form.edited):
        user.enter(form.field("gamma"), typed)
    assert form.problem.isVisible() and cause in form.problem.text()
    assert form.field("gamma").text() == "1"


def test_arrow_keys_step_within_the_range_and_the_wheel_does_nothing(show, user):
    form = show(SettingsForm(Rules()))
    user.press("Up", form.field("gamma"))
    user.press("Down", form.field("slip_probability"))
    user.wheel(form.field("step_reward"), 1)
    assert form.value == Rules(slip_probability=0.09)


def test_a_rate_can_decay(show, user):
    form = show(LearnerForm(QLearning()))
    choose(user, form.field("alpha_decays"), "with each episode")
    user.enter(form.field("decay"), "1e-3")
    assert form.value.alpha == Schedule(start=0.7, end=0.07, decay=0.001)
    choose(user, form.field("alpha_decays"), "Constant")
    assert form.value.alpha == 0.7


def test_a_new_kind_needs_no_window_code(show, user, monkeypatch):
    class Restless(Trigger):
        """Relocate on a whim."""

        kind = "restless"
        title = "Restless"
        period: int = setting(7, "Period", "Steps between whims.", "τ", ge=1, le=99)
        mood: Literal["calm", "very_wild"] = setting("calm", "Mood", "How it feels.")

    monkeypatch.setitem(TRIGGERS, "restless", Restless)
    form = show(MethodForm(Method(name="New")))
    user.pick(form.field("when"), "Restless")
    user.enter(form.field("period"), "12")
    user.pick(form.field("mood"), "Very wild")
    assert form.value.when == Restless(period=12, mood="very_wild")
    assert "Period (τ)" in [label.text() for label in form.findChildren(QLabel)]
    assert form.field("period").accessibleDescription() == "Steps between whims.\nAt least 1 and at most 99."


@pytest.mark.parametrize("kind", [*LEARNERS.values(), *TRIGGERS.values(), *TARGETS.values()])
def test_every_setting_of_every_kind_has_an_input(kind):
    assert SettingsForm(kind()).rows.keys() == kind.model_fields.keys()


def test_a_methods_own_learner_keeps_only_what_differs(show, user):
    form = show(MethodForm(Method(name="Bold"), QLearning()))
    user.click(form.more.header)
    user.enter(form.field("alpha"), "0.5")
    assert form.value.learner == {"kind": "q_learning", "alpha": 0.5}
    user.pick(form.field("learner"), "Dyna-Q")
    assert form.value.learner == {"kind": "dyna_q", "alpha": 0.5}


def test_a_check_can_refuse_a_value(show, user, lab):
    form = show(MethodForm(lab.experiment.methods[1], check=lab.experiment.condition))
    user.click(form.more.header)
    user.enter(form.field("cost"), "1e9")
    assert "below steps" in form.problem.text()
    assert form.value.cost is None and form.field("cost").text() == ""
