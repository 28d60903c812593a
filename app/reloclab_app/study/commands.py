"""Study's menus and toolbar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QProgressBar, QSizePolicy, QWidget

from reloclab_app.study.controls import named
from reloclab_app.study.exports import ExportMenu
from reloclab_app.study.job import Job
from reloclab_app.study.library import Library
from reloclab_app.study.results_view import ResultsView
from reloclab_app.study.study_folders import recent_folders
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.workspace import Workspace


class Slots(NamedTuple):
    """What the workspace does for the entries."""

    run: Callable[[], object]
    run_in_folder: Callable[[], object]
    stop: Callable[[], object]
    reproduce: Callable[[], object]
    reveal: Callable[[], object]


class Commands(QObject):
    def __init__(self, workspace: Workspace, view: ResultsView, library: Library, slots: Slots) -> None:
        super().__init__(workspace)
        self._lab, self._view, self._library, action = workspace.lab, view, library, workspace.action
        self.run = action("&Run study", slots.run, "", "Ctrl+R", "Run every method, or the runs that are missing")
        self.run.setIcon(theme.icon("play", "on_accent"))
        self.run_in = action("Run in a &folder…", slots.run_in_folder)
        self.stop = action("&Stop", slots.stop, "stop", "Ctrl+.", "Stop, and keep the finished runs")
        tip = "Rerun the paper's experiments, draw its figures and judge its claims"
        self.reproduce = action("Reproduce the &paper…", slots.reproduce, "book-open-variant", tip=tip)
        self.reproduce.setIconText("Reproduce")
        self.overlay = QMenu("O&verlay", workspace)
        self.overlay.setIcon(theme.icon("layers-plus"))
        self.overlay.aboutToShow.connect(self._list_overlays)
        self._choose = action("A results &folder…", library.choose_overlay, "folder-open-outline")
        self._clear = action("&Remove overlays", library.remove_overlays, "layers-remove")
        self.reveal = action("Show t&he results folder", slots.reveal, "folder-eye-outline")
        self.delete = action("&Delete this study…", library.delete, "trash-can-outline")
        self.export = ExportMenu(workspace, view)
        self._earlier = QMenu("Earlier s&tudies", workspace)
        self._earlier.aboutToShow.connect(self._list_earlier)
        self.progress = named(QProgressBar(maximum=1000), "Progress of the study")
        self.progress.setFixedWidth(130)
        self.progress.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        for entry, name, role in (
            (self.run, "run_study", "primary"),
            (self.stop, "stop_study", "labelled"),
            (self.reproduce, "reproduce", "labelled"),
        ):
            entry.setObjectName(name)
            entry.setProperty("role", role)

    def menus(self) -> dict[str, list[QAction | QMenu | None]]:
        return {
            "File": [self._earlier, self.export, None, self.overlay, self.reveal, self.delete],
            "Run": [self.run, self.run_in, self.stop, None, self.reproduce],
        }

    def toolbar(self) -> list[QAction | QMenu | QWidget | None]:
        return [self.run, self.stop, self.progress, None, self.overlay, self.export, self.reproduce]

    def refresh(self, job: Job, showing: bool, has_folder: bool) -> None:
        studies = self._view.studies
        for entries, enabled in (
            ((self.run, self.run_in, self.reproduce, self._earlier.menuAction()), not job.running),
            ((self.stop,), job.running),
            ((self.overlay.menuAction(), self.export.menuAction(), *self.export.actions()), showing),
            ((self.reveal,), has_folder),
            ((self._clear,), showing and len(studies) > 1),
            ((self.delete,), showing and studies[0].kept_by_lab and not job.running),
        ):
            for entry in entries:
                entry.setEnabled(enabled)
        self.progress.setTextVisible(job.running)
        self.progress.setValue(round(1000 * job.progress.fraction) if job.running and job.progress else 0)

    def _list_earlier(self) -> None:
        _list_folders(self._earlier, recent_folders(), self._lab.open_path)
        if self._earlier.isEmpty():
            self._earlier.addAction("Nothing yet").setEnabled(False)

    def _list_overlays(self) -> None:
        shown = [study.folder for study in self._view.studies]
        others = [folder for folder in recent_folders() if folder not in shown]
        _list_folders(self.overlay, others, self._library.overlay)
        self.overlay.addSeparator()
        self.overlay.addActions([self._choose, self._clear])


def _list_folders(menu: QMenu, folders: list[Path], chosen: Callable[[Path], None]) -> None:
    menu.clear()
    for folder in folders:
        menu.addAction(make_action(menu, folder.name.replace("&", "&&"), partial(chosen, folder)))
