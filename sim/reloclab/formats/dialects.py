"""What the symbols of text maps mean in each tool."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reloclab.domains.grid.editing import free_symbol
from reloclab.domains.grid.kinds import MAX_KINDS, TileKind
from reloclab.domains.grid.tiles import SYMBOLS, Tile
from reloclab.errors import InputError, suggest
from reloclab.formats.source_rules import DEFAULT, RULE_SETS, bare_name
from reloclab.formats.symbol_grid import Draft, Meaning
from reloclab.numbers import format_number

BLANK, SPACE = "blank", "space"
"""The symbols of an empty cell, and of a space that is a tile."""

_NUMBER = re.compile(r"[-+]?\d{1,9}([.,]\d{0,30})?(E[-+]?\d\d?)?|[-+]?\.\d{1,30}")
_PYTHON_WORDS = {"NONE": "None", "NULL": "None", "TRUE": "True", "FALSE": "False"}
_LAVA = TileKind(symbol="l", name="Lava", colour="#e2582a", icon="fire", reward=-1)


class Dialect(NamedTuple):
    title: str
    meanings: dict[str, Meaning]


def _dialect(title: str, **symbols: str) -> Dialect:
    return Dialect(title, {symbol: Tile[tile.upper()] for tile, names in symbols.items() for symbol in names.split()})


DIALECTS = {
    "reloclab": Dialect("Relocation Lab", dict(zip(SYMBOLS, Tile, strict=True))),
    "rlpy": _dialect("RLPy", floor="0", wall="1", start="2", goal_a="3", punishment="4"),
    "mushroom": _dialect("MushroomRL", floor=".", wall="#", start="S", goal_a="G", punishment="*"),
    "frozenlake": _dialect("FrozenLake", floor="F", start="S", goal_a="G", punishment="H"),
    "simple_rl": Dialect("simple_rl", {"-": Tile.FLOOR, "W": Tile.WALL, "A": Tile.START, "G": Tile.GOAL_A, "L": _LAVA}),
    "cs188": _dialect("CS188", floor=f"{SPACE} . _", wall="#", start="S"),
    "movingai": _dialect("Moving AI", floor=". G S", wall="@ O T W"),
    "words": _dialect(
        "Tile names", floor="FLOOR", wall="WALL", start="START", goal_a="GOAL", punishment="PUNISHMENT PIT HOLE LAVA"
    ),
}
FLOORS = {".", "0", "F", "-", "_", "FLOOR"}
"""Where one of these stands for floor, gaps between the symbols are mere layout."""
_BEYOND_DOUBT = {".": Tile.FLOOR, "#": Tile.WALL, BLANK: Tile.FLOOR}
_ALSO_LIKELY = {SPACE: Tile.FLOOR, "_": Tile.FLOOR, "E": Tile.GOAL_A, "P": Tile.START}


def symbol_of(cell: str) -> str:
    """One spelling for each symbol: capitals, and 1 for 1.0."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if cell.lower() in ("", BLANK, SPACE):
        return cell.lower() or BLANK
    cell = cell.upper().replace("−", "-")
    if cell in _PYTHON_WORDS:
        return _PYTHON_WORDS[cell]
    return f"{float(cell.replace(',', '.')):z.10g}" if _NUMBER.fullmatch(cell) else cell


def is_number(symbol: str) -> bool:
    return bool(_NUMBER.fullmatch(symbol.upper().replace("−", "-")))


def interpret(rows: Sequence[Sequence[str]], dialect: str | None = None, notes: Sequence[str] = ()) -> Draft:
    """Rows of equal length. Symbols are settled if the dialect is named, or all that fit agree on them."""
    spellings = {cell: symbol_of(cell) for cell in set().union(*rows)}
    symbols = tuple(sorted(set(spellings.values()), key=lambda symbol: (len(symbol), symbol)))
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    code_of = {cell: numbers[symbol] for cell, symbol in spellings.items()}.__getitem__
    codes = np.array([list(map(code_of, row)) for row in rows], np.intp)

    readings = {
        key: {symbol: meanings.get(symbol, Tile.FLOOR) for symbol in symbols if symbol in (*meanings, BLANK)}
        for key, (_, meanings) in DIALECTS.items()
    }
    hints: dict[str, Meaning] = {}
    for meanings in sorted(readings.values(), key=len, reverse=True):
        hints = meanings | hints
    named = None if dialect is None else _find(dialect)
    exits = [symbol for symbol in symbols if is_number(symbol)]
    if named == "cs188" or ("S" in symbols and len(exits) <= MAX_KINDS):
        readings["cs188"] |= _exits(exits)
    if not exits and named != "cs188":
        del readings["cs188"]

    # None belongs to no dialect, and says nothing against any.
    telling = set(symbols) - {"None"}
    complete = {key: meanings for key, meanings in readings.items() if meanings and meanings.keys() == telling}
    # Moving AI's maps are known by their header and CS188's by their form. Plain 0 and 1 may be either way round.
    fitting = [key for key in complete if key not in ("movingai", "cs188") and telling != {"0", "1"}]
    if named is None and fitting and all(complete[key] == complete[fitting[0]] for key in fitting):
        named = fitting[0]
    title, settled = (
        (DIALECTS[named].title, readings[named]) if named else ("Text in an unknown dialect", _BEYOND_DOUBT)
    )
    presets = {DIALECTS[key].title: meanings for key, meanings in complete.items()}
    rule_set = RULE_SETS.get(named or DEFAULT, RULE_SETS[DEFAULT])
    return Draft(title, symbols, codes, settled, _ALSO_LIKELY | hints, presets, tuple(notes), rule_set)


def _exits(numbers: Sequence[str]) -> dict[str, Meaning]:
    """In CS188's grids, a number is a tile from which the one action leaves the world for that reward."""
    if len(numbers) > MAX_KINDS:
        raise InputError(f"there are {len(numbers):,} different numbers, and the limit is {MAX_KINDS}")
    exits: dict[str, Meaning] = {}
    taken = SYMBOLS
    for number in numbers:
        reward = float(number)
        taken += free_symbol(taken, number if len(number) == 1 else "+gh" if reward > 0 else "-np")
        looks = {"symbol": taken[-1], "name": f"Exit {format_number(reward, 10, signed=True)}"}
        exits[number] = TileKind.parse(
            looks | {"reward": reward, "on_exit": True, "ends": "goal" if reward > 0 else "failure"}
        )
    return exits


def _find(name: str) -> str:
    for key, dialect in DIALECTS.items():
        if bare_name(name) in (bare_name(key), bare_name(dialect.title)):
            return key
    raise InputError(f'unknown dialect "{name}". {suggest(name, DIALECTS)}')
