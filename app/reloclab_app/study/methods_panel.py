"""The list of methods, above the form of the selected one."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QListWidgetItem, QMenu, QVBoxLayout, QWidget

from reloclab.engine.method import Method
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.when.trigger import Trigger
from reloclab_app.model.lab import Lab
from reloclab_app.study.controls import tool_button
from reloclab_app.study.swatch import swatch
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.widgets.labels import tooltip
from reloclab_app.widgets.method_form import MethodForm

MOST_ROWS = 7


class MethodsPanel(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab, experiment = lab, lab.experiment
        self.list = QListWidget()
        self.list.setObjectName("methods")
        self.list.setAccessibleName("Methods")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(16, 16))
        self.list.currentRowChanged.connect(self._show_selected)
        self.list.activated.connect(self._rename)

        kinds = QMenu(self)
        for trigger in TRIGGERS.values():
            kinds.addAction(make_action(kinds, trigger.title, partial(self._add, trigger)))
        self.add = tool_button("Add", "plus", "Add a method", menu=kinds, labelled=True)
        self.copy = tool_button("Copy method", "content-copy", "Copy the method", self._copy)
        self.rename = tool_button("Rename method", "rename-box", "Rename the method", self._rename)
        tip = "Put the method first, so that the others are compared with it"
        self.promote = tool_button("Make reference", "arrow-collapse-up", tip, self._promote)
        self.remove = tool_button("Remove method", "trash-can-outline", "Remove the method", self._remove)
        buttons = QHBoxLayout()
        buttons.setSpacing(2)
        for button in (self.add, self.copy, self.rename, self.promote, self.remove):
            buttons.addWidget(button)
        buttons.insertStretch(1)

        self.form = MethodForm(experiment.methods[0], experiment.learner, check=self._check)
        self.form.edited.connect(lambda method: lab.change("Change the methods", methods=self._replacing(method)))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.list)
        column.addLayout(buttons)
        column.addWidget(self.form)
        lab.changed.connect(self._refresh)
        self._refresh()

    @property
    def _row(self) -> int:
        return max(self.list.currentRow(), 0)

    @property
    def _selected(self) -> Method:
        return self._lab.experiment.methods[self._row]

    def _replacing(self, *methods: Method) -> Sequence[Method]:
        """The methods, with these in place of the selected one."""
        present = self._lab.experiment.methods
        return (*present[: self._row], *methods, *present[self._row + 1 :])

    def _free_name(self, wanted: str) -> str:
        taken = {method.name for method in self._lab.experiment.methods}
        names = (f"{wanted[:190]} {number}" if number > 1 else wanted for number in count(1))
        return next(name for name in names if name not in taken)

    def _check(self, method: Method) -> None:
        self._lab.checked(methods=self._replacing(method))

    def _refresh(self) -> None:
        experiment, row, row_height = self._lab.experiment, self._row, self.fontMetrics().height() + 7
        with QSignalBlocker(self.list):
            while self.list.count() > len(experiment.methods):
                self.list.takeItem(self.list.count() - 1)
            for number, method in enumerate(experiment.methods):
                item = self.list.item(number) or QListWidgetItem(self.list)
                item.setText(method.name)
                item.setToolTip(tooltip(method.name + ("" if number else "\nThe others are compared with this one.")))
                item.setSizeHint(QSize(0, row_height))
                # In a sweep, each combination of values has a colour of its own.
                item.setIcon(QIcon() if experiment.sweep else swatch(number))
            self.list.setCurrentRow(min(row, self.list.count() - 1))
        self.list.setFixedHeight(min(max(self.list.count(), 3), MOST_ROWS) * row_height + 8)
        self._show_selected()

    def _show_selected(self) -> None:
        # The old method's own learner settings may not fit the new learner, so they go first.
        if self.form.value != self._selected:
            self.form.set_value(self._selected.changed(learner={}))
        self.form.set_learner(self._lab.experiment.learner)
        self.form.set_value(self._selected)
        self.promote.setEnabled(self._row > 0)
        self.remove.setEnabled(self.list.count() > 1)

    def _set(self, methods: Sequence[Method], selected: int) -> None:
        with reporting(self):
            self._lab.change("Change the methods", methods=methods)
            self.list.setCurrentRow(selected)

    def _append(self, method: Method) -> None:
        self._set((*self._lab.experiment.methods, method), self.list.count())

    def _add(self, trigger: type[Trigger]) -> None:
        method = Method(name="Baseline", when=trigger())
        self._append(method.changed(name=self._free_name(trigger.title if method.relocates else method.name)))

    def _copy(self) -> None:
        self._append(self._selected.changed(name=self._free_name(self._selected.name)))

    def _rename(self) -> None:
        name = self.form.field("name")
        assert isinstance(name, QLineEdit)
        name.setFocus()
        name.selectAll()

    def _promote(self) -> None:
        self._set((self._selected, *self._replacing()), 0)

    def _remove(self) -> None:
        self._set(self._replacing(), min(self._row, self.list.count() - 2))
