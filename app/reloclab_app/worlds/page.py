"""What Map asks of a world's editor."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter

from reloclab_app.widgets.workspace import Workspace


class EditorPage(Workspace):
    """It shows `lab.world`, and hands each finished edit to `lab.edit_world`.

    One is made for each kind of world. It is active while Map is shown and the world is of its kind.
    """

    def picture_size(self) -> QSize:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        """Draw the whole world within `picture_size`, for a PNG or an SVG."""
        raise NotImplementedError
