"""Reading users' files within the size limit, and writing files whole or not at all."""

import errno
import logging
import os
import re
import shutil
import sys
import time
import tomllib
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from reloclab.errors import InputError

MAX_FILE_BYTES = 32 * 2**20
_SLIPS = {
    r"[^\S \t]|[\u200b\ufeff]": "It has an unusual space, as text from a web page often does. Type the line again",
    r"[=\[,]\s*[“”„‘’]": 'Write plain quotes, as in "grid"',
    r"=[^\"']*[−–]\d": "Write a minus as -",
    r"=\s*[-+]?\d+([,. ]\d+)+\s*(#|$)": "Write numbers as 250000 or 0.5",
    r"=\s*\"[^\"]*\\": "Write a path with / between its folders",
    r"=\s*(?!true|false)[^\W\d][\w .-]*(#|$)": "Write words in quotes, and true and false in small letters",
}
"""What people mistype in a line of TOML, with the advice for it."""
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns that an empty file could not be decoded.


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
    from bs4 import UnicodeDammit  # Slow to import, and not every command reads a file.

    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("this is not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class TypedDecimal(float):
    """A number such as 250.000, whose point may have been meant to group thousands."""

    text: str


def _read_decimal(text: str) -> float:
    if not re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", text):
        return float(text)
    number = TypedDecimal(text)
    number.text = text
    return number


def read_toml(path: Path, newest_format: int) -> dict[str, Any]:
    """One of our TOML files, with its top-level keys in lower case and `format` checked and removed."""
    return parse_toml(read_text(path), newest_format)


def parse_toml(text: str, newest_format: int) -> dict[str, Any]:
    try:
        document = tomllib.loads(text, parse_float=_read_decimal)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}{_quote_line(text, str(error))}") from None
    except ValueError:
        raise InputError("this is not valid TOML: a number has thousands of digits, which is too large") from None
    _refuse_huge_numbers("", document)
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


def _quote_line(text: str, message: str) -> str:
    if not (place := re.search(r"at line (\d+)", message)):
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip(" \t")
    return f": {line:.80}" + next((f". {advice}" for slip, advice in _SLIPS.items() if re.search(slip, line)), "")


def _refuse_huge_numbers(key: str, value: object) -> None:
    """Python can neither print them nor turn them into floats."""
    if isinstance(value, int) and value.bit_length() > 1000:
        raise InputError(f"{key}: the number has hundreds of digits, which is too large")
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            _refuse_huge_numbers(name, item)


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
    if path.is_symlink():
        path = Path(os.path.realpath(path))  # Before Python 3.13, `resolve` raises RuntimeError at a loop of links.
    # A rename asks only the folder's permission. The mode is read too, since an administrator may write anywhere.
    if (present := path.is_file()) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    scratch = path.parent / f".{uuid.uuid4().hex}.part{path.suffix}"
    try:
        yield scratch
        if present:
            with suppress(OSError):  # Some file systems have no modes.
                shutil.copymode(path, scratch)
        _rename(scratch, path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise


def _rename(scratch: Path, path: Path) -> None:
    """Windows refuses while either file is open: for a moment in a reader or a virus scanner, or in a spreadsheet."""
    for pause in (0.01, 0.03, 0.1, 0.3, 0):
        try:
            scratch.replace(path)
            return
        except PermissionError:
            if sys.platform != "win32" or path.is_dir():
                raise
            time.sleep(pause)
    raise PermissionError(errno.EACCES, "the file is open in another program. Close it there, and try again", str(path))


def write_text(path: Path, text: str, companions: Mapping[str, bytes] = {}) -> None:
    """The files that it names are written beside it, and first."""
    for name, content in companions.items():
        with naming(beside := path.with_name(name)), replacing(beside) as scratch:
            scratch.write_bytes(content)
    with naming(path), replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
