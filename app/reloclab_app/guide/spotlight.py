"""A ring around the control that a tour is talking about."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QMenu, QScrollArea, QToolButton, QWidget

from reloclab_app.widgets import theme
from reloclab_app.widgets.section import Section

RING = 4
FOLLOW_MILLISECONDS = 150


def find_control(window: QWidget, name: str) -> QWidget | None:
    """The widget with this object name, or the button of the action with it. A visible one is preferred."""
    found = [widget for widget in window.findChildren(QWidget, name) if not isinstance(widget, QMenu)]
    for button in window.findChildren(QToolButton):
        if (action := button.defaultAction()) and action.objectName() == name:
            found.append(button)
    return max(found, key=QWidget.isVisible, default=None)


def reveal(control: QWidget) -> None:
    """Open the sections around a control, and scroll to it."""
    holder = control.parentWidget()
    while holder:
        if isinstance(holder, Section):
            holder.set_expanded(True)
        elif isinstance(holder, QScrollArea):
            holder.ensureWidgetVisible(control)
        holder = holder.parentWidget()


def _part_in_view(widget: QWidget) -> QRect:
    """In the window's coordinates."""
    place, holder = QRect(widget.mapTo(widget.window(), QPoint()), widget.size()), widget.parentWidget()
    return place & _part_in_view(holder) if holder else place


class Spotlight(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._name = ""
        # Controls move with every resize, scroll and change of workspace.
        self._timer = QTimer(self, interval=FOLLOW_MILLISECONDS)
        self._timer.timeout.connect(self._follow)
        self.hide()

    def point_at(self, name: str) -> None:
        """An empty name puts the ring away."""
        self._name = name
        self._timer.start() if name else self._timer.stop()
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours().spotlight), RING - 1))
            painter.drawRoundedRect(self.rect().adjusted(2, 2, -2, -2), 7, 7)

    def _follow(self) -> None:
        control = find_control(self.window(), self._name) if self._name else None
        shown = _part_in_view(control) if control and control.isVisible() else QRect()
        self.setVisible(not shown.isEmpty())
        if self.isVisible():
            self.setGeometry(shown.adjusted(-RING, -RING, RING, RING) & self.window().rect())
            # Only the ring is ours to redraw, however often the view inside it changes.
            self.setMask(QRegion(self.rect()) - QRegion(self.rect().adjusted(6, 6, -6, -6)))
            self.raise_()
