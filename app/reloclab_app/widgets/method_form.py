"""The form for one method, and the menu of algorithms."""

import inspect
from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from reloclab.engine.method import Method
from reloclab.experiments.experiment import Experiment
from reloclab.learning import LEARNERS, override_learner
from reloclab.learning.learner import Learner
from reloclab.relocation.readings import Switches
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.where import TARGETS
from reloclab_app.model.methods import algorithms
from reloclab_app.widgets.forms import Check, ChoiceForm, Form, LearnerForm, SettingsForm
from reloclab_app.widgets.labels import tooltip
from reloclab_app.widgets.section import Section


def list_algorithms(menu: QMenu, experiment: Experiment, chosen: Callable[[Method], object]) -> None:
    """Add an entry for each algorithm to the menu."""
    menu.setToolTipsVisible(True)
    for methods in algorithms(experiment):
        menu.addSeparator()
        for method in methods:
            kind = type(method.when) if method.relocates else LEARNERS.find(method.learner["kind"])
            action = menu.addAction(method.name.replace("&", "&&"), partial(chosen, method))
            action.setToolTip(tooltip(inspect.getdoc(kind) or ""))


class MethodForm(Form[Method]):
    """Given the experiment's learner, it also lets the method choose another, or other settings for it."""

    def __init__(
        self, method: Method, learner: Learner | None = None, without: Collection[str] = (), check: Check | None = None
    ) -> None:
        super().__init__(method, check)
        self._learner = learner
        self._when = ChoiceForm(TRIGGERS, method.when, "When", title="Relocate")
        self._when.edited.connect(lambda when: self._change(when=when))
        self._where = ChoiceForm(TARGETS, method.where, "Where", title="Where to")
        self._where.edited.connect(lambda where: self._change(where=where))
        self._name = SettingsForm(method, ["name"], without)
        self._rest = SettingsForm(method, without=["name", *without])
        for form in (self._name, self._rest):
            form.edited.connect(lambda changed: self.propose(lambda: changed))

        more = QVBoxLayout(content := QWidget())
        more.setContentsMargins(0, 0, 0, 0)
        self._own = LearnerForm(learner, settings_in=more) if learner else None
        if self._own:
            self._own.edited.connect(self._override)
        more.addWidget(self._rest)
        self.more = Section("More for this method", content, expanded=False)
        for widget in (self._name, self._own, self._when, self._where, self.more):
            if widget:
                self.add(widget)
        self.refresh()

    def show_method(self, method: Method, learner: Learner) -> None:
        """Both at once, since one method's own settings may not fit another experiment's learner."""
        if (method, learner) != (self.value, self._learner):
            self.value, self._learner = method, learner
            self.problem.hide()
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
        if self._learner and self._own:
            self._own.set_value(override_learner(self._learner, method.learner))

    def _change(self, **changes: object) -> None:
        self.propose(lambda: self.value.changed(**changes))

    def _override(self, learner: Learner) -> None:
        """Keep only what differs, so that the rest goes on following the experiment's learner."""
        assert self._learner
        inherited = override_learner(self._learner, {"kind": learner.kind}).model_dump()
        changes = {key: value for key, value in learner.model_dump().items() if value != inherited[key]}
        self._change(learner={"kind": learner.kind} | changes)
