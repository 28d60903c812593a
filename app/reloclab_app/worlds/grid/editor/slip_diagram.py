"""Where a move ends up, as a small picture."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from reloclab.domains.grid.outcomes import SITUATION_SHIFT, tabulate
from reloclab.domains.grid.rules import Rules
from reloclab_app.widgets import theme
from reloclab_app.worlds.grid.drawing.colours import translucent
from reloclab_app.worlds.grid.drawing.view import Cell

_SIDE, _MIDDLE, _UP = 3, 4, 0


def chances_going_up(rules: Rules) -> dict[Cell, float]:
    """The chance of each cell of an open 3 × 3 room after a move up from its middle, by the simulation's own table."""
    outcomes = tabulate(np.zeros((_SIDE, _SIDE), np.uint8), rules.changed(active_goals="both"))
    slipped = rules.slip_probability / len(outcomes.slip_offsets)
    chances: dict[Cell, float] = defaultdict(float)
    for offset, chance in [(0, 1 - rules.slip_probability), *((offset, slipped) for offset in outcomes.slip_offsets)]:
        y, x = divmod(int(outcomes.table[_MIDDLE, (_UP + offset) & outcomes.column_mask]) >> SITUATION_SHIFT, _SIDE)
        chances[x, y] += chance
    return {cell: chance for cell, chance in chances.items() if chance > 0}


class SlipDiagram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chances: dict[Cell, float] = {}
        self.setAccessibleName("Where a move up ends")
        self.setFixedHeight(_SIDE * (self.fontMetrics().height() + 8))

    def set_rules(self, rules: Rules) -> None:
        self.chances = chances_going_up(rules)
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
                chance = self.chances.get((x, y))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(
                    translucent(colours.accent, 0.16 + 0.34 * chance) if chance else translucent(colours.muted, 0.1)
                )
                painter.drawRoundedRect(cell, 4, 4)
                painter.setPen(QColor(colours.text))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, _percent(chance) if chance else "")
            painter.translate(left + 1.5 * width, 1.5 * height)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.text))
            painter.drawPolygon(QPolygonF([QPointF(0, -8), QPointF(7, 7), QPointF(0, 3), QPointF(-7, 7)]))


def _percent(chance: float) -> str:
    return f"{round(100 * chance, 1):g}%" if chance >= 0.001 else "<0.1%"
