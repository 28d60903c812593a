"""The box that has the keyboard: what is still being typed in it, and the keys that it would keep to itself."""

from typing import cast

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget


def finish_typing() -> None:
    """Apply what is in the box that has the focus. A shortcut or a toolbar button leaves the focus there."""
    if isinstance(box := QApplication.focusWidget(), QAbstractSpinBox | QLineEdit):
        box.clearFocus()
        box.setFocus()


class ShortcutPasser(QObject):
    """Gives a window the shortcuts that its boxes would take: Undo and Redo once a value is entered, and Ctrl+E."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        keys, line = QKeySequence.StandardKey, watched.findChild(QLineEdit) or watched
        if event.matches(keys.Undo) or event.matches(keys.Redo):
            return isinstance(line, QLineEdit) and not line.isModified()
        # On Linux, a box takes this for the end of its line.
        return QKeySequence(event.keyCombination()) == QKeySequence("Ctrl+E")

    def _follow(self, left: QWidget | None, focused: QWidget | None) -> None:
        if left:
            left.removeEventFilter(self)
        if isinstance(focused, QAbstractSpinBox | QLineEdit) and focused.window() is self.parent():
            focused.installEventFilter(self)
