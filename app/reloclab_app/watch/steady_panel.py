"""A panel of changing text, whose height only grows, so that the stage beside it does not jump with each step."""

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

_NARROWEST = 400
"""Before it has been laid out it has no width, and its text would ask for more than the screen."""


class SteadyPanel(QFrame):
    def __init__(self, fewest_lines: int, most_lines: int) -> None:
        super().__init__()
        self._lines, self._height = (fewest_lines, most_lines), 0
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def fit(self, afresh: bool = False) -> None:
        layout, width = self.layout(), self.width() if self.isVisible() else max(self.width(), _NARROWEST)
        height = max(0 if afresh else self._height, layout.totalHeightForWidth(width) if layout else 0)
        if height != self._height:
            self._height = height
            self.updateGeometry()

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        lowest, highest = (lines * (self.fontMetrics().lineSpacing() + 2) + 12 for lines in self._lines)
        return QSize(300, min(max(lowest, self._height), highest))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.fit(afresh=True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            # The labels get the new font after their panel.
            QTimer.singleShot(0, self, lambda: self.fit(afresh=True))
