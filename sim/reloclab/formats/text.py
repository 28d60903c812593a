"""Maps as text: lines of symbols, cells from a spreadsheet, or a list pasted from Python."""

import csv
import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from reloclab.domains.grid.tiles import MAX_SIDE, check_size
from reloclab.errors import InputError
from reloclab.formats import sokoban
from reloclab.formats.dialects import DIALECTS, FLOORS, SPACE, interpret, is_number, symbol_of
from reloclab.formats.pylist import find_list, unwrap
from reloclab.formats.remarks import without_remarks
from reloclab.formats.symbol_grid import Draft, Format, Source

Rows = list[list[str]]

_WORDS = DIALECTS["words"].meanings.keys()
_LONGEST_LINE = 40 * MAX_SIDE
_NUMBERS = re.compile(r"[-+\d.eE\s]+")


def parse(text: str, dialect: str | None = None) -> Draft:
    text, notes = unwrap(text), list[str]()
    listed = find_list(text, {*_WORDS, "NONE"})
    if listed is None:
        rows, notes = split(text)
    elif listed.lines and dialect is None and sokoban.looks_like_levels(drawing := "\n".join(listed.lines)):
        return sokoban.parse(drawing)
    else:
        rows = _even(listed.cells or _split_strings(listed.lines))
        cells = set().union(*rows)
        numbers = {cell for cell in cells if is_number(cell)}
        if listed.cells and numbers and " " in cells and {cell.upper() for cell in cells - numbers} <= {" ", "#", "S"}:
            dialect = dialect or "cs188"
    return interpret(rows, dialect, notes)


def split(text: str) -> tuple[Rows, list[str]]:
    """Rows of equally many cells, and notes on what was left out."""
    lines = [line for line in text.split("\n") if (line.strip() or "\t" in line) and not line.startswith("```")]
    if lines and re.match(r'\s*"?sep=', lines[0], re.IGNORECASE):
        del lines[0]
    if len(lines) > 2 * MAX_SIDE or max(map(len, lines), default=0) > _LONGEST_LINE:
        raise InputError(f"the map is larger than the limit of {MAX_SIDE:,} × {MAX_SIDE:,} tiles")
    if not any(map(str.strip, lines)):
        raise InputError("the map has no tiles")
    notes: list[str] = []
    lines = without_remarks(lines, notes)
    return _even(_split_cells(lines, notes) or _split_characters(lines, notes)), notes


def _split_strings(lines: list[str]) -> Rows:
    """Within quotes, a space at either end is a tile too."""
    spaced = all(not line[1::2].strip() for line in lines) and FLOORS & set("".join(lines).upper())
    if len(set(map(len, lines))) == 1 and not spaced and not re.search(r"[,;\t\d]", "".join(lines)):
        return [[SPACE if symbol.isspace() else symbol for symbol in line] for line in lines]
    return _split_cells(lines, []) or _split_characters(lines, [])


def _even(rows: Rows) -> Rows:
    check_size(max(map(len, rows), default=0), len(rows))
    ((usual, _),) = Counter(map(len, rows)).most_common(1)
    for number, row in enumerate(rows, 1):
        if len(row) != usual:
            model = 1 + [len(row) for row in rows].index(usual)
            raise InputError(f"row {number} has {len(row)} tiles, but row {model} has {usual}")
    return rows


def _split_cells(lines: list[str], notes: list[str]) -> Rows:
    """The cells of a spreadsheet, or nothing if these lines are not one."""
    separator = max(
        "\t;,|", key=lambda mark: (sum(mark in line for line in lines), mark != "\t" or _has_inner_tab(lines))
    )
    marked = sum(separator in line for line in lines)
    if marked * 2 < len(lines) and not all(line.lstrip().startswith('"') for line in lines):
        return []
    try:
        table = csv.reader((line.strip(" ") for line in lines), delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in table]
    except csv.Error as error:
        raise InputError(f"this is not valid CSV: {error}") from None
    rows = [row for row in rows if len(row) > 1 or any(row)]
    filled = [[cell for cell in row if cell] for row in rows if any(row)]
    if filled and all(len(row) == 1 and len(row[0]) > 1 for row in filled) and filled[0][0].upper() not in _WORDS:
        return _split_characters([row[0] for row in filled], notes)
    if separator == "|":
        if len(rows) > 1 and all(re.fullmatch(r":?-{2,}:?|", cell) for cell in rows[1]) and any(rows[1]):
            del rows[1]  # The rule under a Markdown table's first row.
        if not all(len(cell) <= 1 or _is_one_value(cell) for row in rows for cell in row):
            return []
    return _without_margins(_without_labels(rows, notes), notes)


def _is_one_value(word: str) -> bool:
    return is_number(word) or word.upper() in (*_WORDS, "NONE", "TRUE", "FALSE", "NAN")


def _has_inner_tab(lines: list[str]) -> bool:
    return any("\t" in line.strip() for line in lines)


def _without_labels(rows: Rows, notes: list[str]) -> Rows:
    """Drop a header that numbers or letters the columns, and then a first column that numbers the rows."""
    if len(rows) < 2 or not _counts_up(labels := rows[0][not rows[0][0] :]):
        return rows
    numbered = not rows[0][0] and [row[:1] for row in rows[1:]] in (
        [[str(number)] for number in range(first, first + len(rows) - 1)] for first in (0, 1)
    )
    if not numbered and {*labels} <= DIALECTS["rlpy"].meanings.keys() and rows[1][0].isdigit():
        return rows
    notes.append("Left out the labels of the rows and columns." if numbered else "Left out the columns' labels.")
    return [row[numbered:] for row in rows[1:]]


def _counts_up(labels: Sequence[str]) -> bool:
    letters = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")[: len(labels)]
    numbers = [[str(number) for number in range(first, first + len(labels))] for first in (0, 1)]
    return len(labels) > 2 and (list(labels) in numbers or list(labels[:26]) == letters)


def _without_margins(rows: Rows, notes: list[str]) -> Rows:
    """Blank cells are floor, unless floor has a symbol and they only surround the map or space its rows."""
    width = max(map(len, rows), default=0)
    if FLOORS & {symbol_of(cell) for cell in set().union(*rows)}:
        filled = [row for row in rows if any(row)]
        margin = min(next(column for column, cell in enumerate(row) if cell) for row in filled)
        ends = [len(row) - next(back for back, cell in enumerate(reversed(row)) if cell) for row in filled]
        inner = [row[margin : max(ends)] for row in filled]
        if all(map(all, inner)):
            if margin or len(filled) < len(rows) or max(ends) < width:
                notes.append("Left out empty rows and columns, since floor has its own symbol here.")
            return inner
    rows = [row + [""] * (width - len(row)) for row in rows]
    if rows and not (any(rows[-1]) and any(row[-1] for row in rows)):
        notes.append("The last row or column is blank, and was kept as floor.")
    return rows


def _split_characters(lines: list[str], notes: list[str]) -> Rows:
    lines = [line for line in lines if line.strip()]
    words = [line.split() for line in lines]
    vocabulary = set().union(*words)
    numbers = all(_NUMBERS.fullmatch(word) and re.search(r"\d", word) for word in vocabulary)
    gaps, capitals = any(len(row) > 1 for row in words), {word.upper() for word in vocabulary}
    table = len(set(map(len, words))) == 1 and capitals & FLOORS and any(max(map(len, row)) == 1 for row in words)
    long = [word for word in capitals if len(word) > 1]
    aligned = long and all(map(_is_one_value, long))
    if gaps and aligned and not capitals & FLOORS and _skips_columns(lines):
        raise InputError("the columns have gaps, and blank cells cannot be counted. Write . for each floor tile")
    if len(words) > 1 and len(words[0]) + 1 == len(words[1]) and _counts_up(words[0]):
        return _without_labels([["", *words[0]], *words[1:]], notes)  # A printed data frame.
    if (gaps and (numbers or table or aligned)) or capitals <= _WORDS:
        return words
    squeezed = ["".join(row) for row in words]
    spaced = all(" ".join(row) == line.strip() for row, line in zip(squeezed, lines, strict=True))
    even = len(set(map(len, squeezed))) == 1
    drawing = textwrap.dedent("\n".join(line.rstrip() for line in lines)).split("\n")
    has_floor = bool(FLOORS & set("".join(vocabulary).upper()))
    if not gaps or spaced or (has_floor and (even or len(set(map(len, drawing))) > 1)):
        return [list(row) for row in squeezed]
    width = max(map(len, drawing))
    return [[SPACE if symbol.isspace() else symbol for symbol in line.ljust(width)] for line in drawing]


def _skips_columns(lines: list[str]) -> bool:
    """Whether words that are lined up with spaces stand in more columns than some row has words."""
    filled = {place for line in lines for place, symbol in enumerate(line) if not symbol.isspace()}
    return sum(place - 1 not in filled for place in filled) > min(len(line.split()) for line in lines)


def _read(source: Source) -> Draft:
    return parse(source.text, source.dialect)


FORMAT = Format((".txt", ".csv", ".tsv"), lambda _: True, _read)
