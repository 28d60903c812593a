"""A row for each symbol of an imported map, in which to choose its tile."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from reloclab.domains.grid.kinds import TileKind
from reloclab.domains.grid.tiles import Tile
from reloclab.formats import Draft, Meaning
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.section import SidePanel
from reloclab_app.worlds.grid.drawing.colours import colours_for
from reloclab_app.worlds.grid.drawing.looks import BARE_LOOKS, look_of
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
        alike: dict[Meaning, list[str]] = {}
        for symbol in sorted(rare):
            alike.setdefault(guesses[symbol], []).append(symbol)
        groups += alike.values()
        for number, symbols in enumerate(groups):
            count = sum(counts[symbol] for symbol in symbols)
            offers = [each.get(symbols[0]) for each in (guesses, *draft.presets.values())]
            kinds = [kind for kind in dict.fromkeys(offers) if isinstance(kind, TileKind)]
            self.column.insertWidget(number, self._row(symbols, count, guesses[symbols[0]], kinds))

    @property
    def meanings(self) -> dict[str, Meaning]:
        return {symbol: chooser.value() for symbol, chooser in self.choosers.items()}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave) and watched in self._rows:
            self.pointed.emit(self._rows[watched] if event.type() == QEvent.Type.Enter else [])
        return super().eventFilter(watched, event)

    def _row(self, symbols: list[str], count: int, guess: Meaning, kinds: list[TileKind]) -> QWidget:
        options: dict[str, Meaning] = {tile.label: tile for tile in Tile}
        for kind in kinds:
            options[f"{kind.label} ({kind.symbol})" if kind.label in options else kind.label] = kind
        chooser = Chooser(options)
        icons = [*self._icons, *(tile_pixmap(look_of(kind), colours_for(self.palette())) for kind in kinds)]
        for index, icon in enumerate(icons):
            chooser.setItemIcon(index, icon)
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
