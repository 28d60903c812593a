"""The window's top row: the workspace tabs, the world chooser and the current workspace's toolbar."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QFrame, QHBoxLayout, QMenu, QStackedWidget, QToolBar, QToolButton, QWidget

from reloclab_app.model.lab import Lab
from reloclab_app.widgets.labels import tooltip
from reloclab_resources import built_in, describe


class Header(QFrame):
    world_chosen = Signal(str)

    def __init__(self, lab: Lab, tabs: Sequence[QAction], gallery: QAction) -> None:
        super().__init__()
        self.setObjectName("header")
        self._lab = lab
        switch = QFrame()
        switch.setObjectName("tabs")
        row = QHBoxLayout(switch)
        row.setContentsMargins(2, 2, 2, 2)
        row.setSpacing(2)
        for tab in tabs:
            row.addWidget(_button(tab, Qt.ToolButtonStyle.ToolButtonTextBesideIcon))

        self.worlds = QComboBox()
        self.worlds.setObjectName("world")
        self.worlds.setAccessibleName("World")
        self.worlds.setToolTip("The world that all three workspaces share")
        self.worlds.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.worlds.setMinimumContentsLength(13)
        self.worlds.setMaxVisibleItems(24)
        self.worlds.activated.connect(self._choose)
        self._toolbars = QStackedWidget()

        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 5, 8, 5)
        layout.setSpacing(4)
        layout.addWidget(switch)
        layout.addSpacing(6)
        layout.addWidget(self.worlds)
        layout.addWidget(_button(gallery, Qt.ToolButtonStyle.ToolButtonIconOnly))
        layout.addSpacing(6)
        layout.addWidget(self._toolbars, 1)
        lab.opened.connect(self._list_worlds)
        lab.renamed.connect(self._list_worlds)
        self._list_worlds()

    def add_toolbar(self, name: str, items: Sequence[QAction | QMenu | QWidget | None]) -> QToolBar:
        toolbar = QToolBar(name)
        toolbar.setAccessibleName(name)
        toolbar.setIconSize(QSize(20, 20))
        for item in items:
            if item is None:
                toolbar.addSeparator()
            elif isinstance(item, QAction | QMenu):
                _add_button(toolbar, item)
            else:
                toolbar.addWidget(item)
        self._toolbars.addWidget(toolbar)
        return toolbar

    def show_toolbar(self, toolbar: QToolBar) -> None:
        self._toolbars.setCurrentWidget(toolbar)

    def _list_worlds(self) -> None:
        names = list(built_in("experiments"))
        self.worlds.clear()
        # A file's suffix tells it from a built-in world of the same name.
        current = self._lab.path.name if self._lab.path else self._lab.name
        if self._lab.path or current not in names:
            self.worlds.addItem(current)
        for name in names:
            self.worlds.addItem(name, name)
            tip = tooltip("\n".join(describe("experiments", name)))
            self.worlds.setItemData(self.worlds.count() - 1, tip, Qt.ItemDataRole.ToolTipRole)
        self.worlds.setCurrentText(current)

    def _choose(self, index: int) -> None:
        if name := self.worlds.itemData(index):
            self.world_chosen.emit(name)
        # The user may have kept the old world.
        self._list_worlds()


def _button(action: QAction, style: Qt.ToolButtonStyle) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setToolButtonStyle(style)
    button.setIconSize(QSize(18, 18))
    return button


def _add_button(toolbar: QToolBar, item: QAction | QMenu) -> None:
    """Menus and actions with the role "primary" or "labelled" show their text."""
    action = item.menuAction() if isinstance(item, QMenu) else item
    toolbar.addAction(action)
    button = toolbar.widgetForAction(action)
    assert isinstance(button, QToolButton)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setProperty("role", item.property("role"))
    if isinstance(item, QMenu):
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if isinstance(item, QMenu) or item.property("role"):
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
