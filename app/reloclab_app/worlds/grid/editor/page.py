"""What Map shows while the world is a grid."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSplitter, QVBoxLayout, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab.settings import Settings, setting
from reloclab_app.model.lab import Lab
from reloclab_app.widgets import theme
from reloclab_app.widgets.forms import SettingsForm, row
from reloclab_app.widgets.section import Section, SidePanel
from reloclab_app.worlds.grid.dialogs.resize_dialog import ResizeDialog
from reloclab_app.worlds.grid.editor.analysis import Analysis
from reloclab_app.worlds.grid.editor.checks_panel import ChecksPanel
from reloclab_app.worlds.grid.editor.commands import Commands
from reloclab_app.worlds.grid.editor.palette import TilePalette, key_of
from reloclab_app.worlds.grid.editor.rules_panel import RulesPanel
from reloclab_app.worlds.grid.editor.solution_panel import SolutionPanel
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.painting.geometry import Region
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas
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
        self.tiles = TilePalette()
        self.brush = SettingsForm(_BrushSettings())
        self.resize_button = QPushButton(theme.icon("resize"), "")
        self.solution = SolutionPanel(self.analysis, self.canvas)
        self.checks = ChecksPanel(self.analysis, self.canvas)
        self.rules = RulesPanel(document)
        column = QVBoxLayout(painting := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.tiles)
        column.addWidget(self.brush)
        column.addWidget(row("Map size", "Resize the map.", self.resize_button))
        sections = {"Tiles": painting, "Exact solution": self.solution, "Checks": self.checks}
        splitter = QSplitter(objectName="grid_page")
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(splitter)
        splitter.addWidget(SidePanel(*(Section(title, content) for title, content in sections.items())))
        splitter.addWidget(self.canvas)
        splitter.addWidget(self.rules)
        splitter.setStretchFactor(1, 1)
        splitter.setCollapsible(1, False)
        self.tiles.chosen.connect(self._take_tile)
        self.canvas.pen.picked.connect(self.tiles.choose)
        self.brush.edited.connect(self._take_brush)
        self.resize_button.clicked.connect(self.ask_for_size)
        document.changed.connect(self._show_size)
        self._show_size()
        painting_actions = [
            *(self.action(tile.label, partial(self.tiles.choose, tile), "", key_of(tile)) for tile in Tile),
            None,
            self.action("Larger brush", partial(self.grow_brush, 1), "", "]"),
            self.action("Smaller brush", partial(self.grow_brush, -1), "", "["),
        ]
        self._commands = Commands(self.canvas, self.ask_for_size, self.solution.layer_actions, painting_actions)
        for signal in (document.changed, self.canvas.pointed, self.analysis.answered):
            signal.connect(self._show_status)
        self._show_status()

    def menus(self) -> Mapping[str, Sequence[QAction | None]]:
        return self._commands.menus

    def toolbar(self) -> Sequence[QAction | None]:
        return self._commands.toolbar

    def activated(self) -> None:
        self.analysis.set_running(True)
        self.canvas.setFocus()

    def deactivated(self) -> None:
        self.canvas.cancel()
        self.analysis.set_running(False)

    def cancel_gesture(self) -> bool:
        return self.document.discard_draft()

    def shut_down(self) -> None:
        self.analysis.shut_down()
        super().shut_down()

    def _show_status(self) -> None:
        self.set_status(self.describe())

    def ask_for_size(self) -> None:
        self.canvas.cancel()
        dialog = ResizeDialog(self, self.document.tiles)
        if dialog.ask():
            self.document.edit_tiles("Resize", dialog.tiles)

    def grow_brush(self, by: int) -> None:
        self.brush.propose(lambda: _BrushSettings(size=min(max(self.canvas.pen.size + by, 1), _LARGEST_BRUSH)))

    def describe(self) -> str:
        """What is under the cursor and what is selected, or else how the tool works."""
        canvas, parts = self.canvas, []
        if (cell := canvas.cursor_cell) and Region.of(canvas.tiles).contains(cell):
            parts += [f"x {cell[0]}, y {cell[1]}", Tile(canvas.tiles[cell[::-1]]).label, self.solution.describe(cell)]
        if region := canvas.selection.region:
            parts.append(f"{region.width} × {region.height} selected")
        elif cell and canvas.pressed_at:
            parts.append("{0.width} × {0.height}".format(Region.between(canvas.pressed_at, cell)))
        return " · ".join(filter(None, parts)) or f"{canvas.tool.title}: {canvas.tool.tip}"

    def _take_tile(self, tile: Tile) -> None:
        self.canvas.pen.tile = tile
        self.canvas.update()

    def _take_brush(self, brush: _BrushSettings) -> None:
        self.canvas.pen.size = brush.size
        self.canvas.update()

    def _show_size(self) -> None:
        self.resize_button.setText("{1}×{0}".format(*self.canvas.tiles.shape))
