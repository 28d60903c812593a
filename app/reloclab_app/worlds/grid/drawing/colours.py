"""The colours of a grid, in light and dark."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette


@dataclass(frozen=True)
class GridColours:
    dark: bool
    backdrop: str
    border: str
    text: str
    accent: str
    tiles: tuple[str, ...]
    """Indexed by `Tile`."""
    inactive: str = "#8d939e"

    @property
    def floor(self) -> str:
        return self.tiles[0]


_MARKED_TILES = ("#2f81f7", "#12a06a", "#c45fb8", "#e2492f")
LIGHT = GridColours(False, "#e9ecf1", "#b4bcc9", "#262b35", "#1f6feb", ("#fdfdfb", "#33373f", *_MARKED_TILES))
DARK = GridColours(True, "#15171c", "#4a5160", "#dfe3ea", "#6cb0ff", ("#292d36", "#a3aab8", *_MARKED_TILES))


def colours_for(palette: QPalette) -> GridColours:
    return DARK if palette.window().color().lightness() < 128 else LIGHT


def translucent(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded
