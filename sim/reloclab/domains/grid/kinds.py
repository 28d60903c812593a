"""Kinds of tile that users make: a symbol, a look and any mix of behaviours."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from reloclab.domains.grid.tiles import MAX_SIDE, SYMBOLS, Tile, fold_symbol
from reloclab.errors import InputError
from reloclab.files import fold_keys, naming
from reloclab.settings import LARGEST_NUMBER, Settings, setting

MAX_KINDS = 256 - len(Tile)
LOOKS = frozenset({"symbol", "name", "colour", "icon"})
"""The fields that make no difference to a step."""

_Distance = Annotated[int, Field(ge=-MAX_SIDE, le=MAX_SIDE)]


class TileKind(Settings):
    symbol: str = setting(..., "Symbol", "The one character that stands for this tile in a map's text.")
    name: str = setting("", "Name", "What the palette calls it.", max_length=200)
    colour: str = setting("", "Colour", "Such as #8b5a2b or brown.", max_length=200)
    icon: str = setting("", "Icon", "The name of a Material Design icon, such as key.", max_length=200)
    reward: float = setting(
        0.0, "Reward", "Added to the step's reward when the tile takes effect.", ge=-LARGEST_NUMBER, le=LARGEST_NUMBER
    )
    sd: float = setting(0.0, "Reward noise", "The standard deviation of that reward.", "σ", ge=0, le=LARGEST_NUMBER)
    once: bool = setting(False, "Pays once", "Each such tile pays its reward once in an episode.")
    ends: Literal["goal", "failure"] | None = setting(None, "Ends the episode", "As a goal, or as a failure.")
    sends_to: str | None = setting(None, "Sends to", "The agent is put on a tile with this symbol, chosen at random.")
    on_exit: bool = setting(False, "On leaving", "It takes effect when the agent acts here, not when it arrives.")
    push: tuple[_Distance, _Distance] = setting(
        (0, 0), "Push", "Wind or a conveyor: how far right and down it carries a move that begins here."
    )
    slip_probability: float | None = setting(
        None, "Slip probability", "Replaces the map's, for moves that begin here.", "p", ge=0, le=1
    )
    gives: str | None = setting(None, "Gives", "An item, which is kept until the episode ends.", max_length=200)
    needs: str | None = setting(None, "Needs", "An item, without which this tile is a wall.", max_length=200)
    blocks: bool = setting(False, "Blocks", "It is a wall.")
    start: bool = setting(False, "Start", "Episodes can begin here.")
    box: bool = setting(False, "Box", "A box begins here. The agent can push it.")
    box_target: bool = setting(False, "Box target", "When every box is on a target, the episode ends as at goal A.")

    @classmethod
    def arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        return {"colour" if key == "color" else key: value for key, value in table.items()}

    @field_validator("symbol")
    @classmethod
    def _check_symbol(cls, symbol: str) -> str:
        if (folded := _one_character(symbol)) in SYMBOLS:
            raise InputError(f"{folded} is built in. Choose any character but {' '.join(SYMBOLS)}")
        return folded

    @field_validator("sends_to")
    @classmethod
    def _check_destination(cls, symbol: str | None) -> str | None:
        return _one_character(symbol) if symbol else None

    @field_validator("gives", "needs")
    @classmethod
    def _fold_item(cls, item: str | None) -> str | None:
        return " ".join(unicodedata.normalize("NFKC", item or "").lower().split()) or None

    @property
    def label(self) -> str:
        return self.name or f"Tile {self.symbol}"

    @property
    def can_be_spent(self) -> bool:
        """Whether it matters, later in the episode, that the agent has been on such a tile."""
        return self.once and bool(self.reward or self.sd) and not self.ends and not self.blocks


Kinds = tuple[TileKind, ...]
"""In a map's tiles, the first of these has the number after the last `Tile`, and so on."""


def symbols_of(kinds: Iterable[TileKind]) -> str:
    """The symbol of each tile number."""
    return SYMBOLS + "".join(kind.symbol for kind in kinds)


def check_kinds(kinds: Kinds) -> None:
    if not all(isinstance(kind, TileKind) for kind in kinds):
        raise InputError("kinds: each must be made with TileKind(…)")
    if len(kinds) > MAX_KINDS:
        raise InputError(f"the map has {len(kinds):,} kinds of tile of its own, and the limit is {MAX_KINDS}")
    symbols = symbols_of(kinds)
    if twice := [symbol for symbol in symbols if symbols.count(symbol) > 1]:
        raise InputError(f'two kinds of tile have the symbol "{twice[0]}". Letter case does not tell them apart')


def parse_kinds(tables: object, base: Kinds = ()) -> Kinds:
    """From a file's `[tile.SYMBOL]` tables. Those for a kind in `base` change only the keys that they give."""
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError("tile: give each kind a table of its own, such as [tile.m]")
    check_kinds(base)
    known, given = {kind.symbol: kind for kind in base}, []
    for symbol, table in tables.items():
        with naming(f"tile.{symbol}"):
            earlier = dict(known.get(fold_symbol(symbol), {}))
            given.append(TileKind.parse(earlier | TileKind.arrange(fold_keys(table)) | {"symbol": symbol}))
    check_kinds(tuple(given))
    return tuple((known | {kind.symbol: kind for kind in given}).values())


def kind_tables(kinds: Kinds) -> dict[str, dict[str, Any]]:
    return {kind.symbol: kind.model_dump(mode="json", exclude={"symbol"}, exclude_defaults=True) for kind in kinds}


def _one_character(symbol: str) -> str:
    if len(symbol) != 1 or symbol.isspace() or not symbol.isprintable():
        raise InputError(f"must be one visible character, not {symbol!r:.60}")
    return fold_symbol(symbol)
