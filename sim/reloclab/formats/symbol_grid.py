"""What every format reads from, and what it gives: a map whose symbols may still need explaining."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.grid.kinds import TileKind, check_kinds
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError
from reloclab.files import read_text
from reloclab.formats.source_rules import DEFAULT, RULE_SETS, RuleSet, find_rules

MAX_SYMBOLS = 4096
Meaning = Tile | TileKind
Meanings = Mapping[str, Meaning]


@dataclass(frozen=True)
class Source:
    path: Path
    dialect: str | None = None
    layer: str | None = None
    problem: int = 1
    level: int | str = 1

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
    rule_set: RuleSet = RULE_SETS[DEFAULT]
    """The rules of the tool that the map comes from."""
    layers: tuple[str, ...] = ()
    """The names of all the file's tile layers, whichever were read."""
    problems: int = 0
    """How many pairs of start and goal the file offers."""
    levels: tuple[str, ...] = ()
    """The titles of the file's Sokoban levels."""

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
    def guesses(self) -> dict[str, Meaning]:
        """A meaning for every symbol, to start a preview from. Failing a hint, the commonest symbol is floor."""
        known = {**self.hints, **self.settled}
        has_floor = any(known.get(symbol) == Tile.FLOOR for symbol in self.symbols)
        unknown = [symbol for symbol in self.symbols if symbol not in known]
        floor = None if has_floor else max(unknown, key=self.counts.__getitem__, default=None)
        return {symbol: known.get(symbol, Tile.FLOOR if symbol == floor else Tile.WALL) for symbol in self.symbols}

    def rules_sentence(self, rules: str | None = None) -> str:
        lost = self._only_built_in(rules) and any(isinstance(meaning, TileKind) for meaning in self.settled.values())
        return self._rule_set(rules).sentence + " Its other tiles became the nearest of the six built-in ones." * lost

    def world(self, meanings: Meanings | None = None, rules: str | None = None) -> GridWorld:
        """The map, with the user's meanings taking precedence, and with the named rules or else its source's."""
        known = {**self.settled, **(meanings or {})}
        if unexplained := [symbol for symbol in self.symbols if symbol not in known]:
            strangest = min(unexplained, key=self.hints.__contains__)
            row, column = np.argwhere(self.codes == self.symbols.index(strangest))[0] + 1
            more = f", and that of {len(unexplained) - 1:,} more" if len(unexplained) > 1 else ""
            raise InputError(f"row {row}, column {column}: the meaning of {strangest!r:.40} is unknown{more}")
        chosen = [known[symbol] for symbol in self.symbols]
        if self._only_built_in(rules):
            chosen = [nearest_built_in(meaning) for meaning in chosen]
        kinds = tuple(dict.fromkeys(meaning for meaning in chosen if isinstance(meaning, TileKind)))
        check_kinds(kinds)
        numbers = [len(Tile) + kinds.index(one) if isinstance(one, TileKind) else one for one in chosen]
        return GridWorld(np.array(numbers, np.uint8)[self.codes], self._rule_set(rules).rules, kinds)

    def _rule_set(self, rules: str | None) -> RuleSet:
        return self.rule_set if rules is None else find_rules(rules)

    def _only_built_in(self, rules: str | None) -> bool:
        return rules is not None and find_rules(rules) is RULE_SETS[DEFAULT]


def nearest_built_in(meaning: Meaning) -> Tile:
    if isinstance(meaning, Tile):
        return meaning
    fits = {
        Tile.WALL: meaning.blocks,
        Tile.START: meaning.start,
        Tile.GOAL_A: meaning.ends == "goal" or meaning.box_target,
        Tile.PUNISHMENT: meaning.ends == "failure" or meaning.name.lower() == "lava",
    }
    return next((tile for tile, fitting in fits.items() if fitting), Tile.FLOOR)


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Draft]
