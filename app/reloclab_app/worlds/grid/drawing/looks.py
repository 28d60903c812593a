"""What each tile looks like, worked out from what it does."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from PySide6.QtGui import QColor

from reloclab.domains.grid.kinds import Kinds, TileKind, symbols_of
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile
from reloclab.numbers import format_number, format_short

START, GOAL_A, GOAL_B, PUNISHMENT, INACTIVE = "#2f81f7", "#12a06a", "#c45fb8", "#e2492f", "#8d939e"
BOX = "#b9824a"


@dataclass(frozen=True)
class Look:
    form: Literal["floor", "wall", "start", "ground", "thing", "prize", "plate"]
    """The agent acts on ground and on things. Never on a plate, or on a prize that is still there, so those have no
    values to leave room for."""
    colour: str = ""
    icon: str = ""
    """The name of an icon, the symbol of a built-in tile, or else a character or two to write."""
    text: str = ""
    push: tuple[int, int] = (0, 0)
    sends_to: int | None = None
    box: str = ""
    """The colour of a box that stands here."""
    faded: bool = False

    @property
    def is_landmark(self) -> bool:
        """Whether it should still show on a map that is too large for drawings."""
        return (
            bool(self.box)
            or self.form in ("start", "thing", "prize")
            or self.icon in ("A", "B", "flag-checkered", "door")
        )


Looks = tuple[Look, ...]
"""By tile number."""

BARE_LOOKS = (
    Look("floor"),
    Look("wall"),
    Look("start", START, "S"),
    Look("plate", GOAL_A, "A"),
    Look("plate", GOAL_B, "B"),
    Look("plate", PUNISHMENT, "X"),
)
"""The six tiles, without rewards."""


def payments(rules: Rules) -> dict[Tile, tuple[float, float, bool]]:
    """For each tile that ends an episode: its reward, that reward's noise, and whether it can be active."""
    return {
        Tile.GOAL_A: (rules.goal_a_reward, rules.goal_a_sd, rules.active_goals != "b"),
        Tile.GOAL_B: (rules.goal_b_reward, rules.goal_b_sd, rules.active_goals != "a"),
        Tile.PUNISHMENT: (rules.punishment_reward, 0, True),
    }


@lru_cache(maxsize=32)
def looks_for(
    rules: Rules, kinds: Kinds = (), items: Collection[str] = (), inactive: frozenset[Tile] = frozenset()
) -> Looks:
    """The looks while the agent holds these items, and knows these goals to be inactive."""
    looks = list(BARE_LOOKS)
    for tile, (reward, noise, active) in payments(rules).items():
        paying = replace(looks[tile], text=_payment(reward, noise) or "0")
        looks[tile] = paying if active and tile not in inactive else Look("thing", INACTIVE, tile.symbol)
    symbols = symbols_of(kinds)
    destinations = {kind.sends_to for kind in kinds}
    for kind in kinds:
        look = look_of(kind, symbols, items)
        if kind.symbol in destinations and look.icon == kind.symbol and not kind.icon:
            look = replace(look, icon="map-marker")
        if (kind.symbol in destinations or kind.start) and kind.sends_to and not kind.ends and not kind.needs:
            # A cliff on which the agent can be put down has values after all.
            look = replace(look, form="thing") if look.form == "plate" else look
        looks.append(look)
    return tuple(looks)


def look_of(kind: TileKind, symbols: str = "", items: Collection[str] = ()) -> Look:
    icon, colour = _usual_look(kind)
    icon, colour = kind.icon or icon, QColor(kind.colour if QColor.isValidColorName(kind.colour) else colour).name()
    if kind.blocks:
        return Look("wall", colour, kind.icon)
    text = _payment(kind.reward, kind.sd)
    if not text and kind.slip_probability is not None:
        text = f"{format_number(100 * kind.slip_probability, 2)}%"
    sends_to = symbols.index(kind.sends_to) if kind.sends_to and kind.sends_to in symbols else None
    look = Look("ground", colour, icon, text, kind.push, sends_to, faded=kind.gives in items)
    if kind.box:
        # The kind's own colour and icon are the box's, and what it leaves behind is as plain as can be.
        beneath = look_of(kind.changed(box=False, icon="", colour=""), symbols, items)
        plain = beneath.icon == kind.symbol and not beneath.text
        return replace(Look("floor") if plain else beneath, box=GOAL_A if kind.box_target else colour)
    if kind.needs and kind.needs in items:
        look = replace(look, icon="door-open" if icon == "door" else icon)
    elif kind.needs:
        return replace(look, form="plate")
    if not kind.on_exit and (kind.ends or kind.sends_to == Tile.START.symbol):
        return replace(look, form="plate")
    if not kind.on_exit and not look.faded and (kind.gives or kind.can_be_spent):
        return replace(look, form="prize")
    if kind.gives or kind.once or kind.sends_to or kind.ends or kind.box_target or kind.start:
        return replace(look, form="thing")
    return look


def _usual_look(kind: TileKind) -> tuple[str, str]:
    """The icon and colour of its most telling behaviour."""
    item = next((word for word in (kind.gives or kind.needs or "").split() if QColor.isValidColorName(word)), "#d9a514")
    looks = (
        (kind.blocks, "", "#6b7280"),
        (kind.box, "", BOX),
        (kind.needs, "door", item),
        (kind.gives, "key", item),
        (kind.ends == "goal", "flag-checkered", GOAL_A),
        (kind.ends == "failure", "fire", PUNISHMENT),
        (kind.sends_to, "orbit", "#9b59d0"),
        (kind.box_target, "target", "#d98f4e"),
        (kind.start, "S", START),
        (any(kind.push), "", "#5b9db8"),
        (kind.once and kind.reward > 0, "circle-multiple", "#e6b422"),
        (kind.reward > 0, "star", "#58b368"),
        (kind.reward < 0, "waves", "#8b5e3c"),
        (kind.slip_probability, "snowflake", "#6fc0e0"),
        (True, kind.symbol, "#7d8aa5"),
    )
    return next((icon, colour) for applies, icon, colour in looks if applies)


def _payment(reward: float, noise: float) -> str:
    if not reward and not noise:
        return ""
    amount = format_short(reward, 3) if abs(reward) >= 10_000 else format_number(reward, 3)
    return "+" * (reward > 0) + amount + (f"±{format_short(noise, 2)}" if noise else "")
