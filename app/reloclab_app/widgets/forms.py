"""Forms that follow from the settings models, so a new setting or kind needs no code here."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QToolButton, QVBoxLayout, QWidget

from reloclab.errors import InputError
from reloclab.learning import LEARNERS, override_learner
from reloclab.learning.learner import Learner
from reloclab.learning.schedules import LearningRate, Schedule, Visits, compile_rate
from reloclab.settings import Choice, Description, Settings, describe
from reloclab_app.widgets import theme
from reloclab_app.widgets.fields import Chooser, Input, explain, make_input
from reloclab_app.widgets.labels import label, show_text, tooltip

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
        self.column.addWidget(self.problem)
        self.column.addStretch()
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
        self.column.insertWidget(self.column.count() - 2, widget)

    def propose(self, make: Callable[[], Value]) -> None:
        before = self.value
        try:
            value = make()
            if self._check:
                self._check(value)
        except InputError as error:
            show_text(self.problem, str(error))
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
        self.last_edit: dict[str, object] = {}
        self._inputs: dict[str, Input] = {}
        self._rates: dict[str, _RateShapes] = {}
        described = describe(type(settings))
        for name in described if only is None else only:
            if name not in without and described[name].title and (entry := make_input(described[name])):
                self._add_row(described[name], entry)
        self.refresh()

    def refresh(self) -> None:
        for name, entry in self._inputs.items():
            value, used = getattr(self.value, name), name not in getattr(self.value, "unused_settings", ())
            if not used or self.rows[name].property("unused"):
                self.rows[name].setVisible(used)
                self.rows[name].setProperty("unused", not used)
            if name in self._rates:
                self._rates[name].show_rate(value if used else 0.0)
                entry.widget.setEnabled(not isinstance(value, Settings))
                value = _first_rate(value)
            entry.write(value)

    def _add_row(self, setting: Description, entry: Input) -> None:
        name = setting.name
        entry.widget.setObjectName(name)
        entry.edited.connect(lambda: self._change(name, entry.read))
        self._inputs[name] = entry
        if Schedule not in setting.types:
            self.rows[name] = row(setting.label, explain(setting), entry.widget)
            self.add(self.rows[name])
            return
        shapes = self._rates[name] = _RateShapes(setting, lambda rate: self._change(name, lambda: rate))
        self.rows[name] = row(setting.label, explain(setting), entry.widget, shapes)
        for widget in (self.rows[name], *shapes.forms.values()):
            self.add(widget)

    def _change(self, name: str, read: Callable[[], object]) -> None:
        def edit() -> Value:
            self.last_edit = {name: read()}
            return self.value.changed(**self.last_edit)

        self.propose(edit)


class _RateShapes(QToolButton):
    """Chooses how a rate changes, and holds a form for each way."""

    def __init__(self, setting: Description, chosen: Callable[[LearningRate], None]) -> None:
        super().__init__()
        self._rate: LearningRate = 0.0
        self._chosen = chosen
        self.setObjectName(f"{setting.name}_decays")
        self.setAccessibleName(f"How the {setting.title.lower()} changes")
        self.setToolTip("Keep it constant, or let it fall")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(menu := QMenu(self))
        self.forms: dict[type, SettingsForm[Any]] = {}
        self._actions: dict[type, QAction] = {}
        for shape, (title, from_rate) in _RATE_SHAPES.items():
            if shape in setting.types:
                self._actions[shape] = action = menu.addAction(title)
                action.setCheckable(True)
                action.triggered.connect(partial(self._choose, shape))
                if isinstance(example := from_rate(1.0), Settings):
                    self.forms[shape] = form = SettingsForm(example)
                    form.column.setContentsMargins(14, 0, 0, 0)
                    form.edited.connect(chosen)

    def show_rate(self, rate: LearningRate) -> None:
        self._rate = rate
        self.setIcon(theme.icon("trending-down", "accent" if isinstance(rate, Settings) else "muted"))
        for shape, action in self._actions.items():
            action.setChecked(isinstance(rate, shape))
        for shape, form in self.forms.items():
            form.setVisible(isinstance(rate, shape))
            if isinstance(rate, shape):
                form.set_value(rate)

    def _choose(self, shape: type, *_: object) -> None:
        kept = isinstance(self._rate, shape)
        self._chosen(self._rate if kept else _RATE_SHAPES[shape][1](_first_rate(self._rate)))


_RATE_SHAPES: dict[type, tuple[str, Callable[[float], LearningRate]]] = {
    float: ("Constant", float),
    Schedule: ("Falls with each episode", lambda rate: Schedule(start=rate, end=round(rate / 10, 12), decay=0.01)),
    Visits: ("Falls with each visit to a state and action", lambda _: Visits(visits=50)),
}


def _first_rate(rate: LearningRate) -> float:
    return compile_rate(rate).start


class ChoiceForm(Form[Kind]):
    """A list of the registered kinds, above the settings of the chosen one, unless those go first in `settings_in`."""

    def __init__(
        self,
        registry: Mapping[str, type[Kind]],
        choice: Kind,
        name: str,
        check: Check | None = None,
        title: str = "",
        settings_in: QVBoxLayout | None = None,
    ) -> None:
        super().__init__(choice, check)
        self._settings_in = settings_in
        self.kinds = Chooser({kind.title: kind for kind in registry.values()})
        self.kinds.setObjectName(name.lower())
        self.kinds.setProperty("wide", True)
        for index, kind in enumerate(registry.values()):
            self.kinds.setItemData(index, tooltip(inspect.getdoc(kind) or ""), Qt.ItemDataRole.ToolTipRole)
        self.kinds.activated.connect(lambda: self.propose(lambda: self.switched(self.kinds.value())))
        self.add(row(title or name, "", self.kinds))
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
        if self._settings_in is None:
            self.add(self._settings)
        else:
            self._settings_in.insertWidget(0, self._settings)
        self._settings.setVisible(bool(self._settings.rows))
        # A new widget would otherwise come last in the window's Tab order.
        previous: QWidget = self.kinds
        for widget in self._settings.findChildren(QWidget):
            focusable = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
            if focusable and widget.window() is self.window():
                QWidget.setTabOrder(previous, widget)
                previous = widget


class LearnerForm(ChoiceForm[Learner]):
    def __init__(self, learner: Learner, check: Check | None = None, settings_in: QVBoxLayout | None = None) -> None:
        super().__init__(LEARNERS, learner, "Learner", check, settings_in=settings_in)

    def switched(self, kind: type[Learner]) -> Learner:
        return override_learner(self.value, {"kind": kind.kind})
