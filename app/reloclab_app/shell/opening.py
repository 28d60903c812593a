"""Opening files of every sort, and making new worlds."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from reloclab.domains.domain import Domain
from reloclab.domains.registry import load_world
from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.proposal import propose_experiment
from reloclab.experiments.watching import lessons
from reloclab.experiments.watching.lessons import Lesson
from reloclab.experiments.watching.race import rival_first
from reloclab.experiments.watching.savedrun import read_saved_run
from reloclab.files import naming, read_text
from reloclab_app.model.lab import Lab
from reloclab_app.model.recovery import OpenWork
from reloclab_app.services import preferences
from reloclab_app.services.names import file_stem, numbered
from reloclab_app.services.tasks import Tasks
from reloclab_app.shell.pages import Pages
from reloclab_app.widgets.dialogs import choose_file, choose_folder, reporting
from reloclab_app.worlds.registry import all_views
from reloclab_app.worlds.views import Importer, Maker, NewWorld
from reloclab_resources import ROOT

_RUN_SUFFIXES = (".npz", ".run")
_LARGE_FILE_BYTES = 100_000
# Matched rather than parsed, so that a broken experiment still reaches the reader that can explain it.
_EXPERIMENT_KEY = re.compile(r"^[ \t\[]*(domain|method|steps|episodes|worlds)\b", re.IGNORECASE | re.MULTILINE)


class Opener(QObject):
    def __init__(self, lab: Lab, pages: Pages, window: QWidget) -> None:
        super().__init__(window)
        self._lab, self._pages, self._window = lab, pages, window
        self.tasks = Tasks(self)

    def choose_file(self) -> None:
        suffixes = [lessons.SUFFIX, ".toml", *_RUN_SUFFIXES, *_foreign_suffixes()]
        self._choose("Open", "Lessons, worlds, experiments and runs", suffixes)

    def choose_import(self) -> None:
        self._choose("Import a map", "Maps", _foreign_suffixes())

    def choose_folder(self) -> None:
        if path := choose_folder(self._window, "Open results folder"):
            self.open_path(path)

    def open_built_in(self, name: str) -> bool:
        self.tasks.cancel("read")
        return self._lab.open_experiment(self.tasks.run(lambda _: load_experiment(name)), name)

    def make(self, maker: Maker) -> None:
        with reporting(self._window):
            self._adopt(maker.make(self._window))

    def open_path(self, path: Path) -> None:
        """The user can carry on while a large file is read. A small one may yet name large worlds."""
        self.tasks.cancel("read")
        with reporting(self._window):
            with naming(path):
                size = path.stat().st_size
            if path.is_dir():
                self._pages.show_workspace("study").open_path(path)
                preferences.add_recent(path)
                return
            read, finish = self._reader(path)
            with naming(path), path.open("rb") as file:
                may_compile = file.read(2) == b"PK"
            self._lab.say(f"Opening {path.name}…")
            if may_compile or size > _LARGE_FILE_BYTES:
                self.tasks.start(lambda _: read(path), partial(self._finish, finish, path), self._refuse, key="read")
            else:
                try:
                    content = self.tasks.run(lambda _: read(path))
                finally:
                    self._lab.say("")
                self._finish(finish, path, content)

    def _choose(self, title: str, sort: str, suffixes: list[str]) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in dict.fromkeys(suffixes))
        if path := choose_file(self._window, title, f"{sort} ({patterns});;All files (*)"):
            self.open_path(path)

    def _reader(self, path: Path) -> tuple[Callable[[Path], Any], Callable[[Any, Path], bool]]:
        suffix = path.suffix.lower()
        if suffix == lessons.SUFFIX:
            return _read_lesson, self._open_work
        if suffix in _RUN_SUFFIXES:
            return _read_run, self._open_work
        if suffix == ".toml":
            with naming(path):
                is_experiment = _EXPERIMENT_KEY.search(read_text(path))
            return (_read_experiment, self._open_work) if is_experiment else (load_world, self._open_world)
        # A suffix that nobody knows goes to the importer that knows the most.
        importer = max(_importers(), key=lambda each: (suffix in each.suffixes, len(each.suffixes)))
        return importer.read, lambda content, path: self._adopt(importer.settle(self._window, content, path))

    def _finish(self, finish: Callable[[Any, Path], bool], path: Path, content: object) -> None:
        self._lab.say("")
        with reporting(self._window):
            if finish(content, path) and not _is_built_in(path):
                preferences.add_recent(path)

    def _refuse(self, error: Exception) -> None:
        self._lab.say("")
        self.tasks.report_failure(error)

    def _open_work(self, work: OpenWork, path: Path) -> bool:
        return self._lab.open(*work)

    def _open_world(self, world: Domain, path: Path) -> bool:
        return self._adopt(NewWorld(world, path.stem), path)

    def _adopt(self, new: NewWorld | None, path: Path | None = None) -> bool:
        """The user's own methods and settings go with them to another world of the same kind."""
        if new is None:
            return False
        lab = self._lab
        like = lab.experiment if lab.experiment.domain.kind == new.domain.kind else None
        # What suits a table is found by kernels, which may have to wait for the compiler.
        experiment = self.tasks.run(lambda _: propose_experiment(new.domain, None if lab.ready_made else like))
        opened = lab.open(Lesson(experiment, view={"workspace": "map"}), new.name, path, ["world"] * new.unsaved)
        if opened:
            lab.say(new.note)
        return opened


def _importers() -> list[Importer]:
    return [importer for views in all_views() if (importer := views.importer())]


def _foreign_suffixes() -> list[str]:
    return [suffix for importer in _importers() for suffix in importer.suffixes]


def _is_built_in(path: Path) -> bool:
    return path.absolute().is_relative_to(ROOT)


def _read_experiment(path: Path) -> OpenWork:
    return OpenWork(Lesson(load_experiment(path), view={"workspace": "study"}), path.stem, path)


def _read_run(path: Path) -> OpenWork:
    with naming(path):
        run = read_saved_run(path)
        # A damaged run is refused before it has replaced anything.
        run.race()
    return OpenWork(Lesson(rival_first(run.conditions), view={"workspace": "watch"}, run=run), path.stem, path)


def _read_lesson(path: Path) -> OpenWork:
    lesson = lessons.load_lesson(path)
    with naming(path):
        if lesson.run:
            lesson.run.race()
        folder = _unpacked(lesson, path.stem) if lesson.results else None
    lesson = replace(lesson, view={"workspace": "watch", **lesson.view}, results={})
    name, own_path = (lesson.title or path.stem, None) if _is_built_in(path) else (path.stem, path)
    return OpenWork(lesson, name, own_path, (), folder)


def _unpacked(lesson: Lesson, name: str) -> Path:
    """The lesson's results as one of the lab's own studies. Opening it again makes no further copy."""
    for folder in numbered(preferences.studies_folder() / file_stem(name)):
        if not folder.exists():
            lessons.unpack_results(lesson.results, folder)
            break
        with suppress(InputError):
            if lessons.pack_results(folder) == lesson.results:
                break
    return folder
