"""Copies of unsaved maps, which outlive a crash.

Each open lab has a folder of its own, and holds that folder's lock. A folder whose lock is free was left by a crash.
"""

import shutil
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from PySide6.QtCore import QLockFile

from reloclab.domains.grid.mapfile import save_map
from reloclab.domains.grid.world import GridWorld
from reloclab_app.services import preferences

_LONGEST_NAME = 120


def pending() -> bool:
    return bool(abandoned())


def abandoned() -> list[Path]:
    """The maps that were being edited in labs that did not close, newest first."""
    copies = [path for path in _root().glob("*/map *.toml") if _lock(path.parent).tryLock(0)]
    return sorted(copies, key=lambda path: -path.stat().st_mtime)


def name_of(copy: Path) -> str:
    return unquote(copy.stem.removeprefix("map "), errors="ignore")


def discard(copy: Path) -> None:
    shutil.rmtree(copy.parent, ignore_errors=True)


class Backup:
    """This lab's copy. Its methods may be called from any thread."""

    def __init__(self) -> None:
        self._folder = _root() / uuid.uuid4().hex
        self._claim = _lock(self._folder)
        self._writing = threading.Lock()

    def write(self, world: GridWorld, name: str, unwanted: threading.Event | None = None) -> None:
        with self._writing:
            if unwanted and unwanted.is_set():
                return
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._claim.isLocked():
                self._claim.tryLock(0)
            save_map(world, self._folder / f"map {quote(name, safe=' ', errors='replace')[:_LONGEST_NAME]}.toml")

    def clear(self) -> None:
        with self._writing:
            if self._claim.isLocked():
                for copy in self._folder.glob("*.toml"):
                    copy.unlink()
                self._claim.unlock()
                with suppress(OSError):
                    self._folder.rmdir()


def _root() -> Path:
    return preferences.data_folder() / "recovery"


def _lock(folder: Path) -> QLockFile:
    """Released when it is dropped."""
    lock = QLockFile(str(folder / "lock"))
    # Stale only once its process has gone, however old it is.
    lock.setStaleLockTime(0)
    return lock
