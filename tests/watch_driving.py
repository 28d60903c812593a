"""Watch as a user works it."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton


class Viewer:
    def __init__(self, window, user, qtbot):
        self.window, self.user, self.qtbot = window, user, qtbot

    def open(self, experiment):
        assert self.window.lab.open_experiment(experiment, "test")
        self.watch = self.window.show_workspace("watch")
        return self.settle()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()))

    def settle(self):
        """Wait until nothing is left to do, and return the last frame."""
        self.wait(lambda: self.watch.frame and not self.watch.tasks.busy)
        return self.watch.frame

    def press(self, *keys):
        for key in keys:
            self.user.press(key, self.watch.stage)
        return self.settle()

    def click(self, name):
        action = self.window.findChild(QAction, name) or getattr(self.watch.controls, name)
        self.user.click(next(b for b in self.window.findChildren(QToolButton) if b.defaultAction() is action))

    def train(self):
        """Flat out to the end of the budget."""
        self.user.press("End", self.watch.controls.speed.slider)
        self.click("play")
        self.wait(lambda: self.watch.frame and self.watch.frame.finished)
        self.watch.controls.pause()
        return self.settle()
