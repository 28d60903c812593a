"""The input for one setting, chosen from its type."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from reloclab.numbers import format_number
from reloclab.settings import LARGEST_NUMBER, Description
from reloclab_app.widgets.number import NumberBox

_WIDEST_LIST = 600
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Input(NamedTuple):
    widget: QWidget
    read: Callable[[], object]
    write: Callable[[Any], object]
    """Sets the value without emitting `edited`."""
    edited: SignalInstance


class DropDown(QComboBox):
    """The box has room for so many letters, whatever it holds, and its list is as wide as the longest entry."""

    def __init__(self, letters: int) -> None:
        super().__init__(maxVisibleItems=30)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, _WIDEST_LIST))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Chooser(DropDown):
    """A list of values by their titles."""

    def __init__(self, options: Mapping[str, object]) -> None:
        super().__init__(letters=6)
        self.set_options(options)

    def set_options(self, options: Mapping[str, object]) -> None:
        self._values = list(options.values())
        self.clear()
        self.addItems(list(options))

    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def set_value(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value))


def explain(setting: Description) -> str:
    """The setting's meaning and range, in plain words."""
    limits = {name: limit for name, limit in setting.bounds.items() if abs(limit) < LARGEST_NUMBER}
    bounds = [f"{_BOUNDS[name]} {format_number(limit, 10)}" for name, limit in limits.items()]
    return f"{setting.meaning}\n{' and '.join(bounds).capitalize()}{'.' if bounds else ''}".strip()


def make_input(setting: Description) -> Input | None:
    """None for a type that has no simple input."""
    options, words, bounds = setting.types, setting.words, setting.bounds
    optional = type(None) in options
    if words or (bool in options and optional):
        titles = {str(word).replace("_", " ").capitalize(): word for word in words} or {"Yes": True, "No": False}
        chooser = Chooser(({"Default": None} if optional else {}) | titles)
        return Input(chooser, chooser.value, chooser.set_value, chooser.activated)
    if bool in options:
        box = QCheckBox()
        return Input(box, box.isChecked, box.setChecked, box.clicked)
    if float in options or int in options:
        lowest, highest = bounds.get("ge", -math.inf), bounds.get("le", math.inf)
        number = NumberBox(float not in options, lowest, highest, "not set" if optional else "")
        return Input(number, number.value, number.set_value, number.entered)
    if str in options:
        line = QLineEdit()
        return Input(line, lambda: line.text() or (None if optional else ""), line.setText, line.editingFinished)
    return None
