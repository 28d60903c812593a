"""What the symbols of text maps mean in each tool."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reloclab.domains.grid.tiles import SYMBOLS, Tile
from reloclab.errors import InputError, suggest
from reloclab.formats.symbol_grid import Draft

BLANK, SPACE = "blank", "space"
"""The symbols of an empty cell, and of a space that is a tile."""

_NUMBER = re.compile(r"[-+]?\d{1,9}([.,]\d{0,30})?(E[-+]\d\d)?")


class Dialect(NamedTuple):
    title: str
    meanings: dict[str, Tile]


def _dialect(title: str, **symbols: str) -> Dialect:
    return Dialect(title, {symbol: Tile[tile.upper()] for tile, names in symbols.items() for symbol in names.split()})


DIALECTS = {
    "reloclab": Dialect("Relocation Lab", dict(zip(SYMBOLS, Tile, strict=True))),
    "rlpy": _dialect("RLPy", floor="0", wall="1", start="2", goal_a="3", punishment="4"),
    "mushroom": _dialect("MushroomRL", floor=".", wall="#", start="S", goal_a="G", punishment="*"),
    "frozenlake": _dialect("FrozenLake", floor="F", start="S", goal_a="G", punishment="H"),
    "simple_rl": _dialect("simple_rl", floor="-", wall="W", start="A", goal_a="G", punishment="L"),
    "movingai": _dialect("Moving AI", floor=". G S", wall="@ O T W"),
    "words": _dialect(
        "Tile names", floor="FLOOR", wall="WALL", start="START", goal_a="GOAL", punishment="PUNISHMENT PIT HOLE LAVA"
    ),
}
FLOORS = {".", "0", "F", "-", "FLOOR"}
"""Where one of these stands for floor, gaps between the symbols are mere layout."""
_BEYOND_DOUBT = {".": Tile.FLOOR, "#": Tile.WALL, BLANK: Tile.FLOOR}
_ALSO_LIKELY = {SPACE: Tile.FLOOR, "_": Tile.FLOOR, "E": Tile.GOAL_A, "P": Tile.START}


def symbol_of(cell: str) -> str:
    """One spelling for each symbol: capitals, and 1 for 1.0."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if cell.lower() in ("", BLANK, SPACE):
        return cell.lower() or BLANK
    cell = cell.upper()
    return f"{float(cell.replace(',', '.')):.10g}" if _NUMBER.fullmatch(cell) else cell


def interpret(rows: Sequence[Sequence[str]], dialect: str | None = None, notes: Sequence[str] = ()) -> Draft:
    """Rows of equal length. Symbols are settled if the dialect is named, or all that fit agree on them."""
    spellings = {cell: symbol_of(cell) for cell in set().union(*rows)}
    symbols = tuple(sorted(set(spellings.values()), key=lambda symbol: (len(symbol), symbol)))
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    code_of = {cell: numbers[symbol] for cell, symbol in spellings.items()}.__getitem__
    codes = np.array([list(map(code_of, row)) for row in rows], np.intp)

    readings = {
        title: {symbol: meanings.get(symbol, Tile.FLOOR) for symbol in symbols if symbol in (*meanings, BLANK)}
        for title, meanings in DIALECTS.values()
    }
    presets = {title: meanings for title, meanings in readings.items() if len(meanings) == len(symbols)}
    hints: dict[str, Tile] = {}
    for meanings in sorted(readings.values(), key=len, reverse=True):
        hints = meanings | hints

    # A Moving AI map is known by its header, and many programs write only 0 and 1, either way round.
    fitting = [title for title in presets if title != DIALECTS["movingai"].title and set(symbols) != {"0", "1"}]
    if dialect is not None:
        title = _find(dialect).title
        settled = readings[title]
    elif fitting and all(presets[title] == presets[fitting[0]] for title in fitting):
        title, settled = fitting[0], presets[fitting[0]]
    else:
        title, settled = "Text in an unknown dialect", _BEYOND_DOUBT
    return Draft(title, symbols, codes, settled, _ALSO_LIKELY | hints, presets, tuple(notes))


def _find(name: str) -> Dialect:
    for key, dialect in DIALECTS.items():
        if re.sub(r"[\W_]", "", name.lower()) in (key.replace("_", ""), dialect.title.lower().replace(" ", "")):
            return dialect
    raise InputError(f'unknown dialect "{name}". {suggest(name, DIALECTS)}')
