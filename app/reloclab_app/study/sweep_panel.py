"""A list of values for each swept setting."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QVBoxLayout, QWidget

from reloclab.errors import InputError
from reloclab.experiments.sweeps import Sweepable, format_value, parse_values, sweepable
from reloclab_app.model.lab import Lab
from reloclab_app.study.controls import tool_button
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.labels import label

HOW_TO_LIST = "List the values, such as 10, 15, 25."


class SweepPanel(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.lines: dict[str, QLineEdit] = {}
        self._rows: dict[str, QWidget] = {}
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_settings)
        tip = "Try a list of values for a setting. Two or more settings make a grid."
        self.add = tool_button("Sweep a setting", "plus", tip, menu=self._menu, labelled=True)
        self.add.setObjectName("add_sweep")
        self.problem = label(role="error")
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(4)
        self._column.addWidget(self.add)
        self._column.addWidget(self.problem)
        lab.changed.connect(self._refresh)
        self._refresh()

    def _settings(self) -> dict[str, Sweepable]:
        with suppress(InputError):
            return sweepable(self._lab.experiment)
        return {}

    def _refresh(self) -> None:
        sweep = self._lab.experiment.sweep
        self.problem.hide()
        for name in self._rows.keys() - sweep.keys():
            self.lines.pop(name).blockSignals(True)
            self._rows[name].hide()
            self._rows.pop(name).deleteLater()
        for name, values in sweep.items():
            if name not in self._rows:
                self._add_row(name)
            self.lines[name].setText(", ".join(map(format_value, values)))

    def _add_row(self, name: str) -> None:
        setting = self._settings().get(name)
        title, tip = (_title(setting), f"{setting.description}\n{HOW_TO_LIST}") if setting else (name, HOW_TO_LIST)
        line = self.lines[name] = QLineEdit()
        line.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 17)
        line.editingFinished.connect(partial(self._typed, name))
        remove = tool_button(f"Stop sweeping {name}", "close", "Stop sweeping this", partial(self._set, name, None))
        holder = self._rows[name] = row(title, tip, line)
        layout = holder.layout()
        assert isinstance(layout, QHBoxLayout)
        layout.setStretch(0, 3)
        layout.addWidget(remove)
        self._column.addWidget(holder)
        self._column.addWidget(self.problem)
        QWidget.setTabOrder(self.add, line)
        QWidget.setTabOrder(line, remove)

    def _list_settings(self) -> None:
        self._menu.clear()
        owner = "method"
        for name, setting in self._settings().items():
            if setting.owner != owner:
                owner = setting.owner
                self._menu.addSeparator()
            if name not in self._rows:
                self._menu.addAction(make_action(self._menu, _title(setting), partial(self._start, name, setting)))
        if self._menu.isEmpty():
            self._menu.addAction("The experiment must be able to run first").setEnabled(False)

    def _start(self, name: str, setting: Sweepable) -> None:
        first_values = setting.choices or (setting.current or 0,)
        if self._set(name, first_values) or self._set(name, (setting.current,)):
            self.lines[name].setFocus()
            self.lines[name].selectAll()

    def _typed(self, name: str) -> None:
        if self.lines[name].isModified():
            self.lines[name].setModified(False)
            self._set(name, self.lines[name].text())

    def _set(self, name: str, values: str | tuple[Any, ...] | None) -> bool:
        """A refused list is explained, and the last good one comes back."""
        try:
            listed = parse_values(values) if isinstance(values, str) else values
            sweep = self._lab.experiment.sweep | {name: listed}
            self._lab.change("Change the sweep", sweep={key: each for key, each in sweep.items() if each})
        except InputError as error:
            self._refresh()
            self.problem.setText(str(error))
            self.problem.show()
            return False
        return True


def _title(setting: Sweepable) -> str:
    return f"{setting.title} ({setting.symbol})" if setting.symbol else setting.title
