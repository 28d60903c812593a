"""A grid world's stage: the runs' maps side by side, which can be painted on while they learn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEasingCurve, Qt, QVariantAnimation
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QVBoxLayout

from reloclab.compiling import Array
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.condition import Condition
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services.tasks import Tasks, reason
from reloclab_app.widgets.actions import ZOOM_IN_KEYS, make_action
from reloclab_app.worlds.frames import Frame
from reloclab_app.worlds.grid.drawing.canvas import Pointer
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.painting.geometry import Region
from reloclab_app.worlds.grid.view.choices import Choices
from reloclab_app.worlds.grid.view.footer import Footer
from reloclab_app.worlds.grid.view.layer_menu import LayerMenu
from reloclab_app.worlds.grid.view.run_maps import RunMaps, SituationMap
from reloclab_app.worlds.stage import ARROW_KEYS, Probe, Stage

_CHANGE_SHOWN_MS = 2500
_CLOSE_UP_SCALE = 40
_LONGEST_ANIMATION = 0.9


class GridStage(Stage):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.setObjectName("grid_stage")
        self.runs: list[RunMaps] = []
        self.layers = LayerMenu(self)
        self.layers.changed.connect(self.probe_changed)
        self._tasks, self._document = Tasks(self), GridDocument(lab, self)
        self._world = self._document.world
        """The version in force."""
        self._frame: Frame | None = None
        self._solving: GridWorld | None = None
        self._hovered: SituationMap | None = None
        self._cast: object = None
        self._animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._animation.valueChanged.connect(self._animate)
        self._fading = QVariantAnimation(self, startValue=1.0, endValue=0.0, duration=_CHANGE_SHOWN_MS)
        self._fading.setEasingCurve(QEasingCurve.Type.InCubic)
        self._fading.valueChanged.connect(self._fade_change)
        self.painting = make_action(
            self, "&Paint", self._set_painting, "brush", "P", "Paint on the map while the agent learns", True
        )
        self.painting.setObjectName("paint")
        self.footer = Footer(self._document, self.painting)
        self.footer.situation_chosen.connect(self._show_again)
        self._runs = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._runs.setSpacing(8)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(self._runs, 1)
        layout.addWidget(self.footer)
        self._make_zooms()
        self._document.changed.connect(self._show_tiles)
        lab.opened.connect(self._forget_world)

    @property
    def choices(self) -> Choices:
        return self.layers.choices

    @property
    def maps(self) -> list[SituationMap]:
        return [canvas for run in self.runs for canvas in run.maps]

    def begin(self, conditions: Sequence[Condition], colours: Sequence[str]) -> None:
        world = conditions[0].domain
        assert isinstance(world, GridWorld)
        if self._frame and self._frame.close_up:
            self.fit()
        self._world, self._frame = world, None
        self.layers.choices = replace(self.choices, hovered=None)
        self.painting.setEnabled(world == self.lab.experiment.domain)
        # Keeping the maps keeps their zoom, and a stroke that is under way.
        if (cast := (list(colours), world.tiles.shape)) != self._cast:
            self._cast = cast
            self._make_runs(colours)
        for run, condition in zip(self.runs, conditions, strict=True):
            run.show_name(condition.method.name)
        for canvas in self.maps:
            canvas.situation = None
        self._set_painting(self.painting.isChecked() and self.painting.isEnabled())
        self._show_tiles()

    def probe(self) -> Probe:
        return self.choices

    def show_frame(self, frame: Frame) -> None:
        earlier, self._frame, before = self._frame, frame, self._world
        world = frame.runs[0].domain
        assert isinstance(world, GridWorld)
        self._world = world
        self._show_again()
        if earlier and world is not before and frame.runs[0].condition is earlier.runs[0].condition:
            self._point_out_change(before)
        if frame.close_up:
            self.find_agent(not (earlier and earlier.close_up))
        elif earlier and earlier.close_up:
            self.fit()
        if earlier and (frame.runs[0].actions, frame.greedy_step) != (earlier.runs[0].actions, earlier.greedy_step):
            self._start_animation(frame)
        self._solve_if_needed()

    def steer(self, held: frozenset[Qt.Key], pressed: Qt.Key | None) -> None:
        if pressed is not None:
            self.action_chosen.emit(self._world.action_names.index(ARROW_KEYS[pressed]))

    def view_actions(self) -> Sequence[QAction | None]:
        return [*self.layers.entries, None, *self._zooms, None, self.painting]

    def view_state(self) -> ViewState:
        state = self.layers.view_state()
        state |= {"situation": self.footer.situation, "paint": self.painting.isChecked()}
        closing_in = self._frame and self._frame.close_up
        return state | (self.maps[0].view_state() if self.maps and not closing_in else {})

    def set_view_state(self, state: ViewState) -> None:
        self.layers.set_view_state(state)
        self.footer.situation = (
            number if (number := taken(state, "situation", -1)) >= 0 else taken(state, "situation", "")
        )
        self._set_painting(taken(state, "paint", False) and self.painting.isEnabled())
        for canvas in self.maps:
            canvas.set_view_state(state)

    def cancel_gesture(self) -> bool:
        return self._document.discard_draft()

    def shut_down(self) -> None:
        self._animation.stop()
        self._fading.stop()
        self._tasks.shut_down()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _make_zooms(self) -> None:
        self._zooms = [
            make_action(self, "&Zoom in", partial(self._zoom, 1.5), "magnify-plus-outline", ZOOM_IN_KEYS),
            make_action(self, "Zoom &out", partial(self._zoom, 1 / 1.5), "magnify-minus-outline", "Ctrl+-"),
            make_action(self, "&Fit", self.fit, "fit-to-screen-outline", "Ctrl+0"),
            make_action(self, "Find the a&gent", self.find_agent, "crosshairs-gps", "F"),
        ]

    def _make_runs(self, colours: Sequence[str]) -> None:
        for run in self.runs:
            self._runs.removeWidget(run)
            run.hide()
            run.deleteLater()
        self.runs = [RunMaps(colour, self._adopt) for colour in colours]
        for run in self.runs:
            self._runs.addWidget(run, 1)
        self._arrange()

    def _adopt(self, canvas: SituationMap) -> None:
        canvas.hovered.connect(partial(self._hover, canvas))
        canvas.pressed.connect(self._draw)
        canvas.dragged.connect(self._draw)
        canvas.released.connect(self._finish_stroke)
        self._set_hand(canvas)

    def _forget_world(self) -> None:
        self.footer.situation = ""
        self.fit()

    def _show_again(self) -> None:
        if not (frame := self._frame):
            return
        situations, count, hovered = self.footer.offer_situations(frame.runs[0].probed), len(self.maps), ""
        for maps, run in zip(self.runs, frame.runs, strict=True):
            maps.show_run(run, frame, situations, self.choices.trail)
            hovered = run.probed.hovered if self._hovered in maps.maps and self.choices.hovered else hovered
        # One scale for all the maps, so that their colours can be compared.
        ranges = [ends for canvas in self.maps if canvas.probed and (ends := canvas.probed.on_map(canvas.number)[1])]
        limits = (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None
        for canvas in self.maps:
            canvas.show_values(limits)
        if len(self.maps) != count:
            self._arrange()
        self._show_tiles()
        relocating = any(run.condition.method.relocates for run in frame.runs)
        self.footer.show_layers(self.choices, [canvas.shading for canvas in self.maps], hovered, relocating)
        if self.choices.hovered and self._hovered in self.maps and self._hovered.number != self.choices.hovered[0]:
            self._hover(self._hovered, self._hovered.hovered_cell)

    def _arrange(self) -> None:
        """Put the runs, and the maps of each, across or down: whichever gives the largest tiles."""
        if not self.runs:
            return
        rows, columns, runs, each = self._world.height, self._world.width, len(self.runs), len(self.runs[0].maps)

        def tile_size(across: tuple[bool, bool]) -> float:
            wide = (runs if across[0] else 1) * (each if across[1] else 1)
            high = runs * each // wide
            return min((self.width() / wide - 24) / columns, ((self.height() - 50) / high - 50) / rows)

        best = max([(True, True), (False, True), (True, False), (False, False)], key=tile_size)
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        self._runs.setDirection(across if best[0] else down)
        for run in self.runs:
            run.row.setDirection(across if best[1] else down)

    def _hover(self, canvas: SituationMap, cell: Cell | None) -> None:
        self._hovered = canvas
        self.layers.choose(hovered=(canvas.number, cell) if cell else None)

    def _point_out_change(self, before: GridWorld) -> None:
        for canvas in self.maps:
            canvas.changes.compare(before, self._world)
        self._fading.stop()
        self._fading.start()

    def _fade_change(self, opacity: float) -> None:
        for canvas in self.maps:
            canvas.changes.opacity = opacity
            canvas.update()

    def _solve_if_needed(self) -> None:
        world = self._world if self.choices.shading == "error" else None
        if world is self._solving:
            return
        self._solving = world
        self._tasks.cancel()
        if world is None or (self.choices.solved and self.choices.solved[0] == world):
            return
        self.footer.solver_note = "Solving the map exactly…"

        def done(values: Array) -> None:
            self.layers.choose(solved=(world, values))

        def failed(error: Exception) -> None:
            self.footer.solver_note = f"No exact values: {reason(error)}"
            self.probe_changed.emit()

        self._tasks.start(lambda task: world.solve(task.stop.is_set).values, done, failed)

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
            self._set_hand(canvas)

    def _set_hand(self, canvas: SituationMap) -> None:
        canvas.drag_pans = not self.painting.isChecked()
        canvas.setCursor(Qt.CursorShape.ArrowCursor if canvas.drag_pans else Qt.CursorShape.CrossCursor)

    def _draw(self, pointer: Pointer) -> None:
        if pointer.button == Qt.MouseButton.LeftButton:
            self._document.draw(pointer.cell, self.footer.tiles.tile)
        elif self.painting.isEnabled() and Region.of(self._document.tiles).contains(pointer.cell):
            # A right click picks a tile, as in Map.
            self._set_painting(True)
            self.footer.tiles.choose(int(self._document.tiles[pointer.cell[::-1]]))

    def _finish_stroke(self) -> None:
        self._document.finish_stroke()

    def _show_tiles(self) -> None:
        """A stroke shows at once, before the runs have taken it up."""
        document, untimed = self._document, len(self.lab.versions) == 1
        live = self.painting.isEnabled() and document.tiles.shape == self._world.tiles.shape
        world, tiles = self._world, self._world.tiles
        if live and (untimed or document.has_draft):
            world, tiles = document.world, document.tiles
        for canvas in self.maps:
            canvas.show_tiles(world, tiles)
