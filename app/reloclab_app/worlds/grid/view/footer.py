"""What stands under the maps: their one legend, the situation, the paint tools, and a tile's numbers."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from reloclab_app.widgets.small import Elided, button_for
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.editor.palette import TilePalette
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.situations import SituationChooser
from reloclab_app.worlds.grid.view.agent import JUMP_COLOUR
from reloclab_app.worlds.grid.view.choices import Choices, Probed
from reloclab_app.worlds.grid.view.state_marks import CANDIDATE_COLOUR, LOOP_COLOUR

FOLLOW, SIDE_BY_SIDE = "agent", "all"
_MOST_SIDE_BY_SIDE = 4


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.layer: HeatLayer | None = None
        self.setAccessibleName("Legend")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(400, self.fontMetrics().height() + 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.layer:
            with QPainter(self) as painter:
                self.layer.paint_legend(painter, QRectF(self.rect()))


class Footer(QWidget):
    situation_chosen = Signal()

    def __init__(self, document: GridDocument, painting: QAction) -> None:
        super().__init__()
        self.solver_note = ""
        self.situation: int | str = ""
        """A situation's number, FOLLOW or SIDE_BY_SIDE. Empty leaves it to the world."""
        self.legend, self.tiles = Legend(), TilePalette(document, compact=True)
        self.readout, self.situations = Elided(role="muted"), SituationChooser()
        self.situations.setMinimumContentsLength(13)
        self.situations.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.situations.activated.connect(self._choose_situation)
        self.situations.hide()
        self._key = QLabel(textFormat=Qt.TextFormat.RichText)
        self._shown: object = None
        first, second = QHBoxLayout(), QHBoxLayout()
        first.addWidget(self.legend, 1)
        first.addWidget(self._key)
        second.addWidget(self.readout, 1)
        second.addWidget(self.situations)
        second.addWidget(button_for(painting))
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(first)
        column.addLayout(second)
        column.addWidget(self.tiles, 0, Qt.AlignmentFlag.AlignRight)
        second.setSpacing(6)

    def offer_situations(self, probed: Probed) -> list[int]:
        """Returns those to show, which are none if a map is to follow the agent."""
        world, ways = probed.world, {FOLLOW: "Follow the agent"}
        if world.situation_count <= _MOST_SIDE_BY_SIDE:
            ways[SIDE_BY_SIDE] = "All side by side"
        chosen = self.situation
        if chosen not in ways and not (isinstance(chosen, int) and 0 <= chosen < world.situation_count):
            chosen = SIDE_BY_SIDE if SIDE_BY_SIDE in ways and world.rules.hides_goal else FOLLOW
        self.situations.setVisible(world.situation_count > 1)
        self.situations.offer(world, probed.situations, chosen, ways)
        return [chosen] if isinstance(chosen, int) else probed.situations if chosen == SIDE_BY_SIDE else []

    def show_layers(self, choices: Choices, layers: Sequence[HeatLayer], hovered: str, relocating: bool) -> None:
        layer = self.legend.layer = next((layer for layer in layers if layer.values is not None), None)
        shown = layer and (layer.title, layer.scale.low, layer.scale.high, layer.scale.is_empty)
        if shown != self._shown:
            self._shown = shown
            self.legend.update()
        marks = [(relocating, "↶", JUMP_COLOUR, "jump"), (choices.candidates, "◆", CANDIDATE_COLOUR, "candidate")]
        marks.append((choices.loops, "▢", LOOP_COLOUR, "loop"))
        self._key.setText(
            " &nbsp; ".join(f'<b style="color:{colour}">{sign}</b> {name}' for on, sign, colour, name in marks if on)
        )
        hint = "Point at a tile for its numbers."
        if choices.shading == "error" and layer is None:
            hint = self.solver_note
        elif choices.shading == "uncertainty" and any(layer.values is None for layer in layers):
            hint = "Only relocating by uncertainty keeps these samples."
        elif not self.tiles.isHidden():
            hint = "Drag to paint. Learning goes on."
        self.readout.setText(hovered or hint)

    def _choose_situation(self) -> None:
        self.situation = self.situations.value()
        self.situation_chosen.emit()
