"""How each curve looks: the same in the plot, in the lists and in exported figures."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from reloclab.experiments.export.style import FigureStyle

PIXELS_PER_DASH_UNIT = 2


def curve_pen(look: int, width: float = 1) -> QPen:
    colour, dashes = FigureStyle().line(look)
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap)
    if dashes:
        pen.setDashPattern([PIXELS_PER_DASH_UNIT * length / width for length in dashes])
    return pen


@lru_cache(256)
def swatch(number: int) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setPen(curve_pen(number, 4))
        painter.drawLine(0, 8, 16, 8)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
