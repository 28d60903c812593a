"""A policy as arrows."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPolygonF

from reloclab_app.widgets.colour_scale import INKS
from reloclab_app.widgets.painting import translucent
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.drawing.layer import Layer, stamp_cells
from reloclab_app.worlds.grid.drawing.view import View

_ACTION_SETS = 16
# Outlines that point up from the middle of a cell.
_DART = ((0, -0.3), (0.25, 0.24), (0, 0.1), (-0.25, 0.24))
_TIED_DART = ((0, -0.42), (0.17, -0.16), (0.04, -0.18), (0.04, 0.04), (-0.04, 0.04), (-0.04, -0.18), (-0.17, -0.16))


class ArrowLayer(Layer):
    """The best actions of each cell. Ties get an arrow each. Arrows take an ink that shows on `backdrop`."""

    def __init__(self, backdrop: HeatLayer | None = None) -> None:
        self.backdrop = backdrop
        self.actions: NDArray[np.uint8] | None = None
        """Indexed [y, x]. Bit a is set if action a (up, right, down, left) is among the best; 0 draws nothing."""

    @property
    def annotates(self) -> bool:
        return self.actions is not None

    def paint_under(self, painter: QPainter, view: View) -> None:
        if self.actions is None or self.actions.shape != (view.rows, view.columns) or not view.shows_sprites:
            return
        dark = self.backdrop.dark_cells(view) if self.backdrop else view.colours.dark
        # Large cells keep room for their numbers.
        crowded = self.backdrop and self.backdrop.numbers_in_a_cell(view) > 1
        shrink = 0.26 if crowded else float(np.interp(view.scale, (10, 24, 34, 120), (1.05, 0.85, 0.56, 0.46)))
        keys = [(ink, actions, shrink) if actions else None for ink, actions in product(INKS, range(_ACTION_SETS))]
        stamp_cells(painter, view, _draw, keys, self.actions[view.window] + np.uint8(_ACTION_SETS) * dark)


def _draw(painter: QPainter, key: tuple[str, int, float], size: float) -> None:
    ink, actions, shrink = key
    outline = _DART if actions.bit_count() == 1 else _TIED_DART
    painter.setBrush(translucent(ink, 0.4 if actions == _ACTION_SETS - 1 else 0.82))
    painter.translate(0.5, 0.5)
    painter.scale(shrink, shrink)
    for action in range(4):
        if actions >> action & 1:
            painter.drawPolygon(QPolygonF([QPointF(*point) for point in outline]))
        painter.rotate(90)
