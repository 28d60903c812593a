"""The command line.

Each command is a module here with `add_arguments(parser)` and `run(arguments)`. Only the one that runs is imported,
and it imports the simulation inside `run`, so that help appears at once.
"""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from reloclab import plugins
from reloclab.errors import InputError
from reloclab.version import __version__

COMMANDS = {
    "run": "Run an experiment, or the one proposed for a map, into a results folder, or resume it there.",
    "export": "Draw a figure from results, or write their mean curves for a spreadsheet.",
    "reproduce": "Rerun the paper: draw its figures and judge its claims.",
    "solve": "Print a world's exact values and best actions as CSV.",
    "convert": "Import another tool's map.",
    "list": "Name the built-in worlds and experiments.",
}
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _trim_overheads()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except InputError as error:
        print(f"reloclab: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("reloclab: interrupted", file=sys.stderr, flush=True)
        if argv is None:
            os._exit(INTERRUPTED)  # An ordinary exit would wait for the kernels that are running.
        return INTERRUPTED
    except OSError as error:
        closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if not (isinstance(error, BrokenPipeError) or closed_on_windows):
            raise
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return 0


def _trim_overheads() -> None:
    """Searching the libraries' objects for garbage, and starting BLAS threads that nothing uses, slow a short study."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _dispatch(words: Sequence[str]) -> None:
    options, rest = plugins.options().parse_known_args(words)
    parser = argparse.ArgumentParser(
        prog="reloclab",
        parents=[plugins.options()],
        description="Relocation Lab: reinforcement learning with relocation. reloclab-app opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"Relocation Lab {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in rest[:1]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(rest or ["--help"])
    for warning in plugins.load_from(options):
        print(f"reloclab: {warning}", file=sys.stderr)
    with plugins.blaming():
        arguments.run(arguments)
