"""The actions that choose Watch's layers."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup

from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.widgets.actions import make_action
from reloclab_app.worlds.grid.view.choices import OVERLAYS, SHADINGS, Choices


class LayerMenu(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.choices = Choices()
        group, self._shadings, self._overlays = QActionGroup(self), {}, {}
        for number, (name, shading) in enumerate(SHADINGS.items(), 1):
            action = make_action(
                self, shading.menu_text, partial(self.choose, shading=name), "", str(number), shading.tip
            )
            action.setCheckable(True)
            self._shadings[name] = group.addAction(action)
        for name, (text, tip) in OVERLAYS.items():
            self._overlays[name] = make_action(self, text, partial(self._toggle, name), tip=tip, checkable=True)
        self.entries: list[QAction | None] = [*self._shadings.values(), None, *self._overlays.values()]
        self.set_view_state({})

    def choose(self, **changes: object) -> None:
        self.choices = replace(self.choices, **changes)  # type: ignore[arg-type]
        self.changed.emit()

    def view_state(self) -> ViewState:
        return {name: getattr(self.choices, name) for name in ("shading", *OVERLAYS)}

    def set_view_state(self, state: ViewState) -> None:
        usual, shading = Choices(), taken(state, "shading", "")
        shading = shading if shading in SHADINGS else usual.shading
        overlays = {name: taken(state, name, getattr(usual, name)) for name in OVERLAYS}
        self._shadings[shading].setChecked(True)
        for name, shown in overlays.items():
            self._overlays[name].setChecked(shown)
        self.choose(shading=shading, **overlays)

    def _toggle(self, name: str, shown: bool) -> None:
        self.choose(**{name: shown})
