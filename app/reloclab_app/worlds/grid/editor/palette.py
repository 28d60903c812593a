"""A map's tiles, as buttons."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QSizePolicy, QToolButton, QWidget

from reloclab.domains.grid.kinds import Kinds
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import tooltip
from reloclab_app.worlds.grid.drawing.colours import DARK, LIGHT
from reloclab_app.worlds.grid.drawing.looks import looks_for
from reloclab_app.worlds.grid.drawing.map_art import tile_pixmap
from reloclab_app.worlds.grid.editor.behaviours import describe_kind
from reloclab_app.worlds.grid.painting.document import GridDocument

KEYED_TILES = 9
"""The first tiles have the keys from 1 on."""
_COMPACT_ROW = 12
_MOST_COMPACT = 3 * _COMPACT_ROW
"""Any further tiles are picked from the map."""
_MEANINGS = (
    "The agent can walk here.",
    "Blocks every move.",
    "An episode begins on one of the start tiles, chosen at random.",
    "Pays goal A's reward and ends the episode, while it is active.",
    "Pays goal B's reward and ends the episode, while it is active.",
    "Pays the punishment reward and ends the episode.",
)


class TilePalette(QWidget):
    """A labelled list, or `compact` rows of icons."""

    chosen = Signal(int)

    def __init__(self, document: GridDocument, compact: bool = False) -> None:
        super().__init__()
        self.setObjectName("tile-palette")
        self._document, self._compact = document, compact
        self._kinds: Kinds = ()
        self.buttons = QButtonGroup(self)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self._refresh()
        self.buttons.button(Tile.WALL).setChecked(True)
        self.buttons.idClicked.connect(self.chosen)
        theme.signals.changed.connect(self._refresh)
        document.changed.connect(self._follow)
        self._follow()

    @property
    def tile(self) -> int:
        return self.buttons.checkedId()

    def choose(self, tile: int) -> None:
        if button := self.buttons.button(tile):
            button.click()

    def _follow(self) -> None:
        before, kinds, tile = self._kinds, self._document.world.kinds, self.tile
        if kinds == before:
            return
        self._kinds = kinds
        # Deleting a kind, or undoing that, renumbers those after it.
        if tile >= len(Tile) and (len(kinds) != len(before) or before[tile - len(Tile)] in kinds):
            held = before[tile - len(Tile)]
            tile = len(Tile) + kinds.index(held) if held in kinds else Tile.WALL
        self._refresh()
        self.choose(tile)

    def _refresh(self) -> None:
        looks, colours = looks_for(Rules(), self._kinds), DARK if theme.colours().dark else LIGHT
        for button in self.buttons.buttons():
            if self.buttons.id(button) >= len(looks):
                self.buttons.removeButton(button)
                self._grid.removeWidget(button)
                button.hide()
                button.deleteLater()
        palette = self._document.world.palette
        meanings = [*_MEANINGS, *(describe_kind(kind, self._kinds) for kind in self._kinds)]
        for number, (look, meaning) in enumerate(zip(looks, meanings, strict=True)):
            button, name = self.buttons.button(number) or self._add_button(number), palette[number].label
            key = f" ({number + 1})" if number < KEYED_TILES and not self._compact else ""
            button.setIcon(tile_pixmap(look, colours))
            button.setAccessibleName(name)
            button.setToolTip(tooltip(f"{name}{key}\n{meaning}"))
            if not self._compact:
                room = self.fontMetrics().horizontalAdvance("0" * 11)
                button.setText(
                    " " + self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room).replace("&", "&&")
                )

    def _add_button(self, number: int) -> QToolButton:
        button = QToolButton()
        button.setCheckable(True)
        button.setAutoRaise(True)
        button.setIconSize(QSize(20, 20) if self._compact else QSize(26, 26))
        if self._compact:
            self._grid.addWidget(button, *divmod(number, _COMPACT_ROW))
            button.setHidden(number >= _MOST_COMPACT)
        else:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self._grid.addWidget(button, *((number % 3, number // 3) if number < len(Tile) else divmod(number, 2)))
            self._grid.setColumnStretch(number % 2, 1)
        if number:
            QWidget.setTabOrder(self.buttons.button(number - 1), button)
        self.buttons.addButton(button, number)
        return button
