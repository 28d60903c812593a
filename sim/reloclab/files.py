"""Reading users' files within the size limit, and writing files whole or not at all."""

import os
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer

from reloclab.errors import InputError

MAX_FILE_BYTES = 32 * 2**20
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
"""In order of preference."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file, or of a place in it, in front of any input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None


def read_bytes(path: Path) -> bytes:
    """Call inside `naming(path)`, like the other readers here."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    return content


def read_text(path: Path) -> str:
    """The file's text, with \\n for every kind of line end."""
    # Maps are mostly punctuation, which the default threshold takes for garbled text.
    matches = charset_normalizer.from_bytes(
        read_bytes(path), cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    # Not the library's best guess, which can read a short UTF-8 file as cp1252.
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError("this is not a text file")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path, newest_format: int) -> dict[str, Any]:
    """One of our TOML files, with its top-level keys in lower case and `format` checked and removed."""
    text = read_text(path)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    document = fold_keys(document)
    version = document.pop("format", 1)
    if type(version) is not int or version < 1:
        raise InputError(f"format: must be a whole number from 1, not {version!r}")
    if version > newest_format:
        raise InputError(
            f"format: the file has format {version}, and this release reads up to {newest_format}. "
            "Update Relocation Lab to open it."
        )
    return document


def fold_keys(table: dict[str, Any]) -> dict[str, Any]:
    """The table with its keys in lower case."""
    folded: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in folded:
            raise InputError(f'"{key.lower()}" is given twice')
        folded[key.lower()] = value
    return folded


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write to, which takes the place of `path` only if the writing succeeds."""
    path = Path(os.path.realpath(path))  # Before Python 3.13, `resolve` raises RuntimeError at a loop of links.
    scratch = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with naming(path), replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
