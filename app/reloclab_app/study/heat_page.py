"""The heat map of a sweep over two settings."""

import html
import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QVBoxLayout, QWidget

from reloclab.experiments.analysis.heatmaps import HeatMap
from reloclab.numbers import format_number
from reloclab_app.study.controls import drop_down, offer
from reloclab_app.widgets import theme
from reloclab_app.widgets.colour_scale import INKS
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.plot import Plot
from reloclab_app.widgets.ticks import write_ticks_in_full

MOST_TICKS = 16
HINT = "Click a cell to select its method below."


class HeatPlot(Plot):
    picked = Signal(int)
    hovered = Signal(str)

    def __init__(self) -> None:
        super().__init__("", "")
        self.heat_map: HeatMap | None = None
        self.selected = -1
        self._image = pg.ImageItem(axisOrder="row-major")
        self._scale = pg.ColorBarItem(colorMap="viridis", interactive=False, colorMapMenu=False, width=14)
        write_ticks_in_full(self._scale.getAxis("right"))
        self.addItem(self._image)
        self._scale.setImageItem(self._image, insert_in=self.getPlotItem())
        self.setAccessibleName("Heat map of the sweep")
        self.setMouseEnabled(False, False)
        self.showGrid(False, False)

    def show_map(self, heat_map: HeatMap) -> None:
        self.heat_map, known = heat_map, heat_map.values[~np.isnan(heat_map.values)]
        low, high = (known.min(), known.max()) if len(known) else (0, 1)
        self._image.setImage(heat_map.values, autoLevels=False)
        self._scale.setLevels((low, high) if high > low else (low - 1, high + 1))
        for side, values in (("bottom", heat_map.x_values), ("left", heat_map.y_values)):
            ticks = [(index + 0.5, text) for index, text in enumerate(values)]
            self.getAxis(side).setTicks([ticks[:: math.ceil(len(ticks) / MOST_TICKS)]])
        self.setRange(xRange=(0, len(heat_map.x_values)), yRange=(0, len(heat_map.y_values)), padding=0)
        self.set_labels(heat_map.x_label, heat_map.y_label)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        axis, muted = self._scale.getAxis("right"), theme.colours().muted
        axis.enableAutoSIPrefix(False)
        axis.setWidth(5 * self.fontMetrics().height())
        axis.setTextPen(muted)
        axis.setTickFont(self.font())
        axis.label.setFont(self.font())
        axis.setLabel(html.escape(self.heat_map.value_label) if self.heat_map else "", color=muted)
        axis.resizeEvent()

    def cell(self, x: int, y: int) -> QRectF:
        return QRectF(self.getViewBox().mapViewToScene(QRectF(x, y, 1, 1)).boundingRect())

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if self.heat_map is None:
            return
        low, high = self._scale.levels()
        if self.cell(0, 0).width() > self.fontMetrics().horizontalAdvance("−0,000") and self.cell(0, 0).height() > 14:
            for (y, x), value in np.ndenumerate(self.heat_map.values):
                if not math.isnan(value):
                    painter.setPen(QColor(INKS[bool(value - low < 0.55 * (high - low))]))
                    painter.drawText(self.cell(x, y), Qt.AlignmentFlag.AlignCenter, format_number(value))
        painter.setPen(QPen(QColor(theme.colours().danger), 3))
        for y, x in np.argwhere(self.heat_map.arms == self.selected).tolist():
            painter.drawRect(self.cell(x, y).adjusted(2, 2, -2, -2))

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        point = self.getViewBox().mapSceneToView(position)
        x, y = math.floor(point.x()), math.floor(point.y())
        inside = self.heat_map and 0 <= x < len(self.heat_map.x_values) and 0 <= y < len(self.heat_map.y_values)
        return (y, x) if inside else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = HINT
        if (shown := self.heat_map) and (cell := self._cell_at(event.position())):
            value = "no run yet" if math.isnan(shown.values[cell]) else format_number(shown.values[cell])
            text = f"{shown.x_label} = {shown.x_values[cell[1]]}, {shown.y_label} = {shown.y_values[cell[0]]}: {value}"
        self.hovered.emit(text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.heat_map and (cell := self._cell_at(event.position())):
            self.picked.emit(int(self.heat_map.arms[cell]))


class HeatPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._maps: Sequence[HeatMap] = ()
        self.plot, self.caption = HeatPlot(), label(HINT, "muted")
        self.choice = drop_down("Heat map", "Whose heat map to show", 28)
        self.choice.activated.connect(self._show_chosen)
        self.plot.hovered.connect(self.caption.setText)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 4)
        column.setSpacing(4)
        column.addWidget(self.choice, 0, Qt.AlignmentFlag.AlignLeft)
        column.addWidget(self.plot, 1)
        column.addWidget(self.caption)

    def show_maps(self, maps: Sequence[HeatMap], selected: int) -> None:
        if [one.title for one in maps] != [one.title for one in self._maps]:
            offer(self.choice, {one.title: one.title for one in maps})
        self._maps, self.plot.selected = maps, selected
        if maps:
            self._show_chosen()

    def _show_chosen(self) -> None:
        self.plot.show_map(self._maps[self.choice.currentIndex()])
        self.plot.viewport().update()
