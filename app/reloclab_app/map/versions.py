"""The bar under the editor, for the versions that a world has from given steps on."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QTabBar

from reloclab_app.model.lab import Lab
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.widgets.number import NumberBox
from reloclab_app.widgets.small import Elided, button_for, one_line

_STEPS_AN_EPISODE = 20
"""A rough length, only to suggest a step where the budget is in episodes."""


class VersionBar(QFrame):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.setObjectName("versions")
        self.setProperty("role", "panel")
        self._lab = lab
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Versions of the world")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.step = NumberBox(whole=True, lowest=1)
        self.step.setAccessibleName("The step from which this version holds")
        self._from, self._hint = one_line("From step", "muted"), Elided(role="muted")
        tip = "Draw the world as it will be from a later step of every run"
        self.add = make_action(self, "Add a ti&med change", self._add, "clock-plus-outline", tip=tip)
        self.add.setObjectName("add_change")
        self.remove = make_action(self, "Remo&ve this change", lab.remove_version, "clock-remove-outline")
        self.flip = make_action(self, "Show the ne&xt version", self._flip, "", "Ctrl+T")
        self.entries: list[QAction] = [self.add, self.remove, self.flip]
        self._of_a_change = [self._from, self.step, button_for(self.remove)]
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 2, 8, 2)
        for widget in (self.tabs, *self._of_a_change, button_for(self.add)):
            row.addWidget(widget)
        row.addWidget(self._hint, 1)
        self.tabs.currentChanged.connect(lab.show_version)
        self.step.entered.connect(self._move)
        lab.changed.connect(self._refresh)
        self._refresh()

    def _add(self) -> None:
        """Halfway through what is left of the budget."""
        experiment, last = self._lab.experiment, self._lab.starts[-1]
        budget = experiment.steps or _STEPS_AN_EPISODE * (experiment.episodes or 0)
        with reporting(self):
            self._lab.add_version(max((last + budget) // 2, last + 1))

    def _move(self) -> None:
        with reporting(self):
            self._lab.move_version(int(self.step.value() or 0))
        self._refresh()

    def _flip(self) -> None:
        self._lab.show_version((self._lab.version + 1) % len(self._lab.starts))

    def _refresh(self) -> None:
        lab, starts = self._lab, self._lab.starts
        titles = ["At the start", *(f"From {step:,}" for step in starts[1:])]
        self.tabs.blockSignals(True)
        if titles != [self.tabs.tabText(index) for index in range(self.tabs.count())]:
            while self.tabs.count():
                self.tabs.removeTab(0)
            for title in titles:
                self.tabs.addTab(title)
        self.tabs.setCurrentIndex(lab.version)
        self.tabs.blockSignals(False)
        self.tabs.setVisible(len(starts) > 1)
        self.flip.setEnabled(len(starts) > 1)
        self.remove.setEnabled(lab.version > 0)
        for widget in self._of_a_change:
            widget.setVisible(lab.version > 0)
        self.step.set_value(starts[lab.version])
        too_late = lab.experiment.steps and starts[lab.version] >= lab.experiment.steps
        self._hint.setText("The budget ends before this step." if too_late else "")
