"""The lab's world as something to edit, with its undo history. Map and Watch share one."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from reloclab.domains.domain import Domain
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile, Tiles
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.proposal import propose_experiment
from reloclab_app.model.lab import Lab
from reloclab_app.worlds.grid.drawing.view import Cell
from reloclab_app.worlds.grid.painting.geometry import Region, line


@dataclass(frozen=True)
class _PackedWorld:
    """A world small enough for the history to keep thousands."""

    tiles: bytes
    shape: tuple[int, ...]
    rules: Rules


def _pack(domain: Domain) -> _PackedWorld | Domain:
    if not isinstance(domain, GridWorld):
        return domain
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return _PackedWorld(packer.compress(domain.tiles.data) + packer.flush(), domain.tiles.shape, domain.rules)


def _unpack(packed: _PackedWorld | Domain) -> Domain:
    if isinstance(packed, Domain):
        return packed
    return GridWorld(np.frombuffer(zlib.decompress(packed.tiles), np.uint8).reshape(packed.shape), packed.rules)


class _Budgets:
    """The budget and tests for each size that a map has had. They follow its size until the user sets their own."""

    def __init__(self, experiment: Experiment, built_in: bool) -> None:
        self._by_size: dict[int, dict[str, object]] = {}
        world, budget = experiment.domain, _budget(experiment)
        if isinstance(world, GridWorld) and (built_in or budget == _budget(propose_experiment(world, experiment))):
            self._by_size[world.tiles.size] = budget

    def moved(self, experiment: Experiment, domain: Domain) -> Experiment:
        old, budget = experiment.domain, _budget(experiment)
        if isinstance(old, GridWorld) and isinstance(domain, GridWorld) and budget == self._by_size.get(old.tiles.size):
            if domain.tiles.size not in self._by_size:
                self._by_size[domain.tiles.size] = _budget(propose_experiment(domain, experiment))
            budget = self._by_size[domain.tiles.size]
        return experiment.changed(domain=domain, **budget)


def _budget(experiment: Experiment) -> dict[str, object]:
    return {"steps": experiment.steps, "test": experiment.test}


class _Edit(QUndoCommand):
    def __init__(self, document: "MapDocument", text: str, domain: Domain) -> None:
        super().__init__(text)
        self._document, self._before, self._after = document, document.packed, _pack(domain)

    def redo(self) -> None:
        self._document.restore(self._after)

    def undo(self) -> None:
        self._document.restore(self._before)


class MapDocument(QObject):
    """An edit under way is a draft. Only a finished one reaches the lab, as one undo step."""

    changed = Signal()
    """The domain or the draft changed."""

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.lab = lab
        self.undo_stack = QUndoStack(self)
        self._start_afresh()
        lab.opened.connect(self._start_afresh)
        lab.changed.connect(self._follow_lab)

    def _start_afresh(self) -> None:
        self.domain = self.lab.experiment.domain
        self.packed = _pack(self.domain)
        self.path: Path | None = None
        """The map file that Save writes. The lab's path may be an experiment's, which must not be overwritten."""
        self._draft: Tiles | None = None
        self._pen: Cell | None = None
        self._budgets = _Budgets(self.lab.experiment, built_in=self.lab.path is None)
        self.undo_stack.clear()
        self.changed.emit()

    def _follow_lab(self) -> None:
        if self.lab.experiment.domain is not self.domain and self.lab.experiment.domain != self.domain:
            self.edit("Change world", self.lab.experiment.domain)

    @property
    def is_grid(self) -> bool:
        return isinstance(self.domain, GridWorld)

    @property
    def world(self) -> GridWorld:
        assert isinstance(self.domain, GridWorld)
        return self.domain

    @property
    def tiles(self) -> Tiles:
        """The tiles to show: the draft's, if there is one."""
        return self.world.tiles if self._draft is None else self._draft

    @property
    def modified(self) -> bool:
        return self.is_grid and not self.undo_stack.isClean()

    def edit(self, text: str, domain: Domain) -> None:
        """Replace the domain, as one undo step."""
        if domain == self.domain:
            self.discard_draft()
        else:
            self.undo_stack.push(_Edit(self, text, domain))
            # Map looks after unsaved work, also when the edit was made in Watch.
            self.lab.build_requested.emit("map")

    def edit_tiles(self, text: str, tiles: Tiles) -> None:
        self.edit(text, GridWorld(tiles, self.world.rules))

    def edit_rules(self, rules: Rules) -> None:
        self.edit("Change rules", GridWorld(self.world.tiles, rules))

    def show_draft(self, tiles: Tiles) -> None:
        self._draft = tiles
        self.changed.emit()

    def discard_draft(self) -> None:
        if self._draft is not None:
            self._draft = self._pen = None
            self.changed.emit()

    def draw(self, cell: Cell, tile: Tile, size: int = 1) -> None:
        """Begin a stroke, or carry it on to `cell` without a gap."""
        draft = self.world.tiles.copy() if self._draft is None else self._draft
        for passed in line(self._pen or cell, cell):
            draft[Region.around(passed, size).cells] = tile.value
        self._pen = cell
        self.show_draft(draft)

    def finish_stroke(self, text: str = "Paint") -> None:
        if self._draft is not None:
            self.edit_tiles(text, self._draft)

    def undo(self) -> None:
        if self._draft is None:
            self.undo_stack.undo()
        else:
            self.discard_draft()

    def redo(self) -> None:
        self.undo_stack.redo()

    def restore(self, packed: _PackedWorld | Domain) -> None:
        self.packed, self.domain = packed, _unpack(packed)
        self._draft = self._pen = None
        self.lab.set_experiment(self._budgets.moved(self.lab.experiment, self.domain))
        self.changed.emit()


def document_of(lab: Lab) -> MapDocument:
    return lab.findChild(MapDocument) or MapDocument(lab)
