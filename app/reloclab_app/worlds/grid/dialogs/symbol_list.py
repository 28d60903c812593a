"""A row for each symbol of an imported map, in which to choose its tile."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from reloclab.domains.grid.tiles import Tile
from reloclab.formats import Draft
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.section import SidePanel
from reloclab_app.worlds.grid.drawing.colours import colours_for
from reloclab_app.worlds.grid.drawing.looks import BARE_LOOKS
from reloclab_app.worlds.grid.drawing.map_art import tile_pixmap

_MOST_ROWS = 200


class SymbolList(SidePanel):
    """Of very many symbols, the rarest share a row with those that have the same guess."""

    edited = Signal()
    pointed = Signal(object)
    """The symbols of the row under the mouse."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.choosers: dict[str, Chooser] = {}
        self._rows: dict[QObject, list[str]] = {}
        self._icons = [tile_pixmap(look, colours_for(self.palette())) for look in BARE_LOOKS]
        guesses, counts = draft.guesses, draft.counts
        rare = set(sorted(draft.symbols, key=counts.__getitem__)[:-_MOST_ROWS])
        groups = [[symbol] for symbol in draft.symbols if symbol not in rare]
        groups += filter(None, ([symbol for symbol in rare if guesses[symbol] == tile] for tile in Tile))
        for number, symbols in enumerate(groups):
            count = sum(counts[symbol] for symbol in symbols)
            self.column.insertWidget(number, self._row(symbols, count, guesses[symbols[0]]))

    @property
    def meanings(self) -> dict[str, Tile]:
        return {symbol: chooser.value() for symbol, chooser in self.choosers.items()}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave) and watched in self._rows:
            self.pointed.emit(self._rows[watched] if event.type() == QEvent.Type.Enter else [])
        return super().eventFilter(watched, event)

    def _row(self, symbols: list[str], count: int, guess: Tile) -> QWidget:
        chooser = Chooser({tile.label: tile for tile in Tile})
        for tile in Tile:
            chooser.setItemIcon(tile, self._icons[tile])
        chooser.set_value(guess)
        chooser.activated.connect(self.edited)
        self.choosers |= dict.fromkeys(symbols, chooser)
        symbol, swatches = symbols[0], []
        if len(symbols) > 1:
            name = f"{len(symbols):,} others"
        elif symbol.startswith("#") and QColor(symbol).isValid():
            name, swatch = symbol, QPixmap(16, 16)
            swatch.fill(symbol)
            swatches.append(QLabel(pixmap=swatch))
        else:
            name = f"“{symbol:.12}”" if symbol.strip() else "Blank"
        holder = row(f"{name} × {count:,}", f"The tile for {name}.", chooser, *swatches)
        chooser.setFixedWidth(chooser.fontMetrics().horizontalAdvance(Tile.PUNISHMENT.label) + 60)
        self._rows[holder] = symbols
        holder.installEventFilter(self)
        return holder
