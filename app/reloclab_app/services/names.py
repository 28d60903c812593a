"""Names: of files and folders, from names that users typed, and several in a sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path


def file_stem(name: str) -> str:
    """The name without what some file system forbids."""
    return re.sub(r"[^\w() -]+", "-", name)[:60].strip(" -") or "untitled"


def numbered(folder: Path) -> Iterator[Path]:
    """The folder, and then the same with (2), (3) and so on."""
    yield folder
    yield from (folder.with_name(f"{folder.name} ({number})") for number in count(2))


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
