"""What is wrong with a world, with a button that shows where."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from reloclab.domains.domain import Problem
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import label


class ProblemList(QWidget):
    chosen = Signal(object)
    """Carries the problem whose place the user wants to see."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("checks")
        self.problems: Sequence[Problem] | None = None
        """None while they are being sought."""
        self._rows: list[QWidget] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        theme.signals.changed.connect(self._list)
        self._list()

    def show_problems(self, problems: Sequence[Problem] | None) -> None:
        if problems != self.problems:
            self.problems = problems
            self._list()

    def _list(self) -> None:
        while self._rows:
            self._rows[-1].hide()
            self._rows.pop().deleteLater()
        if self.problems is None:
            self._add("timer-sand", "muted", Problem("Checking…"))
        elif not self.problems:
            self._add("check-circle", "good", Problem("No problems found."))
        for problem in self.problems or ():
            if problem.blocks_running:
                self._add("alert-circle", "danger", problem)
            else:
                self._add("alert", "warning", problem)

    def _add(self, icon: str, colour: theme.IconColour, problem: Problem) -> None:
        grid = QGridLayout(row := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.addWidget(QLabel(pixmap=theme.icon(icon, colour).pixmap(18)), 0, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(label(problem.message), 0, 1)
        if problem.places:
            button = QPushButton(theme.icon("crosshairs-gps"), "Show where")
            button.clicked.connect(partial(self._choose, problem))
            grid.addWidget(button, 1, 1, Qt.AlignmentFlag.AlignLeft)
        self._column.addWidget(row)
        self._rows.append(row)

    def _choose(self, problem: Problem, *_: object) -> None:
        self.chosen.emit(problem)
