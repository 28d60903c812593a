"""The style of an exported figure, beside a preview."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QLabel, QWidget

from reloclab.experiments.export.style import FigureStyle
from reloclab_app.services.tasks import Tasks, reason
from reloclab_app.study.controls import named
from reloclab_app.study.figure_page import Draw, render
from reloclab_app.widgets.forms import SettingsForm
from reloclab_app.widgets.labels import label

PREVIEW_PIXELS = 1000


class FigureDialog(QDialog):
    def __init__(self, parent: QWidget, tasks: Tasks, draw: Draw, style: FigureStyle) -> None:
        super().__init__(parent)
        self._tasks, self._draw = tasks, draw
        self.setWindowTitle("Export figure")
        self.form = SettingsForm(style)
        self.form.edited.connect(self._preview)
        self.preview = named(
            QLabel(
                "Drawing…", textFormat=Qt.TextFormat.PlainText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter
            ),
            "Preview",
        )
        self.preview.setProperty("role", "card")
        self.preview.setFixedSize(620, 400)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(14)
        grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("0") * 52)
        grid.addWidget(self.form, 0, 0, 2, 1)
        grid.addWidget(label("Sizes are in centimetres and points. It can be saved as PNG, SVG or PDF.", "muted"), 1, 1)
        grid.addWidget(self.preview, 0, 1)
        grid.setRowStretch(1, 1)
        grid.addWidget(buttons, 2, 0, 1, 2)
        self.finished.connect(lambda: tasks.cancel("preview"))
        self._preview(style)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a box applies its value, to be seen in the preview before saving.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _preview(self, style: FigureStyle) -> None:
        small = style.changed(dpi=round(min(max(2.54 * PREVIEW_PIXELS / max(style.width, style.height), 50), 400)))
        self._tasks.start(lambda _: render(self._draw, small), self._show, self._refuse, key="preview")

    def _refuse(self, error: Exception) -> None:
        self.preview.setText(reason(error))

    def _show(self, image: QImage) -> None:
        ratio, smoothly = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
        image = image.scaled(self.preview.size() * ratio * 0.97, Qt.AspectRatioMode.KeepAspectRatio, smoothly)
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))
