"""Loading kinds of one's own, from files and from installed packages. No map, experiment or result names code to run.

This module imports little, since every command starts with it.
"""

import argparse
import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from reloclab.errors import Cancelled, InputError

GROUP = "reloclab.plugins"


def options() -> argparse.ArgumentParser:
    """The options that the commands and the window share."""
    parser = argparse.ArgumentParser(prog="reloclab", add_help=False, allow_abbrev=False)
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE.py",
        help="first run this file, which registers kinds of your own; can be repeated",
    )
    parser.add_argument("--debug", action="store_true", help="run your own parts as plain Python, with every check")
    return parser


def load_from(given: argparse.Namespace) -> list[str]:
    """Act on the parsed `options`."""
    if given.debug:
        import_module("reloclab.compiling").set_debugging()
    return load_plugins(*given.plugin)


def load_plugins(*files: str | Path) -> list[str]:
    """Import the installed plugins, and then run these files. Returns a warning for each installed one that failed."""
    warnings = _load_installed()
    for file in files:
        _load_file(Path(file))
    return list(warnings)


@contextmanager
def blaming() -> Iterator[None]:
    """Turn an error that comes out of a user's code into an `InputError` with their line."""
    try:
        yield
    except (InputError, Cancelled, BrokenPipeError):
        raise
    except Exception as error:
        from reloclab.compiling.mistakes import blame

        if mistake := blame(error):
            raise mistake from error
        raise


@cache
def _load_installed() -> tuple[str, ...]:
    warnings = []
    for entry in entry_points(group=GROUP):
        try:
            loaded = entry.load()
            if callable(loaded) and not isinstance(loaded, type):
                loaded()
        except Exception as error:  # One broken package must not keep the lab from starting.
            warnings.append(f'the installed plugin "{entry.name}" was left out: {type(error).__name__}: {error}')
    return tuple(warnings)


def _load_file(path: Path) -> None:
    from reloclab.compiling.mistakes import blame
    from reloclab.files import naming, read_bytes

    with naming(path):
        if path.suffix.lower() != ".py":
            raise InputError("a plugin is a Python file, whose name ends in .py")
        try:
            source = decode_source(read_bytes(path))
        except (SyntaxError, UnicodeError):
            raise InputError("this is not UTF-8 text, as Python needs") from None
    module, file = ModuleType(f"reloclab_plugin_{path.stem.replace('.', '_')}"), str(path.resolve())
    while getattr(sys.modules.get(module.__name__), "__file__", file) != file:
        module.__name__ += "_"
    module.__file__, sys.modules[module.__name__] = file, module
    # Messages and results quote the text that ran, even if the file is edited meanwhile.
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    if (folder := str(Path(file).parent)) not in sys.path:
        sys.path.append(folder)
    try:
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        raise blame(error) or InputError(f"{path}: {error}") from error
