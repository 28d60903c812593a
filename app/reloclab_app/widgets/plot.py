"""A plot that follows the theme."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, QTimer

from reloclab_app.widgets import theme


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Labelled axes with a faint grid. Subclasses extend `restyle` to recolour what they add."""

    def __init__(self, x_label: str, y_label: str) -> None:
        super().__init__(enableMenu=False)
        self._labels = {"bottom": x_label, "left": y_label}
        self.setAccessibleName(f"{y_label} against {x_label}")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.getPlotItem().hideButtons()
        self.getPlotItem().setContentsMargins(4, 6, 12, 4)
        self.showGrid(x=True, y=True, alpha=0.35)
        for side in self._labels:
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=0, maxTextLevel=0)
        Plot.restyle(self)
        theme.signals.changed.connect(self.restyle)

    def set_labels(self, x_label: str, y_label: str) -> None:
        """The axes then lay themselves out again, which costs more than drawing the lines."""
        if (labels := {"bottom": x_label, "left": y_label}) != self._labels:
            self._labels = labels
            Plot.restyle(self)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            # Not at once: the change may come before the plot has been built.
            QTimer.singleShot(0, self, self.restyle)

    def restyle(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.base)
        for side, text in self._labels.items():
            axis = self.getAxis(side)
            axis.setPen(colours.faded)
            axis.setTextPen(colours.muted)
            axis.setTickFont(self.font())
            axis.label.setFont(self.font())
            axis.setLabel(html.escape(text), color=colours.muted)
            # pyqtgraph centres a label only when its axis is resized.
            axis.resizeEvent()
