"""Qt's pictures as Pillow's, and as PNG files."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage

from reloclab.files import naming, replacing


def write_png(picture: QImage, path: Path) -> None:
    """Qt's own writer would not say why it failed."""
    with naming(path), replacing(path) as scratch:
        to_pillow(picture).save(scratch, "PNG")


def to_pillow(picture: QImage) -> Image.Image:
    rgb = picture.convertToFormat(QImage.Format.Format_RGB888)
    return Image.frombytes("RGB", (rgb.width(), rgb.height()), bytes(rgb.constBits()), "raw", "RGB", rgb.bytesPerLine())
