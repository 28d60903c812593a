"""A copy of what each window has open, from which the lab carries on after it is closed or has crashed.

Each window has a folder of its own, and holds that folder's lock. A folder whose lock is free has been left behind.
"""

import shutil
import threading
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, get_args
from urllib.parse import quote, unquote

from PySide6.QtCore import QLockFile

from reloclab.domains.registry import load_world
from reloclab.experiments.proposal import propose_experiment
from reloclab.experiments.watching.lessons import SUFFIX, Lesson, load_lesson, save_lesson
from reloclab_app.model.lab import Piece
from reloclab_app.model.view_state import taken
from reloclab_app.services import preferences

_LONGEST_NAME = 120
_CLEAN, _UNSAVED = "last", "unsaved"


class OpenWork(NamedTuple):
    """All that a window had open: the arguments of `Lab.open`."""

    lesson: Lesson
    name: str
    path: Path | None = None
    unsaved: Sequence[Piece] = ()
    results_folder: Path | None = None


def unsaved_copies() -> list[Path]:
    """The work of windows that did not close, newest first. Release 0.1.0 kept only the map."""
    return _left_behind(f"{_UNSAVED} *{SUFFIX}", "map *.toml")


def clean_copies() -> list[Path]:
    return _left_behind(f"{_CLEAN} *{SUFFIX}")


def name_of(copy: Path) -> str:
    return unquote(copy.stem.partition(" ")[2], errors="ignore")


def read(copy: Path) -> OpenWork:
    if copy.suffix != SUFFIX:
        return OpenWork(Lesson(propose_experiment(load_world(copy))), name_of(copy), unsaved=["world"])
    lesson = load_lesson(copy)
    view = dict(lesson.view)
    work = taken(view, "desk", dict[str, object]())
    view.pop("desk", None)
    path, results = (Path(text) if (text := taken(work, key, "")) else None for key in ("path", "results"))
    unsaved = [piece for piece in get_args(Piece) if piece in taken(work, "unsaved", list[str]())]
    return OpenWork(replace(lesson, view=view), taken(work, "name", name_of(copy)), path, unsaved, results)


def is_outdated(copy: Path, path: Path) -> bool:
    """Whether the file that a copy came from has been written since."""
    with suppress(OSError, ValueError):
        return path.stat().st_mtime > copy.stat().st_mtime
    return False


def discard(copy: Path) -> None:
    shutil.rmtree(copy.parent, ignore_errors=True)


class Backup:
    """This window's copy. Its methods may be called from any thread."""

    def __init__(self) -> None:
        self._folder = _root() / uuid.uuid4().hex
        self._claim = _lock(self._folder)
        self._writing = threading.Lock()

    def write(self, work: OpenWork, unwanted: threading.Event | None = None) -> None:
        places = {"path": work.path, "results": work.results_folder}
        about = {key: str(path.absolute()) for key, path in places.items() if path}
        view = {**work.lesson.view, "desk": {"name": work.name, "unsaved": list(work.unsaved), **about}}
        name = quote(work.name, safe=" ", errors="replace")[:_LONGEST_NAME]
        copy = self._folder / f"{_UNSAVED if work.unsaved else _CLEAN} {name}{SUFFIX}"
        with self._writing:
            if unwanted and unwanted.is_set():
                return
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._claim.isLocked():
                self._claim.tryLock(0)
            save_lesson(replace(work.lesson, view=view), copy)
            self._remove_all_but(copy)

    def clear(self) -> None:
        with self._writing:
            self._remove_all_but(None)

    def release(self) -> None:
        """Leave the copy to the next launch."""
        with self._writing:
            self._claim.unlock()
            with suppress(OSError):
                self._folder.rmdir()

    def _remove_all_but(self, kept: Path | None) -> None:
        for copy in self._folder.glob(f"*{SUFFIX}"):
            if copy != kept:
                copy.unlink()


def _left_behind(*patterns: str) -> list[Path]:
    copies = [path for pattern in patterns for path in _root().glob(f"*/{pattern}") if _lock(path.parent).tryLock(0)]
    return sorted(copies, key=lambda path: -path.stat().st_mtime)


def _root() -> Path:
    return preferences.data_folder() / "recovery"


def _lock(folder: Path) -> QLockFile:
    """Released when it is dropped."""
    lock = QLockFile(str(folder / "lock"))
    # Stale only once its process has gone, however old it is.
    lock.setStaleLockTime(0)
    return lock
