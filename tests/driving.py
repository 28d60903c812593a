"""Working the window as a user does: with mouse and key events, and by answering its real dialogs."""

from collections import deque

from PySide6.QtCore import QDeadlineTimer, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QRadioButton,
)

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def plain(text):
    return text.replace("&", "").rstrip("….")


def _point(widget, position):
    if position is None:
        box = isinstance(widget, QCheckBox | QRadioButton)
        return QPoint(8, widget.height() // 2) if box else widget.rect().center()
    if isinstance(position, tuple):
        return QPoint(*position)
    return position.toPoint() if isinstance(position, QPointF) else position


def _usable(widget):
    if not widget.isVisible():
        # A widget that was just added to a layout shows at the next turn of the event loop.
        QApplication.processEvents()
    return widget.isVisible() and widget.isEnabled()


class User:
    def click(self, widget, pos=None, button=LEFT, modifiers=PLAIN):
        assert _usable(widget), f"a user could not click {widget}"
        QTest.mouseClick(widget, button, modifiers, _point(widget, pos))

    def move(self, widget, pos):
        QTest.mouseMove(widget.window().windowHandle(), widget.mapTo(widget.window(), _point(widget, pos)))

    def drag(self, widget, points, button=LEFT, modifiers=PLAIN):
        points = [_point(widget, point) for point in points]
        QTest.mousePress(widget, button, modifiers, points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, button, modifiers, points[-1])

    def wheel(self, widget, notches, pos=None, modifiers=PLAIN):
        point = QPointF(_point(widget, pos))
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(
            point, widget.mapToGlobal(point), QPoint(), turn, Qt.MouseButton.NoButton, modifiers, phase, False
        )
        QApplication.sendEvent(widget, event)

    def press(self, keys, widget=None):
        """Press keys such as "Ctrl+Z" in the widget, or wherever the focus is."""
        if widget is not None:
            focus(widget.window())
            widget.setFocus()
        elif QApplication.activeWindow() is None:
            shown = [window for window in QApplication.topLevelWidgets() if window.isVisible()]
            focus(QApplication.activeModalWidget() or shown[0])
        target = widget or QApplication.activePopupWidget() or QApplication.focusWidget() or QApplication.activeWindow()
        QTest.keySequence(target, QKeySequence(keys))

    def enter(self, widget, text):
        """Replace a box's text and press Enter."""
        assert _usable(widget), f"a user could not type in {widget}"
        widget.setFocus()
        widget.selectAll()
        QTest.keyClick(widget, Qt.Key.Key_Delete)
        for character in str(text):
            # QTest in PySide6 6.8 keeps only the first byte of a character.
            for kind in (QKeyEvent.Type.KeyPress, QKeyEvent.Type.KeyRelease):
                QApplication.sendEvent(widget, QKeyEvent(kind, Qt.Key.Key_unknown, PLAIN, character))
        QTest.keyClick(widget, Qt.Key.Key_Return)

    def pick(self, combo, text):
        index = combo.findText(text)
        assert index >= 0, f"{text} is not among {[combo.itemText(i) for i in range(combo.count())]}"
        self.click(combo)
        view = combo.view()
        view.setCurrentIndex(combo.model().index(index, 0))
        QTest.keyClick(view, Qt.Key.Key_Return)

    def menu(self, window, *titles):
        """Click through the menu bar, as in `menu(window, "File", "Save")`."""
        menu = window.menuBar()
        for title in titles:
            entries = {plain(action.text()): action for action in menu.actions() if action.isVisible()}
            assert plain(title) in entries, f"{title} is not among {list(entries)}"
            action = entries[plain(title)]
            assert action.isEnabled(), f"{title} is disabled"
            opened = QMenu.menuInAction(action)
            if menu is window.menuBar():
                QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
            else:
                menu.setActiveAction(action)
                QTest.keyClick(menu, Qt.Key.Key_Return)
            menu = opened


def focus(window):
    """Give a window the keyboard, which no window manager does here."""
    # A closed dialog can leave it with a list's hidden popup. `isActiveWindow` accepts that, but shortcuts do not.
    deadline = QDeadlineTimer(60_000)
    while QApplication.activeWindow() is not window:
        assert not deadline.hasExpired(), f"{window} never got the keyboard"
        window.activateWindow()
        QApplication.sync()


class Dialogs:
    """Answers modal dialogs in the order queued. Any other dialog is closed and noted in `unexpected`."""

    def __init__(self):
        self.messages = []
        self.unexpected = []
        self.answers = deque()
        self._handled = []
        self.timer = QTimer(interval=10, timeout=self._poll)
        self.timer.start()

    def handle(self, answer):
        """Call `answer(dialog)` on the next dialog. It must close it."""
        self.answers.append(answer)

    def press(self, text="OK"):
        def answer(dialog):
            buttons = {plain(button.text()): button for button in dialog.findChildren(QAbstractButton)}
            QTest.mouseClick(buttons[plain(text)], LEFT)

        self.handle(answer)

    def choose(self, path):
        def answer(dialog):
            assert isinstance(dialog, QFileDialog), f"expected a file dialog, not {self.messages[-1:]}"
            name = dialog.findChild(QLineEdit, "fileNameEdit")
            name.setText(str(path))
            QTest.keyClick(name, Qt.Key.Key_Return)

        self.handle(answer)

    def _poll(self):
        dialog = QApplication.activeModalWidget()
        if dialog is not None and not any(dialog is handled for handled in self._handled):
            self._handled.append(dialog)
            # An answer may open another dialog, and a timer does not fire again while its slot runs.
            QTimer.singleShot(0, lambda: self._answer(dialog))

    def _answer(self, dialog):
        if isinstance(dialog, QMessageBox):
            self.messages.append(dialog.text())
        if not self.answers:
            self.unexpected.append(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())
            dialog.done(0)
            return
        try:
            self.answers.popleft()(dialog)
        except BaseException:
            dialog.done(0)
            raise
