"""A grid world's stage: the runs' maps side by side, which can be painted on while they learn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QVariantAnimation
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QVBoxLayout

from reloclab.domains.grid.solver import Solution, solve
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.condition import Condition
from reloclab.errors import InputError
from reloclab_app.model.lab import Lab
from reloclab_app.services.tasks import Tasks
from reloclab_app.watch.frames import Frame
from reloclab_app.watch.stage import Probe, Stage
from reloclab_app.widgets.actions import make_action
from reloclab_app.worlds.grid.drawing.canvas import Pointer
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.view.choices import ERROR, SHADINGS, Choices
from reloclab_app.worlds.grid.view.footer import Footer
from reloclab_app.worlds.grid.view.run_maps import Lane, MemoryMap

_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left)
_OVERLAYS = {
    "arrows": ("Policy &arrows", "The best known actions"),
    "trail": ("&Trail", "The latest steps and jumps"),
    "candidates": ("&Candidates", "The tiles that the agent could relocate to now"),
    "loops": ("Policy &loops", "Tiles among which the best known actions go round for ever"),
}
_CLOSE_UP_SCALE = 40
_LONGEST_ANIMATION = 0.9


class GridStage(Stage):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.setObjectName("grid_stage")
        self.lanes: list[Lane] = []
        self.choices = Choices()
        self._tasks, self._document = Tasks(self), GridDocument(lab, self)
        self._world: GridWorld | None = None
        self._frame: Frame | None = None
        self._solving: GridWorld | None = None
        self._hovered_lane = 0
        self._cast: object = None
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._animation.valueChanged.connect(self._animate)
        self.painting = make_action(
            self, "&Paint", self._set_painting, "brush", "P", "Paint on the map while the agent learns", True
        )
        self.painting.setObjectName("paint")
        self.footer = Footer(self.painting)
        self._lanes = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._lanes.setSpacing(8)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(self._lanes, 1)
        layout.addWidget(self.footer)
        self._actions = self._make_actions()
        self._document.changed.connect(self._show_tiles)

    @property
    def maps(self) -> list[MemoryMap]:
        return [canvas for lane in self.lanes for canvas in lane.maps]

    def begin(self, conditions: Sequence[Condition], colours: Sequence[str]) -> None:
        world = conditions[0].domain
        assert isinstance(world, GridWorld)
        cast = [(condition.method.name, colour) for condition, colour in zip(conditions, colours, strict=True)]
        if self._frame and self._frame.close_up:
            self.fit()
        self._world, self._frame, self.choices = world, None, replace(self.choices, hovered=None)
        # Keeping the maps keeps their zoom, and a stroke that is under way.
        if (cast, world.shape) != self._cast:
            self._cast = cast, world.shape
            self._make_lanes(cast, world)
        self.painting.setEnabled(world == self.lab.experiment.domain)
        self._set_painting(self.painting.isChecked() and self.painting.isEnabled())
        self._show_tiles()

    def probe(self) -> Probe:
        return self.choices

    def show_frame(self, frame: Frame) -> None:
        earlier, self._frame = self._frame, frame
        world = frame.runs[0].condition.domain
        assert isinstance(world, GridWorld)
        self._world = world
        # One scale for all the maps, so that their colours can be compared.
        ranges = [run.probed.limits for run in frame.runs if run.probed.limits]
        limits = (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None
        for lane, run in zip(self.lanes, frame.runs, strict=True):
            lane.show_run(run, frame, limits, self.choices.trail)
        hovered = frame.runs[self._hovered_lane].probed.hovered if self.choices.hovered else ""
        self.footer.show_layers(self.choices, [canvas.shading for canvas in self.maps], hovered)
        if frame.close_up:
            self.find_agent(not (earlier and earlier.close_up))
        elif earlier and earlier.close_up:
            self.fit()
        if earlier and (frame.runs[0].actions, frame.greedy_step) != (earlier.runs[0].actions, earlier.greedy_step):
            self._start_animation(frame)
        self._solve_if_needed()

    def steer(self, held: frozenset[Qt.Key], pressed: Qt.Key | None) -> None:
        if pressed is not None:
            self.action_chosen.emit(_KEYS.index(pressed))

    def view_actions(self) -> Sequence[QAction | None]:
        return self._actions

    def shut_down(self) -> None:
        self._animation.stop()
        self._tasks.shut_down()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _make_actions(self) -> list[QAction | None]:
        shadings, overlays = QActionGroup(self), []
        for number, shading in enumerate(SHADINGS, 1):
            choose = partial(self._choose, shading=shading)
            action = shadings.addAction(make_action(self, shading.menu_text, choose, "", str(number), shading.tip))
            action.setCheckable(True)
            action.setChecked(shading is self.choices.shading)
        for name, (text, tip) in _OVERLAYS.items():
            overlays.append(make_action(self, text, partial(self._toggle, name), tip=tip, checkable=True))
            overlays[-1].setChecked(getattr(self.choices, name))
        keys = QKeySequence.StandardKey
        zooms = [
            make_action(self, "&Zoom in", partial(self._zoom, 1.5), "magnify-plus-outline", keys.ZoomIn),
            make_action(self, "Zoom &out", partial(self._zoom, 1 / 1.5), "magnify-minus-outline", keys.ZoomOut),
            make_action(self, "&Fit", self.fit, "fit-to-screen-outline", "Ctrl+0"),
            make_action(self, "Find the a&gent", self.find_agent, "crosshairs-gps", "F"),
        ]
        history = [
            make_action(self, "Un&do painting", self.lab.history.undo, "undo", keys.Undo),
            make_action(self, "Redo painting", self.lab.history.redo, "redo", keys.Redo),
        ]
        return [*shadings.actions(), None, *overlays, None, *zooms, None, self.painting, *history]

    def _make_lanes(self, cast: Sequence[tuple[str, str]], world: GridWorld) -> None:
        for lane in self.lanes:
            self._lanes.removeWidget(lane)
            lane.hide()
            lane.deleteLater()
        self.lanes = [Lane(name, colour, world) for name, colour in cast]
        for index, lane in enumerate(self.lanes):
            self._lanes.addWidget(lane, 1)
            for canvas in lane.maps:
                canvas.hovered.connect(partial(self._hover, index, canvas.memory))
                canvas.pressed.connect(self._draw)
                canvas.dragged.connect(self._draw)
                canvas.released.connect(self._finish_stroke)
        self._arrange()

    def _arrange(self) -> None:
        """Put the lanes, and the maps in each, across or down: whichever gives the largest tiles."""
        if not self._world:
            return
        (memories, rows, columns), lanes = self._world.shape, len(self.lanes)

        def tile_size(across: tuple[bool, bool]) -> float:
            wide = (lanes if across[0] else 1) * (memories if across[1] else 1)
            high = lanes * memories // wide
            return min((self.width() / wide - 24) / columns, ((self.height() - 50) / high - 50) / rows)

        best = max([(True, True), (False, True), (True, False), (False, False)], key=tile_size)
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        self._lanes.setDirection(across if best[0] else down)
        for lane in self.lanes:
            lane.row.setDirection(across if best[1] else down)

    def _choose(self, **changes: object) -> None:
        self.choices = replace(self.choices, **changes)  # type: ignore[arg-type]
        self.probe_changed.emit()

    def _toggle(self, name: str, shown: bool) -> None:
        self._choose(**{name: shown})

    def _hover(self, lane: int, memory: int, cell: Cell | None) -> None:
        self._hovered_lane = lane
        self._choose(hovered=(memory, cell) if cell else None)

    def _solve_if_needed(self) -> None:
        world = self._world if self.choices.shading is ERROR else None
        if world is self._solving:
            return
        self._solving = world
        self._tasks.cancel()
        if world is None or (self.choices.solved and self.choices.solved[0] == world):
            return
        self.footer.solver_note = "Solving the map exactly…"

        def done(solution: Solution) -> None:
            self._choose(solved=(world, solution))

        def failed(error: Exception) -> None:
            if not isinstance(error, InputError):
                raise error
            self.footer.solver_note = f"No exact values: {error}"
            self.probe_changed.emit()

        self._tasks.start(lambda task: solve(world, task.stop.is_set), done, failed)

    def _start_animation(self, frame: Frame) -> None:
        seconds = min(0.9 / frame.speed, _LONGEST_ANIMATION) if frame.speed else _LONGEST_ANIMATION
        jumped = not frame.runs[0].greedy and any(run.steps["steps_back"][-1:].any() for run in frame.runs)
        self._animation.stop()
        if seconds < 0.05:
            self._animate(1.0)
        else:
            self._animation.setDuration(round(1000 * (seconds if jumped else min(seconds, 0.15))))
            self._animate(0.0)
            self._animation.start()

    def _animate(self, progress: float) -> None:
        for canvas in self.maps:
            canvas.agent.progress = progress
            canvas.update()

    def _zoom(self, factor: float) -> None:
        for canvas in self.maps:
            canvas.zoom_by(factor)

    def fit(self) -> None:
        for canvas in self.maps:
            canvas.fit()

    def find_agent(self, zoom: bool = True) -> None:
        for canvas in self.maps:
            view, cell = canvas.view, canvas.agent.journey.cell
            if zoom and view.scale < _CLOSE_UP_SCALE:
                canvas.zoom_by(_CLOSE_UP_SCALE / view.scale, view.centre(*cell))
                # An agent in a corner needs room for its arcs.
                canvas.pan_by((view.area.center() - view.centre(*cell)) / 4)
            canvas.reveal(*cell)

    def _set_painting(self, painting: bool) -> None:
        self.painting.setChecked(painting)
        self.footer.tiles.setVisible(painting)
        for canvas in self.maps:
            canvas.drag_pans = not painting
            canvas.setCursor(Qt.CursorShape.CrossCursor if painting else Qt.CursorShape.ArrowCursor)

    def _draw(self, pointer: Pointer) -> None:
        erasing = pointer.button == Qt.MouseButton.RightButton
        self._document.draw(pointer.cell, Tile.FLOOR if erasing else self.footer.tiles.tile)

    def _finish_stroke(self) -> None:
        self._document.finish_stroke()

    def _show_tiles(self) -> None:
        if self._world:
            live = self.painting.isEnabled()
            tiles = self._document.tiles if live else self._world.tiles
            for canvas in self.maps:
                canvas.set_tiles(tiles if tiles.shape == self._world.tiles.shape else self._world.tiles)
