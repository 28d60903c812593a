"""A user who clicks, drags, types and picks menu entries at random, and answers whatever dialog comes up."""

import faulthandler
import random
import sys
import time
import traceback
from collections import Counter, deque

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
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
from reloclab_app.services.tasks import wait_until

KEYS = ["Tab", "Shift+Tab", "Space", "Return", "Esc", "Up", "Down", "Left", "Right", "Home", "End", "Del", "PgDown"]
TEXTS = ["0", "1", "2", "5", "12", "0.5", "0.01", "-1", "300", "20000", "1e300", "nan", "", "1, 5", "<b>x</b>", "=ρ$_"]
SPARED = ("Quit", "Show the results folder")
HANG_SECONDS, STALL_SECONDS = 300, 0.5


def entries(menu):
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            inner = QMenu.menuInAction(action)
            yield from entries(inner) if inner else [action]


class RandomUser(User):
    """Files go only to `folder`."""

    def __init__(self, window, seed, folder):
        self.window, self.folder = window, folder
        # Random text must never become an address to connect to.
        window.pages.workspace("study").setup.scheduler.setReadOnly(True)
        self.random = random.Random(seed)
        self.tally = Counter()
        self.history = deque(maxlen=15)
        self.stalls = []
        """The interface thread's CPU seconds for each slow action, which other programs do not inflate."""

    def play(self, count, after_each=lambda: None):
        """Each action comes from a timer, so the next one also comes while a dialog blocks this one."""
        loop = QEventLoop()
        left, last = count, time.thread_time()

        def tick():
            nonlocal left, last
            saving = any(frame.f_code is wait_until.__code__ for frame, _ in traceback.walk_stack(sys._getframe()))
            if saving and not (QApplication.activeModalWidget() or QApplication.activePopupWidget()):
                # While it saves, the window takes no input from a real user either, unless it asks something.
                QTimer.singleShot(5, tick)
                return
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
            if (seconds := time.thread_time() - last) > STALL_SECONDS:
                self.stalls.append((round(seconds, 2), "".join(list(self.history)[-1:])))
                print("stall:", *self.stalls[-1], flush=True)
            after_each()
            last, surface = time.thread_time(), self._surface()
            if left <= 0 and surface is self.window:
                loop.quit()
                return
            QTimer.singleShot(self.random.choice([0, 0, 0, 2, 20]), tick)
            left -= 1
            if left % 1000 == 999:
                print(f"{left + 1:,} actions to go, {len(QApplication.allWidgets()):,} widgets", flush=True)
            self._act(surface) if left >= 0 else surface.close()

        QTimer.singleShot(0, tick)
        try:
            loop.exec()
        finally:
            faulthandler.cancel_dump_traceback_later()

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
        else:
            moves = [self._use_control, self._use_anything, self._press_key, self._use_menu]
            self.random.choices(moves, [5, 2, 2, 3 if surface is self.window else 0])[0](surface)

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
