"""The colours of a grid, in light and dark."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette


@dataclass(frozen=True)
class GridColours:
    dark: bool
    backdrop: str
    border: str
    accent: str
    floor: str
    wall: str


LIGHT = GridColours(False, "#e9ecf1", "#b4bcc9", "#1f6feb", "#fdfdfb", "#33373f")
DARK = GridColours(True, "#15171c", "#4a5160", "#6cb0ff", "#292d36", "#a3aab8")


def colours_for(palette: QPalette) -> GridColours:
    return DARK if palette.window().color().lightness() < 128 else LIGHT


def standing_out(colour: QColor, on_dark: bool) -> QColor:
    """The same hue, light or dark enough to be seen on the floor."""
    lightness = max(colour.lightness(), 165) if on_dark else min(colour.lightness(), 85)
    return QColor.fromHsl(colour.hslHue(), colour.hslSaturation(), lightness)
