"""The sentence above the stage, on what is going on."""

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QWidget

from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import label, tooltip
from reloclab_app.widgets.small import button_for
from reloclab_app.worlds.frames import Frame

_MOST_LINES = 4


def state_of_play(frame: Frame, playing: bool) -> str:
    if diverged := [run.condition.method.name for run in frame.runs if run.diverged]:
        return f"{' and '.join(diverged)} diverged: values grew without bound. Try a lower learning rate α."
    if frame.finished:
        return frame.caption if frame.runs[0].greedy else f"{frame.caption} The budget is spent.".strip()
    if frame.runs[0].actions or frame.caption:
        return frame.caption or ("Learning." if playing else "Paused.")
    if relocating := [run.condition.method.name for run in frame.runs if run.condition.method.relocates]:
        return f"Press Play. “{relocating[0]}” can relocate: jump back to a place it has been, and try again."
    return "Press Play to watch the agent learn by trial and error."


class Notice(QWidget):
    """A sentence on what is going on, with a busy bar or an offer beside it."""

    def __init__(self, offer: QAction) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._height = 0
        self.text = label(role="heading")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.busy = QProgressBar(maximum=0, textVisible=False)
        self.busy.setAccessibleName("Busy")
        self.busy.setFixedSize(56, 8)
        self.offer = button_for(offer)
        self.offer.setProperty("role", "primary")
        offer.setIcon(theme.icon("fast-forward", "on_accent"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 0, 8, 0)
        layout.addWidget(self.busy)
        layout.addWidget(self.text, 1)
        layout.addWidget(self.offer)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        # A height that only grows keeps the stage from jumping with each sentence.
        return QSize(300, max(self.offer.sizeHint().height() + 6, self._height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit(0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            # The label gets the new font after its panel.
            QTimer.singleShot(0, self, lambda: self._fit(0))

    def _fit(self, least: int) -> None:
        beside = sum(each.sizeHint().width() + 8 for each in (self.busy, self.offer) if not each.isHidden())
        needed = self.text.heightForWidth(max(self.width() - 20 - beside, 200))
        height = max(least, min(needed, _MOST_LINES * self.text.fontMetrics().lineSpacing()) + 4)
        if height != self._height:
            self._height = height
            self.updateGeometry()

    def say(self, text: str, busy: bool, offering: bool) -> None:
        if (text, busy, offering) != (self.text.text(), not self.busy.isHidden(), not self.offer.isHidden()):
            self.text.setText(text)
            self.text.setToolTip(tooltip(text))
            self.busy.setVisible(busy)
            self.offer.setVisible(offering)
            self._fit(self._height)
