"""A kind of tile's settings, grouped into the behaviours that the inspector adds and removes."""

from typing import NamedTuple

from reloclab.domains.grid.kinds import Kinds, TileKind
from reloclab.domains.grid.tiles import Tile
from reloclab.numbers import format_number
from reloclab_app.services.names import listed

_PLAIN = TileKind(symbol="?")


class Behaviour(NamedTuple):
    title: str
    icon: str
    fields: tuple[str, ...]
    first_value: object
    """What adding the behaviour gives its first field."""

    def is_in(self, kind: TileKind) -> bool:
        return any(getattr(kind, name) != getattr(_PLAIN, name) for name in self.fields)

    def added_to(self, kind: TileKind) -> TileKind:
        return kind.changed(**{self.fields[0]: self.first_value})

    def removed_from(self, kind: TileKind) -> TileKind:
        return kind.changed(**{name: getattr(_PLAIN, name) for name in self.fields})


BEHAVIOURS = (
    Behaviour("Reward", "plus-minus-variant", ("reward", "sd", "once"), -1.0),
    Behaviour("Ending", "flag-checkered", ("ends",), "goal"),
    Behaviour("Teleport", "orbit", ("sends_to",), Tile.START.symbol),
    Behaviour("Wind", "weather-windy", ("push",), (0, -1)),
    Behaviour("Slip", "snowflake", ("slip_probability",), 0.5),
    Behaviour("Gives an item", "key", ("gives",), "key"),
    Behaviour("Needs an item", "door", ("needs",), "key"),
    Behaviour("Acts on leaving", "exit-run", ("on_exit",), True),
    Behaviour("Wall", "wall", ("blocks",), True),
    Behaviour("Start", "map-marker", ("start",), True),
    Behaviour("Box", "package-variant-closed", ("box",), True),
    Behaviour("Box target", "target", ("box_target",), True),
)


def destinations(kinds: Kinds) -> dict[str, str]:
    """The name of each symbol that a tile can send the agent to."""
    return {tile.symbol: tile.label for tile in Tile if tile != Tile.WALL} | {kind.symbol: kind.label for kind in kinds}


def describe_kind(kind: TileKind, kinds: Kinds) -> str:
    """All that it does, in a sentence."""
    dx, dy = kind.push
    ways = [f"{abs(d)} {way[d > 0]}" for d, way in ((dx, ("left", "right")), (dy, ("up", "down"))) if d]
    noise = f" ± {format_number(kind.sd)}" * bool(kind.sd)
    facts = (
        (kind.blocks, "blocks every move"),
        (kind.start, "is a start"),
        (kind.box, "holds a box at first"),
        (kind.box_target, "is where a box belongs"),
        (kind.needs, f"is a wall without the {kind.needs}"),
        (kind.reward or kind.sd, f"pays {format_number(kind.reward)}{noise}{' once' * kind.once}"),
        (kind.gives, f"gives the {kind.gives}"),
        (kind.ends, f"ends the episode as a {kind.ends}"),
        (kind.sends_to, f"sends the agent to {destinations(kinds).get(kind.sends_to or '', 'nowhere')}"),
        (kind.on_exit, "takes effect on leaving"),
        (ways, f"carries the agent {' and '.join(ways)}"),
        (
            kind.slip_probability is not None,
            f"makes {format_number(100 * (kind.slip_probability or 0))}% of moves slip",
        ),
    )
    return f"It {listed([fact for applies, fact in facts if applies]) or 'is like floor'}."
