"""Working the Study workspace."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from driving import plain


def choose(user, button, title):
    """Pick from a button's menu, which in some releases of Qt blocks the click until it closes."""
    menu, picked = button.menu(), []

    def pick():
        picked.append(next((action for action in menu.actions() if plain(action.text()).endswith(title)), None))
        menu.setActiveAction(picked[0])
        QTest.keyClick(menu, Qt.Key.Key_Return if picked[0] else Qt.Key.Key_Escape)

    QTimer.singleShot(0, pick)
    user.click(button)
    while not picked:
        QTest.qWait(5)
    assert picked[0], f"{title} is not among {[action.text() for action in menu.actions()]}"


class Researcher:
    """Works the Study workspace of the real window."""

    def __init__(self, window, user, qtbot):
        self.window, self.user, self.qtbot = window, user, qtbot
        self.study = window.show_workspace("study")
        self.setup, self.view = self.study.setup, self.study.view
        self.curves, self.verdicts = self.view.curves, self.view.verdicts

    @property
    def experiment(self):
        return self.window.lab.experiment

    @property
    def results(self):
        return self.view.studies[0].results

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()))

    def settle(self):
        self.until(lambda: not self.study.job.running and self.view.summary and self.view.up_to_date)

    def menu(self, *titles):
        self.user.menu(self.window, *titles)

    def run(self):
        self.user.press("Ctrl+R")
        self.settle()

    def open(self, folder):
        self.window.open_path(folder)
        self.until(lambda: self.view.studies and self.view.studies[0].folder == folder)
        self.settle()

    def export(self, dialogs, title, path):
        dialogs.choose(path)
        self.menu("File", "Export", title)
        self.until(lambda: not self.study.commands.export.writing)

    def click_row(self, view, row, x=60):
        box = view.visualRect(view.model().index(row, 0))
        self.user.click(view.viewport(), (box.left() + x, box.center().y()))

    def choose(self, button, title):
        choose(self.user, button, title)

    def cells(self, column):
        model = self.verdicts.model
        titles = [model.headerData(index, Qt.Orientation.Horizontal) for index in range(model.columnCount())]
        return [model.index(row, titles.index(column)).data() for row in range(model.rowCount())]
