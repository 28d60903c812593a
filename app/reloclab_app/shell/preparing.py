"""Starts `reloclab-app --prepare` in the background, once for each state of the lab's code.

It is another process, at the lowest priority, because a compiling thread would hold up the window.
"""

import sys
from contextlib import suppress
from pathlib import Path

import psutil
from PySide6.QtCore import QObject, QProcess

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
        self.started.connect(self._stand_back)

    def start_if_needed(self) -> None:
        """A package brings its kernels with it, and without a cache that can be written the work would be lost."""
        with suppress(OSError):
            if not (getattr(sys, "frozen", False) or SHIPPED.exists() or stamp().exists()):
                cache_folder().mkdir(parents=True, exist_ok=True)
                (cache_folder() / "preparing").touch()
                self.start(sys.executable, ["-m", "reloclab_app", "--prepare"])

    def shut_down(self) -> None:
        """What it has compiled so far stays in the cache."""
        self.kill()
        self.waitForFinished(500)

    def _stand_back(self) -> None:
        with suppress(psutil.Error):
            psutil.Process(self.processId()).nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
