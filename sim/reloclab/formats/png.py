"""Pictures of mazes: black walls, white floor, and gaps in the top and bottom rows for the start and the goal."""

import io
import math

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.grid.tiles import Tile, check_size
from reloclab.errors import InputError
from reloclab.files import MAX_FILE_BYTES, read_bytes
from reloclab.formats.symbol_grid import Draft, Format, Source

BLACK, WHITE = "#000000", "#ffffff"
_MOST_COLOURS = 32
_GAPS = {"top gap": Tile.START, "bottom gap": Tile.GOAL_A}
# By which of red, green and blue are bright.
_HINTS = {0b000: Tile.WALL, 0b010: Tile.START, 0b100: Tile.GOAL_A, 0b001: Tile.GOAL_B}


def _recognises(source: Source) -> bool:
    with source.path.open("rb") as file:
        return file.read(4) == b"\x89PNG" or source.path.suffix.lower() == ".png"


def _read(source: Source) -> Draft:
    pixels, notes = _pixels(read_bytes(source.path)), []
    if (side := _tile_side(pixels)) > 1:
        pixels = pixels[::side, ::side]
        notes.append(f"Each square of {side} × {side} pixels is one tile.")
    check_size(pixels.shape[1], pixels.shape[0])
    colours, codes = np.unique(pixels, return_inverse=True)
    settled = {BLACK: Tile.WALL, WHITE: Tile.FLOOR}
    if len(colours) > _MOST_COLOURS:
        notes.append(f"The picture's {len(colours):,} colours were rounded to the nearest of eight.")
        colours, codes = np.unique((pixels >> 7 & 0x010101) * 0xFF, return_inverse=True)
    symbols = [f"#{colour:06x}" for colour in colours.tolist()]
    hints = {
        symbol: _HINTS.get(colour >> 21 & 4 | colour >> 14 & 2 | colour >> 7 & 1, Tile.FLOOR)
        for symbol, colour in zip(symbols, colours.tolist(), strict=True)
    }
    if symbols == [BLACK, WHITE]:
        if len(codes) > 1 and _has_one_gap(codes[0]) and _has_one_gap(codes[-1]):
            codes[0] *= 2
            codes[-1] *= 3
            symbols += _GAPS
        else:
            notes.append("The top and bottom rows do not have one gap each, so no start or goal was placed.")
    return Draft("PNG picture", tuple(symbols), codes, settled | _GAPS, hints, notes=tuple(notes))


def _pixels(content: bytes) -> NDArray[np.uint32]:
    """Colours as 0xRRGGBB, as they look on white."""
    from PIL import Image, PngImagePlugin

    try:
        image: Image.Image = PngImagePlugin.PngImageFile(io.BytesIO(content))
        if image.width * image.height * len(image.getbands()) > MAX_FILE_BYTES:
            limit = f"the limit of {MAX_FILE_BYTES // 2**20} MB once unpacked"
            raise InputError(f"the picture has {image.width:,} × {image.height:,} pixels, which is over {limit}")
        image.verify()
        image = PngImagePlugin.PngImageFile(io.BytesIO(content))
        if image.mode.startswith("I"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, IndexError) as error:
        raise InputError(f"this is not a sound PNG picture: {error}") from None
    colours: NDArray[np.uint32] = np.asarray(image).view(">u4")[..., 0] >> 8
    return colours


def _tile_side(pixels: NDArray[np.uint32]) -> int:
    """The side of the largest squares of one colour that make up the picture."""
    rows = np.flatnonzero((pixels[1:] != pixels[:-1]).any(axis=1)) + 1
    columns = np.flatnonzero((pixels[:, 1:] != pixels[:, :-1]).any(axis=0)) + 1
    return math.gcd(*pixels.shape, *rows.tolist(), *columns.tolist()) if len(rows) + len(columns) else 1


def _has_one_gap(row: NDArray[np.intp]) -> bool:
    return bool(np.count_nonzero(np.diff(row, prepend=0) == 1) == 1 and not row.all())


FORMAT = Format((".png",), _recognises, _read)
