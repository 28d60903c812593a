"""Opening, overlaying and deleting results folders."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.running.study import open_results
from reloclab.experiments.storage.folder import delete_results
from reloclab_app.study.job import Job
from reloclab_app.study.results_view import ResultsView
from reloclab_app.study.study_folders import Study
from reloclab_app.widgets.dialogs import ask, choose_folder
from reloclab_app.widgets.workspace import Workspace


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

        def read(task: object) -> tuple[Study, Experiment | InputError]:
            study = _read(folder)
            try:
                return study, study.results.experiment
            except InputError as error:
                return study, error

        def opened(found: tuple[Study, Experiment | InputError]) -> None:
            (study, experiment), lab = found, self._workspace.lab
            if isinstance(experiment, InputError):
                self._show([study])
                lab.say(f"These results can be read but not run again here: {experiment}")
            elif lab.open_experiment(experiment, study.name):
                lab.keep_results(study.folder)
                self._show([study])

        if self._job.running:
            raise InputError("A study is running. Stop it first, or use File > Overlay.")
        self._tasks.start(read, opened, key="open")

    def follow_lab(self) -> None:
        """Show the results that go with the open experiment, if their folder is still there."""

        def read(folder: Path, task: object) -> list[Study]:
            with suppress(InputError):
                return [_read(folder)]
            return []

        if not self._job.running:
            self._tasks.cancel("open")
            self._show([])
            if folder := self._workspace.lab.results_folder:
                self._tasks.start(partial(read, folder), self._show, key="open")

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
            self._tasks.start(lambda task: delete_results(study.folder), lambda _: self._forget(study))

    def _forget(self, study: Study) -> None:
        if self._workspace.lab.results_folder == study.folder:
            self._workspace.lab.keep_results(None)
        if self.open_folder == study.folder:
            self._show([])


def _read(folder: Path) -> Study:
    return Study(folder.absolute(), open_results(folder))
