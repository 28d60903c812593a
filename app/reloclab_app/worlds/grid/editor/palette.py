"""The six tiles, as buttons."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QSizePolicy, QToolButton, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab_app.widgets import theme
from reloclab_app.worlds.grid.drawing.colours import DARK, LIGHT
from reloclab_app.worlds.grid.drawing.tile_art import tile_pixmap

_MEANINGS = (
    "The agent can walk here.",
    "Blocks every move.",
    "An episode begins on one of the start tiles, chosen at random.",
    "Pays goal A's reward and ends the episode, while it is active.",
    "Pays goal B's reward and ends the episode, while it is active.",
    "Pays the punishment reward and ends the episode.",
)


def key_of(tile: Tile) -> str:
    return str(tile + 1)


class TilePalette(QWidget):
    """A labelled list, or one `compact` row of icons."""

    chosen = Signal(Tile)

    def __init__(self, compact: bool = False) -> None:
        super().__init__()
        self.setObjectName("tile-palette")
        self.buttons = QButtonGroup(self)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for tile in Tile:
            button = QToolButton()
            button.setCheckable(True)
            button.setAutoRaise(True)
            button.setAccessibleName(tile.label)
            button.setIconSize(QSize(20, 20) if compact else QSize(26, 26))
            if compact:
                button.setToolTip(f"{tile.label}. {_MEANINGS[tile]}")
                layout.addWidget(button, 0, tile)
            else:
                button.setText(f" {tile.label}")
                button.setToolTip(f"{_MEANINGS[tile]} ({key_of(tile)})")
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
                layout.addWidget(button, tile % 3, tile // 3)
            self.buttons.addButton(button, tile)
        self.buttons.button(Tile.WALL).setChecked(True)
        self.buttons.idClicked.connect(self._announce)
        theme.signals.changed.connect(self._draw_icons)
        self._draw_icons()

    @property
    def tile(self) -> Tile:
        return Tile(self.buttons.checkedId())

    def choose(self, tile: Tile) -> None:
        self.buttons.button(tile).click()

    def _announce(self) -> None:
        self.chosen.emit(self.tile)

    def _draw_icons(self) -> None:
        for tile in Tile:
            self.buttons.button(tile).setIcon(tile_pixmap(tile, DARK if theme.colours().dark else LIGHT))
