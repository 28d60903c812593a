"""Undo and Redo from inside a panel's boxes."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QWidget


class UndoPasser(QObject):
    """A panel's boxes would keep Undo for their own text, and what was just entered could not be undone."""

    def __init__(self, panel: QWidget) -> None:
        super().__init__(panel)
        for box in (*panel.findChildren(QAbstractSpinBox), *panel.findChildren(QLineEdit)):
            box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        typing = isinstance(watched, QLineEdit) and watched.isModified()
        keys = QKeySequence.StandardKey
        return not typing and (event.matches(keys.Undo) or event.matches(keys.Redo))
