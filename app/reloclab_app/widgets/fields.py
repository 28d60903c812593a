"""The input for one setting, chosen from its type."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from reloclab.settings import LARGEST_NUMBER
from reloclab_app.widgets.number import NumberBox

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Input(NamedTuple):
    widget: QWidget
    read: Callable[[], object]
    write: Callable[[Any], object]
    """Sets the value without emitting `edited`."""
    edited: SignalInstance


class Chooser(QComboBox):
    """A drop-down list of values by their titles."""

    def __init__(self, options: Mapping[str, object]) -> None:
        super().__init__()
        self._values = list(options.values())
        self.addItems(list(options))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)

    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def set_value(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def options_of(annotation: Any) -> Iterator[Any]:
    """The plain types, and the Literals, that an annotation allows."""
    if get_origin(annotation) in (None, Literal):
        yield annotation
    else:
        for argument in get_args(annotation):
            yield from options_of(argument)


def bounds_of(field: FieldInfo) -> dict[str, float]:
    """The limits that were set on the field, or on a member of its union."""
    limits = [limit for part in (field, *options_of(field.annotation)) for limit in getattr(part, "metadata", ())]
    return {name: getattr(limit, name) for limit in limits for name in _BOUNDS if hasattr(limit, name)}


def symbol_of(field: FieldInfo) -> str:
    return str(field.json_schema_extra.get("symbol", "")) if isinstance(field.json_schema_extra, dict) else ""


def describe(field: FieldInfo) -> str:
    """The setting's meaning and range, in plain words."""
    bounds = [
        f"{_BOUNDS[name]} {limit:,.10g}" for name, limit in bounds_of(field).items() if abs(limit) < LARGEST_NUMBER
    ]
    return f"{field.description or ''}\n{' and '.join(bounds).capitalize()}{'.' if bounds else ''}".strip()


def make_input(field: FieldInfo) -> Input | None:
    """None for a type that has no simple input."""
    options = list(options_of(field.annotation))
    optional = type(None) in options
    words = [word for option in options if get_origin(option) is Literal for word in get_args(option)]
    if words or (bool in options and optional):
        titles = {str(word).replace("_", " ").capitalize(): word for word in words} or {"Yes": True, "No": False}
        chooser = Chooser(({"Default": None} if optional else {}) | titles)
        return Input(chooser, chooser.value, chooser.set_value, chooser.activated)
    if bool in options:
        box = QCheckBox()
        return Input(box, box.isChecked, box.setChecked, box.clicked)
    if float in options or int in options:
        bounds = bounds_of(field)
        lowest, highest = bounds.get("ge", -math.inf), bounds.get("le", math.inf)
        number = NumberBox(float not in options, lowest, highest, "not set" if optional else "")
        return Input(number, number.value, number.set_value, number.entered)
    if str in options:
        line = QLineEdit()
        return Input(line, lambda: line.text() or (None if optional else ""), line.setText, line.editingFinished)
    return None
