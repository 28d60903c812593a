"""A box for one number of any size."""

import math

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox

from reloclab.errors import InputError
from reloclab.numbers import parse_number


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
