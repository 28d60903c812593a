"""How the window shows grid worlds."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPalette
from PySide6.QtWidgets import QWidget

from reloclab.domains.domain import Domain
from reloclab.domains.grid.world import GridWorld
from reloclab.formats import SUFFIXES, Draft, read_map
from reloclab_app.model.lab import Lab
from reloclab_app.worlds.page import EditorPage
from reloclab_app.worlds.stage import Stage
from reloclab_app.worlds.views import Importer, Maker, NewWorld, Views


class GridViews(Views):
    def page(self, lab: Lab) -> EditorPage:
        from reloclab_app.worlds.grid.editor.page import GridPage

        return GridPage(lab)

    def stage(self, lab: Lab) -> Stage:
        from reloclab_app.worlds.grid.view.stage import GridStage

        return GridStage(lab)

    def picture(self, domain: Domain, size: QSize, palette: QPalette) -> QImage:
        from reloclab_app.worlds.grid.drawing.colours import colours_for
        from reloclab_app.worlds.grid.drawing.map_art import thumbnail

        assert isinstance(domain, GridWorld)
        return thumbnail(domain, colours_for(palette), size)

    def makers(self) -> Sequence[Maker]:
        return [Maker("&New map…", "file-plus-outline", "A blank or generated map", _new_map, "Ctrl+N")]

    def importer(self) -> Importer:
        return Importer(SUFFIXES, read_map, _imported)


def _new_map(parent: QWidget) -> NewWorld | None:
    from reloclab_app.worlds.grid.dialogs.new_dialog import NewMapDialog

    dialog = NewMapDialog(parent)
    return NewWorld(dialog.world, dialog.name) if dialog.ask() else None


def _imported(parent: QWidget, draft: Draft, path: Path) -> NewWorld | None:
    from reloclab_app.worlds.grid.dialogs.import_dialog import import_world

    if (imported := import_world(parent, draft, path)) is None:
        return None
    note = " ".join([f"Imported {path.name} ({draft.dialect}).", imported.rules_sentence, *imported.draft.notes])
    # The user's answers are work to be saved.
    return NewWorld(imported.world, path.stem, unsaved=bool(draft.questions), note=note)


VIEWS = GridViews()
