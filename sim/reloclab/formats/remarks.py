"""Titles and comments above or below a text map."""

import re

from reloclab.formats.dialects import DIALECTS

_MOST_REMARKS = 16


def without_remarks(lines: list[str], notes: list[str]) -> list[str]:
    """Leave out a few lines of prose at either end, each with the empty spreadsheet row that sets it apart."""
    filled = [number for number, line in enumerate(lines) if re.search(r"[^\s,;|]", line)]
    drawn = len({len(line.strip()) for line in lines}) == 1 and not any(" " in line.strip() for line in lines)
    if drawn or not filled:
        return lines
    middle = lines[filled[len(filled) // 2]]
    above, below = (
        next((count for count, number in enumerate(inwards) if not _is_prose(lines[number], middle)), len(filled))
        for inwards in (filled, filled[::-1])
    )
    if above == len(filled) or above + below > _MOST_REMARKS:
        return lines
    first = min(filled[above - 1] + 2, filled[above]) if above else 0
    end = max(filled[-below] - 1, filled[-below - 1] + 1) if below else len(lines)
    notes += [f"Left out the line {line.strip()!r:.60}." for line in lines[:first] + lines[end:]]
    return lines[first:end]


def _is_prose(line: str, typical_row: str) -> bool:
    """Whether it has words that the map's dialect cannot spell, and is not a row with a stray word in it."""
    cells, parts, width = re.split(r"[,;\t]", line), line.split(), len(typical_row.split())
    if any(len(cell.strip(' "')) == 1 for cell in cells):
        return False
    if abs(len(parts) - width) <= 1 < width and 2 * sum(len(part) == 1 for part in parts) > len(parts):
        return False
    words = [word for word in re.findall(r"[^\W\d_]{3,}", line.upper()) if word not in DIALECTS["words"].meanings]
    letters = set("".join(words))
    alphabets = [set(dialect.meanings) for dialect in DIALECTS.values()]
    used = set(typical_row.upper()) & set().union(*alphabets)
    fitting = [alphabet for alphabet in alphabets if used <= alphabet]
    return all(len(letters - alphabet) >= 2 for alphabet in fitting or alphabets)
