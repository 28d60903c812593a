"""Small things that hand-painted widgets share."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRED = Qt.AlignmentFlag.AlignCenter


def translucent(colour: str | QColor, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def round_pen(colour: str | QColor, width: float, cap: Qt.PenCapStyle = Qt.PenCapStyle.RoundCap) -> QPen:
    return QPen(QColor(colour), width, c=cap, j=Qt.PenJoinStyle.RoundJoin)


def scale_font(painter: QPainter, factor: float) -> None:
    """A font has its size in either points or pixels, and the other is −1."""
    font = painter.font()
    if font.pixelSize() > 0:
        font.setPixelSize(max(round(factor * font.pixelSize()), 1))
    else:
        font.setPointSizeF(factor * font.pointSizeF())
    painter.setFont(font)


def write(painter: QPainter, box: QRectF, text: str, colour: str | QColor, alignment: Qt.AlignmentFlag = LEFT) -> None:
    """One line, shortened to fit."""
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()) + 1)
    painter.setPen(QColor(colour))
    painter.drawText(box, alignment, fitting)
