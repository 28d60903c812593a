"""The menu bar: the window's own entries around those of the current workspace."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QToolBar

from reloclab_app.widgets.actions import add_entries

Entries = Sequence[QAction | QMenu | None]
Menus = Mapping[str, Entries]

_FIRST = ("File", "Edit", "View")


class MenuBar(QMenuBar):
    def __init__(self, corner: Sequence[QAction]) -> None:
        super().__init__()
        self._corner = QToolBar(self)
        self._corner.setAccessibleName("View")
        self._corner.setIconSize(QSize(16, 16))
        self._corner.addActions(corner)
        self.setCornerWidget(self._corner)
        self._menus: dict[str, QMenu] = {}

    def fill(self, *groups: Menus) -> None:
        """Show the groups' entries one after another in each menu."""
        for action in self.actions():
            self.removeAction(action)
        for menu in self._menus.values():
            for action in menu.actions():
                menu.removeAction(action)
                if action.isSeparator():
                    action.deleteLater()
        entries: dict[str, list[QAction | QMenu | None]] = {title: [] for title in _FIRST}
        for group in groups:
            for title, items in group.items():
                entries.setdefault(title.replace("&", ""), []).extend([*items, None])
        for title in sorted(filter(entries.get, entries), key=lambda title: title == "Help"):
            if title not in self._menus:
                self._menus[title] = QMenu(f"&{title}", self)
            menu = self._menus[title]
            self.addMenu(menu)
            add_entries(menu, entries[title])
