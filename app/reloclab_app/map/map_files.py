"""Making, opening and saving maps, and never losing one that is unsaved."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from reloclab.domains.grid.mapfile import load_map, save_map
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.proposal import propose_experiment
from reloclab.formats import SUFFIXES, Draft, read_map
from reloclab_app.model import recovery
from reloclab_app.model.document import MapDocument
from reloclab_app.services import preferences
from reloclab_app.widgets.dialogs import ask, choose_file, choose_save, reporting
from reloclab_app.widgets.focus import finish_typing
from reloclab_app.widgets.workspace import Workspace
from reloclab_app.worlds.grid.dialogs.import_dialog import settle
from reloclab_app.worlds.grid.dialogs.new_dialog import NewMapDialog

_BACKUP_PAUSE_MS = 1500
_LARGE_FILE_BYTES = 100_000
_FIRST_GRID = "room-25"


class MapFiles(QObject):
    def __init__(self, workspace: Workspace, document: MapDocument) -> None:
        super().__init__(workspace)
        self._workspace, self._document, self._lab = workspace, document, workspace.lab
        self._last_grid: tuple[Experiment, str, Path | None, Path | None, bool] | None = None
        self._backup = recovery.Backup()
        self._timer = QTimer(self, singleShot=True, interval=_BACKUP_PAUSE_MS)
        self._timer.timeout.connect(self._back_up_in_background)
        document.undo_stack.indexChanged.connect(self._plan_backup)
        document.undo_stack.cleanChanged.connect(self._plan_backup)
        self._plan_backup()

    def new(self) -> None:
        dialog = NewMapDialog(self._workspace)
        if dialog.ask():
            self._adopt(GridWorld(dialog.preview.tiles), dialog.name)

    def choose_import(self) -> None:
        filters = f"Maps ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
        if path := choose_file(self._workspace, "Import a map", filters):
            with reporting(self._workspace):
                self.open(path)

    def open(self, path: Path) -> None:
        read = partial(load_map if path.suffix.lower() == ".toml" else read_map, path)
        self._workspace.tasks.cancel("open")
        if path.is_file() and path.stat().st_size > _LARGE_FILE_BYTES:
            self._lab.say(f"Opening {path.name}…")
            self._workspace.tasks.start(lambda _: read(), partial(self._finish_opening, path), key="open")
        else:
            self._finish_opening(path, read())

    def _finish_opening(self, path: Path, content: GridWorld | Draft) -> None:
        self._lab.say("")
        if isinstance(content, GridWorld):
            if self._adopt(content, path.stem, path):
                self._document.path = path
        elif (world := settle(self._workspace, content, path)) and self._adopt(world, path.stem):
            if content.questions:
                # The user's answers are work to be saved.
                self._document.undo_stack.resetClean()
            else:
                self._lab.say(" ".join([f"Imported {path.name} ({content.dialect}).", *content.notes]))

    def _adopt(self, world: GridWorld, name: str, path: Path | None = None) -> bool:
        like = self._lab.experiment if self._document.is_grid else None
        return self._lab.open_experiment(propose_experiment(world, like), name, path)

    def back_to_grid(self) -> None:
        experiment, name, path, map_path, modified = self._last_grid or (
            (load_experiment(_FIRST_GRID), _FIRST_GRID, None, None, False)
        )
        if self._lab.open_experiment(experiment, name, path):
            self._document.path = map_path
            if modified:
                self._document.undo_stack.resetClean()

    def save(self) -> bool:
        return self._write(self._document.path) if self._document.path else self.save_as()

    def save_as(self) -> bool:
        path = choose_save(self._workspace, "Save map", f"{self._lab.name}.toml", "Maps (*.toml)")
        if path and path.suffix.lower() != ".toml":
            # Under another suffix it would be opened as another tool's map.
            path = path.with_name(f"{path.name}.toml")
            if path.exists() and ask(self._workspace, f"Replace {path.name}?", ["Replace", "Cancel"]) == "Cancel":
                return False
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        finish_typing()
        with reporting(self._workspace):
            save_map(self._document.world, path)
            self._document.path = path
            self._document.undo_stack.setClean()
            self._lab.rename(path.stem, path)
            preferences.add_recent(path)
            self._lab.say(f"Saved {path}")
            return True
        return False

    def can_let_go(self) -> bool:
        """Offer to save unsaved changes. False if the user wants to stay."""
        document, lab = self._document, self._lab
        finish_typing()
        if document.modified:
            answer = ask(self._workspace, f"Save the changes to the map “{lab.name}”?", ["Save", "Discard", "Cancel"])
            if answer == "Cancel" or (answer == "Save" and not self.save()):
                return False
        if document.is_grid:
            self._last_grid = lab.experiment, lab.name, lab.path, document.path, document.modified
        return True

    def offer_recovery(self) -> None:
        for copy in recovery.abandoned():
            name = recovery.name_of(copy)
            question = f"Relocation Lab stopped while the map “{name}” had unsaved changes. Recover them?"
            answer = ask(self._workspace, question, ["Recover", "Discard", "Later"])
            if answer == "Discard":
                recovery.discard(copy)
            elif answer == "Recover":
                with reporting(self._workspace):
                    if self._adopt(load_map(copy), name):
                        self._document.undo_stack.resetClean()
                        self.back_up()
                        recovery.discard(copy)
                return

    def back_up(self) -> None:
        if self._document.modified:
            self._backup.write(self._document.world, self._lab.name)

    def shut_down(self) -> None:
        self._drop_backup()

    def _plan_backup(self) -> None:
        if not self._document.modified:
            self._drop_backup()
        elif not self._timer.isActive():
            self._timer.start()

    def _drop_backup(self) -> None:
        self._timer.stop()
        self._workspace.tasks.cancel("backup")
        self._backup.clear()

    def _back_up_in_background(self) -> None:
        world, name = self._document.world, self._lab.name
        self._workspace.tasks.start(
            lambda task: self._backup.write(world, name, task.stop),
            failed=lambda error: self._lab.say(f"No recovery copy of the map could be kept: {error}"),
            key="backup",
        )
