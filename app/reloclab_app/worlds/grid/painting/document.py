"""The lab's map as something to paint on."""

from collections.abc import Callable
from itertools import count
from typing import cast

import numpy as np
from PySide6.QtCore import QObject, Signal

from reloclab.domains.grid.editing import add_kinds
from reloclab.domains.grid.kinds import Kinds
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tiles
from reloclab.domains.grid.world import GridWorld
from reloclab_app.model.lab import Lab
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.painting.geometry import Region, line, resized


class GridDocument(QObject):
    """An edit under way is a draft. Only a finished one reaches the lab, as one undo step."""

    changed = Signal()
    """The world or the draft changed."""

    def __init__(self, lab: Lab, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.lab = lab
        self.world = GridWorld(np.zeros((1, 1), np.uint8))
        """The lab's world, or the last grid while that is of another kind."""
        self._draft: Tiles | None = None
        self._pen: Cell | None = None
        lab.changed.connect(self._follow_lab)
        self._follow_lab()

    @property
    def tiles(self) -> Tiles:
        """The tiles to show: the draft's, if there is one."""
        return self.world.tiles if self._draft is None else self._draft

    @property
    def has_draft(self) -> bool:
        return self._draft is not None

    @property
    def versions(self) -> list[GridWorld]:
        """The map at the start, and after each timed change."""
        return [world for world in self.lab.versions if isinstance(world, GridWorld)]

    def edit_tiles(self, text: str, tiles: Tiles, kinds: Kinds | None = None) -> None:
        """If the map grows or gains kinds, so do its other versions."""
        edited = GridWorld(tiles, self.world.rules, self.world.kinds if kinds is None else kinds)
        gained, numbers = edited.kinds[len(self.world.kinds) :], count()

        def change(world: GridWorld) -> GridWorld:
            if next(numbers) == self.lab.version:
                return edited
            grown = resized(world.tiles, edited.width, edited.height)
            return world.changed(tiles=grown, kinds=add_kinds(world.kinds, gained)[0])

        if gained or tiles.shape != self.world.tiles.shape:
            self.edit_versions(text, change)
        else:
            self.lab.edit_world(text, edited)
        self.discard_draft()

    def edit_rules(self, rules: Rules) -> None:
        self.lab.edit_world("Change rules", self.world.changed(rules=rules))

    def edit_versions(self, text: str, change: Callable[[GridWorld], GridWorld]) -> None:
        self.lab.edit_worlds(text, lambda world: change(cast(GridWorld, world)))

    def show_draft(self, tiles: Tiles) -> None:
        self._draft = tiles
        self.changed.emit()

    def discard_draft(self) -> bool:
        """Whether there was one."""
        if self._draft is None:
            return False
        self._draft = self._pen = None
        self.changed.emit()
        return True

    def draw(self, cell: Cell, tile: int, size: int = 1) -> None:
        """Begin a stroke, or carry it on to `cell` without a gap."""
        draft, code = self.world.tiles.copy() if self._draft is None else self._draft, int(tile)
        for passed in line(self._pen or cell, cell):
            draft[Region.around(passed, size).cells] = code
        self._pen = cell
        self.show_draft(draft)

    def finish_stroke(self, text: str = "Paint") -> None:
        if self._draft is not None:
            self.edit_tiles(text, self._draft)

    def _follow_lab(self) -> None:
        if isinstance(world := self.lab.world, GridWorld) and world is not self.world:
            self.world, self._draft, self._pen = world, None, None
            self.changed.emit()
