"""A grid's rules, with what they add up to."""

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile
from reloclab.numbers import format_number
from reloclab_app.widgets.forms import SettingsForm
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.layouts import stacked
from reloclab_app.widgets.section import Section, SidePanel
from reloclab_app.worlds.grid.drawing.colours import LIGHT
from reloclab_app.worlds.grid.drawing.looks import BARE_LOOKS, payments
from reloclab_app.worlds.grid.drawing.map_art import tile_pixmap
from reloclab_app.worlds.grid.editor.slip_diagram import SlipDiagram
from reloclab_app.worlds.grid.painting.document import GridDocument

_REWARDS = ("step_reward", "collision_reward", "goal_a_reward", "goal_b_reward", "punishment_reward")
_MOVES = ("slip", "slip_probability")
_GOALS = ("active_goals", "memory", "goal_a_sd", "goal_b_sd")


class RulesPanel(SidePanel):
    def __init__(self, document: GridDocument) -> None:
        self._document = document
        self.forms = [
            SettingsForm(Rules(), only=_REWARDS),
            SettingsForm(Rules(), only=_MOVES),
            SettingsForm(Rules(), only=_GOALS),
            SettingsForm(Rules(), without=_REWARDS + _MOVES + _GOALS),
        ]
        self.payments = {tile: label(role="muted") for tile in payments(Rules())}
        self.diagram = SlipDiagram()
        rewards, moves, goals, rest = self.forms
        super().__init__(
            Section("Rewards", stacked(rewards, self._payment_table())),
            Section("Moves", stacked(moves, self.diagram)),
            Section("Episodes", rest),
            Section("Goals", goals),
        )
        self.setObjectName("rules")
        for form in self.forms:
            form.edited.connect(document.edit_rules)
        document.changed.connect(self._refresh)
        self._shown: Rules | None = None
        self._refresh()

    def _payment_table(self) -> QWidget:
        table = QGridLayout(holder := QWidget())
        table.setContentsMargins(0, 0, 0, 0)
        table.setSpacing(4)
        table.setColumnStretch(1, 1)
        for number, (tile, payment) in enumerate(self.payments.items()):
            icon = QLabel(scaledContents=True, pixmap=tile_pixmap(BARE_LOOKS[tile], LIGHT))
            icon.setAccessibleName(tile.label)
            icon.setFixedSize(16, 16)
            table.addWidget(icon, number, 0)
            table.addWidget(payment, number, 1)
        holder.setToolTip("What the last step really pays: the step reward plus the tile's own.")
        return holder

    def _refresh(self) -> None:
        if self._document.world.rules == self._shown:
            return
        self._shown = rules = self._document.world.rules
        for form in self.forms:
            form.set_value(rules)
        self.forms[2].rows["memory"].setEnabled(rules.hides_goal)
        for tile, payment in self.payments.items():
            payment.setText(describe_payment(rules, tile))
        self.diagram.set_rules(rules)


def describe_payment(rules: Rules, tile: Tile) -> str:
    reward, noise, active = payments(rules)[tile]
    if not active:
        return "Inactive, so plain floor"
    step = rules.step_reward
    verb = "If active:" if rules.hides_goal and tile != Tile.PUNISHMENT else "Really pays"
    paid, added, total, spread = (format_number(each, 6) for each in (step, abs(reward), step + reward, noise))
    return f"{verb} {paid} {'−+'[reward >= 0]} {added} = {total}" + (f" ± {spread}" if noise else "")
