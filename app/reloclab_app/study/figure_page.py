"""Figures that the library draws, shown as they will be exported."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.results import Results
from reloclab_app.services.tasks import Tasks, reason
from reloclab_app.study.controls import named

Draw = Callable[[Path, FigureStyle], object]
SCREEN_DPI = 96


def render(draw: Draw, style: FigureStyle) -> QImage:
    with tempfile.TemporaryDirectory() as folder:
        draw(path := Path(folder) / "figure.png", style)
        return QImage(str(path))


class Picture(QWidget):
    def __init__(self, title: str, image: QImage | None = None) -> None:
        super().__init__()
        self.image = image or QImage()
        self.setAccessibleName(title)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        size = self.size() * self.devicePixelRatioF()
        image = self.image.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
        place = QRectF(0, 0, image.width() / self.devicePixelRatioF(), image.height() / self.devicePixelRatioF())
        place.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            painter.drawImage(place, image)


class FigurePage(QWidget):
    """A figure above its findings in words. Both are made only when the page is looked at."""

    def __init__(
        self,
        title: str,
        tasks: Tasks,
        draw: Callable[[Results, Path, FigureStyle], object],
        tell: Callable[[Results], list[str]],
    ) -> None:
        super().__init__()
        self.title, self.draw = title, draw
        self._tasks, self._tell = tasks, tell
        self._wanted: Results | None = None
        self._shown: tuple[Results, int] | None = None
        self.picture = Picture(title)
        self.words = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), f"{title}, in words")
        self.words.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 4)
        column.addWidget(self.picture, 1)
        column.addWidget(self.words)

    def show_results(self, results: Results) -> None:
        if results is not self._wanted:
            self._tasks.cancel(self.title)
            self._wanted, self._shown = results, None
            self._show((QImage(), ["Working it out…"]))
        if not self.isVisible() or self._shown == (results, results.stored_runs) or self._tasks.is_running(self.title):
            return
        self._shown = results, results.stored_runs
        width, height = (2.54 * side / SCREEN_DPI for side in (self.picture.width(), self.picture.height()))
        style = FigureStyle(width=min(max(width, 12), 60), height=min(max(height, 7), 60), font_size=9, dpi=200)

        def work(task: object) -> tuple[QImage, list[str]]:
            return render(lambda path, style: self.draw(results, path, style), style), self._tell(results)

        def done(made: tuple[QImage, list[str]]) -> None:
            self._show(made)
            self.show_results(results)

        self._tasks.start(work, done, lambda error: self._show((QImage(), [reason(error)])), key=self.title)

    def showEvent(self, event: QShowEvent) -> None:
        if self._wanted:
            self.show_results(self._wanted)

    def _show(self, made: tuple[QImage, list[str]]) -> None:
        self.picture.show_image(made[0])
        self.words.setPlainText("\n".join(made[1]))
