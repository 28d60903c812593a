"""What a workspace shows while it has nothing else to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import label


class Placeholder(QWidget):
    def __init__(self, icon: str, title: str, text: str) -> None:
        super().__init__()
        self._icon, self._picture = icon, QLabel()
        self.text = label(text, "muted")
        column = QVBoxLayout(self)
        column.setContentsMargins(60, 20, 60, 60)
        column.addStretch()
        for widget in (self._picture, label(title, "title"), self.text):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(widget)
        column.addStretch()
        theme.signals.changed.connect(self._recolour)
        self._recolour()

    def _recolour(self) -> None:
        self._picture.setPixmap(theme.icon(self._icon, "accent").pixmap(64))
