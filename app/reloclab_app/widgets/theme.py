"""The light and dark looks: colours, the style sheet and icons."""

from functools import cache
from pathlib import Path
from string import Template
from typing import Any, Literal, NamedTuple, cast

import qtawesome
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainterPath, QPalette, QPixmap, QTransform
from PySide6.QtWidgets import QApplication
from qtawesome.iconic_font import CharIconEngine

from reloclab.experiments.export.style import METHOD_COLOURS
from reloclab_resources import ROOT

LOOK = ROOT / "look"


class Colours(NamedTuple):
    dark: bool
    window: str
    panel: str
    base: str
    text: str
    muted: str
    faded: str
    border: str
    hover: str
    accent: str
    accent_soft: str
    on_accent: str
    good: str
    warning: str
    danger: str
    spotlight: str


# fmt: off
LIGHT = Colours(
    dark=False, window="#f1f3f7", panel="#fafbfd", base="#ffffff", text="#1c2330", muted="#5d6778", border="#d5dae3",
    hover="#e5e9f0", accent="#3558d6", accent_soft="#dfe6fc", on_accent="#ffffff",
    faded="#a3abba", good="#157a4a", warning="#9a5b00", danger="#c22f3a", spotlight="#f07800",
)
DARK = Colours(
    dark=True, window="#14171e", panel="#1b1f28", base="#222733", text="#e4e8f0", muted="#9aa4b6", border="#363d4d",
    hover="#2c3342", accent="#86a2ff", accent_soft="#2b375c", on_accent="#10152a",
    faded="#5d6678", good="#56cf94", warning="#f0b552", danger="#ff8088", spotlight="#ffb340",
)
# fmt: on

IconColour = Literal["text", "muted", "accent", "on_accent", "good", "warning", "danger"]


class _Signals(QObject):
    changed = Signal()


signals = _Signals()
_current = LIGHT
# Icons keep a reference to these, so recolouring them recolours every icon.
_inks: dict[str, QColor] = {}


def colours() -> Colours:
    return _current


def method_colour(index: int) -> str:
    return METHOD_COLOURS[index % len(METHOD_COLOURS)]


@cache
def icon(name: str, colour: IconColour = "text") -> QIcon:
    """A Material Design icon that follows the theme."""
    ink, faded = (_inks.setdefault(key, QColor(getattr(_current, key))) for key in (colour, "faded"))
    return cast(QIcon, _icon_font().icon(name if "." in name else f"mdi6.{name}", color=ink, color_disabled=faded))


@cache
def icon_outline(name: str) -> QPainterPath | None:
    """A Material Design icon as a shape in the unit square, or None if there is none of that name."""
    if (glyph := _icon_font().charmap["mdi6"].get(name)) is None:
        return None
    path = QPainterPath()
    path.addText(0, 0, _icon_font().font("mdi6", 240), glyph)
    return QTransform.fromScale(1 / 240, 1 / 240).map(path).translated(0, 0.875)


class _IconEngine(CharIconEngine):  # type: ignore[misc]
    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        """A button is squeezed for a moment while its panel grows, and Qt complains of painting on no pixels."""
        return QPixmap() if size.isEmpty() else cast(QPixmap, super().pixmap(size, mode, state))


class _IconFont(qtawesome.IconicFont):  # type: ignore[misc]
    def _icon_by_painter(self, painter: object, options: object) -> QIcon:
        return QIcon(_IconEngine(self, painter, options))


@cache
def _icon_font() -> Any:
    """One of qtawesome's dozen fonts: loading them all would slow the launch."""
    fonts = Path(qtawesome.__file__).parent / "fonts"
    font, names = (next(fonts.glob(f"materialdesignicons6-*.{suffix}")).name for suffix in ("ttf", "json"))
    return _IconFont(("mdi6", font, names, str(fonts)))


def application_icon() -> QIcon:
    return QIcon(str(LOOK / "icon.svg"))


def apply(name: str) -> None:
    """Use "light" or "dark", or else follow the system."""
    global _current
    application = cast(QApplication, QApplication.instance())
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = {"light": LIGHT, "dark": DARK}.get(name, DARK if system_is_dark else LIGHT)
    if wanted is _current and application.styleSheet():
        return
    _current = wanted
    for key, ink in _inks.items():
        ink.setRgba(QColor(getattr(_current, key)).rgba())
    if not application.styleSheet():
        application.setStyle("Fusion")
    # Replacing a style sheet takes three times as long as removing one and setting another.
    application.setStyleSheet("")
    application.setPalette(_palette(_current))
    sheet = Template((LOOK / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(_current._asdict(), look=LOOK.as_posix()))
    signals.changed.emit()


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.base), QColor(colours.window))
    texts = (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (colours.base, (role.Base, role.Button, role.ToolTipBase)),
        (colours.panel, (role.AlternateBase,)),
        (colours.text, texts),
        (colours.muted, (role.PlaceholderText,)),
        (colours.border, (role.Mid,)),
        (colours.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
        (colours.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faded))
    return palette
