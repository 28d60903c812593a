"""The small controls of Study's panels."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QMenu, QTableView, QToolButton, QWidget

from reloclab_app.widgets import theme
from reloclab_app.widgets.fields import DropDown
from reloclab_app.widgets.labels import tooltip

Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str, tip: str = "") -> Widget:
    """Screen readers and the guided tours both find it by this name."""
    widget.setAccessibleName(name)
    widget.setObjectName(name.lower().replace(" ", "_"))
    if tip:
        widget.setToolTip(tooltip(tip))
    return widget


def tool_button(
    name: str,
    icon: str,
    tip: str,
    slot: Callable[[], object] | None = None,
    menu: QMenu | None = None,
    labelled: bool = False,
) -> QToolButton:
    button = named(QToolButton(), name, tip)
    button.setText(name)
    button.setIcon(theme.icon(icon))
    if labelled:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if slot:
        button.clicked.connect(lambda: slot())
    if menu:
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def drop_down(name: str, tip: str, letters: int) -> QComboBox:
    """For choices that depend on the results. `offer` fills it."""
    return named(DropDown(letters), name, tip)


def offer(box: QComboBox, titles: Mapping[str, str]) -> None:
    """Fill the box with titles by their keys, keeping its choice if that is still among them."""
    chosen = box.currentData()
    box.clear()
    for key, title in titles.items():
        box.addItem(title, key)
    pick(box, chosen)


def pick(box: QComboBox, key: str | None) -> None:
    """The entry with this key, or else the first."""
    box.setCurrentIndex(max(box.findData(key), 0))


def plain_table(table: QTableView, name: str) -> None:
    named(table, name)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setTabKeyNavigation(False)
    table.setShowGrid(False)
    table.verticalHeader().hide()
    table.horizontalHeader().setHighlightSections(False)
