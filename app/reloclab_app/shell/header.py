"""The window's top row: the workspace tabs, the world chooser and the current workspace's toolbar."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QStackedWidget, QToolBar, QToolButton, QWidget

from reloclab_app.model.lab import Lab
from reloclab_app.widgets.fields import DropDown
from reloclab_app.widgets.labels import tooltip
from reloclab_resources import describe, gallery

_ROOMY_WIDTH = 1200


class Header(QFrame):
    world_chosen = Signal(str)

    def __init__(self, lab: Lab, tabs: Sequence[QAction], browse: QAction) -> None:
        super().__init__()
        self.setObjectName("header")
        self._lab = lab
        switch = QFrame()
        switch.setObjectName("tabs")
        row = QHBoxLayout(switch)
        row.setContentsMargins(2, 2, 2, 2)
        row.setSpacing(2)
        self._tabs = [_button(tab, Qt.ToolButtonStyle.ToolButtonTextBesideIcon) for tab in tabs]
        for tab in self._tabs:
            row.addWidget(tab)

        self.worlds = DropDown(letters=13)
        self.worlds.setObjectName("world")
        self.worlds.setAccessibleName("World")
        self.worlds.setToolTip("The world that all three workspaces share")
        self.worlds.activated.connect(self._choose)
        self._toolbars = QStackedWidget()
        self._made: dict[tuple[object, ...], QToolBar] = {}

        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 5, 8, 5)
        layout.setSpacing(4)
        layout.addWidget(switch)
        layout.addSpacing(6)
        layout.addWidget(self.worlds)
        layout.addWidget(_button(browse, Qt.ToolButtonStyle.ToolButtonIconOnly))
        layout.addSpacing(6)
        layout.addWidget(self._toolbars, 1)
        lab.opened.connect(self._list_worlds)
        lab.renamed.connect(self._list_worlds)
        self._list_worlds()

    def show_tools(self, name: str, items: Sequence[QAction | QMenu | QWidget | None]) -> None:
        """A toolbar owns the widgets in it, so each set of tools keeps its own."""
        if (key := tuple(items)) not in self._made:
            toolbar = self._made[key] = QToolBar(name)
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
            self._economise()
        self._toolbars.setCurrentWidget(self._made[key])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._economise()

    def _economise(self) -> None:
        """In a narrow window the tabs drop their icons, and the toolbar's menus their words."""
        style, narrow = Qt.ToolButtonStyle, self.width() < _ROOMY_WIDTH
        for tab in self._tabs:
            tab.setToolButtonStyle(style.ToolButtonTextOnly if narrow else style.ToolButtonTextBesideIcon)
        for button in self._toolbars.findChildren(QToolButton):
            if button.popupMode() == QToolButton.ToolButtonPopupMode.InstantPopup:
                button.setToolButtonStyle(style.ToolButtonIconOnly if narrow else style.ToolButtonTextBesideIcon)

    def _list_worlds(self) -> None:
        lab = self._lab
        self.worlds.clear()
        names = [name for _, group in gallery() for name in group]
        if lab.path or lab.lesson_title or lab.name not in names:
            # A file's suffix tells it from a built-in world of the same name.
            self.worlds.addItem(lab.path.name if lab.path else lab.title)
        for _, group in gallery():
            if self.worlds.count():
                self.worlds.insertSeparator(self.worlds.count())
            for name in group:
                title, sentence = describe("experiments", name)
                self.worlds.addItem(title, name)
                self.worlds.setItemData(self.worlds.count() - 1, tooltip(sentence), Qt.ItemDataRole.ToolTipRole)
        self.worlds.setCurrentIndex(self.worlds.findData(lab.name) if self.worlds.itemData(0) else 0)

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
    """Actions with the role "primary" or "labelled" show their text."""
    action = item.menuAction() if isinstance(item, QMenu) else item
    toolbar.addAction(action)
    button = toolbar.widgetForAction(action)
    assert isinstance(button, QToolButton)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setProperty("role", item.property("role"))
    if isinstance(item, QMenu):
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if item.property("role"):
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
