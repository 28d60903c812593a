"""Actions for menus and toolbars."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from reloclab_app.widgets import theme

DELETE_KEYS, ZOOM_IN_KEYS = ("Del", "Backspace"), ("Ctrl++", "Ctrl+=")


def make_action(
    parent: QObject,
    text: str,
    slot: Callable[..., object] | None = None,
    icon: str = "",
    shortcut: str | tuple[str, ...] | QKeySequence.StandardKey = "",
    tip: str = "",
    checkable: bool = False,
) -> QAction:
    """An action whose tooltip shows its shortcut. The slot of a checkable one is given its new state."""
    action = QAction(text, parent)
    # On macOS, Qt would move any entry called Settings or Setup into the application's menu.
    if not text.replace("&", "").startswith(("About", "Quit")):
        action.setMenuRole(QAction.MenuRole.NoRole)
    action.setCheckable(checkable)
    if icon:
        action.setIcon(theme.icon(icon))
    if isinstance(shortcut, str):
        action.setShortcut(QKeySequence(shortcut))
    elif isinstance(shortcut, tuple):
        action.setShortcuts([QKeySequence(keys) for keys in shortcut])
    else:
        action.setShortcuts(shortcut)
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip((tip or action.iconText()) + (f" ({keys})" if keys else ""))
    if slot:
        action.triggered.connect(lambda: slot(action.isChecked()) if checkable else slot())
    return action


def add_entries(menu: QMenu, entries: Iterable[QAction | QMenu | None]) -> None:
    """None is a separator."""
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        else:
            menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
