"""Side panels and their collapsible sections."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QVBoxLayout, QWidget

from reloclab_app.widgets import theme


class Section(QWidget):
    def __init__(self, title: str, content: QWidget, expanded: bool = True) -> None:
        super().__init__()
        self.content = content
        self.header = QPushButton(title.replace("&", "&&"))
        self.header.setProperty("role", "section")
        self.header.setCheckable(True)
        self.header.setAutoDefault(False)
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header.toggled.connect(self.set_expanded)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.header)
        layout.addWidget(content)
        self.set_expanded(expanded)

    def set_expanded(self, expanded: bool) -> None:
        self.header.setChecked(expanded)
        self.header.setIcon(theme.icon("chevron-down" if expanded else "chevron-right", "muted"))
        self.content.setVisible(expanded)


class SidePanel(QScrollArea):
    """A column that scrolls up and down, and is never narrower than what it holds."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self._body = QFrame()
        self._body.setProperty("role", "panel")
        self.column = QVBoxLayout(self._body)
        self.column.setContentsMargins(10, 8, 10, 10)
        self.column.setSpacing(10)
        for widget in widgets:
            self.column.addWidget(widget)
        self.column.addStretch()
        self.setWidget(self._body)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            # A scroll area does not pass on that its contents have grown.
            self.updateGeometry()
        return super().event(event)

    def minimumSizeHint(self) -> QSize:
        return QSize(self._body.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width(), 80)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint().expandedTo(QSize(280, 400))
