"""The one owner of the open experiment: its undo history, its notes and what is unsaved."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Change, Condition
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.watching.lessons import Lesson
from reloclab.experiments.watching.savedrun import SavedRun
from reloclab.version import __version__
from reloclab_app.model import edits
from reloclab_app.model.history import PackedExperiment, Step
from reloclab_resources import built_in, describe

Piece = Literal["world", "settings", "notes", "run"]
FileSort = Literal["world", "experiment", "run", "lesson"]
_HELD_BY: dict[FileSort, tuple[Piece, ...]] = {
    "world": ("world",),
    "experiment": ("world", "settings"),
    "run": ("run",),
    "lesson": ("world", "settings", "notes", "run"),
}
_stamps = count(1)


class _Moment(NamedTuple):
    """A place in the history. A piece has the same stamp wherever it is the same."""

    packed: PackedExperiment
    stamps: dict[Piece, int]


class Lab(QObject):
    """The workspaces share one. It also carries their requests to the window."""

    changed = Signal()
    """The experiment was edited or replaced, or another version of its world is on show."""
    opened = Signal()
    """Another experiment took its place. `changed` follows, and then `view_requested`."""
    view_requested = Signal()
    renamed = Signal()
    notes_changed = Signal()
    unsaved_changed = Signal()
    show_requested = Signal(str)
    replay_requested = Signal(object, int, str)
    status_requested = Signal(str)
    open_requested = Signal(object)

    def __init__(self, experiment: Experiment, name: str) -> None:
        super().__init__()
        self.history = QUndoStack(self)
        self.guards: list[Callable[[], bool]] = []
        """Each is asked before the experiment is replaced, and may refuse."""
        self.save: Callable[[], bool] = lambda: False
        """File > Save, which the window supplies. False if nothing was saved."""
        self.redrawing = False
        """While Map is shown, editing a ready-made map makes it the user's own, for which the lab picks again."""
        self._start(Lesson(experiment), name, None, (), None)

    # Opening

    def open(
        self,
        lesson: Lesson,
        name: str,
        path: Path | None = None,
        unsaved: Sequence[Piece] = (),
        results_folder: Path | None = None,
    ) -> bool:
        """False if the user chose to keep unsaved work."""
        if not all(guard() for guard in self.guards):
            return False
        self._start(lesson, name, path, unsaved, results_folder)
        for signal in (self.opened, self.changed, self.notes_changed, self.unsaved_changed, self.view_requested):
            signal.emit()
        return True

    def open_experiment(
        self, experiment: Experiment, name: str, path: Path | None = None, unsaved: bool = False
    ) -> bool:
        return self.open(Lesson(experiment), name, path, ["world"] if unsaved else [])

    def _start(
        self, lesson: Lesson, name: str, path: Path | None, unsaved: Sequence[Piece], results_folder: Path | None
    ) -> None:
        self.experiment, self.notes, self.lesson_title = lesson.experiment, lesson.notes, lesson.title
        self.name, self.path = name, path
        """The file that it came from, or was last saved to."""
        self.version = 0
        """Which timed version of the world is being edited. 0 is the one that runs start in."""
        self.view = dict(lesson.view)
        """How the workspaces were set up when it was saved."""
        self.saved_run: SavedRun | None = lesson.run
        """The run that came with it, until Watch takes that up."""
        self.results_folder = results_folder
        """The study of this experiment that is on show."""
        self._moment = _Moment(PackedExperiment(self.experiment), {"world": 0, "settings": 0})
        self._run_stamp: object = next(_stamps) if "run" in unsaved else None
        self._saved = self._pieces | dict.fromkeys(unsaved, -1)
        self._last_saved = None if unsaved else self._moment.packed
        self.history.clear()

    @property
    def title(self) -> str:
        """Its name in plain words."""
        if self.path is None and not self.lesson_title and self.name in built_in("experiments"):
            return describe("experiments", self.name).title
        return self.name if self.path else self.lesson_title or self.name

    @property
    def ready_made(self) -> bool:
        """Whether its settings are those of a built-in world or lesson, and not the user's."""
        untouched = self._moment.stamps["settings"] == 0
        return untouched and self.path is None and (bool(self.lesson_title) or self.name in built_in("experiments"))

    def rename(self, name: str, path: Path | None) -> None:
        self.name, self.path = name, path
        self.renamed.emit()

    def keep_results(self, folder: Path | None) -> None:
        """The study that is saved with the lesson, and that the next launch comes back to."""
        if folder != self.results_folder:
            self.results_folder = folder
            self.unsaved_changed.emit()

    # The world and its timed versions

    @property
    def versions(self) -> list[Domain]:
        return [self.experiment.domain, *(change.domain for change in self.experiment.changes)]

    @property
    def starts(self) -> list[int]:
        """The step from which each version holds."""
        return [0, *(change.at for change in self.experiment.changes)]

    @property
    def world(self) -> Domain:
        """The version that is being edited."""
        return self.versions[self.version]

    def show_version(self, version: int) -> None:
        if version != self.version and 0 <= version < len(self.versions):
            self.version = version
            self.changed.emit()

    def edit_world(self, text: str, world: Domain) -> None:
        """Replace the version that is being edited, as one undo step."""
        self._set_versions(text, self._timeline | {self.starts[self.version]: world}, self.starts[self.version])

    def edit_worlds(self, text: str, change: Callable[[Domain], Domain]) -> None:
        """Change every version alike, as one undo step."""
        self._set_versions(text, {at: change(world) for at, world in self._timeline.items()}, self.starts[self.version])

    def add_version(self, at: int) -> None:
        """It begins as a copy of the version that would be in force at that step."""
        self._check_free(at)
        in_force = self._timeline[max(start for start in self.starts if start < at)]
        self._set_versions("Add a timed change", self._timeline | {at: in_force}, at)

    def move_version(self, at: int) -> None:
        if self.version and at != (was := self.starts[self.version]):
            self._check_free(at)
            moved = {at if start == was else start: world for start, world in self._timeline.items()}
            self._set_versions("Move a timed change", moved, at)

    def remove_version(self) -> None:
        gone = self.starts[self.version]
        left = {at: world for at, world in self._timeline.items() if at != gone or not at}
        self._set_versions("Remove a timed change", left, self.starts[max(self.version - 1, 0)])

    @property
    def _timeline(self) -> dict[int, Domain]:
        return dict(zip(self.starts, self.versions, strict=True))

    @property
    def _was_tuned_for_its_map(self) -> bool:
        """The settings of a lesson, of the paper or of a textbook's example are part of what they show."""
        experiment = self.experiment
        is_example = self.lesson_title or self.name.startswith("paper-") or experiment.episodes or experiment.changes
        return self.ready_made and not is_example and experiment.domain.has_goal and "alpha" not in experiment.picked

    def _check_free(self, at: int) -> None:
        if at < 1:
            raise InputError("A change comes at step 1 or later.")
        if at in self.starts:
            raise InputError(f"The world already changes at step {at:,}.")

    def _set_versions(self, text: str, timeline: dict[int, Domain], shown: int) -> None:
        before, starts = self.experiment, sorted(timeline)
        changes = tuple(Change(at, timeline[at]) for at in starts[1:])
        # A map's own file does not hold its later versions, so they count as settings.
        pieces: list[Piece] = ["settings"] if changes != tuple(before.changes) else []
        if timeline[0] != before.domain:
            pieces.append("world")
            if self.redrawing and self._was_tuned_for_its_map:
                before = before.as_picked()
                self.say("The map is now your own, so the lab picks α, ε and the budget for it.")
        if pieces:
            self._push(text, before.changed(domain=timeline[0], changes=changes), pieces, starts.index(shown))

    # Settings and notes

    def edit(self, text: str, experiment: Experiment, worth_saving: bool = True) -> None:
        """Replace the experiment, as one undo step. Nobody is asked to save a choice that one click makes again."""
        if experiment != self.experiment:
            pieces: list[Piece] = ["settings"] if worth_saving else []
            pieces += ["world"] if experiment.domain != self.experiment.domain else []
            self._push(text, experiment, pieces, min(self.version, len(experiment.changes)))

    def checked(self, **changes: object) -> Experiment:
        return edits.checked(self.experiment, changes)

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

    def _push(self, text: str, experiment: Experiment, pieces: Sequence[Piece], version: int) -> None:
        stamps = self._moment.stamps | {piece: next(_stamps) for piece in pieces}
        after = _Moment(PackedExperiment(experiment, self._moment.packed), stamps)
        backwards = partial(self._go_to, self._moment, self.version)
        self._moment, self.experiment = after, experiment
        self.history.push(Step(text, partial(self._go_to, after, version), backwards))

    def _go_to(self, moment: _Moment, version: int) -> None:
        if moment is not self._moment:
            self._moment, self.experiment = moment, moment.packed.unpack()
        self.version = version
        self.changed.emit()
        self.unsaved_changed.emit()

    # What is unsaved

    @property
    def unsaved(self) -> list[Piece]:
        return [piece for piece, state in self._pieces.items() if state not in (None, self._saved[piece])]

    def follow_run(self, stamp: object, saved: bool = False) -> None:
        """Watch tells how far a run has come that no seed can bring back, or None if it has no such run."""
        before, self._run_stamp = self.unsaved, stamp
        if saved:
            self._saved["run"] = stamp
        if self.unsaved != before:
            self.unsaved_changed.emit()

    def mark_saved(self, sort: FileSort) -> None:
        """What a file of this sort holds is now safe."""
        self._saved |= {piece: self._pieces[piece] for piece in _HELD_BY[sort]}
        if sort != "run":
            self._last_saved = self._moment.packed
        self.unsaved_changed.emit()

    def last_saved(self) -> Lesson | None:
        """What is left if the unsaved changes are discarded."""
        kept, notes = self._last_saved, self._saved["notes"]
        return Lesson(kept.unpack(), self.lesson_title, notes if isinstance(notes, str) else "") if kept else None

    @property
    def _pieces(self) -> dict[Piece, object]:
        return {**self._moment.stamps, "notes": self.notes, "run": self._run_stamp}

    # Requests to the window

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
