"""A new size for the map, and which part of it stays put."""

from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QToolButton, QWidget

from reloclab.domains.grid.world import GridWorld
from reloclab_app.widgets import theme
from reloclab_app.widgets.forms import SettingsForm, row
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.painting import translucent
from reloclab_app.worlds.grid.dialogs.preview_dialog import MapSize, PreviewDialog
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import View
from reloclab_app.worlds.grid.painting.geometry import Region, anchored_corner, resized
from reloclab_app.worlds.grid.painting.marks import outline
from reloclab_app.worlds.grid.situations import looks_and_patches

_ANCHORS = {
    "Top left": "arrow-top-left",
    "Top": "arrow-up",
    "Top right": "arrow-top-right",
    "Left": "arrow-left",
    "Middle": "circle-small",
    "Right": "arrow-right",
    "Bottom left": "arrow-bottom-left",
    "Bottom": "arrow-down",
    "Bottom right": "arrow-bottom-right",
}


class _NewEdge(Layer):
    region: Region

    def paint(self, painter: QPainter, view: View) -> None:
        outside = QPainterPath()
        outside.addRect(view.area)
        outside.addRect(view.rect(*self.region))
        painter.fillPath(outside, translucent(view.colours.backdrop, 0.72))
        outline(painter, view, self.region)


class ResizeDialog(PreviewDialog):
    def __init__(self, parent: QWidget, world: GridWorld) -> None:
        super().__init__(parent, "Resize map", "Resize")
        self._old, self._edge = world, _NewEdge()
        self.preview.layers.append(self._edge)
        self.form = SettingsForm(MapSize(width=world.width, height=world.height))
        self.anchors = QButtonGroup(self)
        grid = QGridLayout(pad := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for number, (name, icon) in enumerate(_ANCHORS.items()):
            button = QToolButton()
            button.setIcon(theme.icon(icon))
            button.setToolTip(name)
            button.setAccessibleName(name)
            button.setCheckable(True)
            button.setChecked(number == 0)
            self.anchors.addButton(button, number)
            grid.addWidget(button, number // 3, number % 3)
        self.loss = label(role="error")
        self.column.addWidget(self.form)
        self.column.addWidget(row("Anchor", "The part of the map that stays in place.", pad))
        self.column.addWidget(label("The outline is the new map. New tiles are floor.", "muted"))
        self.column.addWidget(self.loss)
        self.column.addStretch()
        self.form.edited.connect(self._refresh)
        self.anchors.idToggled.connect(self._refresh)
        self.form.field("width").setFocus()
        self._refresh()

    def applied_to(self, world: GridWorld) -> GridWorld:
        return world.changed(tiles=resized(world.tiles, self.form.value.width, self.form.value.height, self._anchor))

    @property
    def _anchor(self) -> tuple[int, int]:
        return self.anchors.checkedId() % 3, self.anchors.checkedId() // 3

    def _refresh(self) -> None:
        old, new = self._old, self.applied_to(self._old)
        # The preview is large enough for both the old map and the new.
        both = max(new.width, old.width), max(new.height, old.height), self._anchor
        self._edge.region = Region.of(new.tiles, anchored_corner(new.tiles, *both))
        self.preview.set_tiles(resized(old.tiles, *both), *looks_and_patches(old))
        lost = zip(old.palette[1:], (old.counts - new.counts)[1:], strict=True)
        parts = [f"{count:,} × {kind.label}" for kind, count in lost if count]
        self.loss.setText(f"This cuts off {', '.join(parts)}.")
        self.loss.setVisible(bool(parts))
