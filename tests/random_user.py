"""A user who clicks, drags, types and picks menu entries at random, and answers whatever dialog comes up."""

import faulthandler
import random
import sys
import traceback
from collections import Counter, deque
from itertools import cycle

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QDrag, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from driving import LEFT, PLAIN, User, plain
from random_trips import TRIPS
from reloclab_app.services.tasks import wait_until
from reloclab_app.worlds.bicycle.editor.canvas import TrackCanvas
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas
from stalls import StallFinder

KEYS = ["Tab", "Shift+Tab", "Space", "Return", "Esc", "Up", "Down", "Left", "Right", "Home", "End", "Del", "PgDown"]
TEXTS = ["0", "1", "2", "5", "12", "0.5", "0.01", "-1", "300", "20000", "1e300", "nan", "", "1, 5", "<b>x</b>", "=ρ$_"]
_TICK = "RandomUser.play.<locals>.tick"
SPARED = ("Quit", "Show the results folder")
HANG_SECONDS, STALL_SECONDS, TRIP_ACTIONS = 300, 1, 45


def entries(menu):
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            inner = QMenu.menuInAction(action)
            yield from entries(inner) if inner else [action]


def _is_occupied():
    """While the window saves, or is still carrying out an action, it takes none from a real user either."""
    callers = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe())]
    return wait_until.__code__ in callers or [code.co_qualname for code in callers].count(_TICK) > 1


class RandomUser(User):
    """Files go only to `folder`."""

    def __init__(self, window, seed, folder):
        self.window, self.folder = window, folder
        # Random text must never become an address to connect to.
        window.pages.workspace("study").setup.scheduler.setReadOnly(True)
        self.random = random.Random(seed)
        self.tally = Counter()
        self.history = deque(maxlen=15)
        self.reached = Counter()
        """The actions that were taken in each part of `TRIPS`."""
        self._trips, self._panel, self._workspace = cycle(TRIPS.values()), "", ""

    def play(self, count, after_each, terminal):
        """Each action comes from a timer, so the next one also comes while a dialog blocks this one.

        A hang ends the process, and writes every thread's stack to `terminal`.
        """
        loop, left, next_trip = QEventLoop(), count, count - TRIP_ACTIONS
        mishaps = []

        def tick():
            nonlocal left, next_trip
            if _is_occupied() and not (QApplication.activeModalWidget() or QApplication.activePopupWidget()):
                # Dragging selected text starts a drag and drop, whose loop never hears of QTest's release.
                QDrag.cancel()
                QTimer.singleShot(5, tick)
                return
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=terminal)
            try:
                self.stalls.beat("".join(list(self.history)[-1:]))
                after_each()
                surface = self._surface()
            except Exception as error:
                # With no next action on its way, this would look like a hang.
                mishaps.append(error)
                loop.quit()
                return
            if left <= 0 and surface is self.window:
                loop.quit()
                return
            QTimer.singleShot(self.random.choice([0, 0, 0, 2, 20]), tick)
            left -= 1
            if left % 1000 == 999:
                print(
                    f"{left + 1:,} actions to go, {len(QApplication.allWidgets()):,} widgets", file=terminal, flush=True
                )
            if left < 0:
                surface.close()
            elif left < next_trip and surface is self.window:
                next_trip -= TRIP_ACTIONS
                self._travel(next(self._trips))
            else:
                self.reached.update(name for name, trip in TRIPS.items() if trip.has_arrived(self.window))
                self._act(surface)

        QTimer.singleShot(0, tick)
        try:
            with StallFinder(STALL_SECONDS) as self.stalls:
                loop.exec()
        finally:
            faulthandler.cancel_dump_traceback_later()
        if mishaps:
            raise mishaps[0]

    def _travel(self, trip):
        """Nothing is asked on the way. A study is stopped, since the largest would take hours."""
        self._note("trip", self.window, trip.go.__name__)
        self.window.pages.workspace("study").commands.stop.trigger()
        self.window.lab.mark_saved("lesson")
        trip.go(self.window, self.random)
        self._panel, self._workspace = trip.panel, self.window.current

    def _surface(self):
        dialogs = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or (*dialogs, self.window)[0]

    def _act(self, surface):
        if isinstance(surface, QFileDialog):
            self._choose_file(surface)
        elif surface is not self.window and self.random.random() < 0.1:
            self._note("close", surface)
            surface.close()
        elif isinstance(surface, QMenu):
            self._use_menu(surface)
        elif surface is self.window and self._workspace not in ("", surface.current) and self.random.random() < 0.2:
            self._note("return", surface)
            surface.show_workspace(self._workspace)
        else:
            moves = [self._use_control, self._use_anything, self._use_canvas, self._press_key, self._use_menu]
            self.random.choices(moves, [5, 2, 3, 2, 3 if surface is self.window else 0])[0](surface)

    def _note(self, kind, subject, detail=""):
        name = subject.objectName() or subject.property("text") or type(subject).__name__
        self.tally[kind] += 1
        self.history.append(f"{kind} {name!r:.50} {detail} in {self.window.current} on {self.window.lab.name}")

    def _choose_file(self, dialog):
        self._note("file", dialog, dialog.windowTitle())
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        if name.text().startswith(str(self.folder)):
            dialog.reject()
            return
        new = self.folder / f"file {self.random.randrange(30)}"
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            new = self.folder / f"folder {self.random.randrange(8)}"
            new.mkdir(exist_ok=True)
        opens = dialog.fileMode() == QFileDialog.FileMode.ExistingFile
        name.setText(str(self.random.choice([new, *sorted(self.folder.iterdir())]) if opens else new))
        QTest.keyClick(name, Qt.Key.Key_Return)

    def _use_menu(self, surface):
        menu = surface if isinstance(surface, QMenu) else self.window.menuBar()
        actions = [action for action in entries(menu) if plain(action.text()) not in SPARED]
        if menu is surface:
            menu.close()
        if actions:
            action = self.random.choice(actions)
            self._note("menu", action)
            if menu is not surface and not action.shortcut().isEmpty() and self.window.isActiveWindow():
                QTest.keySequence(QApplication.focusWidget() or self.window, action.shortcut())
            else:
                action.trigger()

    def _press_key(self, surface):
        key, focused = self.random.choice(KEYS), surface.focusWidget() or surface
        self._note("key", focused, key)
        surface.activateWindow()
        QTest.keySequence(focused, QKeySequence(key))

    def _widgets(self, surface):
        widgets = (widget for widget in surface.findChildren(QWidget) if widget.window() is surface)
        return [widget for widget in widgets if widget.isVisible() and widget.isEnabled() and widget.width() > 1]

    def _use_control(self, surface):
        kinds = QAbstractButton | QAbstractSpinBox | QLineEdit | QComboBox | QPlainTextEdit
        controls = [widget for widget in self._widgets(surface) if isinstance(widget, kinds)]
        if self._panel and self.random.random() < 0.5 and (panel := surface.findChild(QWidget, self._panel)):
            controls = [control for control in controls if panel.isAncestorOf(control)] or controls
        if not controls:
            self._use_anything(surface)
        elif isinstance(control := self.random.choice(controls), QAbstractSpinBox | QLineEdit | QPlainTextEdit):
            self._note("type", control, text := self.random.choice(TEXTS))
            self.enter(control, text)
        elif isinstance(control, QComboBox) and control.count():
            self._note("pick", control, text := control.itemText(self.random.randrange(control.count())))
            self.pick(control, text)
        else:
            self._note("click", control)
            self.click(control)

    def _use_anything(self, surface):
        """The mouse, anywhere: mostly on canvases, plots and lists, since they are the largest."""
        if not (widgets := [widget for widget in self._widgets(surface) if not isinstance(widget, QLabel)]):
            self._press_key(surface)
            return
        spot = QPoint(self.random.randrange(surface.width()), self.random.randrange(surface.height()))
        widget = surface.childAt(spot)
        if widget not in widgets or widget is self.window.menuBar():
            widget = self.random.choice([widget for widget in widgets if widget is not self.window.menuBar()])
        self._use_mouse(widget)

    def _use_canvas(self, surface):
        canvases = [widget for widget in self._widgets(surface) if isinstance(widget, GridCanvas | TrackCanvas)]
        self._use_mouse(self.random.choice(canvases)) if canvases else self._use_control(surface)

    def _use_mouse(self, widget):
        points = [
            QPoint(self.random.randrange(1, widget.width() + 1), self.random.randrange(1, widget.height() + 2))
            for _ in range(3)
        ]
        kind = self.random.choice(["drag", "drag", "click", "double click", "wheel", "hover"])
        self._note(kind, widget)
        if kind == "wheel":
            self.wheel(widget, self.random.choice([-3, 1, 5]), points[0])
        elif kind == "hover":
            self.move(widget, points[0])
        elif kind == "double click" and isinstance(widget.parent(), QAbstractItemView):
            QTest.mouseDClick(widget, LEFT, PLAIN, points[0])
        else:
            button = self.random.choice([LEFT, LEFT, LEFT, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton])
            QTest.mousePress(widget, button, PLAIN, points[0])
            for point in points[1:] if kind == "drag" else []:
                if isValid(widget):
                    QTest.mouseMove(widget, point)
            if isValid(widget):
                QTest.mouseRelease(widget, button, PLAIN, points[-1 if kind == "drag" else 0])
