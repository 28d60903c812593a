"""Study's menus and toolbar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QProgressBar, QWidget

from reloclab_app.study.controls import named
from reloclab_app.study.exports import ExportMenu
from reloclab_app.study.study_folders import recent_folders
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action

if TYPE_CHECKING:
    from reloclab_app.study.workspace import StudyWorkspace


class Commands(QObject):
    def __init__(self, workspace: "StudyWorkspace") -> None:
        super().__init__(workspace)
        self._workspace, action, library = workspace, workspace.action, workspace.library
        self.run = action("&Run study", workspace.run, "", "Ctrl+R", "Run every method, or the runs that are missing")
        self.run.setIcon(theme.icon("play", "on_accent"))
        self.run_in = action("Run in a &folder…", workspace.run_in_folder)
        self.stop = action("&Stop", workspace.job.stop, "stop", "Ctrl+.", "Stop, and keep the finished runs")
        tip = "Rerun the paper's experiments, draw its figures and judge its claims"
        self.reproduce = action("Reproduce the &paper…", workspace.reproduce, "book-open-variant", tip=tip)
        self.reproduce.setIconText("Reproduce")
        self.save = action("&Save experiment…", workspace.save, "content-save-outline", "Ctrl+S")
        self.overlay = QMenu("O&verlay", workspace)
        self.overlay.setIcon(theme.icon("layers-plus"))
        self.overlay.aboutToShow.connect(self._list_overlays)
        self._choose = action("A results &folder…", library.choose_overlay, "folder-open-outline")
        self._clear = action("&Remove overlays", library.remove_overlays, "layers-remove")
        self.reveal = action("Show t&he results folder", library.reveal, "folder-eye-outline")
        self.delete = action("&Delete this study…", library.delete, "trash-can-outline")
        self.export = ExportMenu(workspace, workspace.view)
        self._earlier = QMenu("Earlier s&tudies", workspace)
        self._earlier.aboutToShow.connect(self._list_earlier)
        self.progress = named(QProgressBar(maximum=1000), "Progress of the study")
        self.progress.setFixedWidth(130)
        for entry, name, role in (
            (self.run, "run_study", "primary"),
            (self.stop, "stop_study", "labelled"),
            (self.reproduce, "reproduce", "labelled"),
        ):
            entry.setObjectName(name)
            entry.setProperty("role", role)

    def menus(self) -> dict[str, list[QAction | QMenu | None]]:
        return {
            "File": [self._earlier, self.save, self.export, None, self.overlay, self.reveal, self.delete],
            "Run": [self.run, self.run_in, self.stop, None, self.reproduce],
        }

    def toolbar(self) -> list[QAction | QMenu | QWidget | None]:
        return [self.run, self.stop, self.progress, None, self.save, self.overlay, self.export, self.reproduce]

    def refresh(self) -> None:
        workspace = self._workspace
        job, studies = workspace.job, workspace.view.studies
        showing = workspace.pages.currentWidget() is workspace.view
        for entries, enabled in (
            ((self.run, self.run_in, self.reproduce, self._earlier.menuAction()), not job.running),
            ((self.stop,), job.running),
            ((self.overlay.menuAction(), self.export.menuAction(), *self.export.actions()), showing),
            ((self.reveal,), workspace.library.folder_on_show is not None),
            ((self._clear,), showing and len(studies) > 1),
            ((self.delete,), showing and studies[0].on_shelf and not job.running),
        ):
            for entry in entries:
                entry.setEnabled(enabled)
        self.progress.setTextVisible(job.running)
        self.progress.setValue(round(1000 * job.progress.fraction) if job.running and job.progress else 0)

    def _list_earlier(self) -> None:
        _list_folders(self._earlier, recent_folders(), self._workspace.lab.open_path)
        if self._earlier.isEmpty():
            self._earlier.addAction("Nothing yet").setEnabled(False)

    def _list_overlays(self) -> None:
        shown = [study.folder for study in self._workspace.view.studies]
        others = [folder for folder in recent_folders() if folder not in shown]
        _list_folders(self.overlay, others, self._workspace.library.overlay)
        self.overlay.addSeparator()
        self.overlay.addActions([self._choose, self._clear])


def _list_folders(menu: QMenu, folders: list[Path], chosen: Callable[[Path], None]) -> None:
    menu.clear()
    for folder in folders:
        menu.addAction(make_action(menu, folder.name.replace("&", "&&"), partial(chosen, folder)))
