"""The six tiles, and maps of them as text."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from reloclab.errors import InputError

Tiles = NDArray[np.uint8]
"""`Tile` values indexed [y, x], with (0, 0) at the top left."""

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


def parse_tiles(text: str) -> Tiles:
    """Rows of our symbols. Letter case, spaces and blank lines do not matter."""
    rows = ["".join(line.split()) for line in text.splitlines() if line.strip()]
    check_size(max(map(len, rows), default=0), len(rows))
    for number, row in enumerate(rows, 1):
        if rest := row.lstrip(SYMBOLS + SYMBOLS.lower()):
            place = f"row {number}, column {len(row) - len(rest) + 1}"
            raise InputError(f"{place}: unknown tile {rest[0]!r}. The tiles are {' '.join(SYMBOLS)}")
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} tiles, but row 1 has {len(rows[0])}")
    codes = "".join(rows).upper().encode().translate(bytes.maketrans(SYMBOLS.encode(), bytes(Tile)))
    return np.frombuffer(codes, np.uint8).reshape(len(rows), -1).copy()


def format_tiles(tiles: Tiles) -> str:
    symbols = np.frombuffer(SYMBOLS.encode(), np.uint8)[tiles]
    return "".join(row.tobytes().decode() + "\n" for row in symbols)
