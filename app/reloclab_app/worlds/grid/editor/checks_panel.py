"""What is wrong with the map, with a way to the tile."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from reloclab.domains.domain import Problem
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import label
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.editor.analysis import Analysis
from reloclab_app.worlds.grid.painting.marks import ProblemLayer

_READABLE_SCALE = 16


class ChecksPanel(QWidget):
    def __init__(self, analysis: Analysis, canvas: GridCanvas) -> None:
        super().__init__()
        self.setObjectName("checks")
        self._analysis, self._canvas = analysis, canvas
        self.layer = ProblemLayer()
        canvas.layers.append(self.layer)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._rows: list[QWidget] = []
        self._shown: list[Problem] | None = None
        self._fading = QTimer(self, singleShot=True, interval=1500)
        self._fading.timeout.connect(self._emphasise)
        analysis.changed.connect(self._follow)
        theme.signals.changed.connect(self._list)
        self._list()

    def _follow(self) -> None:
        if self._analysis.problems != self._shown:
            self._shown = self._analysis.problems
            self.layer.cells = [cell for problem in self._shown or () for cell in problem.places]
            self._canvas.update()
            self._list()

    def _list(self) -> None:
        while self._rows:
            self._rows[-1].hide()
            self._rows.pop().deleteLater()
        if self._shown is None:
            self._add("timer-sand", "muted", "Checking…")
        elif not self._shown:
            self._add("check-circle", "good", "No problems found.")
        for problem in self._shown or ():
            if problem.blocks_running:
                self._add("alert-circle", "danger", problem.message, *problem.places[:1])
            else:
                self._add("alert", "warning", problem.message, *problem.places[:1])

    def _add(self, icon: str, colour: theme.IconColour, message: str, cell: Cell | None = None) -> None:
        grid = QGridLayout(row := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.addWidget(QLabel(pixmap=theme.icon(icon, colour).pixmap(18)), 0, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(label(message), 0, 1)
        if cell is not None:
            button = QPushButton(theme.icon("crosshairs-gps"), f"Show {cell}")
            button.clicked.connect(partial(self._reveal, cell))
            grid.addWidget(button, 1, 1, Qt.AlignmentFlag.AlignLeft)
        self._column.addWidget(row)
        self._rows.append(row)

    def _reveal(self, cell: Cell, *_: object) -> None:
        self._canvas.reveal(*cell, _READABLE_SCALE)
        self._emphasise(cell)
        self._fading.start()

    def _emphasise(self, cell: Cell | None = None) -> None:
        self.layer.emphasised = cell
        self._canvas.update()
