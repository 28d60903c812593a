"""A box for one number of any size."""

import math
import re

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox

from reloclab.errors import InputError

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def parse_number(text: str, whole: bool = False) -> float:
    """A number as people type it: 2e6, 2_000_000, 2,000,000, −1 or 0,5."""
    cleaned = re.sub(r"[\s_']", "", text).replace("−", "-")
    if _GROUPED.fullmatch(cleaned):
        if not whole and cleaned.count(",") == 1 and "." not in cleaned:
            raise InputError(f'"{text}" is ambiguous: type {cleaned.replace(",", "")} or {cleaned.replace(",", ".")}')
        cleaned = cleaned.replace(",", "")
    try:
        number = float(cleaned.replace(",", "."))
    except ValueError:
        raise InputError(f'"{text}" is not a number') from None
    if not math.isfinite(number) or (whole and not number.is_integer()):
        raise InputError(f'"{text}" is not a {"whole" if whole else "finite"} number')
    # Large seeds would lose digits as floats.
    return (int(cleaned) if cleaned.isdecimal() else int(number)) if whole else number


class NumberBox(QAbstractSpinBox):
    """Unlike Qt's own boxes it rounds nothing, and passes on what was typed so that a wrong value can be explained."""

    entered = Signal()

    def __init__(self, whole: bool, lowest: float = -math.inf, highest: float = math.inf, unset: str = "") -> None:
        """With a text for `unset`, the box may be left empty."""
        super().__init__()
        self._whole, self._lowest, self._highest = whole, lowest, highest
        self._shown = ""
        self.lineEdit().setPlaceholderText(unset)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editingFinished.connect(self._finish)

    def value(self) -> float | None:
        if not self.text().strip() and self.lineEdit().placeholderText():
            return None
        return parse_number(self.text(), self._whole)

    def set_value(self, value: float | None) -> None:
        self._shown = "" if value is None else f"{value:,}" if self._whole else repr(value).removesuffix(".0")
        self.lineEdit().setText(self._shown)

    def stepBy(self, steps: int) -> None:
        try:
            value = self.value() or 0
        except InputError:
            return
        small = 1 if self._whole or (self._highest > 1 and value == int(value)) else 0.01
        step = (
            max(10 ** (math.floor(math.log10(abs(value))) - 1), small if abs(value) >= 0.01 else 0) if value else small
        )
        stepped = min(max(float(f"{value + steps * step:.12g}"), self._lowest), self._highest)
        self.lineEdit().setText(str(int(stepped) if self._whole else stepped))
        self._finish()

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return QAbstractSpinBox.StepEnabledFlag.StepUpEnabled | QAbstractSpinBox.StepEnabledFlag.StepDownEnabled

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("2,000,000") + 34, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change the settings that pass under the pointer.
        event.ignore()

    def _finish(self) -> None:
        if self.text() != self._shown:
            self._shown = self.text()
            self.entered.emit()
