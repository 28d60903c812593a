"""The buttons that choose a tile's colour and icon."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QColorDialog, QGridLayout, QMenu, QToolButton, QWidget, QWidgetAction

from reloclab_app.widgets import theme

_COLUMNS = 6
_COLOURS = {
    "Red": "#d6453d",
    "Orange": "#e8833a",
    "Gold": "#d9a514",
    "Lime": "#8fbf3f",
    "Green": "#2f9e5b",
    "Teal": "#1aa6a0",
    "Ice": "#a8dcf0",
    "Blue": "#3b78d8",
    "Violet": "#9b59d0",
    "Pink": "#e46aa7",
    "Brown": "#8b5e3c",
    "Slate": "#6b7280",
}
_ICONS = """
    star heart diamond-stone circle-multiple gift trophy flag-checkered home food-apple cheese battery-high flash
    fire skull bomb ghost alert spider waves water snowflake grass pine-tree terrain key door lock bridge stairs orbit
    target slope-downhill exit-run help cactus road-variant
""".split()  # noqa: SIM905 - a table of names


class PopupButton(QToolButton):
    """Opens a grid of pictures. Choosing none leaves the look to follow the tile's behaviour."""

    def __init__(
        self, name: str, pictures: Callable[[], Mapping[str, tuple[str, QIcon]]], chosen: Callable[[str], None]
    ):
        super().__init__()
        self._pictures, self._chosen = pictures, chosen
        self.setObjectName(name.lower())
        self.setAccessibleName(name)
        self.setText(name)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(QMenu(self))
        self.menu().addAction("Follow the behaviour", partial(chosen, ""))
        self.menu().aboutToShow.connect(self._fill, Qt.ConnectionType.SingleShotConnection)

    def _fill(self) -> None:
        grid = QGridLayout(holder := QWidget())
        grid.setContentsMargins(2, 2, 2, 2)
        grid.setSpacing(0)
        for number, (title, (value, picture)) in enumerate(self._pictures().items()):
            button = QToolButton()
            button.setIcon(picture)
            button.setIconSize(QSize(24, 24))
            button.setToolTip(title)
            button.setAccessibleName(title)
            button.clicked.connect(partial(self._choose, value))
            grid.addWidget(button, *divmod(number, _COLUMNS))
        action = QWidgetAction(self)
        action.setDefaultWidget(holder)
        self.menu().insertAction(self.menu().actions()[0], action)

    def _choose(self, value: str, *_: object) -> None:
        self.menu().close()
        self._chosen(value)


def colour_button(present: Callable[[], str], chosen: Callable[[str], None]) -> PopupButton:
    def ask() -> None:
        if (colour := QColorDialog.getColor(QColor(present()), button, "Colour of the tile")).isValid():
            chosen(colour.name())

    button = PopupButton("Colour", lambda: {name: (code, swatch(code)) for name, code in _COLOURS.items()}, chosen)
    button.menu().addAction("Another colour…", ask)
    return button


def icon_button(chosen: Callable[[str], None]) -> PopupButton:
    return PopupButton("Icon", lambda: {name.replace("-", " "): (name, theme.icon(name)) for name in _ICONS}, chosen)


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill("transparent")
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(2, 2, 44, 44, 10, 10)
    return QIcon(pixmap)
