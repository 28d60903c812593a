"""The speed control: self-paced, or a slider from one step a second to flat out."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSlider, QToolButton, QWidget

from reloclab.numbers import format_short

_SELF_PACED = "self-paced"
_NOTCHES_A_DECADE = 10
_FLAT_OUT = 7 * _NOTCHES_A_DECADE + 1


def speed_text(speed: float) -> str:
    if math.isinf(speed):
        return "flat out"
    return f"{format_short(float(f'{speed:.2g}'))} step{'' if speed == 1 else 's'}/s"


class SpeedControl(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("speed")
        self.auto = QToolButton()
        self.auto.setText("Auto")
        self.auto.setCheckable(True)
        self.auto.setChecked(True)
        self.auto.setAccessibleName("Automatic speed")
        self.auto.setToolTip("A few slow steps, then the whole curve in about 30 seconds, then the greedy policy")
        self.auto.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_FLAT_OUT)
        self.slider.setPageStep(_NOTCHES_A_DECADE)
        self.slider.setAccessibleName("Speed")
        self.slider.setToolTip("Speed, from one step a second to flat out")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setMinimumWidth(70)
        self._label = QLabel()
        self._label.setProperty("role", "muted")
        self._label.setFixedWidth(self.fontMetrics().horizontalAdvance("800M steps/s") + 2)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        for widget in (self.auto, self.slider, self._label):
            layout.addWidget(widget)
        self.auto.clicked.connect(self._announce)
        self.slider.valueChanged.connect(self._take_over)
        self._announce()

    @property
    def speed(self) -> float | None:
        """Steps a second, or None while self-paced."""
        if self.auto.isChecked():
            return None
        notch = self.slider.value()
        return math.inf if notch == _FLAT_OUT else float(10 ** (notch / _NOTCHES_A_DECADE))

    def set_speed(self, speed: float) -> None:
        self._move_slider(speed)
        self._take_over()

    @property
    def state(self) -> float | str:
        """As a lesson holds it."""
        return "auto" if self.speed is None else "flat out" if math.isinf(self.speed) else float(f"{self.speed:.3g}")

    def set_state(self, state: object) -> None:
        if state == "auto":
            self.auto.setChecked(True)
            self._announce()
        elif state == "flat out" or (isinstance(state, int | float) and state > 0):
            self.set_speed(math.inf if isinstance(state, str) else state)

    def nudge(self, decades: float) -> None:
        self.slider.setValue(self.slider.value() + round(decades * _NOTCHES_A_DECADE))

    def follow(self, speed: float) -> None:
        """While self-paced, show the present pace, so that the slider takes over from there."""
        if self.auto.isChecked() and 0 < speed < math.inf and not self.slider.isSliderDown():
            self._move_slider(speed)
            self._label.setText(speed_text(speed))

    def forget_pace(self) -> None:
        """That of the last race says nothing about the next."""
        if self.auto.isChecked():
            self._move_slider(1)
            self._label.setText(_SELF_PACED)

    def _move_slider(self, speed: float) -> None:
        self.slider.blockSignals(True)
        self.slider.setValue(round(min(math.log10(speed) * _NOTCHES_A_DECADE, _FLAT_OUT)))
        self.slider.blockSignals(False)

    def _take_over(self) -> None:
        self.auto.setChecked(False)
        self._announce()

    def _announce(self) -> None:
        self._label.setText(_SELF_PACED if self.speed is None else speed_text(self.speed))
        self.changed.emit()
