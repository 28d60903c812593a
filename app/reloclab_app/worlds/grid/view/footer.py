"""What stands under the maps: their one legend, the numbers of the tile under the mouse, and the paint tools."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from reloclab_app.watch.labels import Elided, button_for
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas
from reloclab_app.worlds.grid.editor.palette import TilePalette
from reloclab_app.worlds.grid.view.agent import JUMP_COLOUR
from reloclab_app.worlds.grid.view.choices import ERROR, UNCERTAINTY, Choices
from reloclab_app.worlds.grid.view.layers import CANDIDATE_COLOUR, LOOP_COLOUR, ShadingLayer


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.layer: ShadingLayer | None = None
        self._canvas = GridCanvas(self)
        self._canvas.hide()
        self.setAccessibleName("Legend")

    def sizeHint(self) -> QSize:
        return QSize(400, self.fontMetrics().height() + 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.layer:
            with QPainter(self) as painter:
                self.layer.paint_legend(painter, self._canvas.view, QRectF(self.rect()))


class Footer(QWidget):
    def __init__(self, painting: QAction) -> None:
        super().__init__()
        self.solver_note = ""
        self.legend, self.tiles = Legend(), TilePalette(compact=True)
        self.readout = Elided(role="muted")
        self._key = QLabel(textFormat=Qt.TextFormat.RichText)
        self._shown: object = None
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self.legend, 0, 0)
        grid.addWidget(self._key, 0, 1)
        grid.addWidget(self.tiles, 0, 2)
        grid.addWidget(button_for(painting), 0, 3)
        grid.addWidget(self.readout, 1, 0, 1, 4)
        grid.setColumnStretch(0, 1)

    def show_layers(self, choices: Choices, layers: Sequence[ShadingLayer], hovered: str) -> None:
        layer = self.legend.layer = next((layer for layer in layers if layer.values is not None), None)
        shown = layer and (layer.title, layer.low, layer.high)
        if shown != self._shown:
            self._shown = shown
            self.legend.update()
        marks = [(True, "↶", JUMP_COLOUR, "jump"), (choices.candidates, "◆", CANDIDATE_COLOUR, "candidate")]
        marks.append((choices.loops, "▢", LOOP_COLOUR, "loop"))
        self._key.setVisible(self.tiles.isHidden())
        self._key.setText(
            " &nbsp; ".join(f'<b style="color:{colour}">{sign}</b> {name}' for on, sign, colour, name in marks if on)
        )
        hint = "Point at a tile for its numbers. The arrow keys drive the agent, and the wheel zooms."
        if choices.shading is ERROR and layer is None:
            hint = self.solver_note
        elif choices.shading is UNCERTAINTY and any(layer.values is None for layer in layers):
            hint = "Only a method that relocates by uncertainty keeps the samples for this layer."
        elif not self.tiles.isHidden():
            hint = "Drag to paint, with the right button to erase. The agent keeps what it has learnt."
        self.readout.setText(hovered or hint)
