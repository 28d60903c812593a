"""The panel “This step”: the last step's updates, with their numbers."""

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy

from reloclab_app.widgets.labels import label
from reloclab_app.widgets.small import Elided, one_line
from reloclab_app.worlds.frames import Frame

_LINES, _FEWEST_LINES = 5, 4
_BLANK = (("", "Each step's updates are written out here. Press Play, or take one step with the full stop key."),)


class StepPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("this_step")
        self.setAccessibleName("This step")
        self.setProperty("role", "card")
        self.title = Elided("This step", "heading")
        self._height = 0
        self._rows = [(one_line(role="muted"), label()) for _ in range(_LINES)]
        grid = self._grid = QGridLayout(self)
        grid.setContentsMargins(10, 6, 10, 4)
        grid.setVerticalSpacing(2)
        grid.addWidget(self.title, 0, 0, 1, 2)
        for row, (heading, text) in enumerate(self._rows, 1):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            grid.addWidget(heading, row, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(text, row, 1)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(_LINES + 1, 1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.show_frame(None)

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        # Room for a line that wraps, and a height that only grows, keep the stage from jumping with each step.
        return QSize(300, max(_FEWEST_LINES * (self.fontMetrics().lineSpacing() + 2) + 12, self._height))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit(0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            # The labels get the new font after their panel.
            QTimer.singleShot(0, self, lambda: self._fit(0))

    @property
    def text(self) -> str:
        return "\n".join(f"{heading.text()}: {text.text()}" for heading, text in self._rows if text.text())

    def show_frame(self, frame: Frame | None) -> None:
        story, title = _BLANK, "This step"
        if frame and frame.story:
            run = frame.runs[0]
            title = f"{'Last training step' if run.greedy else title} · {run.condition.method.name}"
            title += f" · action {run.actions:,}"
        self.title.setText(title)
        if frame is None:
            self._height = 0
            self.updateGeometry()
        lines = [*(frame.story if frame and frame.story else story), *[("", "")] * _LINES]
        for labels, line in zip(self._rows, lines, strict=False):
            for widget, text in zip(labels, line, strict=True):
                widget.setText(text)
                widget.setVisible(bool(line[1]))
        self._fit(self._height)

    def _fit(self, least: int) -> None:
        height = max(least, self._grid.totalHeightForWidth(self.width()))
        if height != self._height:
            self._height = height
            self.updateGeometry()
