"""Forms that follow from the settings models, so a new setting or kind needs no code here."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Generic, TypeVar

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QVBoxLayout, QWidget

from reloclab.errors import InputError
from reloclab.learning import LEARNERS, override_learner
from reloclab.learning.learner import Learner
from reloclab.learning.schedules import Schedule
from reloclab.settings import Choice, Settings
from reloclab_app.widgets import theme
from reloclab_app.widgets.fields import Chooser, Input, describe, make_input, options_of, symbol_of
from reloclab_app.widgets.labels import label, tooltip

Value = TypeVar("Value", bound=Settings)
Kind = TypeVar("Kind", bound=Choice)
Check = Callable[[Any], object]
"""Raises `InputError` for a value that is valid in itself but does not fit its surroundings."""


class Form(QWidget, Generic[Value]):
    """Edits an immutable value. A refused entry is explained, and the last valid value comes back."""

    edited = Signal(object)

    def __init__(self, value: Value, check: Check | None = None) -> None:
        super().__init__()
        self.value = value
        self._check = check
        self.problem = label(role="error")
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(5)
        self.column.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.column.addWidget(self.problem)
        self.problem.hide()

    def set_value(self, value: Value) -> None:
        """Show a value without emitting `edited`."""
        if value != self.value:
            self.value = value
            self.problem.hide()
            self.refresh()

    def field(self, name: str) -> QWidget:
        """The input of a setting."""
        widget = self.findChild(QWidget, name)
        if widget is None:
            raise KeyError(name)
        return widget

    def refresh(self) -> None:
        raise NotImplementedError

    def add(self, widget: QWidget) -> None:
        self.column.insertWidget(self.column.count() - 1, widget)

    def propose(self, make: Callable[[], Value]) -> None:
        before = self.value
        try:
            value = make()
            if self._check:
                self._check(value)
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self.value = value
            self.problem.hide()
        self.refresh()
        if self.value != before:
            self.edited.emit(self.value)


def row(title: str, tip: str, widget: QWidget, *extras: QWidget) -> QWidget:
    """A labelled input. Inputs line up on the right, across nested forms too."""
    holder = QWidget()
    holder.setToolTip(tooltip(tip))
    widget.setAccessibleName(title)
    widget.setAccessibleDescription(tip)
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    layout.addWidget(label(title), 1)
    for extra in extras:
        layout.addWidget(extra)
    wide = isinstance(widget, QLineEdit) or widget.property("wide")
    if not wide:
        widget.setFixedWidth(widget.fontMetrics().horizontalAdvance("0") * 10 + 36)
    layout.addWidget(widget, 3 if wide else 0)
    return holder


class SettingsForm(Form[Value]):
    """A row for each titled setting of a simple type, or for those named in `only`."""

    def __init__(
        self,
        settings: Value,
        only: Collection[str] | None = None,
        without: Collection[str] = (),
        check: Check | None = None,
    ) -> None:
        super().__init__(settings, check)
        self.rows: dict[str, QWidget] = {}
        self._inputs: dict[str, Input] = {}
        self._schedules: dict[str, tuple[QToolButton, SettingsForm[Schedule]]] = {}
        fields = type(settings).model_fields
        for name in fields if only is None else only:
            if name not in without and fields[name].title and (entry := make_input(fields[name])):
                self._add_row(name, fields[name], entry)
        self.refresh()

    def refresh(self) -> None:
        for name, entry in self._inputs.items():
            value = getattr(self.value, name)
            if name in self._schedules:
                button, form = self._schedules[name]
                decays = isinstance(value, Schedule)
                button.setChecked(decays)
                form.setVisible(decays)
                entry.widget.setEnabled(not decays)
                if decays:
                    form.set_value(value)
                    value = value.start
            entry.write(value)

    def _add_row(self, name: str, field: FieldInfo, entry: Input) -> None:
        title = f"{field.title} ({symbol})" if (symbol := symbol_of(field)) else str(field.title)
        entry.widget.setObjectName(name)
        entry.edited.connect(lambda: self._change(name, entry.read))
        self._inputs[name] = entry
        if Schedule in options_of(field.annotation):
            button = QToolButton()
            button.setObjectName(f"{name}_decays")
            button.setIcon(theme.icon("trending-down"))
            button.setCheckable(True)
            button.setAccessibleName(f"{field.title} decays")
            button.setToolTip("Let it decay from episode to episode")
            button.clicked.connect(partial(self._toggle_schedule, name))
            form = SettingsForm(Schedule(start=1.0, end=0.1, decay=0.01))
            form.column.setContentsMargins(14, 0, 0, 0)
            form.edited.connect(lambda schedule: self._change(name, lambda: schedule))
            self._schedules[name] = button, form
        extras = self._schedules.get(name, ())
        self.rows[name] = row(title, describe(field), entry.widget, *extras[:1])
        for widget in (self.rows[name], *extras[1:]):
            self.add(widget)

    def _toggle_schedule(self, name: str, *_: object) -> None:
        rate = getattr(self.value, name)
        if isinstance(rate, Schedule):
            self._change(name, lambda: rate.start)
        else:
            self._change(name, lambda: Schedule(start=rate, end=round(rate / 10, 12), decay=0.01))

    def _change(self, name: str, read: Callable[[], object]) -> None:
        self.propose(lambda: self.value.changed(**{name: read()}))


class ChoiceForm(Form[Kind]):
    """A list of the registered kinds, above the settings of the chosen one."""

    def __init__(
        self, registry: Mapping[str, type[Kind]], choice: Kind, title: str, check: Check | None = None
    ) -> None:
        super().__init__(choice, check)
        self.kinds = Chooser({kind.title: kind for kind in registry.values()})
        self.kinds.setObjectName(title.lower())
        self.kinds.setProperty("wide", True)
        for index, kind in enumerate(registry.values()):
            self.kinds.setItemData(index, tooltip(inspect.getdoc(kind) or ""), Qt.ItemDataRole.ToolTipRole)
        self.kinds.activated.connect(lambda: self.propose(lambda: self.switched(self.kinds.value())))
        self.add(row(title, "", self.kinds))
        self._settings: SettingsForm[Kind] | None = None
        self.refresh()

    def switched(self, kind: type[Kind]) -> Kind:
        return self.value if kind is type(self.value) else kind()

    def refresh(self) -> None:
        self.kinds.set_value(type(self.value))
        self.kinds.setToolTip(self.kinds.currentData(Qt.ItemDataRole.ToolTipRole))
        if self._settings and type(self._settings.value) is type(self.value):
            self._settings.set_value(self.value)
            return
        if self._settings:
            self._settings.hide()
            self._settings.setParent(None)
            self._settings.deleteLater()
        self._settings = SettingsForm(self.value)
        self._settings.edited.connect(lambda choice: self.propose(lambda: choice))
        self.add(self._settings)
        self._settings.setVisible(bool(self._settings.rows))
        # A new widget would otherwise come last in the window's Tab order.
        previous: QWidget = self.kinds
        for widget in self._settings.findChildren(QWidget):
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
                QWidget.setTabOrder(previous, widget)
                previous = widget


class LearnerForm(ChoiceForm[Learner]):
    def __init__(self, learner: Learner, check: Check | None = None) -> None:
        super().__init__(LEARNERS, learner, "Learner", check)

    def switched(self, kind: type[Learner]) -> Learner:
        return override_learner(self.value, {"kind": kind.kind})
