"""The menu of built-in lessons."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from reloclab_app.model.lab import Lab
from reloclab_app.widgets.labels import tooltip
from reloclab_resources import built_in, describe_file


def lessons_menu(lab: Lab, parent: QWidget) -> QMenu:
    menu = QMenu("&Lessons", parent)
    menu.setToolTipsVisible(True)
    for number, path in enumerate(built_in("lessons").values(), 1):
        title, sentence = describe_file(path)
        menu.addAction(f"{number}. {title}", partial(lab.open_path, path)).setToolTip(tooltip(sentence))
    return menu
