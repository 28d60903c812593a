"""Making, changing and deleting a map's own kinds of tile. All timed versions of the map share them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QVBoxLayout, QWidget

from reloclab.domains.grid.editing import add_kinds, free_symbol, remove_kinds, replace_kind
from reloclab.domains.grid.kinds import Kinds, TileKind, symbols_of
from reloclab.domains.grid.ready_made import ready_made
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab_app.widgets import theme
from reloclab_app.widgets.dialogs import ask, reporting
from reloclab_app.widgets.labels import tooltip
from reloclab_app.widgets.section import Section
from reloclab_app.worlds.grid.drawing.colours import LIGHT
from reloclab_app.worlds.grid.drawing.looks import look_of
from reloclab_app.worlds.grid.drawing.map_art import tile_pixmap
from reloclab_app.worlds.grid.editor.behaviours import describe_kind
from reloclab_app.worlds.grid.editor.inspector import Inspector
from reloclab_app.worlds.grid.editor.palette import TilePalette
from reloclab_app.worlds.grid.painting.document import GridDocument


class KindsEditor(QObject):
    """The button "New tile", and the section that inspects the kind that is chosen in the palette."""

    def __init__(self, document: GridDocument, palette: TilePalette) -> None:
        super().__init__(palette)
        self._document, self._palette = document, palette
        self.menu = QMenu("New &tile", palette, toolTipsVisible=True)
        self.menu.addAction(theme.icon("plus"), "Blank tile", self._add_blank)
        self.menu.addSeparator()
        for title, kinds in ready_made().items():
            action = self.menu.addAction(tile_pixmap(look_of(kinds[0]), LIGHT), title, partial(self._add, kinds))
            action.setToolTip(tooltip("\n".join(f"{kind.label}: {describe_kind(kind, kinds)}" for kind in kinds)))
        self.button = QPushButton(theme.icon("plus"), "New tile")
        self.button.setObjectName("new_tile")
        self.button.setMenu(self.menu)
        self.inspector: Inspector | None = None
        """Built when first needed."""
        self._slot = QVBoxLayout(holder := QWidget())
        self._slot.setContentsMargins(0, 0, 0, 0)
        self.section = Section("This tile", holder)
        palette.chosen.connect(self._inspect)
        self._inspect()

    @property
    def _kind(self) -> TileKind | None:
        index = self._palette.tile - len(Tile)
        return self._document.world.kinds[index] if index >= 0 else None

    def _inspect(self) -> None:
        self.section.setHidden((kind := self._kind) is None)
        if kind is None:
            return
        if self.inspector is None:
            self.inspector = Inspector(kind)
            self.inspector.edited.connect(self._edit)
            self.inspector.delete_requested.connect(self._delete)
            self._slot.addWidget(self.inspector)
        self.inspector.show_kind(kind, self._document.world.kinds)

    def _add_blank(self) -> None:
        symbol = free_symbol("".join(world.symbols for world in self._document.versions))
        self._add((TileKind(symbol=symbol),))
        if self.inspector and (name := self.inspector.findChild(QLineEdit, "name")):
            self.section.set_expanded(True)
            name.setFocus()

    def _add(self, kinds: Kinds) -> None:
        # A second pair of teleports is another pair, whereas more mud is the same mud.
        reuse = not any(kind.sends_to and kind.sends_to in symbols_of(kinds)[len(Tile) :] for kind in kinds)
        with reporting(self._palette):
            _, numbers = add_kinds(self._document.world.kinds, kinds, reuse=reuse)
            self._document.edit_versions(
                "New tile", lambda world: world.changed(kinds=add_kinds(world.kinds, kinds, reuse=reuse)[0])
            )
            self._palette.choose(numbers[0])

    def _edit(self, edited: TileKind) -> None:
        changes = dict(set(edited) - set(self._kind or ()))

        def change(world: GridWorld, number: int) -> GridWorld:
            return replace_kind(world, number, world.kinds[number - len(Tile)].changed(**changes))

        self._in_each_version("Change tile", change)

    def _delete(self) -> None:
        if (kind := self._kind) is None:
            return
        versions, consequences = self._document.versions, []
        if count := max(np.count_nonzero(world.tiles == _number_in(world, kind)) for world in versions):
            consequences.append(f"Its {count:,} tiles become floor." if count > 1 else "Its tile becomes floor.")
        if senders := [other for other in self._document.world.kinds if other.sends_to == kind.symbol != other.symbol]:
            consequences.append(f"“{senders[0].label}” sends the agent to it.")
        question = " ".join([f"Delete “{kind.label}”?", *consequences])
        if not consequences or ask(self._palette, question, ["Delete", "Cancel"]) == "Delete":
            self._in_each_version("Delete tile", lambda world, number: remove_kinds(world, [number]))

    def _in_each_version(self, text: str, change: Callable[[GridWorld, int], GridWorld]) -> None:
        if kind := self._kind:
            with reporting(self._palette):
                self._document.edit_versions(
                    text, lambda world: world if (number := _number_in(world, kind)) < 0 else change(world, number)
                )
            self._inspect()


def _number_in(world: GridWorld, kind: TileKind) -> int:
    """−1 if that version lacks the kind."""
    names = [(other.symbol, other.name) for other in world.kinds]
    return len(Tile) + names.index((kind.symbol, kind.name)) if (kind.symbol, kind.name) in names else -1
