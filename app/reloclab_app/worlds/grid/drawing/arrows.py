"""A policy as arrows."""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPolygonF

from reloclab_app.worlds.grid.drawing.colours import translucent
from reloclab_app.worlds.grid.drawing.heat import INKS, HeatLayer
from reloclab_app.worlds.grid.drawing.layer import Layer, Pixels, make_sprites, stamp_cells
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

    def paint(self, painter: QPainter, view: View) -> None:
        if self.actions is None or self.actions.shape != (view.rows, view.columns) or not view.shows_sprites:
            return
        dark = self.backdrop.dark_cells(view) if self.backdrop else view.colours.dark
        codes = self.actions[view.window] + np.uint8(_ACTION_SETS) * dark
        stamp_cells(painter, view, _sprites(view.sprite_size, view.scale), codes)


@lru_cache(maxsize=4)
def _sprites(size: int, scale: float) -> Pixels:
    # Large cells keep room for a number.
    shrink = float(np.interp(scale, (10, 24, 46), (1.05, 0.85, 0.56)))

    def draw(painter: QPainter, key: tuple[str, int]) -> None:
        ink, actions = key
        outline = _DART if actions.bit_count() == 1 else _TIED_DART
        painter.setBrush(translucent(ink, 0.4 if actions == _ACTION_SETS - 1 else 0.82))
        painter.translate(0.5, 0.5)
        painter.scale(shrink, shrink)
        for action in range(4):
            if actions >> action & 1:
                painter.drawPolygon(QPolygonF([QPointF(*point) for point in outline]))
            painter.rotate(90)

    return make_sprites(size, product(INKS, range(_ACTION_SETS)), draw)
