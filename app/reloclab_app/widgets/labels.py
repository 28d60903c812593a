"""Labels and tooltips in which users' text stays text."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


def label(text: str = "", role: str = "") -> QLabel:
    """A plain-text label that wraps. The role is "muted", "heading", "title" or "error"."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    widget.setProperty("role", role)
    if role == "error":
        # It may quote a word or number that cannot wrap, which must not widen the window.
        widget.setMinimumWidth(1)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """With no text, the label takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


def tooltip(text: str) -> str:
    """The text as a tooltip that wraps and is never taken for markup."""
    return f"<qt>{'<br>'.join(html.escape(text).splitlines())}</qt>"
