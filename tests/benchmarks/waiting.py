"""Waiting while the window carries on."""

from PySide6.QtCore import QEventLoop, QTimer


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def until(condition):
    while not condition():
        wait(0.02)
