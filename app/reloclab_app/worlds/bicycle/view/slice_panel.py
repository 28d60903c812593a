"""The policy and the values over two chosen variables."""

from itertools import product

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QToolTip, QWidget

from reloclab.compiling import Array
from reloclab.domains.bicycle.world import Bicycle
from reloclab.numbers import format_number
from reloclab_app.widgets import theme
from reloclab_app.widgets.colour_scale import INKS, ColourScale, as_colour
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.painting import CENTRED, scale_font
from reloclab_app.worlds.bicycle.view.ride import Playhead, Ride
from reloclab_app.worlds.bicycle.view.slicing import TITLES, Axis, Slice


class SlicePanel(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        variables = {title: variable for variable, title in TITLES.items()}
        self.across, self.up = Chooser(variables), Chooser(variables)
        self.up.set_value("omega_dot")
        self.follows = QCheckBox("The rest as they are now")
        self.follows.setChecked(True)
        self.follows.setToolTip("Otherwise the other variables are held at 0, as at the start")
        self.map = SliceMap()
        layout = QGridLayout(self)
        layout.setContentsMargins(8, 4, 6, 0)
        layout.setSpacing(3)
        for column, (chooser, other, name) in enumerate(
            ((self.across, self.up, "across"), (self.up, self.across, "up"))
        ):
            chooser.setObjectName(f"slice_{name}")
            chooser.setAccessibleName(f"The variable {name} the slice")
            chooser.setToolTip(chooser.accessibleName())
            chooser.activated.connect(lambda index, other=other: self._chosen(index, other))
            layout.addWidget(chooser, 0, column)
        layout.addWidget(self.follows, 1, 0, 1, 2)
        layout.addWidget(self.map, 2, 0, 1, 2)
        layout.addWidget(label("Best action: ◀ ▶ torque, ◁ ▷ shift. Grey is unlearnt.", "muted"), 3, 0, 1, 2)
        self.follows.clicked.connect(self.changed)

    def wanted(self, playhead: Playhead) -> Slice:
        world = playhead.ride.world
        around = playhead.snapshot if self.follows.isChecked() else Ride.still(world).snapshots[0]
        return Slice(world, Axis.of(self.across.value(), world), Axis.of(self.up.value(), world), around)

    def _chosen(self, index: int, other: Chooser) -> None:
        if other.currentIndex() == index:
            other.setCurrentIndex(0 if index else 1)
        self.changed.emit()


class SliceMap(QWidget):
    """A cell for each pair of bins, coloured by max Q. A frame marks the bicycle's own cell."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: tuple[Slice, Array] | None = None
        self.snapshot: Array | None = None
        self._cells: dict[tuple[int, int], QRectF] = {}
        self.setAccessibleName("Slice of the policy and values")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(230, 150)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.shown:
            for cell in (cell for cell, box in self._cells.items() if box.contains(event.pos())):
                values = zip(Bicycle().action_names, self.shown[1][cell], strict=True)
                QToolTip.showText(event.globalPos(), "\n".join(f"{a}: Q = {format_number(q)}" for a, q in values))
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            scale_font(painter, 0.85)
            painter.setPen(QColor(theme.colours().muted))
            if self.shown is None:
                painter.drawText(self.rect(), CENTRED, "Reading the values…")
                return
            line = painter.fontMetrics().height()
            plot = QRectF(self.rect()).adjusted(4.1 * line, 1.6 * line, -2, -2.2 * line)
            self._paint_axes(painter, plot, self.shown[0])
            scale = self._paint_cells(painter, plot, *self.shown)
            scale.paint_legend(painter, QRectF(0, 0, plot.right(), 1.3 * line), "Value")

    def _paint_axes(self, painter: QPainter, plot: QRectF, shown: Slice) -> None:
        line = painter.fontMetrics().height()
        texts, spacing = [*map(format_number, shown.across.edges)], plot.width() / len(shown.across.samples)
        crowded = max(map(painter.fontMetrics().horizontalAdvance, texts), default=0) + line / 4 > spacing
        for index, text in list(enumerate(texts, 1))[:: 2 if crowded else 1]:
            x = plot.left() + spacing * index
            painter.drawText(QRectF(x - 2 * line, plot.bottom(), 4 * line, line), CENTRED, text)
        for index, edge in enumerate(shown.up.edges, 1):
            y = plot.bottom() - plot.height() * index / len(shown.up.samples)
            painter.drawText(
                QRectF(0, y - line / 2, plot.left() - 3, line), Qt.AlignmentFlag.AlignRight, format_number(edge)
            )
        painter.drawText(QRectF(plot.left(), plot.bottom() + line, plot.width(), line), CENTRED, shown.across.label)
        painter.save()
        painter.rotate(-90)
        painter.drawText(QRectF(-self.height(), 0, self.height(), line), CENTRED, shown.up.label)
        painter.restore()

    def _paint_cells(self, painter: QPainter, plot: QRectF, shown: Slice, q: Array) -> ColourScale:
        best, (rows, columns, _) = q.max(-1), q.shape
        values = np.where(q.any(-1), best, np.nan)
        scale = ColourScale(values)
        colours, width, height = scale.colours(values), plot.width() / columns, plot.height() / rows
        dark = scale.is_dark(values)
        self._cells = {
            (row, column): QRectF(plot.left() + column * width, plot.bottom() - (row + 1) * height, width, height)
            for row, column in product(range(rows), range(columns))
        }
        for cell, box in self._cells.items():
            learnt = not np.isnan(values[cell])
            colour = as_colour(colours[cell]) if learnt else QColor(theme.colours().hover)
            painter.fillRect(box.adjusted(0.5, 0.5, -0.5, -0.5), colour)
            if learnt:
                _paint_actions(painter, box, (q[cell] == best[cell]).reshape(3, 3), QColor(INKS[int(dark[cell])]))
        if self.snapshot is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(theme.colours().danger), 2.5))
            painter.drawRect(self._cells[shown.cell_of(self.snapshot)])
        return scale


def _paint_actions(painter: QPainter, box: QRectF, best: Array, ink: QColor) -> None:
    """`best` is indexed [torque, shift], each from right to left. A dot stands for none."""
    size = min(box.width() / 6.5, box.height() / 5.5)
    painter.setPen(ink)
    for chosen, row, brush in ((best.any(1), -1, ink), (best.any(0), 1, Qt.BrushStyle.NoBrush)):
        painter.setBrush(brush)
        centre = box.center() + QPointF(0, 1.2 * row * size)
        for side in 1 - np.flatnonzero(chosen):
            corners = ((0.7, -0.85), (2.4, 0), (0.7, 0.85))
            if side:
                painter.drawPolygon(QPolygonF([centre + QPointF(x * side, y) * size for x, y in corners]))
            else:
                painter.drawEllipse(centre, 0.4 * size, 0.4 * size)
