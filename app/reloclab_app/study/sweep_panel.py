"""A list of values for each swept or tuned setting."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QVBoxLayout, QWidget

from reloclab.errors import InputError
from reloclab.experiments.experiment import Tuning
from reloclab.experiments.sweeps import Sweep, Sweepable, format_value, parse_values
from reloclab_app.model.lab import Lab
from reloclab_app.study.controls import tool_button
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.labels import label, show_text

HOW_TO_LIST = "List the values, such as 10, 15, 25."


class SweepPanel(QWidget):
    verb, verbing = "Sweep", "sweeping"
    tip = "Try a list of values for a setting. Two or more settings make a grid."

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self.lines: dict[str, QLineEdit] = {}
        self._rows: dict[str, QWidget] = {}
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_settings)
        self.add = tool_button(f"{self.verb} a setting", "plus", self.tip, menu=self._menu, labelled=True)
        self.add.setObjectName(f"add_{self.verb.lower()}")
        self.problem = label(role="error")
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(4)
        self._column.addWidget(self.add)
        self._column.addWidget(self.problem)
        lab.changed.connect(self._refresh)
        self._refresh()

    @property
    def _lists(self) -> Sweep:
        return self._lab.experiment.sweep

    def _store(self, lists: Sweep) -> None:
        self._lab.change("Change the sweep", sweep=lists)

    def _settings(self) -> dict[str, Sweepable]:
        with suppress(InputError):
            return self._lab.experiment.sweepable()
        return {}

    def _refresh(self) -> None:
        sweep = self._lists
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
        title, tip = (setting.label, f"{setting.description}\n{HOW_TO_LIST}") if setting else (name, HOW_TO_LIST)
        line = self.lines[name] = QLineEdit()
        line.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 17)
        line.editingFinished.connect(partial(self._typed, name))
        remove = tool_button(
            f"Stop {self.verbing} {name}", "close", f"Stop {self.verbing} this", partial(self._set, name, None)
        )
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
                self._menu.addAction(make_action(self._menu, setting.label, partial(self._start, name, setting)))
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
            whole = type(getattr(self._settings().get(name), "current", None)) is int
            listed = parse_values(values, whole) if isinstance(values, str) else values
            sweep = self._lists | {name: listed}
            self._store({key: each for key, each in sweep.items() if each})
        except InputError as error:
            self._refresh()
            show_text(self.problem, str(error))
            return False
        return True


class TunePanel(SweepPanel):
    verb, verbing = "Tune", "tuning"
    tip = "Each method, the first too, tries every combination on seeds of its own. Its best is then run afresh."

    @property
    def _lists(self) -> Sweep:
        return self._lab.experiment.tune.lists if self._lab.experiment.tune else {}

    def _store(self, lists: Sweep) -> None:
        tune = Tuning.parse(dict(self._lab.experiment.tune or {}) | {"lists": lists}) if lists else None
        if tune:
            self._lab.experiment.changed(tune=tune).search_arms()
        self._lab.change("Change the tuning", tune=tune)

    def _settings(self) -> dict[str, Sweepable]:
        """The world's own settings are the same for every method."""
        return {name: setting for name, setting in super()._settings().items() if setting.owner != "domain"}
