"""The undo history's steps, and experiments packed small enough for it to keep thousands."""

import io
import pickle
import weakref
import zlib
from collections.abc import Callable

from PySide6.QtGui import QUndoCommand

from reloclab.domains.domain import Domain
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.watching.packing import deflate, packed


class Step(QUndoCommand):
    def __init__(self, text: str, forwards: Callable[[], None], backwards: Callable[[], None]) -> None:
        super().__init__(text)
        self._forwards, self._backwards = forwards, backwards

    def redo(self) -> None:
        self._forwards()

    def undo(self) -> None:
        self._backwards()


class _PackedWorld:
    """While the world itself is in use, unpacking gives that very object, with the tables that it has worked out."""

    def __init__(self, world: Domain) -> None:
        self.live = weakref.ref(world)
        self._copy = packed(world)

    def unpack(self) -> Domain:
        world: Domain | None = self.live()
        if world is None:
            world = self._copy()
            self.live = weakref.ref(world)
        return world


class PackedExperiment:
    """It shares the worlds that have not changed with an `earlier` one. Its pickles never leave this process."""

    def __init__(self, experiment: Experiment, earlier: "PackedExperiment | None" = None) -> None:
        worlds: list[_PackedWorld] = []
        known = earlier._worlds if earlier else []

        class Packer(pickle.Pickler):
            def persistent_id(self, item: object) -> int | None:
                if not isinstance(item, Domain):
                    return None
                worlds.append(
                    next((each for each in worlds + known if each.live() is item), None) or _PackedWorld(item)
                )
                return len(worlds) - 1

        Packer(settings := io.BytesIO()).dump(experiment)
        self._worlds: list[_PackedWorld] = worlds
        self._settings = deflate(settings.getvalue())

    def unpack(self) -> Experiment:
        worlds = self._worlds

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, number: int) -> Domain:
                return worlds[number].unpack()

        experiment: Experiment = Unpacker(io.BytesIO(zlib.decompress(self._settings))).load()
        return experiment
