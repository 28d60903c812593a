"""A world in one of its situations: what the agent holds, has used up and has pushed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reloclab.compiling import Array
from reloclab.domains.grid.states import Situation
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.numbers import format_number
from reloclab_app.widgets.fields import Chooser
from reloclab_app.widgets.labels import tooltip
from reloclab_app.worlds.grid.drawing.looks import BOX, GOAL_A, Look, Looks, looks_for
from reloclab_app.worlds.grid.drawing.view import Cell

GOALS = {"a": Tile.GOAL_A, "b": Tile.GOAL_B}
MOST_OFFERED = 60


def looks_and_patches(
    world: GridWorld, situation: Situation | None = None, inactive: frozenset[Tile] = frozenset()
) -> tuple[Looks, dict[Cell, Look]]:
    """The tiles' looks, and the cells that look otherwise. With no situation, the map is as it was drawn."""
    if situation is None:
        return looks_for(world.rules, world.kinds), {}
    inactive |= {GOALS[situation.memory]} if situation.memory in GOALS else set()
    looks = looks_for(world.rules, world.kinds, frozenset(situation.items), inactive)
    box = next((look.box for look in looks if look.box not in ("", GOAL_A)), BOX)
    looks = tuple(replace(look, box="") for look in looks)
    patches = {(x, y): replace(looks[world.tiles[y, x]], form="thing", faded=True, text="") for x, y in situation.spent}
    for x, y in situation.boxes:
        number = world.tiles[y, x]
        placed = world.palette[number].box_target
        patches[x, y] = replace(patches.get((x, y), looks[number]), box=GOAL_A if placed else box)
    return looks, patches


def on_map(world: GridWorld, by_state: Array, situation: int, blank: float) -> Array:
    """A new array indexed [y, x], of what `by_state` holds for one situation."""
    states = world.states_in(situation)
    mapped: Array = by_state.take(states, axis=0)
    mapped[states < 0] = blank
    for number, look in enumerate(looks_for(world.rules, world.kinds, frozenset(world.items))):
        # A cliff has states, but the agent is never there to act.
        if look.form == "plate" and look.sends_to is not None:
            mapped[world.tiles == number] = blank
    return mapped


def discounting(world: GridWorld) -> str:
    return "undiscounted" if world.discount == 1 else f"discounted by γ = {format_number(world.discount, 8)}"


def title_of(situation: Situation) -> str:
    return situation.phrase[:1].upper() + situation.phrase[1:]


class SituationChooser(Chooser):
    def __init__(self) -> None:
        super().__init__({})
        self._offered: object = None
        self.setObjectName("situation")
        self.setAccessibleName("Situation")
        self.setProperty("wide", True)
        self.setToolTip(
            tooltip("Each tile has other values for each set of items held, coins taken, boxes moved and goals tried.")
        )

    def offer(
        self, world: GridWorld, numbers: Sequence[int], chosen: int | str, ways: Mapping[str, str] | None = None
    ) -> None:
        """List these situations, after any other ways to choose one. An open list holds still."""
        wanted = world, numbers, chosen
        if wanted == self._offered or self.view().isVisible():
            return
        self._offered = wanted
        numbers = [*numbers, chosen] if isinstance(chosen, int) and chosen not in numbers else numbers
        options: dict[str, object] = {title: way for way, title in (ways or {}).items()}
        for number in numbers:
            title = title_of(world.situation(number))
            options[f"{title} ({len(options)})" if title in options else title] = number
        self.set_options(options)
        self.set_value(chosen)
