"""Every control has a name for screen readers, and the keyboard reaches it."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QScrollBar,
    QTabBar,
    QToolButton,
    QWidget,
)

from random_user import entries
from reloclab_app.widgets.section import Section

CONTROLS = QAbstractButton | QAbstractItemView | QAbstractSlider | QAbstractSpinBox | QComboBox | QLineEdit | QTabBar
PLACES = [("map", "room-25"), ("map", "paper-bicycle"), ("watch", "room-25"), ("watch", "paper-bicycle")]


@pytest.fixture(params=[*PLACES, ("study", "room-25")], ids=" ".join)
def controls(request, window, user):
    name, world = request.param
    window.open_built_in(world)
    window.show_workspace(name)
    if name == "watch":
        user.menu(window, "View", "Settings")
    for section in window.findChildren(Section):
        section.set_expanded(True)
    QApplication.processEvents()
    return [
        widget
        for widget in window.findChildren(QWidget)
        if widget.isVisible() and widget.isEnabled() and not widget.focusProxy()
        if isinstance(widget, CONTROLS) or widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        if not isinstance(widget, QScrollBar | QHeaderView) and not isinstance(widget.parent(), CONTROLS)
    ]


def whereabouts(widget):
    return f"{whereabouts(widget.parent())} > {widget.objectName() or type(widget).__name__}" if widget else ""


def clashing_mnemonics(menu):
    letters = Counter(QKeySequence.mnemonic(action.text()).toString() for action in menu.actions())
    yield from (key for key, count in letters.items() if key and count > 1)
    for inner in filter(None, map(QMenu.menuInAction, menu.actions())):
        yield from clashing_mnemonics(inner)


def test_names_keyboard_and_shortcuts(controls, window, user):
    def name(widget):
        return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)

    assert [whereabouts(widget) for widget in controls if not name(widget).strip()] == []

    reached = set()
    for _ in range(2 * len(controls)):
        user.press("Tab")
        reached.add(QApplication.focusWidget())
    in_menus = list(dict.fromkeys(entries(window.menuBar())))

    def is_reached(widget):
        # Arrow keys move within a group of exclusive buttons.
        group = widget.group().buttons() if isinstance(widget, QAbstractButton) and widget.group() else [widget]
        return reached.intersection(group) or (isinstance(widget, QToolButton) and widget.defaultAction() in in_menus)

    assert [whereabouts(widget) for widget in controls if not is_reached(widget)] == []
    keys = Counter(QKeySequence(key).toString() for action in in_menus for key in action.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
    assert list(clashing_mnemonics(window.menuBar())) == []
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 680
