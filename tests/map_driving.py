"""Working the Map workspace in tiles rather than pixels."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from reloclab.domains.grid.world import GridWorld


class Mapper:
    def __init__(self, window, user):
        self.window, self.user, self.lab = window, user, window.lab
        self.workspace = window.show_workspace("map")
        self.grid = self.workspace.page
        self.canvas, self.document = self.grid.canvas, self.grid.document
        QTest.qWait(0)

    def begin(self, rows, **rules):
        """Open a map whose rows are separated by spaces."""
        world = GridWorld.from_text("\n".join(rows.split()), **rules)
        assert self.lab.open_experiment(self.lab.experiment.changed(domain=world), "sketch")

    @property
    def rows(self):
        """The map that the other workspaces see."""
        return " ".join(self.lab.world.text.split())

    def press(self, *keys):
        for key in keys:
            self.user.press(key, self.canvas)

    def drag(self, *cells, button=Qt.MouseButton.LeftButton, modifiers=Qt.KeyboardModifier.NoModifier):
        points = [self.canvas.view.centre(*cell) for cell in cells]
        QTest.mousePress(self.canvas, button, modifiers, points[0].toPoint())
        for point in points[1:]:
            # QTest's own moves carry no modifiers.
            move = QMouseEvent(QEvent.Type.MouseMove, point, point, Qt.MouseButton.NoButton, button, modifiers)
            QApplication.sendEvent(self.canvas, move)
        QTest.mouseRelease(self.canvas, button, modifiers, points[-1].toPoint())

    def point_at(self, cell):
        self.user.move(self.canvas, self.canvas.view.centre(*cell))

    def colour_at(self, x, y):
        """The colour on screen at a point in tiles, where (0, 0) is the middle of the first."""
        position = self.canvas.view.centre(x, y) * self.canvas.devicePixelRatioF()
        return self.canvas.grab().toImage().pixelColor(position.toPoint()).name()
