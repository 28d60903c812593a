"""Asks what the symbols of another tool's map mean."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.formats import Draft
from reloclab_app.editor.marks import tint
from reloclab_app.editor.preview_dialog import PreviewDialog
from reloclab_app.grid.layer import Layer
from reloclab_app.grid.tile_art import tile_pixmap
from reloclab_app.grid.view import View
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.section import SidePanel

_OWN_CHOICE = "My own choice"


def settle(parent: QWidget, draft: Draft, source: str) -> GridWorld | None:
    """The draft's world, asking the user only if its symbols leave doubt. None if they cancel."""
    if not draft.questions:
        return draft.world()
    dialog = ImportDialog(parent, draft, source)
    return dialog.world if dialog.ask() else None


class _SymbolLayer(Layer):
    """Tints the cells of one symbol."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.symbol: str | None = None

    def paint(self, painter: QPainter, view: View) -> None:
        if self.symbol is not None:
            tint(painter, view, self._draft.codes == self._draft.symbols.index(self.symbol))


class ImportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, draft: Draft, source: str) -> None:
        super().__init__(parent, f"Import {source}", "Import")
        self._draft, self._highlight = draft, _SymbolLayer(draft)
        self.preview.layers.append(self._highlight)
        height, width = draft.codes.shape
        self.column.addWidget(label("What does each symbol mean?", "heading"))
        self.column.addWidget(label(" ".join([f"{draft.dialect}, {width:,} × {height:,}.", *draft.notes]), "muted"))
        self.presets = Chooser({_OWN_CHOICE: {}, **draft.presets})
        self.presets.setProperty("wide", True)
        self.presets.activated.connect(self._apply_preset)
        self.column.addWidget(presets := row("Read as", "The tools whose symbols fit this file.", self.presets))
        presets.setVisible(bool(draft.presets))
        self.meanings: dict[str, Chooser] = {}
        self._rows: dict[QObject, str] = {}
        self.column.addWidget(SidePanel(*map(self._symbol_row, draft.symbols)), 1)
        self.column.addWidget(label("Point at a row to see where its symbol is.", "muted"))
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self._highlight.symbol = self._rows[watched] if event.type() == QEvent.Type.Enter else None
            self.preview.update()
        return False

    def _symbol_row(self, symbol: str) -> QWidget:
        chooser = self.meanings[symbol] = Chooser({tile.label: tile for tile in Tile})
        for tile in Tile:
            chooser.setItemIcon(tile, tile_pixmap(tile, self.preview.view.colours))
        chooser.set_value(self._draft.guesses[symbol])
        chooser.activated.connect(self._refresh)
        swatches = []
        if len(symbol) == len("#rrggbb") and symbol[0] == "#" and QColor(symbol).isValid():
            swatch = QPixmap(16, 16)
            swatch.fill(symbol)
            swatches.append(QLabel(pixmap=swatch))
        name = f"“{symbol:.12}”" if symbol.strip() else "Blank"
        holder = row(f"{name} × {self._draft.counts[symbol]:,}", f"What {name} means.", chooser, *swatches)
        chooser.setFixedWidth(chooser.fontMetrics().horizontalAdvance(Tile.PUNISHMENT.label) + 60)
        self._rows[holder] = symbol
        holder.installEventFilter(self)
        return holder

    def _apply_preset(self) -> None:
        for symbol, chooser in self.meanings.items():
            chooser.set_value(self.presets.value().get(symbol, chooser.value()))
        self._refresh()

    def _refresh(self) -> None:
        meanings = {symbol: chooser.value() for symbol, chooser in self.meanings.items()}
        self.world = self._draft.world(meanings)
        self.preview.set_tiles(self.world.tiles)
        fitting = [title for title, preset in self._draft.presets.items() if meanings.items() <= preset.items()]
        if self.presets.currentText() not in fitting:
            self.presets.setCurrentText(fitting[0] if fitting else _OWN_CHOICE)
