"""The world's picture as a PNG or SVG file."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from reloclab.errors import InputError
from reloclab.files import naming, replacing
from reloclab_app.services.tasks import Tasks
from reloclab_app.widgets.png import write_png
from reloclab_app.worlds.page import EditorPage

FILTERS = "PNG picture (*.png);;SVG drawing (*.svg)"
_SHARP_UP_TO = 1600
"""A picture of up to so many pixels across is drawn at twice the size."""


def save_picture(page: EditorPage, path: Path, tasks: Tasks) -> None:
    size = page.picture_size()
    if path.suffix.lower() == ".png":
        scale = 2 if max(size.width(), size.height()) <= _SHARP_UP_TO else 1
        picture = QImage(size * scale, QImage.Format.Format_RGB32)
        picture.setDevicePixelRatio(scale)
        picture.fill(Qt.GlobalColor.white)
        with QPainter(picture) as painter:
            page.draw(painter)
        tasks.run(lambda _: write_png(picture, path))
    elif path.suffix.lower() == ".svg":
        drawing, buffer = QSvgGenerator(), QBuffer()
        drawing.setOutputDevice(buffer)
        drawing.setSize(size)
        drawing.setViewBox(QRect(QPoint(), size))
        drawing.setResolution(page.logicalDpiX())
        with QPainter(drawing) as painter:
            page.draw(painter)
        with naming(path), replacing(path) as scratch:
            scratch.write_bytes(buffer.data().data())
    else:
        raise InputError(f"{path}: a picture's name must end in .png or .svg")
