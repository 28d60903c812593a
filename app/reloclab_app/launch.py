"""Starting the window."""

import argparse
import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from reloclab.experiments.experimentfile import load_experiment
from reloclab_app import preferences, theme
from reloclab_app.lab import Lab
from reloclab_app.window import MainWindow

FIRST_WORLD = "room-25"


def main() -> int:
    parser = argparse.ArgumentParser(prog="reloclab-app", description="Open Relocation Lab.")
    parser.add_argument("file", nargs="?", type=Path, help="a map, experiment, saved run or results folder")
    arguments = parser.parse_args()
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(sys.argv[:1])
    theme.apply(preferences.recall("theme", "system"))
    window = MainWindow(Lab(load_experiment(FIRST_WORLD), FIRST_WORLD))
    window.show()
    window.show_workspace("watch")
    if arguments.file:
        window.open_path(arguments.file)
    return application.exec()
