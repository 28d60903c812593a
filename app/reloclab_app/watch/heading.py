"""The rows above the stage: who is racing on which seed, and what is going on."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QComboBox, QFrame, QHBoxLayout, QProgressBar, QSizePolicy, QWidget

from reloclab.engine.method import Method
from reloclab_app.watch.controls import Controls
from reloclab_app.watch.session import Session
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import ask, reporting
from reloclab_app.widgets.labels import label, tooltip
from reloclab_app.widgets.number import NumberBox
from reloclab_app.widgets.small import button_for, dot, one_line


def method_title(method: Method) -> str:
    return f"{method.name} ({method.reading_name} reading)" if method.relocates else method.name


class Heading(QFrame):
    def __init__(self, session: Session, controls: Controls) -> None:
        super().__init__()
        self.setObjectName("race")
        self.setProperty("role", "panel")
        self._session = session
        self.watched = self._chooser("method", "The method to watch")
        self.rival = self._chooser("rival", "The method that it races, on the same charged clock")
        self._against, self.note = one_line("against", "muted"), one_line(role="muted")
        tip = "One run can be luck. Run these settings many times, in Study"
        self.study = make_action(self, "Make it a s&tudy", self._start_study, "chart-line", tip=tip)
        self.study.setObjectName("make_study")
        self.seed = NumberBox(whole=True, lowest=0)
        self.seed.setObjectName("seed")
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip("The same seed gives the same run")
        self.seed.entered.connect(self._enter_seed)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 5, 8, 5)
        for widget in (self.watched, self._against, self.rival, self.note, button_for(self.study)):
            layout.addWidget(widget)
        layout.addStretch()
        for item in (one_line("Seed", "muted"), self.seed, button_for(controls.replay), button_for(controls.new_seed)):
            layout.addWidget(item)
        session.changed.connect(self._refresh)

    def _chooser(self, name: str, tip: str) -> QComboBox:
        chooser = QComboBox()
        chooser.setObjectName(name)
        chooser.setAccessibleName(tip)
        chooser.setToolTip(tip)
        chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        chooser.setMinimumWidth(120)
        chooser.setMaximumWidth(340)
        chooser.activated.connect(self._choose)
        return chooser

    def _refresh(self) -> None:
        session = self._session
        racing, methods = len(session.chosen) > 1, session.experiment.methods
        for chooser in (self.watched, self.rival):
            chooser.clear()
            for method in methods:
                if chooser is self.watched or method.name != session.chosen[0]:
                    chooser.addItem(QIcon(dot(session.colour_of(method.name))), method_title(method), method.name)
        self.rival.addItem("nobody", "")
        self.watched.setCurrentIndex(self.watched.findData(session.chosen[0]))
        self.rival.setCurrentIndex(self.rival.findData(session.chosen[1] if racing else ""))
        for widget in (self._against, self.rival):
            widget.setVisible(len(methods) > 1)
        self.note.setText(" · ".join(filter(None, ["one run each" if racing else "one run", session.origin])))
        self.seed.set_value(session.experiment.seed)

    def _choose(self) -> None:
        watched, rival, before = self.watched.currentData(), self.rival.currentData(), self._session.chosen
        names = [watched, before[0] if rival == watched else rival] if rival else [watched]
        if names != before:
            self._session.choose(names)

    def _start_study(self) -> None:
        question = "Study has other methods or settings than this race. Replace them?"
        if self._session.would_overwrite_study and ask(self, question, ["Replace", "Cancel"]) == "Cancel":
            return
        if self._session.hand_to_study() and (run := self.window().findChild(QAction, "run_study")):
            run.trigger()

    def _enter_seed(self) -> None:
        with reporting(self):
            self._session.reseed(self.seed.value())
        self.seed.set_value(self._session.experiment.seed)


class Notice(QWidget):
    """A sentence on what is going on, with a busy bar or an offer beside it."""

    def __init__(self, offer: QAction) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = label(role="heading")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.busy = QProgressBar(maximum=0, textVisible=False)
        self.busy.setAccessibleName("Busy")
        self.busy.setFixedSize(56, 8)
        self.offer = button_for(offer)
        self.offer.setProperty("role", "primary")
        offer.setIcon(theme.icon("fast-forward", "on_accent"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 0, 8, 0)
        layout.addWidget(self.busy)
        layout.addWidget(self.text, 1)
        layout.addWidget(self.offer)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        return QSize(300, 2 * self.fontMetrics().lineSpacing() + 6)

    def say(self, text: str, busy: bool, offering: bool) -> None:
        if text != self.text.text():
            self.text.setText(text)
            self.text.setToolTip(tooltip(text))
        self.busy.setVisible(busy)
        self.offer.setVisible(offering)
