"""Opening, overlaying and deleting results folders."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from reloclab.errors import InputError
from reloclab.experiments.running.study import open_results
from reloclab_app.services import preferences
from reloclab_app.study.job import Job
from reloclab_app.study.results_view import ResultsView
from reloclab_app.study.study_folders import Study
from reloclab_app.widgets.dialogs import ask, choose_folder
from reloclab_app.widgets.workspace import Workspace

UNFINISHED = "unfinished study"
"""The preference that holds the folder of a study that was started and has not ended."""


class Library:
    def __init__(
        self, workspace: Workspace, view: ResultsView, job: Job, show: Callable[[Sequence[Study]], None]
    ) -> None:
        self._workspace, self._tasks = workspace, workspace.tasks
        self._view, self._job, self._show = view, job, show

    @property
    def open_folder(self) -> Path | None:
        return self._view.studies[0].folder if self._view.studies else None

    def open(self, folder: Path) -> None:
        """Its experiment becomes the lab's, so that the settings on show are those of the results."""

        def opened(study: Study) -> None:
            if self._workspace.lab.open_experiment(study.results.experiment, study.name):
                self._show([study])

        if self._job.running:
            raise InputError("A study is running. Stop it first, or use File > Overlay.")
        self._tasks.start(lambda task: _read(folder), opened, key="open")

    def recover(self) -> None:
        """Show the study that was left halfway, if its folder is still there."""

        def read(task: object) -> list[Study]:
            with suppress(InputError):
                return [_read(Path(folder))]
            return []

        if folder := preferences.recall(UNFINISHED, ""):
            self._tasks.start(read, self._show, key="open")

    def choose_overlay(self) -> None:
        if folder := choose_folder(self._workspace, "Overlay a results folder"):
            self.overlay(folder)

    def overlay(self, folder: Path) -> None:
        def opened(study: Study) -> None:
            if study.folder in (shown.folder for shown in self._view.studies):
                self._workspace.lab.say("That study is already on show")
            else:
                self._show([*self._view.studies, study])

        self._tasks.start(lambda task: _read(folder), opened)

    def remove_overlays(self) -> None:
        self._show(self._view.studies[:1])

    def delete(self) -> None:
        study = self._view.studies[0]
        question = f'Delete "{study.name}" and its {study.results.stored_runs:,} runs? Exported copies stay.'
        if ask(self._workspace, question, ["Delete", "Cancel"]) == "Delete":
            self._tasks.start(lambda task: shutil.rmtree(study.folder), lambda _: self._show([]))


def _read(folder: Path) -> Study:
    return Study(folder.absolute(), open_results(folder))
