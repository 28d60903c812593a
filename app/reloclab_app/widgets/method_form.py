"""The form for one method."""

from collections.abc import Collection

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from reloclab.engine.method import Method
from reloclab.learning import override_learner
from reloclab.learning.learner import Learner
from reloclab.relocation.readings import Switches
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.where import TARGETS
from reloclab_app.widgets.forms import Check, ChoiceForm, Form, LearnerForm, SettingsForm
from reloclab_app.widgets.section import Section


class MethodForm(Form[Method]):
    """Given the experiment's learner, it also lets the method have a learner of its own."""

    def __init__(
        self, method: Method, learner: Learner | None = None, without: Collection[str] = (), check: Check | None = None
    ) -> None:
        super().__init__(method, check)
        self._learner = learner
        self._when = ChoiceForm(TRIGGERS, method.when, "When")
        self._when.edited.connect(lambda when: self._change(when=when))
        self._where = ChoiceForm(TARGETS, method.where, "Where")
        self._where.edited.connect(lambda where: self._change(where=where))
        self._name = SettingsForm(method, ["name"], without)
        self._rest = SettingsForm(method, without=["name", *without])
        for form in (self._name, self._rest):
            form.edited.connect(lambda changed: self.propose(lambda: changed))

        more = QVBoxLayout(content := QWidget())
        more.setContentsMargins(0, 0, 0, 0)
        more.addWidget(self._rest)
        self._own = QCheckBox("Its own learner")
        self._own.setObjectName("own_learner")
        self._own.setToolTip("Give this method other learner settings than the rest")
        self._own_form = LearnerForm(learner) if learner else None
        if self._own_form:
            self._own.clicked.connect(self._toggle_own_learner)
            self._own_form.edited.connect(self._override)
            more.addWidget(self._own)
        self.more = Section("More", content, expanded=False)
        for widget in (self._name, self._when, self._where, self.more, self._own_form):
            if widget:
                self.add(widget)
        self.refresh()

    def set_learner(self, learner: Learner) -> None:
        """Follow a change to the experiment's learner."""
        self._learner = learner
        self.refresh()

    def refresh(self) -> None:
        method = self.value
        self._name.set_value(method)
        self._rest.set_value(method)
        self._when.set_value(method.when)
        self._where.set_value(method.where)
        self._where.setVisible(method.relocates)
        for name in self._rest.rows.keys() & {"reading", *Switches._fields}:
            self._rest.rows[name].setVisible(method.relocates)
        self.more.header.setText(f"More ({method.reading_name} reading)" if method.relocates else "More")
        if self._learner and self._own_form:
            self._own.setChecked(bool(method.learner))
            self._own_form.setVisible(bool(method.learner))
            self._own_form.set_value(override_learner(self._learner, method.learner))

    def _change(self, **changes: object) -> None:
        self.propose(lambda: self.value.changed(**changes))

    def _toggle_own_learner(self) -> None:
        assert self._learner
        self._change(learner={} if self.value.learner else {"kind": self._learner.kind})

    def _override(self, learner: Learner) -> None:
        """Keep only what differs, so that the rest goes on following the experiment's learner."""
        assert self._learner
        inherited = override_learner(self._learner, {"kind": learner.kind}).to_table()
        changes = {key: value for key, value in learner.to_table().items() if value != inherited[key]}
        self._change(learner={"kind": learner.kind} | changes)
