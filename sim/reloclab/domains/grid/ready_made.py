"""The kinds of tile that the editor offers."""

from reloclab.domains.grid.kinds import Kinds, TileKind

DIRECTIONS = {(0, -1): ("up", "^"), (1, 0): ("right", ">"), (0, 1): ("down", "v"), (-1, 0): ("left", "<")}
"""The name and the symbol of each direction of wind."""
_LOCKS = (
    ("gold", "k", "d", "#d9a514"),
    ("red", "r", "q", "#d6453d"),
    ("blue", "l", "p", "#3b78d8"),
    ("green", "g", "h", "#2f9e5b"),
)


def ready_made() -> dict[str, Kinds]:
    """By title. Kinds that only make sense together, such as a key and its door, come together."""
    singles = [
        TileKind(symbol="m", name="Mud", colour="#8b5e3c", icon="waves", reward=-5),
        TileKind(symbol="+", name="Bonus", colour="#58b368", icon="star", reward=0.5),
        TileKind(symbol="c", name="Coin", colour="#e6b422", icon="circle-multiple", reward=10, once=True),
        TileKind(symbol="i", name="Ice", colour="#a8dcf0", icon="snowflake", slip_probability=0.6),
        *(
            TileKind(symbol=symbol, name=f"Wind {direction}", colour="#8fb8c9", push=push)
            for push, (direction, symbol) in DIRECTIONS.items()
        ),
        TileKind(symbol="!", name="Cliff", colour="#6b4a5a", icon="slope-downhill", reward=-99, sends_to="S"),
    ]
    teleports = (
        TileKind(symbol="t", name="Teleport", colour="#9b59d0", icon="orbit", sends_to="u"),
        TileKind(symbol="u", name="Teleport back", colour="#9b59d0", icon="orbit", sends_to="t"),
    )
    locks = {
        f"{item.title()} key and door": (
            TileKind(symbol=key, name=f"{item.title()} key", colour=colour, icon="key", gives=f"{item} key"),
            TileKind(symbol=door, name=f"{item.title()} door", colour=colour, icon="door", needs=f"{item} key"),
        )
        for item, key, door, colour in _LOCKS
    }
    boxes = (
        TileKind(symbol="$", name="Box", colour="#b9824a", icon="package-variant-closed", box=True),
        TileKind(symbol="o", name="Target", colour="#d98f4e", icon="target", box_target=True),
    )
    return {kind.name: (kind,) for kind in singles} | {"Teleport pair": teleports} | locks | {"Box and target": boxes}
