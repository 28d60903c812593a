"""The one owner of the open experiment: its undo history, its notes and what is unsaved."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.sweeps import sweepable
from reloclab.version import __version__
from reloclab_app.model.history import PackedExperiment

Piece = Literal["world", "settings", "notes"]
_HELD_BY: dict[str, tuple[Piece, ...]] = {
    "world": ("world",),
    "experiment": ("world", "settings"),
    "lesson": ("world", "settings", "notes"),
}
_stamps = count(1)


class _Moment(NamedTuple):
    """A place in the history. A piece has the same stamp wherever it is the same."""

    packed: PackedExperiment
    stamps: dict[Piece, int]


class _Edit(QUndoCommand):
    def __init__(self, text: str, go: Callable[[_Moment, int], None], before: _Moment, after: _Moment, version: int):
        super().__init__(text)
        self._go, self._before, self._after, self._version = go, before, after, version

    def redo(self) -> None:
        self._go(self._after, self._version)

    def undo(self) -> None:
        self._go(self._before, self._version)


class Lab(QObject):
    """The workspaces share one. It also carries their requests to the window."""

    changed = Signal()
    """The experiment was edited or replaced, or another version of its world is on show."""
    opened = Signal()
    """Another experiment took its place. `changed` follows."""
    renamed = Signal()
    notes_changed = Signal()
    unsaved_changed = Signal()
    show_requested = Signal(str)
    build_requested = Signal(str)
    replay_requested = Signal(object, int, str)
    status_requested = Signal(str)
    open_requested = Signal(object)
    presenting_requested = Signal(bool)

    def __init__(self, experiment: Experiment, name: str) -> None:
        super().__init__()
        self.history = QUndoStack(self)
        self.guards: list[Callable[[], bool]] = []
        """Each is asked before the experiment is replaced, and may refuse."""
        self._start(experiment, name, None, "", False)

    def _start(self, experiment: Experiment, name: str, path: Path | None, notes: str, unsaved: bool) -> None:
        self.experiment, self.name, self.notes = experiment, name, notes
        self.path = path
        """The file that it came from, or was last saved to."""
        self.version = 0
        """Which timed version of the world is being edited. 0 is the one that runs start in."""
        self._moment = _Moment(PackedExperiment(experiment), {"world": 0, "settings": 0})
        self._saved: dict[Piece, object] = {"world": -1 if unsaved else 0, "settings": 0, "notes": notes}
        self.history.clear()

    def open_experiment(
        self, experiment: Experiment, name: str, path: Path | None = None, notes: str = "", unsaved: bool = False
    ) -> bool:
        """False if the user chose to keep unsaved work."""
        if not all(guard() for guard in self.guards):
            return False
        self._start(experiment, name, path, notes, unsaved)
        for signal in (self.opened, self.changed, self.notes_changed, self.unsaved_changed):
            signal.emit()
        return True

    @property
    def world(self) -> Domain:
        """The version of the world that is being edited."""
        return self.experiment.domain

    def edit_world(self, text: str, world: Domain) -> None:
        if world != self.world:
            self._push(text, self.experiment.changed(domain=world), "world")

    def edit(self, text: str, experiment: Experiment) -> None:
        """Replace the settings, as one undo step."""
        if experiment != self.experiment:
            self._push(text, experiment, "settings")

    def set_experiment(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._moment = self._moment._replace(packed=PackedExperiment(experiment, self._moment.packed))
        self.changed.emit()

    def checked(self, **changes: object) -> Experiment:
        """Refuses a change that stops the experiment from running, unless it cannot run anyway."""
        experiment = self.experiment.changed(**changes)
        if "sweep" not in changes and experiment.sweep:
            experiment = _without_idle_sweeps(experiment)
        try:
            experiment.arms()
        except InputError:
            if _can_run(self.experiment):
                raise
        return experiment

    def change(self, text: str, /, **changes: object) -> None:
        experiment = self.checked(**changes)
        if "sweep" not in changes and (dropped := self.experiment.sweep.keys() - experiment.sweep.keys()):
            self.say(f"No method has {', '.join(sorted(dropped))} any more, so that is no longer swept")
        self.edit(text, experiment)

    def set_notes(self, notes: str) -> None:
        """Their editor has an undo history of its own."""
        if notes != self.notes:
            self.notes = notes
            self.notes_changed.emit()
            self.unsaved_changed.emit()

    @property
    def unsaved(self) -> list[Piece]:
        return [piece for piece, state in self._pieces.items() if state != self._saved[piece]]

    def mark_saved(self, held_by: Literal["world", "experiment", "lesson"]) -> None:
        """What a file of this sort holds is now safe."""
        self._saved |= {piece: self._pieces[piece] for piece in _HELD_BY[held_by]}
        self.unsaved_changed.emit()

    def rename(self, name: str, path: Path | None) -> None:
        self.name, self.path = name, path
        self.renamed.emit()

    def show(self, workspace: str) -> None:
        self.show_requested.emit(workspace)

    def replay(self, condition: Condition, run: int, release: str = __version__) -> None:
        """Watch one run of a study, which that release computed."""
        self.show("watch")
        self.replay_requested.emit(condition, run, release)

    def say(self, text: str) -> None:
        """Show a passing message in the status bar."""
        self.status_requested.emit(text)

    def open_path(self, path: Path) -> None:
        """Open a file or folder of any sort."""
        self.open_requested.emit(path)

    @property
    def _pieces(self) -> dict[Piece, object]:
        return {**self._moment.stamps, "notes": self.notes}

    def _push(self, text: str, experiment: Experiment, piece: Piece) -> None:
        after = _Moment(PackedExperiment(experiment, self._moment.packed), self._moment.stamps | {piece: next(_stamps)})
        before, self._moment, self.experiment = self._moment, after, experiment
        self.history.push(_Edit(text, self._go_to, before, after, self.version))

    def _go_to(self, moment: _Moment, version: int) -> None:
        if moment is not self._moment:
            self._moment, self.experiment = moment, moment.packed.unpack()
        self.version = version
        self.changed.emit()
        self.unsaved_changed.emit()


def _can_run(experiment: Experiment) -> bool:
    with suppress(InputError):
        return bool(experiment.arms())
    return False


def _without_idle_sweeps(experiment: Experiment) -> Experiment:
    """Where kinds are swept, they may bring settings that no method has yet, so all are kept."""
    with suppress(InputError):
        known = sweepable(experiment)
        if not known.keys() & experiment.sweep.keys() & {"when", "where", "learner"}:
            return experiment.changed(sweep={name: each for name, each in experiment.sweep.items() if name in known})
    return experiment
