"""Writing CSV: UTF-8, numbers in full, NaN as an empty cell, and text that no spreadsheet runs as a formula."""

import codecs
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import orjson
from numpy.typing import ArrayLike

from reloclab.files import naming, replacing

_ROWS_AT_ONCE = 20_000


def cell(value: object) -> str:
    if isinstance(value, str):
        text = "'" + value if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
        # Semicolons and tabs too, because spreadsheets may be set to split at them.
        needs_quotes = text != text.strip() or any(mark in text for mark in '",;\t\r\n')
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


def line(values: Iterable[object]) -> bytes:
    return (",".join(map(cell, values)) + "\n").encode()


def numeric_lines(
    columns: Sequence[ArrayLike], before: Sequence[object] = (), after: Sequence[object] = ()
) -> Iterator[bytes]:
    """Rows of finite numbers or NaN, between cells that are the same in every row."""
    start = "".join(cell(value) + "," for value in before).encode()
    end = "".join("," + cell(value) for value in after).encode() + b"\n"
    rows = np.stack(columns, axis=1, dtype=float)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        # orjson prints an array's shortest exact digits many times faster than Python does.
        text = orjson.dumps(
            np.ascontiguousarray(rows[first : first + _ROWS_AT_ONCE]), option=orjson.OPT_SERIALIZE_NUMPY
        )
        text = text.replace(b"]", b",]").replace(b".0,", b",").replace(b"null", b"")
        yield start + text[2:-4].replace(b",],[", end + start) + end


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    with naming(path), replacing(path) as scratch, scratch.open("wb") as file:
        yield file


def write_rows(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """For tables that people read. Excel takes a file for UTF-8 only after a byte-order mark, which ASCII can spare."""
    content = b"".join(map(line, [header, *rows]))
    with writing(path) as file:
        file.write(content if content.isascii() else codecs.BOM_UTF8 + content)
