"""The exact solution: its layers on the map, and its controls."""

import math

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from reloclab.numbers import format_number
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.labels import label
from reloclab_app.worlds.grid.drawing.arrows import ArrowLayer
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.editor.analysis import Analysis, Answer
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas
from reloclab_app.worlds.grid.situations import SituationChooser, discounting, on_map


class SolutionPanel(QWidget):
    situation_changed = Signal()

    def __init__(self, analysis: Analysis, canvas: PaintCanvas) -> None:
        super().__init__()
        self.setObjectName("solution")
        self._analysis, self._canvas = analysis, canvas
        self.heat = HeatLayer("Optimal value", blank="")
        self.arrows = ArrowLayer(self.heat)
        canvas.layers[:0] = [self.heat, self.arrows]
        self.situations = SituationChooser()
        self._secret = False
        self.situation = 0
        """The number of the one on show."""
        self.situation_name = ""
        """Of the one that was chosen. It outlasts edits, which renumber them."""
        self.summary, self.progress = label(), label(role="muted")
        self.button = QPushButton()
        self._switches = QHBoxLayout()
        self.layer_actions = {
            "values": self._switch(self.heat, "Values", "V", "Colour each tile by the most that it promises"),
            "arrows": self._switch(self.arrows, "Arrows", "A", "Show the best moves from each tile"),
        }
        footer = QHBoxLayout()
        footer.addWidget(self.progress, 1)
        footer.addWidget(self.button)
        self.column = column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._switches)
        column.addWidget(self.situations)
        column.addWidget(self.summary)
        column.addLayout(footer)
        self.button.clicked.connect(self._toggle_solving)
        self.situations.activated.connect(self._choose_situation)
        analysis.answered.connect(self._show_answer)
        # A small map is solved too soon for a message to be more than a flicker.
        self._patience = QTimer(self, singleShot=True, interval=250)
        self._patience.timeout.connect(self._show_progress)
        analysis.changed.connect(self._follow_progress)
        canvas.document.changed.connect(self._clear_repainted)
        canvas.document.lab.opened.connect(self._forget_situation)
        self._show_answer()
        self._show_progress()

    def describe(self, cell: Cell) -> str:
        """A cell's optimal value and moves, if they are known."""
        answer = self._analysis.answer
        if self._secret or not self._analysis.up_to_date or answer is None or (state := self._states[cell[::-1]]) < 0:
            return ""
        if math.isnan(value := answer.values[state]):
            return ""
        best = answer.actions[state] if value > -math.inf else 0
        moves = [name for action, name in enumerate(answer.world.action_names) if best >> action & 1]
        return f"optimal value {format_number(value, 6)}" + (f", going {' or '.join(moves)}" if moves else "")

    def keep_secret(self, secret: bool) -> None:
        """Leave out the exact values, which would give away what planning is working towards."""
        self._secret = secret
        self.summary.setVisible(bool(self.summary.text()) and not secret)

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

    def _choose_situation(self) -> None:
        if answer := self._analysis.answer:
            self.situation_name = answer.world.situation(self.situations.value()).name
            self._show_answer()

    def _forget_situation(self) -> None:
        self.situation_name = ""

    def _show_answer(self) -> None:
        answer, sentences = self._analysis.answer, [self._analysis.refusal]
        self.situations.setVisible(answer is not None and len(answer.situations) > 1)
        self.heat.set_values(None)
        self.arrows.actions = None
        self._canvas.show_situation(None)
        if answer:
            self._show_situation(answer)
            sentences = self._sentences(answer)
        self.summary.setText(" ".join(sentences))
        self.summary.setVisible(any(sentences) and not self._secret)
        self._clear_repainted()
        self._canvas.update()
        self.situation_changed.emit()

    def _show_situation(self, answer: Answer) -> None:
        world = answer.world
        named = (number for number in answer.situations if world.situation(number).name == self.situation_name)
        self.situation = next(named, world.start_situation)
        self.situations.offer(world, answer.situations, self.situation)
        self._states = world.states_in(self.situation)
        if self.situation != world.start_situation and self._analysis.up_to_date:
            self._canvas.show_situation(world.situation(self.situation))
        values = on_map(world, answer.values, self.situation, np.nan)
        # A map with no way to end, such as a blank one, is left bare to be painted on.
        if np.isfinite(values).any():
            self.heat.title = f"Optimal value, {discounting(world)}"
            self.heat.set_values(values)
            self.arrows.actions = on_map(world, answer.actions, self.situation, 0) * (values > -np.inf)

    def _sentences(self, answer: Answer) -> list[str]:
        if self.heat.values is None and not np.isposinf(answer.values).any():
            return ["The values will show once a goal is sure to be reached."]
        if math.isnan(answer.start_value):
            return list(answer.remarks)
        world = answer.world
        start = "average start" if len(world.start_cells) > 1 else "start"
        return [f"The {start} is worth {format_number(answer.start_value, 6)}, {discounting(world)}.", *answer.remarks]

    def _clear_repainted(self) -> None:
        """Until the next answer, take its arrows and numbers off the tiles that have been repainted."""
        answer, tiles, view = self._analysis.answer, self._canvas.tiles, self._canvas.view
        if answer and view.shows_sprites and answer.world.tiles.shape == tiles.shape and self.heat.values is not None:
            assert self.arrows.actions is not None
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
