"""The strip under the map that plans step by step. While it is open, its values and arrows replace the exact ones."""

import html
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QFrame, QHBoxLayout, QLabel, QScrollArea, QSizePolicy, QVBoxLayout

from reloclab.domains.grid.rules import MOVES
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver.planner import Planner
from reloclab.domains.solver.planning import ALGORITHMS
from reloclab.experiments.export.csv_files import writing
from reloclab.experiments.export.value_tables import value_lines
from reloclab.learning.working import counted
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import choose_save
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.small import Elided, button_for
from reloclab_app.worlds.grid.drawing.arrows import ArrowLayer
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.editor.solution_panel import SolutionPanel
from reloclab_app.worlds.grid.painting.geometry import Region
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas
from reloclab_app.worlds.grid.painting.tools import Brush
from reloclab_app.worlds.grid.planning import words
from reloclab_app.worlds.grid.planning.background import BackgroundPlanner, Move, Shown
from reloclab_app.worlds.grid.planning.error_plot import ErrorPlot
from reloclab_app.worlds.grid.planning.pointing import ArrowBrush, BackupLayer, BackupPointer
from reloclab_app.worlds.grid.situations import discounting, on_map

_SLOWEST_MS, _FASTEST_MS = 500, 30
_MOST_MARKED = 12
_COMMANDS: dict[str, tuple[str, str, str, Move]] = {
    "restart": ("Start again", "restart", "Home", lambda planner, _: planner.restart()),
    "sweep_back": ("Back a sweep", "chevron-double-left", "Shift+N", lambda planner, _: planner.sweep_back()),
    "state_back": ("Back a state", "chevron-left", "Shift+M", lambda planner, _: planner.step_back()),
    "state": ("State", "chevron-right", "M", lambda planner, cancelled: planner.step(1, cancelled)),
    "sweep": ("Sweep", "chevron-double-right", "N", lambda planner, cancelled: planner.sweep(cancelled)),
    "next_policy": ("Next policy", "skip-next", "J", lambda planner, cancelled: planner.next_policy(cancelled)),
}


class PlanningPanel(QFrame):
    def __init__(self, canvas: PaintCanvas, solution: SolutionPanel) -> None:
        super().__init__()
        self.setObjectName("planning")
        self.hide()
        self.plot: ErrorPlot | None = None
        self.setProperty("role", "panel")
        self._canvas, self._solution, self._lab = canvas, solution, canvas.document.lab
        self.planner, self._writing = BackgroundPlanner(self), Tasks(self)
        self.heat, self.marks = HeatLayer("", blank=""), BackupLayer()
        self.arrows = ArrowLayer(self.heat)
        self._layers: list[Layer] = [self.heat, self.arrows, self.marks]
        brush = canvas.tools[ArrowBrush] = ArrowBrush(canvas.document, canvas.pen, canvas.selection)
        canvas.tools[BackupPointer] = BackupPointer(canvas.document, canvas.pen, canvas.selection)
        brush.painted, brush.clicked = self._paint, self._turn_arrow

        action = partial(make_action, self)
        tip = "Value iteration, policy evaluation and policy iteration, a sweep or a state at a time"
        self.shown = action("&Plan step by step", self._toggle, "stairs", "D", tip, True)
        self.shown.setIconText("Plan")
        self.moves = {
            name: action(text, partial(self._move, move), icon, key)
            for name, (text, icon, key, move) in _COMMANDS.items()
        }
        self.play = action("Play", self._play, "play", "G", "Sweep until the values settle", True)
        self.paint = action(
            ArrowBrush.title, self._choose_brush, ArrowBrush.icon, ArrowBrush.shortcut, ArrowBrush.tip, True
        )
        self.clear = action("Random policy", partial(self._move, _clear_policy), "dice-multiple-outline")
        self.export = action("Export the values and arrows…", self._export, tip="As reloclab solve prints them")
        named = {"step_by_step": self.shown, "play": self.play, "paint": self.paint, "clear": self.clear} | self.moves
        for name, each in named.items():
            each.setObjectName(f"plan_{name}")
        self.entries: list[QAction | None] = [self.shown, None, *self.moves.values(), self.play, None]
        self.entries += [self.paint, self.clear, self.export]

        self.algorithm = Chooser({title: name for name, title in words.TITLES.items()})
        self.algorithm.setObjectName("plan_algorithm")
        self.algorithm.setAccessibleName("Algorithm")
        self.algorithm.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.counter, self.caption = Elided(role="heading"), Elided(role="muted")
        self.backup = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignTop)
        self._lay_out()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(partial(self.planner.make, _COMMANDS["sweep"][-1]))
        self._played = 0
        self._put_away: ViewState = {}

        self.algorithm.activated.connect(self._choose_algorithm)
        self.planner.changed.connect(self._show)
        solution.situation_changed.connect(self._show)
        for switch in solution.layer_actions.values():
            switch.toggled.connect(self._show)
        canvas.pointed.connect(self._show_backup)
        self._lab.changed.connect(self._follow)
        self._lab.opened.connect(partial(self.set_view_state, {}))
        self._show()

    def view_state(self) -> ViewState:
        """Nothing while it is closed."""
        return self.planner.state() | {"paint": self.paint.isChecked()} if self.shown.isChecked() else {}

    def set_view_state(self, state: ViewState) -> None:
        world, layers = self._lab.world, self._canvas.layers
        is_open, self._put_away = bool(state) and isinstance(world, GridWorld), {}
        exact: list[Layer] = [self._solution.heat, self._solution.arrows]
        layers[:] = [
            *(self._layers if is_open else exact),
            *(each for each in layers if each not in exact + self._layers),
        ]
        if is_open and self.plot is None:
            self.plot = ErrorPlot()
            self._figures.addWidget(self.plot, 1)
        self.shown.setChecked(is_open)
        self.setVisible(is_open)
        self.pause()
        self.algorithm.set_value(state["algorithm"] if state.get("algorithm") in ALGORITHMS else ALGORITHMS[0])
        self.planner.open(world if is_open and isinstance(world, GridWorld) else None, state)
        self._choose_brush(is_open and taken(state, "paint", False))
        self._play(is_open and taken(state, "play", False))

    def pause(self) -> None:
        self._play(False)

    def shut_down(self) -> None:
        self.pause()
        self.planner.shut_down()
        self._writing.shut_down()

    def _lay_out(self) -> None:
        column, bar, body, self._figures = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout(), QVBoxLayout()
        column.setContentsMargins(10, 6, 10, 6)
        bar.addWidget(self.algorithm)
        for action in (*self.moves.values(), self.play, self.paint):
            bar.addWidget(button := button_for(action, labelled=action not in list(self.moves.values())[:3]))
            if action is self.moves["next_policy"]:
                self._next_policy = button
        bar.addStretch()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(self.backup)
        self.backup.setAutoFillBackground(False)
        scroller.viewport().setAutoFillBackground(False)
        words_column = QVBoxLayout()
        words_column.addWidget(self.counter)
        words_column.addWidget(scroller)
        self._figures.addWidget(self.caption)
        body.addLayout(words_column, 7)
        body.addLayout(self._figures, 3)
        column.addLayout(bar)
        column.addLayout(body)

    def sizeHint(self) -> QSize:
        return QSize(600, round(13 * self.fontMetrics().height()))

    def _toggle(self, is_open: bool) -> None:
        """A look at the exact solution must not cost the user a painted policy."""
        state = self.planner.state() | {"paint": self.paint.isChecked()}
        self.set_view_state((self._put_away or {"algorithm": self.algorithm.value()}) if is_open else {})
        self._put_away = state if not is_open else {}

    def _follow(self) -> None:
        if isinstance(world := self._lab.world, GridWorld):
            self.planner.follow(world)

    def _move(self, move: Move) -> None:
        self.pause()
        self.planner.make(move)

    def _choose_algorithm(self) -> None:
        algorithm = self.algorithm.value()
        self._move(lambda planner, _: planner.restart(algorithm))
        self._choose_brush(self.paint.isChecked() and algorithm != "value_iteration")
        self._show()

    def _play(self, playing: bool) -> None:
        self.play.setChecked(playing)
        self.play.setIcon(theme.icon("pause" if playing else "play"))
        self._timer.stop()
        self._played = 0
        if playing:
            self._timer.start(0)

    def _choose_brush(self, painting: bool) -> None:
        if painting and self.algorithm.value() == "value_iteration":
            self.algorithm.set_value("policy_evaluation")
            self._choose_algorithm()
        if self.shown.isChecked():
            self._canvas.choose_tool(ArrowBrush if painting else BackupPointer)
        elif isinstance(self._canvas.tool, ArrowBrush | BackupPointer):
            self._canvas.choose_tool(Brush)
        self.paint.setChecked(painting)

    def _paint(self, actions: Mapping[Cell, int]) -> None:
        """As one move, since each takes a copy of the whole policy."""
        if by_state := {
            state: action for cell, action in actions.items() if (state := self._state_at(cell)) is not None
        }:
            self.planner.make(partial(_point, by_state))

    def _turn_arrow(self, cell: Cell) -> None:
        if (state := self._state_at(cell)) is not None:
            self.planner.make(partial(_turn, state))

    def _export(self) -> None:
        if (shown := self.planner.shown) and (path := choose_save(self, "Export", "values.csv", "CSV (*.csv)")):
            self._writing.start(partial(_write, shown, path), lambda _: self._lab.say(f"Saved {path}"))

    def _situation(self, world: GridWorld) -> int:
        return self._solution.situation if self._solution.situation < world.situation_count else 0

    def _state_at(self, cell: Cell | None) -> int | None:
        shown = self.planner.shown
        if not (shown and cell and Region.of(shown.world.tiles).contains(cell)):
            return None
        state = int(self._states[cell[::-1]])
        return state if state >= 0 and shown.plan.model.acts[state] else None

    def _show(self) -> None:
        shown, is_open = self.planner.shown, self.shown.isChecked()
        for action in (*self.moves.values(), self.play, self.paint, self.clear, self.export):
            action.setEnabled(is_open and not self.planner.refusal)
        self._next_policy.setVisible(iterates := self.algorithm.value() == "policy_iteration")
        self.moves["next_policy"].setEnabled(iterates and self.play.isEnabled())
        self.heat.visible, self.arrows.visible = (each.isChecked() for each in self._solution.layer_actions.values())
        self.counter.setText(shown.progress if shown else "" if self.planner.refusal else "Preparing…")
        if self.plot:
            self.caption.setText(self.plot.show_points(shown.points if shown else []))
        if shown:
            world, situation = shown.world, self._situation(shown.world)
            self._states = world.states_in(situation)
            self.heat.title = f"Value after {counted(shown.plan.sweeps, 'sweep')}, {discounting(world)}"
            self.heat.set_values(on_map(world, shown.plan.values, situation, np.nan))
            self.arrows.actions = on_map(world, shown.arrows, situation, 0)
            for name in ("sweep_back", "state_back"):
                self.moves[name].setEnabled(shown.can_go_back)
            self._keep_playing(shown)
        else:
            self.heat.set_values(None)
            self.arrows.actions = None
        self._show_backup()

    def _keep_playing(self, shown: Shown) -> None:
        """It starts slowly enough to follow, and gathers speed."""
        if self.play.isChecked() and not self._timer.isActive() and not self.planner.busy:
            self._played += 1
            if shown.finished:
                self.pause()
            else:
                self._timer.start(max(round(_SLOWEST_MS * 0.88**self._played), _FASTEST_MS))

    def _show_backup(self) -> None:
        self.paint.setChecked(isinstance(self._canvas.tool, ArrowBrush))
        shown, state = self.planner.shown, self._state_at(self._canvas.cursor_cell)
        if shown and state is None and shown.plan.updated:
            state = int(shown.plan.order[shown.plan.updated - 1])
        self.marks.cell, self.marks.sources = None, ()
        if shown is None or state is None:
            self.backup.setText(html.escape(self.planner.refusal) or words.INVITATION)
        else:
            self.backup.setText(words.backup_text(shown.plan, shown.world, state))
            backup = shown.plan.backup(state)
            read = [term.successor for action in backup.counted for term in backup.terms[action][:_MOST_MARKED]]
            situations, y, x = shown.world.locate_states(np.array([state, *read]))
            if situations[0] == self._situation(shown.world):
                self.marks.cell, *sources = zip(x.tolist(), y.tolist(), strict=True)
                self.marks.sources = tuple(set(sources))
        self._canvas.update()


def _clear_policy(planner: Planner, cancelled: Callable[[], bool]) -> None:
    planner.set_actions(slice(None), True)


def _point(actions: Mapping[int, int], planner: Planner, cancelled: Callable[[], bool]) -> None:
    planner.set_actions(list(actions), np.eye(len(MOVES), dtype=bool)[list(actions.values())])


def _turn(state: int, planner: Planner, cancelled: Callable[[], bool]) -> None:
    """Up, right, down, left, and then all four again."""
    held = planner.plan.policy[state]
    action = int(held.argmax()) + 1 if held.sum() == 1 else 0
    planner.set_actions([state], np.arange(len(held)) == action if action < len(held) else True)


def _write(shown: Shown, path: Path, task: Task) -> None:
    plan = shown.plan
    with writing(path) as file:
        file.writelines(text.encode() for text in value_lines(shown.world, plan.values, plan.actions))
