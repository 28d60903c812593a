"""What every format reads from, and what it gives: a map whose symbols may still need explaining."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError
from reloclab.files import read_text

MAX_SYMBOLS = 4096
Meanings = Mapping[str, Tile]


@dataclass(frozen=True)
class Source:
    path: Path
    dialect: str | None = None
    layer: str | None = None
    problem: int = 1

    @cached_property
    def text(self) -> str:
        return read_text(self.path)


@dataclass(frozen=True, eq=False)
class Draft:
    dialect: str
    symbols: tuple[str, ...]
    codes: NDArray[np.intp]
    """Indices into `symbols`, indexed [y, x]."""
    settled: Meanings
    """The meanings that are beyond doubt."""
    hints: Meanings = field(default_factory=dict)
    """Likely meanings of other symbols. They are offered, never assumed."""
    presets: Mapping[str, Meanings] = field(default_factory=dict)
    """The meanings in each dialect that has all the symbols, by its title."""
    notes: tuple[str, ...] = ()
    """What was done or left out in reading, to be shown to the user."""
    rules: Rules = field(default_factory=Rules)
    layers: tuple[str, ...] = ()
    """The names of all the file's tile layers, whichever were read."""
    problems: int = 0
    """How many pairs of start and goal the file offers."""

    def __post_init__(self) -> None:
        if len(self.symbols) > MAX_SYMBOLS:
            raise InputError(f"there are {len(self.symbols):,} different symbols, and the limit is {MAX_SYMBOLS:,}")

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes.ravel(), minlength=len(self.symbols))
        return dict(zip(self.symbols, counts.tolist(), strict=True))

    @property
    def questions(self) -> tuple[str, ...]:
        """The symbols that the user must explain."""
        return tuple(symbol for symbol in self.symbols if symbol not in self.settled)

    @property
    def guesses(self) -> dict[str, Tile]:
        """A meaning for every symbol, to start a preview from. Failing a hint, the commonest symbol is floor."""
        known = {**self.hints, **self.settled}
        has_floor = any(known.get(symbol) == Tile.FLOOR for symbol in self.symbols)
        unknown = [symbol for symbol in self.symbols if symbol not in known]
        floor = None if has_floor else max(unknown, key=self.counts.__getitem__, default=None)
        return {symbol: known.get(symbol, Tile.FLOOR if symbol == floor else Tile.WALL) for symbol in self.symbols}

    def world(self, meanings: Meanings | None = None) -> GridWorld:
        """The map, with the user's meanings taking precedence."""
        known = {**self.settled, **(meanings or {})}
        if unexplained := [symbol for symbol in self.symbols if symbol not in known]:
            strangest = min(unexplained, key=self.hints.__contains__)
            row, column = np.argwhere(self.codes == self.symbols.index(strangest))[0] + 1
            more = f", and that of {len(unexplained) - 1:,} more" if len(unexplained) > 1 else ""
            raise InputError(f"row {row}, column {column}: the meaning of {strangest!r:.40} is unknown{more}")
        return GridWorld(np.array([known[symbol] for symbol in self.symbols], np.uint8)[self.codes], self.rules)


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Draft]
