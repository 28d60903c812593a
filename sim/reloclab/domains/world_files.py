"""Finding and reading a file that holds a world alone."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from reloclab.errors import InputError, suggest
from reloclab.files import naming, read_toml

FORMAT = 2
World = TypeVar("World")


def open_world(
    source: str | Path, folder: Path, built_in: Mapping[str, Path], parse: Callable[[dict[str, Any], Path], World]
) -> World:
    """`source` is one of the built-in names, or a path, which starts from `folder` if it is relative."""
    path = built_in.get(source.lower(), folder / source) if isinstance(source, str) else folder / source
    with naming(path):
        if not path.suffix and not path.exists():
            raise InputError(f"there is no such file or built-in map. {suggest(path.name, built_in)}")
        return parse(read_toml(path, FORMAT), path.parent)
