"""Starts `reloclab-app --prepare` in the background, once for each state of the lab's code.

It is another process, at the lowest priority, because a compiling thread would hold up the window.
"""

import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QProcess

import reloclab
from reloclab.compiling.cache import SHIPPED, cache_folder
from reloclab.version import __version__


def stamp() -> Path:
    """It exists once everything has been compiled."""
    newest = max((path.stat().st_mtime_ns for path in Path(reloclab.__file__).parent.rglob("*.py")), default=0)
    return cache_folder() / f"prepared-{__version__}-{sys.implementation.cache_tag}-{newest}"


class Preparer(QProcess):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setStandardOutputFile(self.nullDevice())
        self.setStandardErrorFile(self.nullDevice())
        self._claim = QLockFile(str(cache_folder() / "preparing.lock"))
        # Stale only once its process has gone, however old it is.
        self._claim.setStaleLockTime(0)

    def start_if_needed(self) -> None:
        """Not in a package, which brings its kernels, nor if another window is at it or the cache is read-only."""
        with suppress(OSError):
            if SHIPPED.exists() or stamp().exists():
                return
            cache_folder().mkdir(parents=True, exist_ok=True)
            if self._claim.tryLock(0):
                self.start(sys.executable, ["-m", "reloclab_app", "--prepare"])

    def shut_down(self) -> None:
        """What it has compiled so far stays in the cache."""
        self.kill()
        self.waitForFinished(500)
        self._claim.unlock()
