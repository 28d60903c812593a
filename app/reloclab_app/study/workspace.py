"""The Study workspace."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSplitter, QStackedWidget, QWidget

from reloclab.experiments.experiment import Experiment
from reloclab.experiments.running.runner import Progress
from reloclab.experiments.running.study import run_experiment
from reloclab.version import __version__
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState
from reloclab_app.services import preferences
from reloclab_app.study.commands import Commands, Slots
from reloclab_app.study.controls import named
from reloclab_app.study.job import Job
from reloclab_app.study.library import Library
from reloclab_app.study.paper_page import PaperPage
from reloclab_app.study.results_view import ResultsView
from reloclab_app.study.setup_panel import SetupPanel
from reloclab_app.study.study_folders import Study, folder_to_continue, new_folder
from reloclab_app.study.summary import Row
from reloclab_app.widgets.dialogs import ask, choose_folder, reporting
from reloclab_app.widgets.focus import finish_typing
from reloclab_app.widgets.placeholder import Placeholder
from reloclab_app.widgets.workspace import Workspace

INVITATION = (
    "One run can be luck. Choose methods on the left and press Run study to see their mean curves fill in, "
    "with a verdict on each. Finished runs are kept, so a study can be stopped and resumed."
)
REPRODUCE = (
    "This reruns the paper's experiments, draws its figures and judges each of its claims.\n\n"
    "Quick takes about a minute, with too few runs to settle much. Full follows the paper's protocol and takes far "
    "longer; stopped, it later resumes where it was."
)


class StudyWorkspace(Workspace):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.job, self.view = Job(self.tasks), ResultsView(self.tasks)
        self.library, self.paper = Library(self, self.view, self.job, self.show_studies), PaperPage()
        self.setup = SetupPanel(lab, self.tasks, lambda: self.library.open_folder)
        self._invitation = Placeholder("chart-line", "Which method learns sooner here?", INVITATION)
        self._reproducing = Placeholder("book-open-variant", "Reproducing the paper", "")
        self._tuning = Placeholder("tune-variant", "Tuning each method", "")
        self.pages = QStackedWidget()
        for page in (self._invitation, self.view, self._reproducing, self._tuning, self.paper):
            self.pages.addWidget(page)
        splitter = named(QSplitter(childrenCollapsible=False), "Study")
        splitter.addWidget(self.setup)
        splitter.addWidget(self.pages)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([310, 970])
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(splitter)
        self.commands = Commands(
            self,
            self.view,
            self.library,
            Slots(self.run, self.run_in_folder, self.job.stop, self.reproduce, self._reveal),
        )
        self.job.changed.connect(self._show_state)
        self.view.resume_requested.connect(self._resume)
        self.view.verdicts.replay_requested.connect(self._replay)
        self._show_state()
        lab.opened.connect(self.library.follow_lab)
        self.library.follow_lab()

    def menus(self) -> Mapping[str, Sequence[QAction | QMenu | None]]:
        return self.commands.menus()

    def toolbar(self) -> Sequence[QAction | QMenu | QWidget | None]:
        return self.commands.toolbar()

    def activated(self) -> None:
        self.setup.estimate_soon()
        self.view.refresh()

    def deactivated(self) -> None:
        self.tasks.cancel("estimate")

    def view_state(self) -> ViewState:
        return self.view.view_state()

    def set_view_state(self, state: ViewState) -> None:
        self.view.set_view_state(state)

    def open_path(self, path: Path) -> None:
        self.library.open(path)

    def can_close(self) -> bool:
        if self.job.running:
            question = "A study is running. Its finished runs are kept, and it can be resumed next time."
            if ask(self, question, ["Quit", "Cancel"]) != "Quit":
                return False
        writing = self.commands.export.writing
        return not writing or ask(self, "An export is not yet written.", ["Quit", "Cancel"]) == "Quit"

    def shut_down(self) -> None:
        self.setup.shut_down()
        self.view.shut_down()
        super().shut_down()

    def show_studies(self, studies: Sequence[Study]) -> None:
        self.view.show_studies(studies)
        self.pages.setCurrentWidget(self.view if studies else self._invitation)
        self.setup.estimate_soon()
        self._show_state()

    def run(self) -> None:
        finish_typing()
        self._start(self.lab.experiment, None)

    def run_in_folder(self) -> None:
        finish_typing()
        if folder := choose_folder(self, "Run in a results folder"):
            self._start(self.lab.experiment, folder.absolute())

    def reproduce(self) -> None:
        from reloclab.experiments.paper.reproduce import reproduce

        if self.job.running or (answer := ask(self, REPRODUCE, ["Quick", "Full", "Cancel"])) == "Cancel":
            return
        folder, quick = (
            preferences.studies_folder().parent / "paper" / f"{answer.lower()} {__version__}",
            answer == "Quick",
        )

        def ended(reproduction: Any) -> None:
            if reproduction:
                self.paper.show_reproduction(reproduction, folder, quick)
            self.pages.setCurrentWidget(
                self.paper if reproduction else self.view if self.view.studies else self._invitation
            )

        self.tasks.cancel("open")
        self.pages.setCurrentWidget(self._reproducing)
        self.job.start(partial(reproduce, folder, quick), self.setup.scheduler.text().strip(), None, ended)

    def _resume(self) -> None:
        study = self.view.studies[0]
        with reporting(self):
            self._start(study.results.experiment, study.folder)

    def _start(self, experiment: Experiment, given: Path | None) -> None:
        """The job keeps this experiment, which is immutable, whatever is edited later."""
        name, open_folder, folders = self.lab.name, self.library.open_folder, list[Path]()

        def compute(**options: Any) -> object:
            folders.append(given or folder_to_continue(experiment, open_folder) or new_folder(name))
            return run_experiment(experiment, folders[0], **options)

        def advanced(progress: Progress) -> None:
            if progress.results.outline.searching:
                # A search's curves are far too many to follow.
                self.pages.setCurrentWidget(self._tuning)
                return
            if self.view.studies and self.view.studies[0].results is progress.results:
                self.view.refresh_soon()
                return
            if self.lab.name == name:
                self.lab.keep_results(folders[0])
            overlays = [study for study in self.view.studies[1:] if study.folder != folders[0]]
            self.show_studies([Study(folders[0], progress.results), *overlays])

        def ended(results: object) -> None:
            self.view.refresh()
            if self.pages.currentWidget() is self._tuning:
                self.show_studies(self.view.studies)
            if results:
                self.lab.say("The study has finished")

        self.tasks.cancel("open")
        self.lab.say("")
        self.job.start(compute, self.setup.scheduler.text().strip(), advanced, ended)

    def _replay(self, row: Row, run: int) -> None:
        with reporting(self):
            self.lab.replay(row.results.condition(row.arm), run, row.results.release)

    @property
    def _folder_on_show(self) -> Path | None:
        page = self.pages.currentWidget()
        return self.paper.folder if page is self.paper else self.library.open_folder if page is self.view else None

    def _reveal(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._folder_on_show)))

    def _show_state(self) -> None:
        job, folder = self.job, self._folder_on_show
        self.commands.refresh(job, self.pages.currentWidget() is self.view, folder is not None)
        self.setup.set_busy(job.running)
        self.view.show_state(job.running)
        for page in (self._reproducing, self._tuning):
            page.text.setText(job.text)
        self.set_status(job.text if job.running else f"Kept in {folder}" if folder else "")
