"""Sokoban levels, as .xsb and .sok files hold them: one or many, with titles and comments between them."""

import re
import textwrap
from typing import NamedTuple

import numpy as np

from reloclab.domains.grid.ready_made import ready_made
from reloclab.domains.grid.tiles import MAX_SIDE, Tile, check_size
from reloclab.errors import InputError, suggest
from reloclab.files import naming
from reloclab.formats.source_rules import RULE_SETS
from reloclab.formats.symbol_grid import Draft, Format, Meaning, Source

SUFFIXES = (".xsb", ".sok")
_SYMBOLS = " #@+$*."
_SPELLINGS = str.maketrans("-_pPbB", "  @+$*")
_ROW = re.compile(r"[ _-]*+[#*B][#@+$*.pPbB _-]*+")
_PACKED_ROWS = re.compile(r"(?=.*#)(?=.*[\d|])[#@+$*.pPbB _|\d-]++")


class Level(NamedTuple):
    title: str
    rows: list[str]


def find_levels(text: str) -> list[Level]:
    """A title is the level's own "Title:" line, or else the last words above it."""
    levels: list[Level] = []
    words, gap, inside = "", "text", False
    for line in _unpacked(text):
        if _ROW.fullmatch(line) and not re.fullmatch(r"\s*\*+", line):
            row = line.translate(_SPELLINGS)
            # An empty line ends a level only once it has its player and a closing wall.
            if not inside and (gap == "text" or _is_whole(levels[-1].rows)):
                levels.append(Level(words, []))
                words = ""
            levels[-1].rows.append(row)
            gap, inside = "", True
            continue
        inside = False
        if line.strip():
            gap = "text"
            if (title := re.match(r"(?i)[\s;]*title\s*:\s*(.+)", line)) and levels and not words:
                levels[-1] = levels[-1]._replace(title=title[1])
            elif title or not re.match(r"\s*[\w ]+:", line):
                words = title[1] if title else line.strip(" ;'\"")
    return [level for level in levels if re.search(r"[@+$]", "".join(level.rows))]


def _unpacked(text: str) -> list[str]:
    """In the run-length form, 3# is ### and a bar ends a row."""
    lines, size = [], 0
    for line in text.split("\n"):
        line = line.expandtabs().rstrip()
        if _PACKED_ROWS.fullmatch(line) and not re.fullmatch(r"\s*#\s*\d+", line):
            size += sum(int(count[:9]) for count in re.findall(r"\d+", line))
            if size > 16 * MAX_SIDE**2:
                raise InputError(f"the levels are larger than the limit of {MAX_SIDE:,} × {MAX_SIDE:,} tiles")
            lines += re.sub(r"(\d+)(\D)", lambda run: run[2] * int(run[1][:9]), line).rstrip("|").split("|")
        else:
            lines.append(line)
    return lines


def _is_whole(rows: list[str]) -> bool:
    closed = len(rows) == 1 or not re.search(r"[@+$.]|# +#", rows[-1]) or not rows[-1].strip("# ")
    return closed and bool(re.search(r"[@+]", "".join(rows)))


def looks_like_levels(text: str) -> bool:
    """Other games use the same signs, so the first level must have one player and a target for each box."""
    if "$" not in text or not (levels := find_levels(text)):
        return False
    count = "".join(levels[0].rows).count
    return count("@") + count("+") == 1 and count("$") == count(".") + count("+") > 0


def parse(text: str, wanted: int | str = 1) -> Draft:
    levels = find_levels(text)
    titles = tuple(level.title[:100] or f"Level {number}" for number, level in enumerate(levels, 1))
    if not levels:
        raise InputError("there is no Sokoban level here: rows of # @ $ . * + and spaces")
    number = _choose(titles, str(wanted).strip())
    with naming(f"level {number}"):
        codes = _codes(levels[number - 1].rows)
    box, target = ready_made()["Box and target"]
    kinds: list[Meaning] = [
        *(Tile.FLOOR, Tile.WALL, Tile.START),
        target.changed(symbol="@", name="Start on a target", start=True),
        box,
        box.changed(symbol="*", name="Box on a target", box_target=True),
        target,
    ]
    present, codes = np.unique(codes, return_inverse=True)
    meanings = {_SYMBOLS[code].strip() or "space": kinds[code] for code in present.tolist()}
    notes = [f"This is level {number} of {len(levels):,}, “{titles[number - 1]}”."] * (len(levels) > 1)
    rules = RULE_SETS["sokoban"]
    return Draft("Sokoban", tuple(meanings), codes, meanings, notes=tuple(notes), rule_set=rules, levels=titles)


def _choose(titles: tuple[str, ...], wanted: str) -> int:
    if re.fullmatch(r"-?\d{1,9}", wanted):
        if not 1 <= int(wanted) <= len(titles):
            raise InputError(f"there is no level {wanted}: the file has {len(titles):,}")
        return int(wanted)
    if wanted.lower() not in (lowered := [title.lower() for title in titles]):
        raise InputError(f'there is no level "{wanted:.100}". {suggest(wanted, titles[:20])}')
    return lowered.index(wanted.lower()) + 1


def _codes(rows: list[str]) -> np.typing.NDArray[np.intp]:
    """Places in `_SYMBOLS`. The floor outside the walls becomes wall."""
    from scipy.ndimage import label

    rows = textwrap.dedent("\n".join(row.rstrip() for row in rows)).split("\n")
    check_size(width := max(map(len, rows)), len(rows))
    codes = np.array([[_SYMBOLS.index(symbol) for symbol in row.ljust(width, "#")] for row in rows])
    players = np.isin(codes, [_SYMBOLS.index("@"), _SYMBOLS.index("+")])
    if players.sum() != 1:
        raise InputError(f"it has {players.sum():,} players (@ or +), and needs one")
    regions = label(codes != _SYMBOLS.index("#"))[0]
    codes[(regions != regions[players]) & (codes == _SYMBOLS.index(" "))] = _SYMBOLS.index("#")
    return codes


def _recognises(source: Source) -> bool:
    return source.dialect is None and (source.path.suffix.lower() in SUFFIXES or looks_like_levels(source.text))


FORMAT = Format(SUFFIXES, _recognises, lambda source: parse(source.text, source.level))
