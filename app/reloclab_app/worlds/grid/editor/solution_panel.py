"""The exact solution: its layers on the map, and its controls."""

import math

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.labels import label
from reloclab_app.worlds.grid.drawing.arrows import ArrowLayer
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.editor.analysis import Analysis
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas


class SolutionPanel(QWidget):
    def __init__(self, analysis: Analysis, canvas: PaintCanvas) -> None:
        super().__init__()
        self.setObjectName("solution")
        self._analysis, self._canvas = analysis, canvas
        self.heat = HeatLayer("Optimal value", blank="")
        self.arrows = ArrowLayer(self.heat)
        canvas.layers[:0] = [self.heat, self.arrows]
        self.memory = Chooser({"Nothing": 0, "Visited A": 1, "Visited B": 2})
        self._memory_row = row("Memory", "Which inactive goal the agent has already visited.", self.memory)
        self.summary, self.progress = label(), label(role="muted")
        self.button = QPushButton()
        self._switches = QHBoxLayout()
        self.layer_actions = [
            self._switch(self.heat, "Values", "V", "Colour each tile by the most that can be expected from it"),
            self._switch(self.arrows, "Arrows", "A", "Show the best moves from each tile"),
        ]
        footer = QHBoxLayout()
        footer.addWidget(self.progress, 1)
        footer.addWidget(self.button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._switches)
        column.addWidget(self._memory_row)
        column.addWidget(self.summary)
        column.addLayout(footer)
        self.button.clicked.connect(self._toggle_solving)
        self.memory.activated.connect(self._show_answer)
        analysis.answered.connect(self._show_answer)
        # A small map is solved too soon for a message to be more than a flicker.
        self._patience = QTimer(self, singleShot=True, interval=250)
        self._patience.timeout.connect(self._show_progress)
        analysis.changed.connect(self._follow_progress)
        canvas.document.changed.connect(self._clear_repainted)
        self._show_answer()
        self._show_progress()

    def describe(self, cell: Cell) -> str:
        """A cell's optimal value and moves, if they are known."""
        answer, (x, y) = self._analysis.answer, cell
        if not self._analysis.up_to_date or answer is None or math.isnan(value := answer.values[self._memory, y, x]):
            return ""
        best = answer.actions[self._memory, y, x]
        moves = [name for action, name in enumerate(answer.world.action_names) if best >> action & 1]
        return f"optimal value {_number(value)}" + (f", going {' or '.join(moves)}" if moves else "")

    @property
    def _memory(self) -> int:
        answer = self._analysis.answer
        return self.memory.value() if answer and len(answer.values) > 1 else 0

    def _switch(self, layer: Layer, title: str, key: str, tip: str) -> QAction:
        def show(visible: bool) -> None:
            layer.visible = visible
            self._canvas.update()

        action = make_action(self, f"Optimal &{title.lower()}", None, "", key, tip, checkable=True)
        action.setObjectName(f"show_{title.lower()}")
        action.setChecked(True)
        box = QCheckBox(title)
        box.setChecked(True)
        box.setToolTip(action.toolTip())
        box.toggled.connect(action.setChecked)
        action.toggled.connect(box.setChecked)
        action.toggled.connect(show)
        self._switches.addWidget(box)
        return action

    def _toggle_solving(self) -> None:
        self._analysis.set_solving(not self._analysis.solves)
        self._show_progress()

    def _show_answer(self) -> None:
        answer = self._analysis.answer
        self._memory_row.setVisible(answer is not None and len(answer.values) > 1)
        self.heat.set_values(answer.values[self._memory].astype(np.float64) if answer else None)
        self.arrows.actions = answer.actions[self._memory].copy() if answer else None
        sentences = [self._analysis.refusal] if answer is None else list(answer.remarks)
        if answer and not math.isnan(answer.start_value):
            start = "average start" if np.count_nonzero(answer.world.tiles == Tile.START.value) > 1 else "start"
            sentences.insert(0, f"The {start} is worth {_number(answer.start_value)}.")
        self.summary.setText(" ".join(sentences))
        self.summary.setVisible(any(sentences))
        self._clear_repainted()
        self._canvas.update()

    def _clear_repainted(self) -> None:
        """Until the next answer, take its arrows and numbers off the tiles that have been repainted."""
        answer, tiles, view = self._analysis.answer, self._canvas.tiles, self._canvas.view
        if answer and view.shows_sprites and answer.world.tiles.shape == tiles.shape:
            assert self.heat.values is not None and self.arrows.actions is not None
            repainted = answer.world.tiles != tiles
            np.putmask(self.heat.values, repainted, np.nan)
            np.putmask(self.arrows.actions, repainted, 0)

    def _follow_progress(self) -> None:
        if self._analysis.up_to_date:
            self._show_progress()
        else:
            self._patience.start()

    def _show_progress(self) -> None:
        analysis = self._analysis
        if not analysis.solves:
            self.progress.setText("Stopped")
        elif analysis.up_to_date:
            self.progress.setText("Follows your edits")
        else:
            self.progress.setText("Solving…" if analysis.has_solved else "Preparing the solver…")
        self.button.setText("Solve" if not analysis.solves else "Stop" if analysis.up_to_date else "Cancel")


def _number(value: float) -> str:
    return f"{value + 0.0:,.6g}".replace("-", "−").replace("inf", "∞")
