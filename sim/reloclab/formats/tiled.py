"""Maps from the Tiled editor, as TMX or JSON. Its tilesets, or else the user, give the tile numbers their meanings."""

import base64
import json
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import zstandard
from numpy.typing import NDArray

from reloclab.domains.grid.tiles import Tile, check_size
from reloclab.errors import InputError, suggest
from reloclab.files import MAX_FILE_BYTES, naming, read_text
from reloclab.formats.symbol_grid import Draft, Format, Source
from reloclab.formats.tilesets import Table, meanings_in

_TILE_NUMBER = 0x0FFFFFFF
"""The higher bits say how the tile is flipped or rotated."""
_MOST_TAGS = 2_500_000
_START = re.compile(r'\s*(?:<[?!a-zA-Z]|\{.*?"layers")', re.DOTALL)


class Patch(NamedTuple):
    """A whole tile layer, or one chunk of a layer in an infinite map."""

    layer: Table
    data: Any
    x: int
    y: int
    width: int
    height: int
    shifted: bool


def _recognises(source: Source) -> bool:
    return bool(_START.match(source.text)) or '"tilewidth"' in source.text


def _read(source: Source) -> Draft:
    with _parsing("map"):
        return _draft(_document(source.text), source.layer, source.path.parent)


@contextmanager
def _parsing(sort: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"this Tiled {sort} is damaged: {error} is missing") from None
    except (
        *(ValueError, TypeError, AttributeError, ArithmeticError, RecursionError),
        *(ElementTree.ParseError, zlib.error, zstandard.ZstdError),
    ) as error:
        raise InputError(f"this Tiled {sort} is damaged: {error}") from None


def _document(text: str) -> Table:
    document: Table = _from_xml(text.strip()) if text.lstrip().startswith("<") else json.loads(text)
    return document


def _from_xml(content: str) -> Table:
    """The map in the shape of Tiled's JSON."""
    if "<!ENTITY" in content or "<!ATTLIST" in content:
        raise InputError("the XML declares entities or attributes of its own, which Tiled never does")

    if content.count("<") > _MOST_TAGS:
        raise InputError(f"the XML has more tags than the limit of {_MOST_TAGS:,}")

    def data_of(element: ElementTree.Element, encoding: str | None) -> Any:
        if encoding is None:
            return [tile.get("gid", 0) for tile in element.findall("tile")]
        return element.text or ""

    def convert(element: ElementTree.Element) -> Table:
        table: Table = {**element.attrib, "type": {"layer": "tilelayer"}.get(element.tag, element.tag)}
        table["visible"] = element.get("visible") != "0"
        table["layers"] = [convert(child) for child in element if child.tag in ("layer", "group", "objectgroup")]
        table["tilesets"] = [convert(tileset) for tileset in element.findall("tileset")]
        table["tiles"] = [
            {**tile.attrib, "properties": [entry.attrib for entry in tile.findall("properties/property")]}
            for tile in element.findall("tile")
        ]
        if (data := element.find("data")) is not None:
            encoding = data.get("encoding")
            table |= {**data.attrib, "data": data_of(data, encoding)}
            table["chunks"] = [{**chunk.attrib, "data": data_of(chunk, encoding)} for chunk in data.findall("chunk")]
        return table

    return convert(ElementTree.fromstring(content))


def _draft(document: Table, wanted: str | None, folder: Path) -> Draft:
    if document.get("type", "map") != "map":
        raise InputError(f"this is a {document['type']!r:.40}, not a Tiled map")
    if (orientation := document.get("orientation", "orthogonal")) not in ("orthogonal", "isometric", "oblique"):
        raise InputError(f"the map is {orientation!s:.40}, and only maps of square cells can be imported")
    layers = list(_flatten(document["layers"], {"visible": True, "offsetx": 0, "offsety": 0}))
    tile_layers = [layer for layer in layers if layer["type"] == "tilelayer"]
    chosen, notes = _choose(tile_layers, wanted)
    if any(layer["type"] == "objectgroup" for layer in layers):
        notes.append("Object layers were left out.")

    infinite = document.get("infinite") in (True, "1")
    patches = []
    for layer in chosen:
        dx, dy = _shift(layer, document, notes)
        for part in layer.get("chunks", []) if infinite else [layer]:
            x, y, width, height = (
                int(part.get("x", 0)),
                int(part.get("y", 0)),
                int(part["width"]),
                int(part["height"]),
            )
            patches.append(Patch(layer, part["data"], x + dx, y + dy, width, height, bool(dx or dy)))
    numbers, codes = np.unique(_overlay(patches, infinite), return_inverse=True)
    if not infinite and codes.shape != (patches[0].height, patches[0].width):
        notes.append("The map was enlarged to hold the tiles that lie beyond its edge.")
    symbols, names = tuple(map(str, numbers.tolist())), tuple(layer["name"] for layer in tile_layers)
    meanings = meanings_in([_whole(tileset, folder, notes) for tileset in document.get("tilesets", [])], set(symbols))
    return Draft("Tiled", symbols, codes, meanings, {"0": Tile.FLOOR}, notes=tuple(notes), layers=names)


def _whole(tileset: Table, folder: Path, notes: list[str]) -> Table:
    """With what its own file says, if it has one. That is looked for where the map says, and then beside the map."""
    if "source" not in tileset:
        return tileset
    named = PureWindowsPath(tileset["source"])
    # A path from the root could name another computer, which merely looking at would contact.
    paths = [folder.joinpath(*named.parts)] * (not named.anchor) + [folder / named.name]
    for path in paths if named.suffix.lower() in (".tsx", ".tsj", ".json", ".xml") else []:
        if path.is_file():
            with naming(named.name), _parsing("tileset"):
                return _document(read_text(path)) | {"firstgid": tileset["firstgid"]}
    notes.append(f'The tileset "{named.name:.100}" was not found, so its classes and properties are unknown.')
    return tileset


def _flatten(layers: list[Table], group: Table) -> Iterator[Table]:
    for layer in layers:
        inherited = {key: group[key] + float(layer.get(key, 0)) for key in ("offsetx", "offsety")}
        inherited |= {"visible": group["visible"] and layer.get("visible", True), "name": str(layer.get("name", ""))}
        yield layer | inherited
        yield from _flatten(layer.get("layers", []), inherited)


def _shift(layer: Table, document: Table, notes: list[str]) -> tuple[int, int]:
    """The layer's offset in whole tiles. The file has it in pixels on the screen."""
    if not layer["offsetx"] and not layer["offsety"]:
        return 0, 0
    x, y = layer["offsetx"] / float(document["tilewidth"]), layer["offsety"] / float(document["tileheight"])
    if document.get("orientation") == "isometric":
        x, y = y + x, y - x
    dx, dy = math.floor(x + 0.5), math.floor(y + 0.5)
    rounded = "" if (dx, dy) == (x, y) else ", rounded to whole tiles"
    notes.append(f'The layer "{layer["name"]}" was moved by its offset{rounded}: {dx} right and {dy} down.')
    return dx, dy


def _choose(layers: list[Table], wanted: str | None) -> tuple[list[Table], list[str]]:
    if not layers:
        raise InputError("the map has no tile layer")
    if wanted is not None:
        if named := [layer for layer in layers if layer["name"].lower() == wanted.lower()]:
            return named, []
        raise InputError(f'there is no tile layer "{wanted}". {suggest(wanted, [layer["name"] for layer in layers])}')
    chosen = [layer for layer in layers if layer["visible"]] or layers
    notes = []
    if len(chosen) > 1:
        notes.append(f"Each cell has the topmost tile of the layers {_names(chosen)}.")
    if len(chosen) < len(layers):
        notes.append(f"Hidden layers were left out: {_names([layer for layer in layers if not layer['visible']])}.")
    return chosen, notes


def _names(layers: list[Table]) -> str:
    return ", ".join(f'"{layer["name"]}"' for layer in layers)


def _overlay(patches: list[Patch], infinite: bool) -> NDArray[np.uint32]:
    """The topmost tile of each cell. An infinite map, or a shifted layer, is cropped to its tiles."""
    for patch in patches:
        check_size(patch.width, patch.height)
    if sum(4 * patch.width * patch.height for patch in patches) > MAX_FILE_BYTES:
        raise InputError(f"the layers are over the limit of {MAX_FILE_BYTES // 2**20} MB once unpacked")
    placed = [] if infinite else [(0, 0, np.zeros((patches[0].height, patches[0].width), np.uint32))]
    for patch in patches:
        crop = infinite or patch.shifted
        with naming(f'layer "{patch.layer["name"]}"'):
            numbers, x, y = _decode(patch), patch.x, patch.y
        if crop and numbers.any():
            rows, columns = (np.flatnonzero(numbers.any(axis=axis)).tolist() for axis in (1, 0))
            numbers, x, y = numbers[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], x + columns[0], y + rows[0]
        if not crop or numbers.any():
            placed.append((x, y, numbers))
    left, top = min((x for x, _, _ in placed), default=0), min((y for _, y, _ in placed), default=0)
    width = max((x + numbers.shape[1] - left for x, _, numbers in placed), default=0)
    height = max((y + numbers.shape[0] - top for _, y, numbers in placed), default=0)
    check_size(width, height)
    grid = np.zeros((height, width), np.uint32)
    for x, y, numbers in placed:
        np.copyto(grid[y - top :, x - left :][: len(numbers), : numbers.shape[1]], numbers, where=numbers > 0)
    return grid


def _decode(patch: Patch) -> NDArray[np.uint32]:
    count, data = patch.width * patch.height, patch.data
    if patch.layer.get("encoding") == "base64":
        packed = base64.b64decode("".join(data.split()), validate=True)
        numbers = np.frombuffer(_unpack(packed, patch.layer.get("compression", ""), 4 * count + 4), "<u4")
    else:
        numbers = np.array(data.replace(",", " ").split() if isinstance(data, str) else data, np.uint32)
    if numbers.shape != (count,):
        amount = "more" if numbers.size > count else f"{numbers.size:,}"
        raise InputError(f"it should have {patch.width} × {patch.height} tiles, but has {amount}")
    tiles: NDArray[np.uint32] = numbers & np.uint32(_TILE_NUMBER)
    return tiles.reshape(patch.height, patch.width)


def _unpack(packed: bytes, compression: str, most: int) -> bytes:
    if compression == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(packed).read(most)
    if compression in ("zlib", "gzip"):
        return zlib.decompressobj(zlib.MAX_WBITS + 32).decompress(packed, most)
    if compression:
        raise InputError(f"unknown compression {compression!r:.40}")
    return packed


FORMAT = Format((".tmx", ".tmj", ".json"), _recognises, _read)
