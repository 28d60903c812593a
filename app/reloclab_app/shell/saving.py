"""File > Save, saving one part alone, and the question about unsaved work."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from reloclab.domains.registry import save_world
from reloclab.experiments.experimentfile import save_experiment
from reloclab.experiments.watching.lessons import SUFFIX, Lesson, pack_results, save_lesson
from reloclab.experiments.watching.savedrun import SavedRun
from reloclab.files import naming, replacing
from reloclab_app.model.lab import FileSort, Lab
from reloclab_app.model.view_state import ViewState
from reloclab_app.services import preferences
from reloclab_app.services.names import file_stem, listed
from reloclab_app.services.tasks import Tasks
from reloclab_app.shell.pages import Pages
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import ask, choose_save, reporting
from reloclab_app.widgets.focus import finish_typing

_PIECES = {"world": "the world", "settings": "the settings", "notes": "the notes", "run": "the run in Watch"}


class Saver(QObject):
    def __init__(self, lab: Lab, pages: Pages, window: QWidget, view_state: Callable[[], ViewState]) -> None:
        super().__init__(window)
        self._lab, self._pages, self._window, self._view_state = lab, pages, window, view_state
        self.tasks = Tasks(self)
        self._writing = False
        tip = "Save the run in Watch too, as far as it has come. A run that was modified on the way always is"
        self.with_run = make_action(self, "In&clude the run", tip=tip, checkable=True)
        self.with_results = make_action(self, "Inc&lude the results", tip="Save Study's runs too", checkable=True)
        for option in (self.with_run, self.with_results):
            option.setChecked(True)

    def lesson(self, run_bytes: float = 0) -> Lesson:
        """As things stand, without the results. It has the run if that is no larger than `run_bytes`."""
        lab = self._lab
        run = self._run(run_bytes) if run_bytes else None
        return Lesson(lab.experiment, lab.lesson_title, lab.notes, self._view_state(), run)

    def save(self) -> bool:
        path = self._lab.path
        return self._save_lesson(path) if path and path.suffix.lower() == SUFFIX else self.save_as()

    def save_as(self) -> bool:
        path = self._choose("Save", "", SUFFIX, "Lessons")
        return path is not None and self._save_lesson(path)

    def save_world(self) -> None:
        """Only the version that runs start in counts as saved by this, since the file holds just one."""
        if path := self._choose("Save the world alone", "", ".toml", "Maps and tracks"):
            sort: FileSort | None = None if self._lab.version else "world"
            self._write(path, sort, lambda: partial(save_world, self._lab.world))

    def save_experiment(self) -> None:
        def prepare() -> Callable[[Path], None]:
            self._lab.experiment.arms()
            return partial(save_experiment, self._lab.experiment)

        if path := self._choose("Save the experiment alone", " experiment", ".toml", "Experiments"):
            self._write(path, "experiment", prepare)

    def save_run(self) -> None:
        with reporting(self._window):
            if (run := self._run(math.inf)) is None:
                self._lab.say("There is no run to save yet. Start one in Watch.")
            elif path := self._choose("Save the run alone", " run", ".npz", "Saved runs"):
                self._write(path, "run", lambda: partial(_write_run, run))

    def can_let_go(self) -> bool:
        """Offer to save what is unsaved. False if the user wants to stay."""
        if self._writing:
            # A file that was being read in the background must not take the place of what is being saved.
            return False
        finish_typing()
        if not (pieces := [_PIECES[piece] for piece in self._lab.unsaved]):
            return True
        question = f"Save “{self._lab.title}”? You changed {listed(pieces)}."
        answer = ask(self._window, question, ["Save", "Discard", "Cancel"])
        return answer == "Discard" or (answer == "Save" and self.save())

    def _run(self, most_bytes: float) -> SavedRun | None:
        runs = (workspace.packed_run(most_bytes) for workspace in list(self._pages.built.values()))
        return self._lab.saved_run or next(filter(None, runs), None)

    def _save_lesson(self, path: Path) -> bool:
        def prepare() -> Callable[[Path], None]:
            lesson = self.lesson(math.inf if self.with_run.isChecked() or "run" in self._lab.unsaved else 0)
            folder = self._lab.results_folder if self.with_results.isChecked() else None
            return lambda path: save_lesson(replace(lesson, results=pack_results(folder) if folder else {}), path)

        return self._write(path, "lesson", prepare)

    def _choose(self, title: str, ending: str, suffix: str, sort: str) -> Path | None:
        name = file_stem(self._lab.name)
        path = choose_save(self._window, title, f"{name}{ending}{suffix}", f"{sort} (*{suffix})")
        if path and path.suffix.lower() != suffix:
            # Under another suffix it would be opened as another tool's map.
            path = path.with_name(path.name + suffix)
            if path.exists() and ask(self._window, f"Replace {path.name}?", ["Replace", "Cancel"]) == "Cancel":
                return None
        return path

    def _write(self, path: Path, sort: FileSort | None, prepare: Callable[[], Callable[[Path], None]]) -> bool:
        finish_typing()
        lab = self._lab
        with reporting(self._window):
            self._writing = True
            lab.say(f"Saving {path.name}…")
            try:
                write = prepare()
                self.tasks.run(lambda _: write(path))
            finally:
                self._writing = False
                lab.say("")
            if sort:
                lab.mark_saved(sort)
            in_a_lesson = lab.path is not None and lab.path.suffix.lower() == SUFFIX
            if sort == "lesson" or (sort in ("world", "experiment") and not in_a_lesson):
                lab.rename(path.stem, path)
            preferences.add_recent(path)
            lab.say(f"Saved {path}")
            return True
        return False


def _write_run(run: SavedRun, path: Path) -> None:
    with naming(path), replacing(path) as scratch:
        scratch.write_bytes(run.content)
