"""The six tiles, and maps of them as text."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from reloclab.errors import InputError

Tiles = NDArray[np.uint8]
"""Tile numbers indexed [y, x], with (0, 0) at the top left: `Tile` values, then a map's own kinds."""

MAX_SIDE = 1024
SYMBOLS = ".#SABX"


class Tile(IntEnum):
    FLOOR = 0
    WALL = 1
    START = 2
    GOAL_A = 3
    GOAL_B = 4
    PUNISHMENT = 5

    @property
    def symbol(self) -> str:
        return SYMBOLS[self]

    @property
    def label(self) -> str:
        return ("Floor", "Wall", "Start", "Goal A", "Goal B", "Punishment")[self]


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise InputError("the map has no tiles")
    if max(width, height) > MAX_SIDE:
        raise InputError(f"the map is {width:,} × {height:,} tiles, and the limit is {MAX_SIDE:,} × {MAX_SIDE:,}")


def fold_symbol(symbol: str) -> str:
    """Letter case does not matter: the built-in symbols are capitals, and all others are small."""
    if len(lower := symbol.lower()) != 1:
        return symbol
    return lower.upper() if lower in SYMBOLS.lower() else lower


def parse_tiles(text: str, symbols: str = SYMBOLS) -> Tiles:
    """Rows of symbols, which are numbered in the order given. Letter case, spaces and blank lines do not matter."""
    rows = ["".join(line.split()) for line in text.splitlines() if line.strip()]
    check_size(max(map(len, rows), default=0), len(rows))
    numbers = {seen: symbols.find(fold_symbol(seen)) for seen in set("".join(rows))}
    known = "".join(seen for seen, number in numbers.items() if number >= 0)
    for number, row in enumerate(rows, 1):
        if rest := row.lstrip(known):
            place = f"row {number}, column {len(row) - len(rest) + 1}"
            raise InputError(f"{place}: unknown tile {rest[0]!r}. The tiles are {' '.join(symbols)}")
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} tiles, but row 1 has {len(rows[0])}")
    codes = "".join(rows).translate({ord(seen): number for seen, number in numbers.items()}).encode("latin-1")
    return np.frombuffer(codes, np.uint8).reshape(len(rows), -1).copy()


def format_tiles(tiles: Tiles, symbols: str = SYMBOLS) -> str:
    characters = dict(enumerate(symbols))
    return "".join(row.tobytes().decode("latin-1").translate(characters) + "\n" for row in tiles.astype(np.uint8))
