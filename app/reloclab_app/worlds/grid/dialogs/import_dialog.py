"""Asks what the symbols of another tool's map mean, and which part of its file to read."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError
from reloclab.formats import Draft, read_map
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.number import NumberBox
from reloclab_app.worlds.grid.dialogs.preview_dialog import PreviewDialog
from reloclab_app.worlds.grid.dialogs.symbol_list import SymbolList
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import View
from reloclab_app.worlds.grid.painting.marks import tint

_OWN_CHOICE = "My own choice"


def settle(parent: QWidget, draft: Draft, path: Path | None = None) -> GridWorld | None:
    """The world of a file or of pasted text, or None if the user cancels.

    The user is asked only if the symbols leave doubt, or if the file holds several problems.
    """
    if not draft.questions and draft.problems <= 1:
        return draft.world()
    dialog = ImportDialog(parent, draft, path)
    return dialog.world if dialog.ask() else None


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
        self.column.addWidget(label("What does each symbol mean?", "heading"))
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
        if draft.presets:
            self._offer("Read as", "The tools whose symbols fit this file.", self.presets)
            self.presets.activated.connect(self._apply_preset)
        self.column.addWidget(self.problem)
        self._list_slot = QVBoxLayout()
        self.column.addLayout(self._list_slot, 1)
        self.column.addWidget(label("Point at a row to see where its symbol is.", "muted"))
        self._show(draft)

    def _offer(self, title: str, tip: str, widget: QWidget) -> None:
        widget.setProperty("wide", True)
        self.column.addWidget(row(title, tip, widget))

    def _reread(self, read: Callable[[], Draft]) -> None:
        try:
            draft = read()
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
            self.confirm.setEnabled(False)
        else:
            self.symbols.hide()
            self.symbols.deleteLater()
            self._show(draft)

    def _show(self, draft: Draft) -> None:
        self._draft, self._highlight.cells = draft, None
        height, width = draft.codes.shape
        self.notes.setText(" ".join([f"{draft.dialect}, {width:,} × {height:,}.", *draft.notes]))
        self.problem.hide()
        self.confirm.setEnabled(True)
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

    def _refresh(self) -> None:
        meanings = self.symbols.meanings
        self.world = self._draft.world(meanings)
        self.preview.set_tiles(self.world.tiles)
        fitting = [title for title, preset in self._draft.presets.items() if meanings.items() <= preset.items()]
        if self.presets.currentText() not in fitting:
            self.presets.setCurrentText(fitting[0] if fitting else _OWN_CHOICE)
