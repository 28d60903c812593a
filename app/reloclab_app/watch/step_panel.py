"""The panel “This step”: the last step's updates, with their numbers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from reloclab_app.watch.steady_panel import SteadyPanel
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.small import Elided, one_line
from reloclab_app.worlds.frames import Frame

_LINES = 5
_BLANK = (("", "Each step's updates are written out here. Press Play, or take one step with the full stop key."),)


class StepPanel(SteadyPanel):
    def __init__(self) -> None:
        super().__init__(fewest_lines=3, most_lines=11)
        self.setObjectName("this_step")
        self.setAccessibleName("This step")
        self.setProperty("role", "card")
        self.title = Elided("This step", "heading")
        self._rows = [(one_line(role="muted"), label()) for _ in range(_LINES)]
        grid = QGridLayout(self)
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
        self.show_frame(None)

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
        lines = [*(frame.story if frame and frame.story else story), *[("", "")] * _LINES]
        for labels, line in zip(self._rows, lines, strict=False):
            for widget, text in zip(labels, line, strict=True):
                widget.setText(text)
                widget.setVisible(bool(line[1]))
        self.fit(afresh=frame is None)
