"""Asks what the symbols of another tool's map mean, and which part of its file to read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError
from reloclab.formats import DIALECTS, RULE_SETS, Draft, read_map
from reloclab.formats.source_rules import RuleSet
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.labels import label, show_text
from reloclab_app.widgets.number import NumberBox
from reloclab_app.worlds.grid.dialogs.preview_dialog import PreviewDialog
from reloclab_app.worlds.grid.dialogs.symbol_list import SymbolList
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import View
from reloclab_app.worlds.grid.painting.marks import tint
from reloclab_app.worlds.grid.situations import looks_and_patches

_OWN_CHOICE = "My own choice"


class Imported(NamedTuple):
    world: GridWorld
    draft: Draft
    """That of the layer, problem or level which was chosen."""
    rules_sentence: str


def import_world(parent: QWidget, draft: Draft, path: Path | None = None) -> Imported | None:
    """The world of a file or of pasted text, or None if the user cancels.

    The user is asked only if the symbols leave doubt, or if the file holds several problems or levels.
    """
    if not draft.questions and (path is None or max(draft.problems, len(draft.levels)) <= 1):
        return Imported(draft.world(), draft, draft.rules_sentence())
    dialog = ImportDialog(parent, draft, path)
    return dialog.imported if dialog.ask() else None


def _title(rules: RuleSet) -> str:
    return rules.title.replace("the ", "The ", 1)


class _Highlight(Layer):
    cells: NDArray[np.bool_] | None = None

    def paint(self, painter: QPainter, view: View) -> None:
        if self.cells is not None:
            tint(painter, view, self.cells, 0.55)


class ImportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, draft: Draft, path: Path | None) -> None:
        super().__init__(parent, f"Import {path.name if path else 'pasted text'}", "Import")
        self._highlight = _Highlight()
        self.preview.layers.append(self._highlight)
        self.notes, self.problem = label(role="muted"), label(role="error")
        self.column.addWidget(label("What does each symbol mean?" if draft.questions else "Which one?", "heading"))
        self.column.addWidget(self.notes)
        self.layers = Chooser({"All visible layers": None} | {f"“{name}”": name for name in draft.layers})
        self.number = NumberBox(True, 1, draft.problems)
        self.presets = Chooser({_OWN_CHOICE: {}, **draft.presets})
        if path and len(draft.layers) > 1:
            self._offer("Layer", "The tile layer to read.", self.layers)
            self.layers.activated.connect(lambda: self._reread(lambda: read_map(path, layer=self.layers.value())))
        if path and draft.problems > 1:
            self._offer("Problem", "Which of the file's starts and goals to use.", self.number)
            self.number.set_value(1)
            self.number.entered.connect(
                lambda: self._reread(lambda: read_map(path, problem=int(self.number.value() or 0)))
            )
        self.levels = Chooser({f"{number}. {title:.60}": number for number, title in enumerate(draft.levels, 1)})
        if path and len(draft.levels) > 1:
            self._offer("Level", "Which of the file's levels to open.", self.levels)
            self.levels.activated.connect(lambda: self._reread(partial(read_map, path, level=self.levels.value())))
        if draft.presets:
            self._offer("Read as", "The tools whose symbols fit this file.", self.presets)
            self.presets.activated.connect(self._apply_preset)
        others = {_title(each): name for name, each in RULE_SETS.items() if each is not draft.rule_set}
        self.rules, self.rules_sentence = Chooser({_title(draft.rule_set): None} | others), label(role="muted")
        self._rules_chosen = False
        # Pasted tiles take the rules of the map that they land in.
        if path:
            self._offer("Rules", "The rewards, slips and discount that the map gets.", self.rules)
            self.column.addWidget(self.rules_sentence)
            self.rules.activated.connect(self._choose_rules)
        self.column.addWidget(self.problem)
        self._list_slot = QVBoxLayout()
        self.column.addLayout(self._list_slot, 1)
        self.column.addWidget(label("Point at a row to see where its symbol is.", "muted"))
        self._show(draft)
        if draft.questions and len(draft.presets) == 1:
            self.presets.setCurrentIndex(1)
            self._apply_preset()

    def _offer(self, title: str, tip: str, widget: QWidget) -> None:
        widget.setProperty("wide", True)
        self.column.addWidget(row(title, tip, widget))

    def _reread(self, read: Callable[[], Draft]) -> None:
        try:
            draft = read()
        except InputError as error:
            self._readable = False
            self._show_problem(str(error))
        else:
            self.symbols.hide()
            self.symbols.deleteLater()
            self._show(draft)

    def _show(self, draft: Draft) -> None:
        self._draft, self._highlight.cells = draft, None
        height, width = draft.codes.shape
        self.notes.setText(" ".join([f"{draft.dialect}, {width:,} × {height:,}.", *draft.notes]))
        self._readable = True
        self.symbols: SymbolList = SymbolList(draft)
        self.symbols.edited.connect(self._refresh)
        self.symbols.pointed.connect(self._point_out)
        self._list_slot.addWidget(self.symbols)
        self.symbols.show()
        self._refresh()

    def _point_out(self, symbols: list[str]) -> None:
        self._highlight.cells = np.array([symbol in symbols for symbol in self._draft.symbols])[self._draft.codes]
        self.preview.update()

    def _apply_preset(self) -> None:
        for symbol, chooser in self.symbols.choosers.items():
            chooser.set_value(self.presets.value().get(symbol, chooser.value()))
        self._refresh()

    def _choose_rules(self) -> None:
        self._rules_chosen = True
        self._refresh()

    def _refresh(self) -> None:
        if not self._readable:
            return
        draft, meanings = self._draft, self.symbols.meanings
        fitting = [title for title, preset in draft.presets.items() if meanings.items() <= preset.items()]
        if self.presets.currentText() not in fitting:
            self.presets.setCurrentText(fitting[0] if fitting else _OWN_CHOICE)
        if not self._rules_chosen:
            # A map of nothing but walls and floor could be any tool's.
            telling = bool(set(meanings.values()) - {Tile.FLOOR, Tile.WALL})
            tools = (name for name, dialect in DIALECTS.items() if dialect.title == self.presets.currentText())
            self.rules.setCurrentText(_title(RULE_SETS.get(next(tools, "") if telling else "", draft.rule_set)))
        self.rules_sentence.setText(draft.rules_sentence(self.rules.value()))
        try:
            self.imported = Imported(draft.world(meanings, self.rules.value()), draft, self.rules_sentence.text())
        except InputError as error:
            self._show_problem(str(error))
        else:
            self._show_problem("")
            self.preview.set_tiles(self.imported.world.tiles, *looks_and_patches(self.imported.world))

    def _show_problem(self, text: str) -> None:
        show_text(self.problem, text)
        self.confirm.setEnabled(not text)
