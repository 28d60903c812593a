"""A plot under a title and a key."""

import html
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QMenu, QSizePolicy, QToolButton, QVBoxLayout

from reloclab.numbers import format_short
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import add_entries
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.plot import Plot
from reloclab_app.widgets.ticks import write_ticks_in_full
from reloclab_app.worlds.frames import Frame


def pale(colour: str, strength: float) -> QColor:
    """A solid blend with the background, which draws far faster than a translucent pen."""
    ink, ground = QColor(colour), QColor(theme.colours().base)
    mixed = zip((ink.red(), ink.green(), ink.blue()), (ground.red(), ground.green(), ground.blue()), strict=True)
    return QColor(*(round(strength * front + (1 - strength) * back) for front, back in mixed))


class PlotCard(QFrame):
    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        self.title = title
        self.frame: Frame | None = None
        self.colours: Sequence[str] = ()
        self.plot = Plot("", "")
        self.plot.setAccessibleName(title)
        self.plot.setMinimumHeight(50)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setMouseEnabled(False, False)
        self.plot.disableAutoRange()
        self.plot.getAxis("bottom").tickStrings = lambda values, *_: [format_short(value) for value in values]
        write_ticks_in_full(self.plot.getAxis("left"))
        self._key = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self._key.setProperty("role", "muted")
        self._top = QHBoxLayout()
        self.heading = label(title, "heading")
        self._top.addWidget(self.heading, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 4, 4, 4)
        layout.setSpacing(0)
        layout.addLayout(self._top)
        layout.addWidget(self._key)
        layout.addWidget(self.plot, 1)
        self._range: object = None
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setObjectName(name)
        self.setProperty("role", "card")
        theme.signals.changed.connect(self.redraw)

    def offer(self, text: str, actions: Sequence[QAction | None]) -> QMenu:
        """Put a menu of options in the corner."""
        menu = QMenu(text, self)
        add_entries(menu, actions)
        button = QToolButton()
        button.setText("Show")
        button.setAccessibleName(f"Options of the plot “{self.title}”")
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._top.addWidget(button)
        return menu

    def hasHeightForWidth(self) -> bool:
        """The cards share their column evenly, however their words wrap."""
        return False

    def redraw(self) -> None:
        self.plot.setVisible(self.frame is not None)
        if self.frame is None:
            self.set_key([("", "", "Waiting for a run.")])
        elif not self.isHidden():
            self.draw(self.frame)

    def draw(self, frame: Frame) -> None:
        raise NotImplementedError

    def add_line(self, layer: int = 0, antialias: bool = True) -> pg.PlotCurveItem:
        line = pg.PlotCurveItem(antialias=antialias)
        line.setZValue(layer)
        self.plot.addItem(line, ignoreBounds=True)
        return line

    def set_key(self, entries: Sequence[tuple[str, str, str]]) -> None:
        """Each entry is a sign, its colour and its meaning."""
        parts = [
            f'<nobr><span style="color:{colour}">{sign}</span> {html.escape(meaning)}</nobr>' if sign else meaning
            for sign, colour, meaning in entries
        ]
        self._key.setText(" &nbsp; ".join(parts))

    def set_axes(self, x_label: str, y_label: str, x: tuple[float, float], y: tuple[float, float]) -> None:
        self.plot.set_labels(x_label, y_label)
        # A new range, too, makes the axes lay themselves out again.
        if (x, y) != self._range:
            self._range = x, y
            margin = 0.06 * (y[1] - y[0]) or 0.06 * abs(y[0]) or 0.5
            # pyqtgraph leaves out a number that would reach past the end of its axis.
            spare = 0.06 * (x[1] - x[0])
            across = x[0] - (spare if x[0] else spare / 3), x[1] + spare
            self.plot.setRange(xRange=across, yRange=(y[0] - margin, y[1] + margin), padding=0)
