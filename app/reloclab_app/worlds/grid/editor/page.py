"""What Map shows while the world is a grid."""

from PySide6.QtWidgets import QPushButton, QSplitter, QVBoxLayout, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab.settings import Settings, setting
from reloclab_app.map.checks_panel import ChecksPanel
from reloclab_app.model.document import MapDocument
from reloclab_app.widgets import theme
from reloclab_app.widgets.forms import SettingsForm, row
from reloclab_app.widgets.section import Section, SidePanel
from reloclab_app.worlds.grid.dialogs.resize_dialog import ResizeDialog
from reloclab_app.worlds.grid.editor.analysis import Analysis
from reloclab_app.worlds.grid.editor.palette import TilePalette
from reloclab_app.worlds.grid.editor.rules_panel import RulesPanel
from reloclab_app.worlds.grid.editor.solution_panel import SolutionPanel
from reloclab_app.worlds.grid.painting.geometry import Region
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas

_LARGEST_BRUSH = 64


class _BrushSettings(Settings):
    size: int = setting(1, "Brush size", "The thickness of strokes, lines and outlines.", ge=1, le=_LARGEST_BRUSH)


class GridPage(QSplitter):
    def __init__(self, document: MapDocument) -> None:
        super().__init__()
        self.setObjectName("grid_page")
        self._document = document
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
        self.addWidget(SidePanel(*(Section(title, content) for title, content in sections.items())))
        self.addWidget(self.canvas)
        self.addWidget(self.rules)
        self.setStretchFactor(1, 1)
        self.setCollapsible(1, False)
        self.tiles.chosen.connect(self._take_tile)
        self.canvas.pen.picked.connect(self.tiles.choose)
        self.brush.edited.connect(self._take_brush)
        self.resize_button.clicked.connect(self.ask_for_size)
        document.changed.connect(self._show_size)
        self._show_size()

    def ask_for_size(self) -> None:
        self.canvas.cancel()
        dialog = ResizeDialog(self, self._document.tiles)
        if dialog.ask():
            self._document.edit_tiles("Resize", dialog.tiles)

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
