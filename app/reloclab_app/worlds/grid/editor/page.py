"""What Map shows while the world is a grid."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QVBoxLayout, QWidget

from reloclab.settings import Settings, setting
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.widgets import theme
from reloclab_app.widgets.forms import SettingsForm, row
from reloclab_app.widgets.layouts import stacked
from reloclab_app.widgets.section import Section, SidePanel
from reloclab_app.widgets.small import button_for
from reloclab_app.worlds.grid.dialogs.resize_dialog import ResizeDialog
from reloclab_app.worlds.grid.editor.analysis import Analysis
from reloclab_app.worlds.grid.editor.checks_panel import ChecksPanel
from reloclab_app.worlds.grid.editor.commands import Commands
from reloclab_app.worlds.grid.editor.kinds_editor import KindsEditor
from reloclab_app.worlds.grid.editor.palette import KEYED_TILES, TilePalette
from reloclab_app.worlds.grid.editor.rules_panel import RulesPanel
from reloclab_app.worlds.grid.editor.solution_panel import SolutionPanel
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.painting.geometry import Region
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas
from reloclab_app.worlds.grid.planning.panel import PlanningPanel
from reloclab_app.worlds.page import EditorPage

_LARGEST_BRUSH = 64


class _BrushSettings(Settings):
    size: int = setting(1, "Brush size", "The thickness of strokes, lines and outlines.", ge=1, le=_LARGEST_BRUSH)


class GridPage(EditorPage):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.document = document = GridDocument(lab, self)
        self.canvas = PaintCanvas(document)
        self.analysis = Analysis(document, self)
        self.tiles = TilePalette(document)
        self.kinds = KindsEditor(document, self.tiles)
        self.brush = SettingsForm(_BrushSettings())
        self.resize_button = QPushButton(theme.icon("resize"), "")
        self.solution = SolutionPanel(self.analysis, self.canvas)
        self.checks = ChecksPanel(self.analysis, self.canvas)
        self.planning = PlanningPanel(self.canvas, self.solution)
        self.solution.column.addWidget(button_for(self.planning.shown))
        self.rules = RulesPanel(document)
        self.rules.column.insertWidget(0, self.kinds.section)
        size = row("Map size", "Resize the map.", self.resize_button)
        painting = stacked(self.tiles, self.kinds.button, self.brush, size)
        sections = {"Tiles": painting, "Checks": self.checks, "Exact solution": self.solution}
        splitter = QSplitter()
        splitter.setObjectName("grid_page")
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(0)
        whole.addWidget(splitter, 1)
        whole.addWidget(self.planning)
        self.side = SidePanel(*(Section(title, content) for title, content in sections.items()))
        splitter.addWidget(self.side)
        splitter.addWidget(self.canvas)
        splitter.addWidget(self.rules)
        splitter.setStretchFactor(1, 1)
        splitter.setCollapsible(1, False)
        self.tiles.chosen.connect(self._take_tile)
        self.canvas.pen.picked.connect(self.tiles.choose)
        self.brush.edited.connect(self._take_brush)
        self.resize_button.clicked.connect(self.ask_for_size)
        self._tile_keys = [self.action("", partial(self.tiles.choose, n), "", str(n + 1)) for n in range(KEYED_TILES)]
        document.changed.connect(self._show_world)
        self._show_world()
        painting_actions: list[QAction | QMenu | None] = [
            *self._tile_keys,
            self.kinds.menu,
            None,
            self.action("Larger brush", partial(self.grow_brush, 1), "", "]"),
            self.action("Smaller brush", partial(self.grow_brush, -1), "", "["),
        ]
        self._panels = {
            "tiles_panel": self._switch(self.side, "Tiles &panel", "dock-left", "T"),
            "rules_panel": self._switch(self.rules, "&Rules panel", "dock-right", "Shift+T"),
        }
        self.planning.shown.toggled.connect(self._make_room_for_planning)
        views = [*self.solution.layer_actions.values(), None, *self._panels.values()]
        self._commands = Commands(self.canvas, self.ask_for_size, views, painting_actions)
        for signal in (document.changed, self.canvas.pointed, self.solution.situation_changed):
            signal.connect(self._show_status)
        self._show_status()

    def menus(self) -> Mapping[str, Sequence[QAction | QMenu | None]]:
        return {**self._commands.menus, "Plan": self.planning.entries}

    def toolbar(self) -> Sequence[QAction | QMenu | None]:
        return [self._panels["tiles_panel"], *self._commands.toolbar, None, self.planning.shown]

    def activated(self) -> None:
        self.analysis.set_running(True)
        self.canvas.setFocus()

    def deactivated(self) -> None:
        self.canvas.cancel()
        self.planning.pause()
        self.analysis.set_running(False)

    def cancel_gesture(self) -> bool:
        return self.document.discard_draft()

    def picture_size(self) -> QSize:
        return self.canvas.picture_size()

    def draw(self, painter: QPainter) -> None:
        self.canvas.draw_picture(painter)

    def view_state(self) -> ViewState:
        switches = self.solution.layer_actions | self._panels
        layers: ViewState = {name: action.isChecked() for name, action in switches.items()}
        layers |= {"planning": plan} if (plan := self.planning.view_state()) else {}
        return layers | {"situation": self.solution.situation_name, "tile": self.tiles.tile} | self.canvas.view_state()

    def set_view_state(self, state: ViewState) -> None:
        for name, action in self.solution.layer_actions.items():
            action.setChecked(taken(state, name, True))
        self.solution.situation_name = taken(state, "situation", "")
        if (tile := taken(state, "tile", -1)) in range(len(self.document.world.symbols)):
            self.tiles.choose(tile)
        self.canvas.set_view_state(state)
        self.planning.set_view_state(taken(state, "planning", ViewState()))
        for name, action in self._panels.items():
            action.setChecked(taken(state, name, name == "rules_panel" or not self.planning.shown.isChecked()))

    def shut_down(self) -> None:
        self.analysis.shut_down()
        self.planning.shut_down()
        super().shut_down()

    def _switch(self, panel: QWidget, text: str, icon: str, key: str) -> QAction:
        action = self.action(text, None, icon, key, checkable=True)
        action.setChecked(True)
        action.toggled.connect(panel.setVisible)
        return action

    def _make_room_for_planning(self, planning: bool) -> None:
        self._panels["tiles_panel"].setChecked(not planning)
        self.solution.keep_secret(planning)
        self._show_status()

    def _show_status(self) -> None:
        self.set_status(self.describe())

    def ask_for_size(self) -> None:
        self.canvas.cancel()
        dialog = ResizeDialog(self, self.document.world)
        if dialog.ask():
            self.document.edit_versions("Resize", dialog.applied_to)

    def grow_brush(self, by: int) -> None:
        self.brush.propose(lambda: _BrushSettings(size=min(max(self.canvas.pen.size + by, 1), _LARGEST_BRUSH)))

    def describe(self) -> str:
        """What is under the cursor and what is selected, or else how the tool works."""
        canvas, tiles, parts = self.canvas, self.document.tiles, []
        if (cell := canvas.cursor_cell) and Region.of(tiles).contains(cell):
            name = self.document.world.palette[tiles[cell[::-1]]].label
            parts += [f"x {cell[0]}, y {cell[1]}", name, self.solution.describe(cell)]
        if region := canvas.selection.region:
            parts.append(f"{region.width} × {region.height} selected")
        elif cell and canvas.pressed_at:
            parts.append("{0.width} × {0.height}".format(Region.between(canvas.pressed_at, cell)))
        return " · ".join(filter(None, parts)) or f"{canvas.tool.title}: {canvas.tool.tip}"

    def _take_tile(self, tile: int) -> None:
        if tile != self.canvas.pen.tile and not self.kinds.section.isHidden():
            self.rules.verticalScrollBar().setValue(0)
        self.canvas.pen.tile = tile
        self.canvas.update()

    def _take_brush(self, brush: _BrushSettings) -> None:
        self.canvas.pen.size = brush.size
        self.canvas.update()

    def _show_world(self) -> None:
        world = self.document.world
        self.resize_button.setText(f"{world.width}×{world.height}")
        for number, action in enumerate(self._tile_keys):
            action.setVisible(number < len(world.symbols))
            action.setText(world.palette[number].label.replace("&", "&&") if action.isVisible() else "")
