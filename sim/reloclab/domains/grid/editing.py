"""Edits that must keep a map's tiles and its kinds in step: adding, changing, deleting, pasting and turning."""

import re
from collections.abc import Iterable
from itertools import chain, count
from typing import Literal

import numpy as np

from reloclab.domains.grid.kinds import Kinds, TileKind, check_kinds, symbols_of
from reloclab.domains.grid.ready_made import DIRECTIONS
from reloclab.domains.grid.tiles import Tile, Tiles, fold_symbol
from reloclab.domains.grid.world import GridWorld

Turn = Literal["flip_horizontally", "flip_vertically", "rotate_right", "rotate_left"]
_SPARE_SYMBOLS = "cdefghijklmnopqrtuvwyz123456789@%&*=?~"


def free_symbol(taken: str, wishes: str = "") -> str:
    """The first of the wishes, such as the letters of a name, that is not taken, or else any other."""
    offers = map(fold_symbol, chain(wishes, _SPARE_SYMBOLS, map(chr, count(ord("à")))))
    return next(symbol for symbol in offers if symbol not in taken and symbol.isprintable() and not symbol.isspace())


def add_kinds(kinds: Kinds, new: Kinds, *, reuse: bool = True) -> tuple[Kinds, list[int]]:
    """The kinds with the new ones, and the tile number of each of those.

    A new kind takes another symbol if its own is in use. With `reuse`, one that is already there is not added again.
    """
    renamed = _twins(kinds, new) if reuse else {}
    missing = [kind for kind in new if kind.symbol not in renamed]
    # A symbol that a teleport names is spoken for, even while no kind has it.
    taken = symbols_of(kinds) + "".join(kind.sends_to or "" for kind in kinds)
    for kind in sorted(missing, key=lambda kind: kind.symbol in taken):
        renamed[kind.symbol] = free_symbol(taken, kind.symbol + kind.name)
        taken += renamed[kind.symbol]
    kinds += tuple(_renamed(kind, renamed) for kind in missing)
    check_kinds(kinds)
    return kinds, [symbols_of(kinds).index(renamed[kind.symbol]) for kind in new]


def replace_kind(world: GridWorld, number: int, kind: TileKind) -> GridWorld:
    """If the symbol changes, the tiles that send to it follow."""
    index = number - len(Tile)
    renamed = {world.kinds[index].symbol: kind.symbol}
    kinds = (*world.kinds[:index], kind, *world.kinds[index + 1 :])
    return world.changed(kinds=[_renamed(kind, renamed).changed(symbol=kind.symbol) for kind in kinds])


def remove_kinds(world: GridWorld, numbers: Iterable[int]) -> GridWorld:
    """Their tiles become floor, and the later kinds move down."""
    kept = np.ones(len(world.symbols), bool)
    kept[list(numbers)] = False
    kinds = [kind for kind, keep in zip(world.kinds, kept[len(Tile) :], strict=True) if keep]
    return world.changed(tiles=((np.cumsum(kept) - 1) * kept).astype(np.uint8)[world.tiles], kinds=kinds)


def trimmed(world: GridWorld) -> GridWorld:
    """Only the kinds that the tiles use, and those that they send to: what a copied block needs."""
    wanted = {world.symbols[number] for number in _numbers_in(world.tiles)}
    while more := {kind.sends_to for kind in world.kinds if kind.symbol in wanted and kind.sends_to} - wanted:
        wanted |= more
    return remove_kinds(world, [n for n, kind in enumerate(world.kinds, len(Tile)) if kind.symbol not in wanted])


def merge(kinds: Kinds, block: GridWorld) -> tuple[Tiles, Kinds]:
    """For pasting a block into a map that has these kinds: the block's tiles in that map's numbers, and its kinds."""
    block = trimmed(block)
    kinds, numbers = add_kinds(kinds, block.kinds)
    return np.array([*Tile, *numbers], np.uint8)[block.tiles], kinds


def turned(block: Tiles, kinds: Kinds, turn: Turn, rest: Tiles | None = None) -> tuple[Tiles, Kinds]:
    """A block flipped or rotated, with its wind. `rest` is the map without the block, if the block is only a part.

    The kinds keep their numbers, and those for new directions of wind are added.
    """
    block, (xx, xy, yx, yy) = {
        "flip_horizontally": (block[:, ::-1], (-1, 0, 0, 1)),
        "flip_vertically": (block[::-1], (1, 0, 0, -1)),
        "rotate_right": (np.rot90(block, -1), (0, -1, 1, 0)),
        "rotate_left": (np.rot90(block), (0, 1, -1, 0)),
    }[turn]
    numbers, before = np.arange(256, dtype=np.uint8), kinds
    for number in _numbers_in(block):
        if number < len(Tile):
            continue
        kind = before[number - len(Tile)]
        dx, dy = kind.push
        if (push := (xx * dx + xy * dy, yx * dx + yy * dy)) == kind.push:
            continue
        twin = _blowing(kind, push)
        if any(other.sends_to == kind.symbol for other in kinds) and (rest is None or number not in rest):
            # Teleports find their destination by its symbol, so this kind itself turns.
            kinds = tuple(twin.changed(symbol=kind.symbol) if other is kind else other for other in kinds)
        else:
            kinds, (numbers[number],) = add_kinds(kinds, (twin,))
    return numbers[block], kinds


def _blowing(kind: TileKind, push: tuple[int, int]) -> TileKind:
    """The kind with another push, and with its name and symbol to match if they tell the direction."""
    old, new = (DIRECTIONS.get((int(np.sign(dx)), int(np.sign(dy)))) for dx, dy in (kind.push, push))
    if old is None or new is None:
        return kind.changed(push=push)
    name = re.sub(rf"\b{old[0]}\b", new[0], kind.name)
    return kind.changed(push=push, name=name, symbol=new[1] if kind.symbol == old[1] else kind.symbol)


def _twins(kinds: Kinds, new: Kinds) -> dict[str, str]:
    """For each new kind that is among `kinds` already, perhaps under another symbol, the symbol that it has there."""
    twins: dict[str, TileKind] = {}
    for kind in new:
        alike = [
            other
            for other in kinds
            if other.model_copy(update={"symbol": kind.symbol, "sends_to": other.sends_to and kind.sends_to}) == kind
            and bool(other.sends_to) == bool(kind.sends_to)
            and other not in twins.values()
        ]
        if alike:
            twins[kind.symbol] = min(alike, key=lambda other: other.symbol != kind.symbol)
    # Twins must send to twins, and dropping one pair can part another.
    while True:
        renamed = {kind.symbol: "" for kind in new} | {symbol: twin.symbol for symbol, twin in twins.items()}
        parted = [
            kind.symbol
            for kind in new
            if kind.symbol in twins
            and kind.sends_to
            and twins[kind.symbol].sends_to != renamed.get(kind.sends_to, kind.sends_to)
        ]
        if not parted:
            return {symbol: twin.symbol for symbol, twin in twins.items()}
        del twins[parted[0]]


def _renamed(kind: TileKind, symbols: dict[str, str]) -> TileKind:
    sends_to = kind.sends_to and symbols.get(kind.sends_to, kind.sends_to)
    return kind.changed(symbol=symbols.get(kind.symbol, kind.symbol), sends_to=sends_to)


def _numbers_in(tiles: Tiles) -> list[int]:
    return [int(number) for number in np.flatnonzero(np.bincount(tiles.ravel()))]
