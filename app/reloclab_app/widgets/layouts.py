"""Widgets above or beside one another, with no margin around them."""

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QVBoxLayout, QWidget


def stacked(*widgets: QWidget, spacing: int = 5) -> QWidget:
    return _holding(QVBoxLayout(), widgets, spacing)


def side_by_side(*widgets: QWidget | None, spacing: int = 4) -> QWidget:
    """None is the gap that stretches."""
    return _holding(QHBoxLayout(), widgets, spacing)


def _holding(layout: QBoxLayout, widgets: tuple[QWidget | None, ...], spacing: int) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return holder
