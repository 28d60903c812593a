"""The selected rectangle, and what can be done with its tiles."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from reloclab.domains.grid.editing import Turn, merge, turned
from reloclab.domains.grid.kinds import Kinds
from reloclab.domains.grid.tiles import Tile, Tiles
from reloclab.domains.grid.world import GridWorld
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.painting.geometry import Region, overlaid, resized


class Selection(QObject):
    """Once moved or pasted, the tiles float until they are deselected: moving on uncovers what lay beneath."""

    changed = Signal()

    def __init__(self, document: GridDocument, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.region: Region | None = None
        self._floating: tuple[Tiles, Tiles] | None = None
        """The map without the block, and the block."""
        self._editing = False
        document.changed.connect(self._drop_if_stale)

    def select(self, region: Region | None) -> None:
        self.region, self._floating = region, None
        self.changed.emit()

    def select_all(self) -> None:
        self.select(Region.of(self._document.tiles))

    def block(self) -> Tiles:
        """The selected tiles, or the whole map when nothing is selected."""
        return self._document.tiles if self.region is None else self._lifted()[1]

    def move_to(self, corner: Cell, finished: bool = True) -> None:
        self._place("Move" if finished else None, *self._lifted(), corner)

    def delete(self, text: str = "Delete") -> None:
        if self.region is not None:
            self._document.edit_tiles(text, self._lifted()[0])
            self.select(None)

    def paste(self, pasted: GridWorld, corner: Cell) -> None:
        """Put a block as near to `corner` as it fits. The map grows if it is too small."""
        tiles, (block, kinds) = self._document.tiles, merge(self._document.world.kinds, pasted)
        height, width = np.maximum(tiles.shape, block.shape).tolist()
        room = Region(0, 0, width - block.shape[1] + 1, height - block.shape[0] + 1)
        self._place("Paste", resized(tiles, width, height), block, room.nearest(corner), kinds)

    def transform(self, text: str, turn: Turn) -> None:
        """Flip or turn the selected tiles about their middle, or the whole map when nothing or all is selected."""

        def turn_whole(world: GridWorld) -> GridWorld:
            tiles, kinds = turned(world.tiles, world.kinds, turn)
            return world.changed(tiles=tiles, kinds=kinds)

        tiles, region = self._document.tiles, self.region
        if region is None or region == Region.of(tiles):
            self._document.edit_versions(text, turn_whole)
            self.select(region and Region.of(self._document.tiles))
            return
        beneath, block = self._lifted()
        block, kinds = turned(block, self._document.world.kinds, turn, beneath)
        height, width = block.shape
        # Rounding towards zero makes two turns cancel.
        corner = region.x + int((region.width - width) / 2), region.y + int((region.height - height) / 2)
        room = Region(0, 0, max(tiles.shape[1] - width + 1, 1), max(tiles.shape[0] - height + 1, 1))
        self._place(text, beneath, block, room.nearest(corner), kinds)

    def _lifted(self) -> tuple[Tiles, Tiles]:
        assert self.region is not None
        if self._floating is not None:
            return self._floating
        beneath = self._document.tiles.copy()
        beneath[self.region.cells] = Tile.FLOOR
        return beneath, self._document.tiles[self.region.cells]

    def _place(self, text: str | None, beneath: Tiles, block: Tiles, corner: Cell, kinds: Kinds | None = None) -> None:
        """Without an undo step's `text`, the result is a draft."""
        self._editing = True
        try:
            if text is None:
                self._document.show_draft(overlaid(beneath, block, corner))
            else:
                self._document.edit_tiles(text, overlaid(beneath, block, corner), kinds)
        finally:
            self._editing = False
        self.region, self._floating = Region.of(block, corner), (beneath, block)
        self.changed.emit()

    def _drop_if_stale(self) -> None:
        if not self._editing and self.region is not None:
            self.select(None)
