"""What a Tiled map's tilesets say of their tiles: a class such as "wall", and properties such as "reward"."""

from collections.abc import Collection, Iterable
from typing import Any

from reloclab.domains.grid.editing import free_symbol
from reloclab.domains.grid.kinds import LOOKS, TileKind
from reloclab.domains.grid.layout import BUILT_IN_BEHAVIOURS
from reloclab.domains.grid.tiles import SYMBOLS, Tile
from reloclab.files import naming
from reloclab.formats.dialects import DIALECTS
from reloclab.formats.symbol_grid import Meaning, nearest_built_in

Table = dict[str, Any]

_WORDS = {word: nearest_built_in(meaning) for word, meaning in DIALECTS["words"].meanings.items()}
_CLASSES = _WORDS | {tile.name.replace("_", ""): tile for tile in Tile}
_PROPERTIES = TileKind.model_fields.keys() - LOOKS - {"sends_to", "push"}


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
                    kind = TileKind.parse(
                        BUILT_IN_BEHAVIOURS.get(plain or Tile.FLOOR, {})
                        | behaviours
                        | {"symbol": "?", "name": name[:200]}
                    )
                if kind not in kinds:
                    taken = SYMBOLS + "".join(known.symbol for known in kinds.values())
                    kinds[kind] = kind.changed(symbol=free_symbol(taken, name))
                meanings[number] = kinds[kind]
            elif plain is not None:
                meanings[number] = plain
    return {"0": Tile.FLOOR, **meanings} if meanings else {}
