"""Where a move ends up, as a small picture."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from reloclab.domains.grid.rules import Rules
from reloclab.numbers import format_number
from reloclab_app.widgets import theme
from reloclab_app.widgets.painting import translucent
from reloclab_app.worlds.grid.drawing.view import Cell

_SIDE = 3


class SlipDiagram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chances: dict[Cell, float] = {}
        self.setAccessibleName("Where a move up ends")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(200, _SIDE * (self.fontMetrics().height() + 8))

    def set_rules(self, rules: Rules) -> None:
        self.chances = rules.chances_of_move()
        self.setAccessibleDescription(", ".join(map(_percent, self.chances.values())))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height = theme.colours(), self.height() / _SIDE
        width = self.fontMetrics().horizontalAdvance("92.5%") + 8
        left = self.width() - _SIDE * width
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.muted))
            wrapped = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(QRectF(0, 0, left - 8, self.height()), wrapped, self.accessibleName())
            for y, x in np.ndindex(_SIDE, _SIDE):
                cell = QRectF(left + x * width, y * height, width, height).adjusted(1, 1, -1, -1)
                chance = self.chances.get((x - 1, y - 1))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(
                    translucent(colours.accent, 0.16 + 0.34 * chance) if chance else translucent(colours.muted, 0.1)
                )
                painter.drawRoundedRect(cell, 4, 4)
                painter.setPen(QColor(colours.text))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, _percent(chance) if chance else "")
            # The agent gives way to the chance of staying put.
            staying = (0, 0) in self.chances
            painter.translate(left + 1.5 * width, (1 if staying else 1.5) * height)
            painter.scale(*[0.6 if staying else 1] * 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.text))
            painter.drawPolygon(QPolygonF([QPointF(0, -8), QPointF(7, 7), QPointF(0, 3), QPointF(-7, 7)]))


def _percent(chance: float) -> str:
    return f"{format_number(round(100 * chance, 1))}%" if chance >= 0.001 else "<0.1%"
