"""Values that are still being typed."""

from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit


def finish_typing() -> None:
    """Apply what is in the box that has the focus. A shortcut or a toolbar button leaves the focus there."""
    if isinstance(box := QApplication.focusWidget(), QAbstractSpinBox | QLineEdit):
        box.clearFocus()
        box.setFocus()
