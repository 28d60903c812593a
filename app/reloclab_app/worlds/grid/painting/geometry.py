"""The geometry of edits, on plain arrays."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.grid.tiles import Tiles
from reloclab_app.worlds.grid.drawing.view import Cell


class Region(NamedTuple):
    """A rectangle of cells, which may reach beyond the map."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, first: Cell, second: Cell) -> Self:
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(first, second, strict=True))
        return cls(left, top, right - left + 1, bottom - top + 1)

    @classmethod
    def around(cls, cell: Cell, side: int) -> Self:
        return cls(cell[0] - (side - 1) // 2, cell[1] - (side - 1) // 2, side, side)

    @classmethod
    def of(cls, block: Tiles, corner: Cell = (0, 0)) -> Self:
        return cls(*corner, block.shape[1], block.shape[0])

    @property
    def corner(self) -> Cell:
        return self.x, self.y

    @property
    def cells(self) -> tuple[slice, slice]:
        """Indexes the part of the region that lies on a map."""
        return slice(max(self.y, 0), max(self.y + self.height, 0)), slice(max(self.x, 0), max(self.x + self.width, 0))

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] - self.x < self.width and 0 <= cell[1] - self.y < self.height

    def nearest(self, cell: Cell) -> Cell:
        return min(max(cell[0], self.x), self.x + self.width - 1), min(max(cell[1], self.y), self.y + self.height - 1)

    def sides(self, thickness: int) -> list["Region"]:
        across, down = min(thickness, self.width), min(thickness, self.height)
        return [
            self._replace(height=down),
            self._replace(width=across),
            self._replace(y=self.y + self.height - down, height=down),
            self._replace(x=self.x + self.width - across, width=across),
        ]


def line(start: Cell, end: Cell) -> Iterator[Cell]:
    """Cells that share sides, not only corners: a path can be walked, and a wall has no gap to slide through."""
    (x, y), across, down = start, abs(end[0] - start[0]), abs(end[1] - start[1])
    step_x, step_y, lead = (1 if end[0] > x else -1), (1 if end[1] > y else -1), down - across
    yield x, y
    for _ in range(across + down):
        if lead < 0:
            x, lead = x + step_x, lead + 2 * down
        else:
            y, lead = y + step_y, lead - 2 * across
        yield x, y


def connected(tiles: Tiles, cell: Cell) -> NDArray[np.bool_]:
    """The patch of equal tiles around a cell."""
    from scipy.ndimage import label

    patches, _ = label(tiles == tiles[cell[::-1]])
    patch: NDArray[np.bool_] = patches == patches[cell[::-1]]
    return patch


def overlaid(tiles: Tiles, block: Tiles, corner: Cell) -> Tiles:
    """A copy with a block on it. What reaches beyond the map is left out."""
    result = tiles.copy()
    target = result[Region.of(block, corner).cells]
    target[:] = block[max(-corner[1], 0) :, max(-corner[0], 0) :][: target.shape[0], : target.shape[1]]
    return result


def anchored_corner(tiles: Tiles, width: int, height: int, anchor: Cell) -> Cell:
    """Where a map lies in its new size. Each part of `anchor` is 0, 1 or 2: the start, middle or end of that axis."""
    return int((width - tiles.shape[1]) * anchor[0] / 2), int((height - tiles.shape[0]) * anchor[1] / 2)


def resized(tiles: Tiles, width: int, height: int, anchor: Cell = (0, 0)) -> Tiles:
    return overlaid(np.zeros((height, width), np.uint8), tiles, anchored_corner(tiles, width, height, anchor))
