"""The entry point, which checks that a window can open before it imports Qt."""

import argparse
import gc
from functools import partial
from pathlib import Path

from reloclab import plugins
from reloclab.version import __version__
from reloclab_app.shell import system


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="reloclab-app", description="Open the Relocation Lab window.", parents=[plugins.options()]
    )
    parser.add_argument("file", nargs="?", type=Path, help="a lesson, world, experiment, saved run or results folder")
    parser.add_argument("--self-check", action="store_true", help="try each part of this installation, and report")
    parser.add_argument("--prepare", action="store_true", help="compile ahead of use, with no window, and exit")
    parser.add_argument("--version", action="version", version=f"Relocation Lab {__version__}")
    arguments = parser.parse_args()
    # Searching the libraries for garbage would slow their import. The application has a collector of its own.
    gc.disable()
    if arguments.prepare:
        _take_lowest_priority()
        from reloclab_app.shell.rehearsal import rehearse

        return rehearse()
    if obstacle := system.obstacle():
        system.tell(obstacle)
        return 1
    if arguments.self_check:
        from reloclab_app.shell.self_check import self_check

        return self_check()
    from reloclab_app.shell.application import run

    return run(arguments.file, partial(plugins.load_from, arguments))


def _take_lowest_priority() -> None:
    """The window cannot set it: in a virtual environment on Windows, what it starts is only Python's launcher."""
    import psutil

    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
