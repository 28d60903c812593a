"""The list of methods, above the form of the selected one."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QListWidgetItem, QMenu, QVBoxLayout, QWidget

from reloclab.engine.method import Method
from reloclab_app.model.lab import Lab
from reloclab_app.model.methods import adding
from reloclab_app.study.controls import tool_button
from reloclab_app.study.swatch import swatch
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.widgets.labels import tooltip
from reloclab_app.widgets.method_form import MethodForm, list_algorithms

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

        self._algorithms = QMenu(self)
        self._algorithms.aboutToShow.connect(self._list_algorithms)
        self.add = tool_button("Add", "plus", "Add a method", menu=self._algorithms, labelled=True)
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

    def _list_algorithms(self) -> None:
        self._algorithms.clear()
        list_algorithms(self._algorithms, self._lab.experiment, self._append)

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
        self.form.show_method(self._selected, self._lab.experiment.learner)
        self.promote.setEnabled(self._row > 0)
        self.remove.setEnabled(self.list.count() > 1)

    def _set(self, methods: Sequence[Method], selected: int) -> None:
        with reporting(self):
            self._lab.change("Change the methods", methods=methods)
            self.list.setCurrentRow(selected)

    def _append(self, method: Method) -> None:
        with reporting(self):
            self._lab.change("Add a method", **adding(self._lab.experiment, method))
            self.list.setCurrentRow(self.list.count() - 1)

    def _copy(self) -> None:
        self._append(self._selected)

    def _rename(self) -> None:
        name = self.form.field("name")
        assert isinstance(name, QLineEdit)
        name.setFocus()
        name.selectAll()

    def _promote(self) -> None:
        self._set((self._selected, *self._replacing()), 0)

    def _remove(self) -> None:
        self._set(self._replacing(), min(self._row, self.list.count() - 2))
