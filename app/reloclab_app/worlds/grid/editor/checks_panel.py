"""What is wrong with the map, with a way to the tile."""

from PySide6.QtCore import QTimer

from reloclab.domains.domain import Problem
from reloclab_app.widgets.problem_list import ProblemList
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.editor.analysis import Analysis
from reloclab_app.worlds.grid.painting.marks import ProblemLayer

_READABLE_SCALE = 16


class ChecksPanel(ProblemList):
    def __init__(self, analysis: Analysis, canvas: GridCanvas) -> None:
        super().__init__()
        self._analysis, self._canvas = analysis, canvas
        self.layer = ProblemLayer()
        canvas.layers.append(self.layer)
        self._fading = QTimer(self, singleShot=True, interval=1500)
        self._fading.timeout.connect(self._emphasise)
        self.chosen.connect(self._reveal)
        analysis.changed.connect(self._follow)

    def _follow(self) -> None:
        self.show_problems(self._analysis.problems)
        self.layer.cells = [cell for problem in self.problems or () for cell in problem.places]
        self._canvas.update()

    def _reveal(self, problem: Problem) -> None:
        cell: Cell = problem.places[0]
        self._canvas.reveal(*cell, _READABLE_SCALE)
        self._emphasise(cell)
        self._fading.start()

    def _emphasise(self, cell: Cell | None = None) -> None:
        self.layer.emphasised = cell
        self._canvas.update()
