"""Maps pasted from a program: lists of rows, or of lists of cells. The text is only scanned, never evaluated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reloclab.domains.grid.tiles import MAX_SIDE
from reloclab.errors import InputError

_BLOCK = re.compile(r"""=\s{0,20}(\"{3}|'{3})\\?(.*?)\1""", re.DOTALL)
_QUOTED_ROW = re.compile(r"\s*'[^'\n]{2,}',?[ \t]*\n\s*'")
_ROWS_IN_A_LINE = re.compile(r"""\s*+(?:['"]?[SFHG]{2,}+['"]?[ ,;/]*+){2,}+\s*""", re.IGNORECASE)
_LIST_START = re.compile(
    r"""[\[(](?:\s|#[^\n]{0,200}+){0,200}+(?:[bru]?['"].|[-+−]?[\w.]++(?:[ \t,]++\S|[\])]\s*+[,\])]))"""
)
_TOKEN = re.compile(
    r"""[bru]?('(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")|([-+−]?[\w.]++(?:(?<=[\d.][eE])[-+]\d++)?)"""
    # A quote that is never closed takes the rest of its line, which is then not searched again.
    r"""|#[^\n]*+|(['"][^\n]*+|[^\s,])|(,)"""
)
_WRAPPERS = re.compile(r"(?:\w+\.)*(?:(?:as)?array|tensor|list|tuple|u?int\d*|float\d*|str_?|bytes_|bool_?)")
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_DEEPEST = 32


class Listed(NamedTuple):
    """A list of lists gives `cells`, and a list of strings gives `lines`."""

    cells: list[list[str]]
    lines: list[str]


class _Text(str):
    """A string in quotes, as opposed to a number or a name."""


class _Mark(str):
    """An operator, or anything else that is not a value."""


class _Group(list["_Item"]):
    """What stands between two brackets."""

    bracket = ""
    has_commas = False
    computed = False
    """It holds something other than values, one between each two commas."""


_Item = str | _Group


def unwrap(text: str) -> str:
    """The lines of a triple-quoted string, or FrozenLake's rows on one line. Other text is unchanged."""
    if block := _BLOCK.search(text):
        return block[2]
    return "\n".join(re.findall(r"[SFHGsfhg]+", text)) if _ROWS_IN_A_LINE.fullmatch(text) else text


def find_list(text: str, words: set[str]) -> Listed | None:
    """The one map among the text's lists. Strings that are all among `words` are cells, not rows."""
    text = text.translate(_STRAIGHT_QUOTES)
    if _QUOTED_ROW.match(text):
        text = f"[{text}\n]"
    if not _LIST_START.search(text):
        return None
    root = _parse(text)
    if len(root) > 1 and all(isinstance(item, _Group) for item in root):
        root = _Group([root])  # Rows that were copied without the brackets around them.
    tables = list(_tables(root, words))
    if not tables and re.fullmatch(r"\s*(\w+\s*=\s*)?[\w.]*[\[(].*[\])][\s,;]*", text, re.DOTALL):
        tables = [_Group([row]) for row in root if isinstance(row, _Group) and row and _is_flat(row)]
    if len(tables) > 1:
        raise InputError(f"there are {len(tables)} lists of rows here. Keep only the one to import.")
    if not tables:
        return None
    (table,) = tables
    if table.computed or any(isinstance(row, _Group) and (row.computed or not _is_flat(row)) for row in table):
        raise InputError("the list is worked out by code, which is never run. Print it, and import what is printed")
    rows = [[str(cell) for cell in row] if isinstance(row, _Group) else [row] for row in table]
    if any("..." in row and (len(row) > 1 or isinstance(row[0], _Mark)) for row in rows):
        raise InputError('the list is cut short by "...". Print all of it, as with array.tolist()')
    cells = (cell for row in table for cell in (row if isinstance(row, _Group) else [row]))
    if all(len(row) == 1 for row in rows) and _are_lines(list(cells), words):
        return Listed([], [row[0] for row in rows])
    if not all(isinstance(row, _Group) for row in table):
        raise InputError("the list mixes rows with single values")
    return Listed(rows, [])


def _parse(text: str) -> _Group:
    if text.count("[") > 4 * MAX_SIDE:
        raise InputError(f"the list has more rows than the limit of {MAX_SIDE:,}")
    groups, separated = [_Group()], True
    group, run_together = groups[0], [False]
    for string, value, mark, comma in _TOKEN.findall(text):
        if comma:
            group.has_commas = separated = True
        elif value or string:
            run_together[-1] |= not separated
            group.append(_Mark(value) if value == "..." else value or _Text(_unescape(string[1:-1])))
            separated = False
        elif mark in ("[", "(", "{"):
            if len(groups) > _DEEPEST:
                raise InputError("the lists are nested too deeply to be a map")
            groups.append(group := _Group())
            group.bracket = mark
            run_together.append(False)
            separated = True
        elif mark in ("]", ")", "}") and len(groups) > 1:
            # NumPy prints no commas. Among commas, a missing one is a slip or an expression.
            group.computed |= run_together.pop() and (group.has_commas or "for" in group)
            inner, group, separated = groups.pop(), groups[-1], False
            called = inner.bracket == "(" and group and type(group[-1]) is str and _WRAPPERS.fullmatch(group[-1])
            if called and inner:
                group[-1] = (
                    _Group(inner[0]) if group[-1] in ("list", "tuple") and isinstance(inner[0], str) else inner[0]
                )
            else:
                group.append(inner)
        elif mark:
            group.append(_Mark(mark))
            group.computed = separated = True
    if any(group.bracket == "[" and group for group in groups):
        raise InputError("the list is never closed")
    for inner in groups[1:]:
        groups[0].append(inner)
    return groups[0]


def _unescape(string: str) -> str:
    return re.sub(r"\\(.)", lambda escape: {"n": "", "r": "", "t": "\t"}.get(escape[1], escape[1]), string)


def _tables(group: _Group, words: set[str]) -> Iterator[_Group]:
    """The lists of rows within a group, at any depth."""
    for place, inner in enumerate(group):
        if not isinstance(inner, _Group):
            continue
        before = group[place - 1] if place else ""
        is_list = inner.bracket != "{" and not (inner.bracket == "(" and type(before) is str and before.isidentifier())
        is_list &= not any(isinstance(item, _Mark) and item in "=:" for item in inner)
        rows = [row for row in inner if isinstance(row, _Group)]
        of_cells = any(row and _is_flat(row) for row in rows)
        of_lines = not rows and len(inner) > (inner.bracket == "(") and _are_lines(_values(inner), words)
        if is_list and (of_cells or of_lines):
            yield inner
        else:
            yield from _tables(inner, words)
        repeated = place + 1 < len(group) and group[place + 1] in ("*", "+") and isinstance(group[place + 1], _Mark)
        inner.computed |= repeated or (isinstance(before, _Mark) and before in "*+")


def _values(group: _Group) -> list[_Item]:
    """What a list that may be worked out by code says in full."""
    return [item for item in group if isinstance(item, _Text)] if group.computed else group


def _is_flat(row: _Group) -> bool:
    return not any(isinstance(cell, _Group) for cell in row)


def _are_lines(items: list[_Item], words: set[str]) -> bool:
    if not items or not all(isinstance(item, _Text) and len(item) > 1 for item in items):
        return False
    return not any(str(item).upper() in words for item in items)
