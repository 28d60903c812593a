"""The rows above the stage: who is racing, on which seed, and with which values of the lab's choosing."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QHBoxLayout, QVBoxLayout

from reloclab.engine.condition import Condition
from reloclab.engine.method import Method
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.watching.race import setting_text
from reloclab_app.model.methods import algorithms
from reloclab_app.watch.controls import Controls
from reloclab_app.watch.session import Session
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.widgets.fields import DropDown
from reloclab_app.widgets.labels import label, show_text, tooltip
from reloclab_app.widgets.number import NumberBox
from reloclab_app.widgets.small import Elided, button_for, dot, one_line

_NOBODY = "nobody"
_ROOM_FOR_WORDS = 135
"""In a heading that is narrower than so many letters, the buttons show only their icons."""


class Heading(QFrame):
    def __init__(self, session: Session, controls: Controls) -> None:
        super().__init__()
        self.setObjectName("race")
        self.setProperty("role", "panel")
        self._session = session
        self._listed: object = None
        self._offers: dict[str, Method] = {}
        self.watched = self._chooser("method", "The algorithm to watch")
        self.rival = self._chooser("rival", "The algorithm that it races, step for step")
        self.note, self.picked, self.warning = Elided(role="muted"), label(role="muted"), label(role="error")
        self.picked.setObjectName("picked")
        self.picked.setToolTip("Where you have set no value, the lab picks one that learns this world")
        tip = "One run can be luck. Run these settings many times, in Study"
        self.study = make_action(self, "Make it a s&tudy", self._start_study, "chart-line", tip=tip)
        self.study.setObjectName("make_study")
        tip = "This run has settings of its own. Go back to those that Map and Study show"
        self.back = make_action(self, "Back to the open e&xperiment", session.return_to_lab, "arrow-left", tip=tip)
        self._back_button = button_for(self.back)
        self.seed = NumberBox(whole=True, lowest=0)
        self.seed.setObjectName("seed")
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip("The same seed gives the same run")
        self.seed.entered.connect(self._enter_seed)
        self._buttons = [button_for(action) for action in (self.study, controls.replay, controls.new_seed)]
        for button in self._buttons:
            button.setMinimumWidth(28)

        race, facts, rows = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.watched, one_line("against", "muted"), self.rival, self._buttons[0]):
            race.addWidget(widget)
        race.addWidget(self.note, 1)
        for item in (one_line("Seed", "muted"), self.seed, *self._buttons[1:]):
            race.addWidget(item)
        race.setSpacing(6)
        facts.addWidget(self.picked, 1)
        facts.addWidget(self.warning, 1)
        facts.addWidget(self._back_button, 0, Qt.AlignmentFlag.AlignRight)
        rows.setContentsMargins(10, 5, 8, 5)
        rows.setSpacing(2)
        rows.addLayout(race)
        rows.addLayout(facts)
        session.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy = self.width() > _ROOM_FOR_WORDS * self.fontMetrics().averageCharWidth()
        style = Qt.ToolButtonStyle
        for button in self._buttons:
            button.setToolButtonStyle(style.ToolButtonTextBesideIcon if roomy else style.ToolButtonIconOnly)

    def _chooser(self, name: str, tip: str) -> QComboBox:
        chooser = DropDown(letters=16)
        chooser.setObjectName(name)
        chooser.setAccessibleName(tip)
        chooser.setToolTip(tip)
        chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        chooser.setMinimumWidth(120)
        chooser.activated.connect(self._choose)
        return chooser

    def _refresh(self) -> None:
        session, experiment = self._session, self._session.experiment
        listing = (
            experiment.methods,
            experiment.learner.kind,
            experiment.domain.kind,
            session.chosen[0],
            session.colours,
        )
        if listing != self._listed:
            self._listed = listing
            self._list_methods()
        self.watched.setCurrentIndex(self.watched.findData(session.chosen[0]))
        self.rival.setCurrentIndex(self.rival.findData([*session.chosen, ""][1]))
        self.note.setText(session.origin or ("one run each" if len(session.chosen) > 1 else "one run"))
        self.note.setToolTip(tooltip(self.note.text()))
        for line, text in ((self.picked, _picked(experiment, session.conditions)), (self.warning, session.warning)):
            show_text(line, text)
        self.back.setVisible(session.guest is not None)
        self._back_button.setVisible(session.guest is not None)
        self.seed.set_value(session.seed)

    def _list_methods(self) -> None:
        """The experiment's own, and then every other algorithm by its name."""
        session = self._session
        own = [method.name for method in session.experiment.methods]
        groups = [[each for each in group if each.name not in own] for group in algorithms(session.experiment)]
        self._offers = {method.name: method for group in groups for method in group}
        for chooser in (self.watched, self.rival):
            chooser.clear()
            for name in own:
                if chooser is self.watched or name != session.chosen[0]:
                    chooser.addItem(QIcon(dot(session.colour_of(name))), name, name)
            if chooser is self.rival:
                chooser.addItem(_NOBODY, "")
            for group in filter(None, groups):
                chooser.insertSeparator(chooser.count())
                for method in group:
                    chooser.addItem(method.name, method.name)

    def _choose(self) -> None:
        watched, rival, before = self.watched.currentData(), self.rival.currentData(), self._session.chosen
        names = [watched, before[0] if rival == watched else rival] if rival else [watched]
        if names != before:
            with reporting(self):
                self._session.choose([self._offers.get(name, name) for name in names])
            self._refresh()

    def _start_study(self) -> None:
        with reporting(self):
            if self._session.hand_to_study():
                self._session.lab.show("study")
                if run := self.window().findChild(QAction, "run_study"):
                    run.trigger()

    def _enter_seed(self) -> None:
        with reporting(self):
            self._session.reseed(self.seed.value())
        self.seed.set_value(self._session.seed)


def _picked(experiment: Experiment, conditions: Sequence[Condition]) -> str:
    """Those of the picked values that the watched methods use."""
    learner, limit = experiment.learner, experiment.episode_limit
    words = {
        "alpha": f"α = {setting_text(learner.alpha)}",
        "epsilon": f"ε = {setting_text(learner.epsilon)}",
        "steps": f"{experiment.budget:,} steps",
        "episode_limit": f"episodes of at most {limit:,} steps" if limit else "",
    }
    own = [{*each.method.learner, *each.effective_learner.unused_settings} for each in conditions]
    unused = set(words).intersection(*own)
    picked = [text for name, text in words.items() if text and name in experiment.picked.keys() - unused]
    return f"Picked for this world: {', '.join(picked)}" if picked else ""
