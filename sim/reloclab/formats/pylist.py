"""Maps pasted from a program, as FrozenLake's usually are. The text is only scanned, never evaluated."""

import re

from reloclab.domains.grid.tiles import MAX_SIDE
from reloclab.errors import InputError

_LIST_START = re.compile(r"""[\[(]\s{0,200}(?:#[^\n]{0,200}\n\s{0,200})?(?:b?['"].|\d+\.?\d*[ ,]+\d|\[\s{0,200}\d)""")
_BLOCK = re.compile(r"""=\s{0,20}(\"{3}|'{3})\\?(.*?)\1""", re.DOTALL)
_QUOTED_ROW = re.compile(r"\s*'[^'\n]{2,}',?[ \t]*\n\s*'")
_ROWS_IN_A_LINE = re.compile(r"""\s*+(?:['"]?[SFHG]{2,}+['"]?[ ,;/]*+){2,}+\s*""", re.IGNORECASE)
_TOKEN = re.compile(r"""(['"])([^'"\n]*)\1(\s?:)?|#[^\n]*|([\[\]()])|(?<![\w.])(-?\d[\d.]*)""")


def unwrap(text: str) -> str:
    """The lines of the map in a list of strings, a list of lists or a triple-quoted string. Other text is unchanged."""
    if block := _BLOCK.search(text):
        return block[2]
    if _ROWS_IN_A_LINE.fullmatch(text):
        return "\n".join(re.findall(r"[SFHGsfhg]+", text))
    if _QUOTED_ROW.match(text):
        text = f"[{text}\n]"
    if not _LIST_START.search(text) or not re.search(r"""(?:['"\d,\s]|\d\.)[\])]""", text):
        return text
    if text.count("[") + text.count("(") > 4 * MAX_SIDE:
        raise InputError(f"the list has more rows than the limit of {MAX_SIDE:,}")
    lists: list[list[str]] = []
    items: list[str] | None = None
    for token in _TOKEN.finditer(text):
        quote, string, is_key, bracket, number = token.groups()
        if bracket:
            if bracket in "])" and items:
                lists.append(items)
            items = [] if bracket in "[(" else None
        elif items is not None and not is_key and (quote or number):
            items.append(string if quote else number)
    if items and not lists:
        raise InputError("the list is never closed")
    tables = [items for items in lists if len(items[0]) > 1 and not re.fullmatch(r"-?\d+\.\d*|-?\d\d?", items[0])]
    if len(tables) > 1:
        # A string on its own is a name, as in make("FrozenLake-v1"), unless all are.
        tables = [items for items in tables if len(items) > 1] or [[row for (row,) in tables]]
    if len(tables) > 1:
        raise InputError(f"there are {len(tables)} lists of rows here. Keep only the one to import.")
    return "\n".join(tables[0] if tables else map(",".join, lists)) or text
