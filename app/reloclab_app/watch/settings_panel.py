"""The settings that can change in mid-run."""

from reloclab.engine.method import Method
from reloclab_app.watch.session import Session
from reloclab_app.widgets.forms import Form, LearnerForm, SettingsForm
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.method_form import MethodForm
from reloclab_app.widgets.section import Section, SidePanel


class SettingsPanel(SidePanel):
    def __init__(self, session: Session) -> None:
        self._session = session
        experiment = session.experiment
        self.method = MethodForm(
            self._watched(), experiment.learner, ["name"], lambda method: session.check(methods=self._with(method))
        )
        self.learner = LearnerForm(experiment.learner, lambda learner: session.check(learner=learner))
        self.cost = SettingsForm(experiment, ["cost"], check=lambda edited: session.check(cost=edited.cost))
        self.learner.add(self.cost)
        note = label("A change applies at once and is marked on the curve. Study shares these settings.", "muted")
        self._method_section = Section("", self.method)
        super().__init__(self._method_section, Section("Shared settings", self.learner), note)
        self.setObjectName("watch_settings")
        self.method.edited.connect(lambda method: session.edit(methods=self._with(method)))
        self.learner.edited.connect(lambda learner: session.edit(learner=learner))
        self.cost.edited.connect(lambda edited: session.edit(cost=edited.cost))
        session.changed.connect(self._refresh)
        session.restarted.connect(self._clear_problems)
        self._refresh()

    def _clear_problems(self) -> None:
        for form in self.findChildren(Form):
            form.problem.hide()

    def _watched(self) -> Method:
        return next(method for method in self._session.experiment.methods if method.name == self._session.chosen[0])

    def _with(self, edited: Method) -> list[Method]:
        return [edited if method.name == edited.name else method for method in self._session.experiment.methods]

    def _refresh(self) -> None:
        experiment, method = self._session.experiment, self._watched()
        self._method_section.header.setText(method.name[:30].replace("&", "&&"))
        self.method.show_method(method, experiment.learner)
        self.cost.setVisible(any(each.relocates for each in experiment.methods) or experiment.cost > 0)
        self.learner.set_value(experiment.learner)
        self.cost.set_value(experiment)
