"""What a Tiled map's tilesets say of their tiles: a class such as "wall", and properties such as "reward"."""

from collections.abc import Collection, Iterable
from typing import Any

from reloclab.domains.grid.editing import free_symbol
from reloclab.domains.grid.kinds import LOOKS, TileKind
from reloclab.domains.grid.tiles import SYMBOLS, Tile
from reloclab.files import naming
from reloclab.formats.dialects import DIALECTS
from reloclab.formats.symbol_grid import Meaning

Table = dict[str, Any]

_CLASSES = DIALECTS["words"].meanings | {tile.name.replace("_", ""): tile for tile in Tile}
_PROPERTIES = TileKind.model_fields.keys() - LOOKS - {"sends_to", "push"}
_BEHAVIOURS: dict[Meaning | None, Table] = {
    Tile.START: {"start": True},
    Tile.GOAL_A: {"ends": "goal"},
    Tile.GOAL_B: {"ends": "goal"},
    Tile.PUNISHMENT: {"ends": "failure"},
}


def meanings_in(tilesets: Iterable[Table], used: Collection[str]) -> dict[str, Meaning]:
    """By global tile number. Once any tile has a meaning, an empty cell is floor."""
    meanings: dict[str, Meaning] = {}
    kinds: dict[TileKind, TileKind] = {}
    for tileset in tilesets:
        for tile in tileset["tiles"] if isinstance(tileset.get("tiles"), list) else []:
            if (number := str(int(tileset["firstgid"]) + int(tile["id"]))) not in used:
                continue
            name = str(tile.get("class") or tile.get("type") or "").strip()
            plain = _CLASSES.get("".join(filter(str.isalnum, name.upper())))
            given = {str(entry["name"]).strip().lower(): entry.get("value") for entry in tile.get("properties", [])}
            behaviours = {key: value for key, value in given.items() if key in _PROPERTIES}
            if behaviours and plain != Tile.WALL:
                with naming(f"tile {number}"):
                    kind = TileKind.parse(_BEHAVIOURS.get(plain, {}) | behaviours | {"symbol": "?", "name": name[:200]})
                if kind not in kinds:
                    taken = SYMBOLS + "".join(known.symbol for known in kinds.values())
                    kinds[kind] = kind.changed(symbol=free_symbol(taken, name))
                meanings[number] = kinds[kind]
            elif plain is not None:
                meanings[number] = plain
    return {"0": Tile.FLOOR, **meanings} if meanings else {}
