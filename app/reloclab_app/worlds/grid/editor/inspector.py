"""The form for one kind of tile: its looks, and a card for each behaviour that it has."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QPushButton, QToolButton, QVBoxLayout, QWidget

from reloclab.domains.grid.kinds import Kinds, TileKind, check_kinds, symbols_of
from reloclab.domains.grid.tiles import MAX_SIDE
from reloclab.settings import Settings, describe, setting
from reloclab_app.widgets import theme
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.forms import Form, SettingsForm, row
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.layouts import side_by_side
from reloclab_app.widgets.small import one_line
from reloclab_app.worlds.grid.drawing.colours import colours_for
from reloclab_app.worlds.grid.drawing.looks import look_of
from reloclab_app.worlds.grid.drawing.map_art import tile_pixmap
from reloclab_app.worlds.grid.editor.behaviours import BEHAVIOURS, Behaviour, destinations
from reloclab_app.worlds.grid.editor.look_buttons import colour_button, icon_button, swatch


class _Push(Settings):
    right: int = setting(0, "Tiles to the right", "Negative for the left.", ge=-MAX_SIDE, le=MAX_SIDE)
    up: int = setting(0, "Tiles up", "Negative for down.", ge=-MAX_SIDE, le=MAX_SIDE)


class Inspector(Form[TileKind]):
    delete_requested = Signal()

    def __init__(self, kind: TileKind) -> None:
        super().__init__(kind)
        self.setObjectName("inspector")
        self._kinds: Kinds = (kind,)
        self._forms: list[SettingsForm[TileKind]] = []
        self._picture = QLabel(scaledContents=True)
        self._picture.setFixedSize(36, 36)
        self._colour = colour_button(lambda: look_of(self.value).colour, lambda colour: self._change(colour=colour))
        self._icon = icon_button(lambda icon: self._change(icon=icon))
        self._icon.setIcon(theme.icon("shape-outline"))
        self.destination = Chooser({})
        self.destination.setObjectName("sends_to")
        self.destination.activated.connect(lambda: self._change(sends_to=self.destination.value()))
        self._push = SettingsForm(_Push())
        self._push.edited.connect(lambda push: self._change(push=(push.right, -push.up)))
        self.add_button = QPushButton(theme.icon("plus"), "Add behaviour")
        self.add_button.setMenu(menu := QMenu(self.add_button, toolTipsVisible=True))
        self.delete_button = _small_button("delete-outline", "Delete this kind of tile")
        self.delete_button.clicked.connect(self.delete_requested)
        self.add(side_by_side(self._picture, self._colour, self._icon, None, self.delete_button))
        self.add(self._form("name", "symbol"))
        self.cards = {behaviour: self._card(behaviour) for behaviour in BEHAVIOURS}
        self._offers = {}
        for behaviour, card in self.cards.items():
            self.add(card)
            offer = self._offers[behaviour] = menu.addAction(theme.icon(behaviour.icon), behaviour.title)
            offer.setToolTip(_meaning(behaviour))
            offer.triggered.connect(partial(self._add_behaviour, behaviour))
        self.add(self.add_button)
        self.refresh()

    def show_kind(self, kind: TileKind, kinds: Kinds) -> None:
        if (kind, kinds) != (self.value, self._kinds):
            self.value, self._kinds = kind, kinds
            self.problem.hide()
            self.refresh()

    def refresh(self) -> None:
        kind, look = self.value, look_of(self.value, symbols_of(self._kinds))
        self._picture.setPixmap(tile_pixmap(look, colours_for(self.palette()), 108))
        self._colour.setIcon(swatch(look.box or look.colour))
        for form in self._forms:
            form.set_value(kind)
        self._push.set_value(_Push(right=kind.push[0], up=-kind.push[1]))
        names = {f"{name} ({symbol})": symbol for symbol, name in destinations(self._kinds).items()}
        self.destination.set_options(names | ({} if kind.sends_to in names.values() else {"Nowhere": kind.sends_to}))
        self.destination.set_value(kind.sends_to)
        for behaviour, card in self.cards.items():
            # A number that passes through 0 on its way must not take its card from under the user's hands.
            typing = card.isVisible() and card.isAncestorOf(self.window().focusWidget() or self)
            card.setVisible(behaviour.is_in(kind) or (typing and behaviour.fields[0] in ("reward", "push")))
            self._offers[behaviour].setEnabled(card.isHidden())

    def _change(self, **changes: object) -> None:
        self.propose(lambda: self.value.changed(**changes))

    def _add_behaviour(self, behaviour: Behaviour, *_: object) -> None:
        # A door is most likely meant for a key that is there already, and the other way round.
        counterpart = {"needs": "gives", "gives": "needs"}.get(behaviour.fields[0])
        if item := counterpart and next(filter(None, (getattr(kind, counterpart) for kind in self._kinds)), None):
            behaviour = behaviour._replace(first_value=item)
        self.propose(partial(behaviour.added_to, self.value))

    def _remove_behaviour(self, behaviour: Behaviour, *_: object) -> None:
        self.add_button.setFocus()
        self.propose(partial(behaviour.removed_from, self.value))

    def _form(self, *fields: str) -> SettingsForm[TileKind]:
        def check(kind: TileKind) -> None:
            check_kinds((kind, *(other for other in self._kinds if other != self.value)))

        form = SettingsForm(self.value, only=fields, check=check)
        form.edited.connect(lambda kind: self.propose(lambda: kind))
        self._forms.append(form)
        return form

    def _card(self, behaviour: Behaviour) -> QWidget:
        card = QFrame()
        card.setProperty("role", "card")
        remove = _small_button("close", f"Remove: {behaviour.title.lower()}")
        remove.clicked.connect(partial(self._remove_behaviour, behaviour))
        column = QVBoxLayout(card)
        column.setContentsMargins(8, 2, 4, 6)
        column.setSpacing(2)
        column.addWidget(side_by_side(one_line(behaviour.title, "heading"), None, remove))
        if behaviour.fields == ("sends_to",):
            column.addWidget(row("Sends to", _meaning(behaviour), self.destination))
        elif behaviour.fields == ("push",):
            column.addWidget(self._push)
        elif behaviour.first_value is True:
            column.addWidget(label(_meaning(behaviour), "muted"))
        else:
            column.addWidget(self._form(*behaviour.fields))
        return card


def _meaning(behaviour: Behaviour) -> str:
    return describe(TileKind)[behaviour.fields[0]].meaning


def _small_button(icon: str, name: str) -> QToolButton:
    button = QToolButton()
    button.setIcon(theme.icon(icon, "muted"))
    button.setToolTip(name)
    button.setAccessibleName(name)
    return button
