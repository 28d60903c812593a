"""A slider through the episode, with a mark at each relocation."""

import numpy as np
from PySide6.QtCore import QLineF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider

from reloclab_app.widgets import theme
from reloclab_app.worlds.bicycle.view.ride import Playhead

_INSET = 7


class Timeline(QSlider):
    """`valueChanged` comes only from the user."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._jumps = np.zeros(0, int)
        self.setObjectName("timeline")
        self.setAccessibleName("Timeline of the episode")
        self.setToolTip("Drag to go through the episode. The marks are relocations.")
        self.setPageStep(10)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_playhead(self, playhead: Playhead) -> None:
        self._jumps = np.flatnonzero(playhead.ride.steps_back) + 1
        with QSignalBlocker(self):
            self.setMaximum(len(playhead.ride))
            self.setValue(playhead.moment)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setValue(round((event.position().x() - _INSET) / (self.width() - 2 * _INSET) * self.maximum()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours().warning))
            columns = np.unique(_INSET + self._jumps * (self.width() - 2 * _INSET) // max(self.maximum(), 1))
            middle = self.height() / 2
            painter.drawLines([QLineF(x, middle - 8, x, middle - 4) for x in columns.tolist()])
        super().paintEvent(event)
