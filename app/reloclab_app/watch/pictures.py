"""Captions for pictures of Watch, and GIF clips."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from time import perf_counter

from PIL import Image
from PySide6.QtCore import QObject, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from reloclab.files import naming, replacing
from reloclab_app.widgets import theme
from reloclab_app.widgets.png import to_pillow

CLIP_SECONDS = 12
_CLIP_MILLISECONDS = 80
_CLIP_WIDTH = 900


def captioned(picture: QImage, caption: str) -> QImage:
    ratio, size = picture.devicePixelRatio(), picture.deviceIndependentSize().toSize()
    flags = Qt.TextFlag.TextWordWrap.value
    room = QFontMetrics(QFont()).boundingRect(QRect(8, size.height() + 4, size.width() - 16, 0), flags, caption)
    whole = QImage(picture.width(), round((room.bottom() + 6) * ratio), QImage.Format.Format_RGB888)
    whole.setDevicePixelRatio(ratio)
    whole.fill(QColor(theme.colours().window))
    with QPainter(whole) as painter:
        painter.drawImage(QPoint(), picture)
        painter.setPen(QColor(theme.colours().muted))
        painter.drawText(room.adjusted(0, 0, 2, 0), flags, caption)
    return whole


def write_gif(pictures: Sequence[tuple[float, QImage]], path: Path, colours: int = 255) -> None:
    """Each picture comes with its time in seconds. They share one palette, so that only what moves is stored."""
    images = [to_pillow(picture) for _, picture in pictures]
    width, height = images[0].size
    samples = images[:: max(len(images) // 8, 1)]
    sheet = Image.new("RGB", (width, height * len(samples)))
    for row, sample in enumerate(samples):
        sheet.paste(sample, (0, row * height))
    palette = sheet.quantize(colours, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    first, *rest = (
        (image if image.size == (width, height) else image.resize((width, height))).quantize(
            palette=palette, dither=Image.Dither.NONE
        )
        for image in images
    )
    durations = [max(round(1000 * (later - time)), 20) for (time, _), (later, _) in pairwise(pictures)]
    with naming(path), replacing(path) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=[*durations, 1000], loop=0)


class Clip(QObject):
    """Takes pictures until it is stopped or full."""

    ended = Signal(object)

    def __init__(self, take: Callable[[], QImage]) -> None:
        super().__init__()
        self._take = take
        self._pictures: list[tuple[float, QImage]] = []
        self._timer = QTimer(self, interval=_CLIP_MILLISECONDS)
        self._timer.timeout.connect(self._add)

    @property
    def recording(self) -> bool:
        return self._timer.isActive()

    def start(self) -> None:
        self._timer.start()
        self._add()

    def stop(self) -> None:
        if self.recording:
            self._timer.stop()
            pictures, self._pictures = self._pictures, []
            self.ended.emit(pictures)

    def _add(self) -> None:
        picture = self._take()
        if picture.width() > _CLIP_WIDTH:
            picture = picture.scaledToWidth(_CLIP_WIDTH, Qt.TransformationMode.SmoothTransformation)
        self._pictures.append((perf_counter(), picture))
        if self._pictures[-1][0] - self._pictures[0][0] >= CLIP_SECONDS:
            self.stop()
