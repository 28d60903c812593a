"""The frame of the dialogs that show a map before it is made."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QVBoxLayout,
    QWidget,
)

from reloclab.domains.grid.tiles import MAX_SIDE
from reloclab.settings import Settings, setting
from reloclab_app.widgets.focus import finish_typing
from reloclab_app.widgets.forms import Form
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas


class MapSize(Settings):
    width: int = setting(25, "Width", "The number of tiles across.", ge=1, le=MAX_SIDE)
    height: int = setting(25, "Height", "The number of tiles down.", ge=1, le=MAX_SIDE)


class PreviewDialog(QDialog):
    """Choices in `column` on the left, and the map that they give on the right."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._seen_refusals: list[str] = []
        self.preview = GridCanvas()
        self.preview.drag_pans = True
        self.preview.setAccessibleName("Preview")
        self.preview.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setProperty("role", "primary")
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        side = QWidget()
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 37)
        self.column = QVBoxLayout(side)
        self.column.setContentsMargins(0, 0, 0, 0)
        grid = QGridLayout(self)
        grid.setSpacing(14)
        grid.addWidget(side, 0, 0)
        grid.addWidget(self.preview, 0, 1)
        grid.addWidget(self._buttons, 1, 0, 1, 2)
        self.confirm.setDefault(True)
        self.resize(820, 540)

    def ask(self) -> bool:
        """Show the dialog. True if the user confirmed."""
        accepted = self.exec()
        self.deleteLater()
        return bool(accepted)

    def accept(self) -> None:
        finish_typing()
        # The click that confirms may be what had a number refused. Stay once, so that the reason is seen.
        refusals = [form.problem.text() for form in self.findChildren(Form) if form.problem.isVisible()]
        if refusals and refusals != self._seen_refusals:
            self._seen_refusals = refusals
        elif self.confirm.isEnabled():
            super().accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a box applies its number, so that the preview can be seen before anything is made.
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (entered and isinstance(self.focusWidget(), QAbstractSpinBox)):
            super().keyPressEvent(event)
