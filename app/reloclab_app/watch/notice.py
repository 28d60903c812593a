"""The sentence above the stage, on what is going on."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QProgressBar

from reloclab_app.watch.steady_panel import SteadyPanel
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import label, tooltip
from reloclab_app.widgets.small import button_for
from reloclab_app.worlds.frames import Frame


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


class Notice(SteadyPanel):
    """A sentence on what is going on, with a busy bar or an offer beside it."""

    def __init__(self, offer: QAction) -> None:
        super().__init__(fewest_lines=1, most_lines=4)
        self.setObjectName("notice")
        self.text = label(role="heading")
        self.busy = QProgressBar(maximum=0, textVisible=False)
        self.busy.setAccessibleName("Busy")
        self.busy.setFixedSize(56, 8)
        self.offer = button_for(offer)
        self.offer.setProperty("role", "primary")
        offer.setIcon(theme.icon("fast-forward", "on_accent"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 2, 8, 0)
        layout.addWidget(self.busy)
        layout.addWidget(self.text, 1)
        layout.addWidget(self.offer)

    def say(self, text: str, busy: bool, offering: bool) -> None:
        if (text, busy, offering) != (self.text.text(), not self.busy.isHidden(), not self.offer.isHidden()):
            self.text.setText(text)
            self.text.setToolTip(tooltip(text))
            self.busy.setVisible(busy)
            self.offer.setVisible(offering)
            self.fit()
