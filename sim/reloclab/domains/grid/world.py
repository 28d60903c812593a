"""A grid world: tiles and rules."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.domains.grid.dynamics import GridDynamics, grid_dynamics
from reloclab.domains.grid.kinds import Kinds, check_kinds, parse_kinds, symbols_of
from reloclab.domains.grid.outcomes import Outcomes, tabulate
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile, Tiles, check_size, format_tiles, parse_tiles
from reloclab.errors import InputError
from reloclab.files import naming


@dataclass(frozen=True, eq=False)
class GridWorld(Domain):
    """A map with its rules. It may be unfinished. State (memory · height + y) · width + x is the tile at (x, y)."""

    tiles: Tiles
    rules: Rules = field(default_factory=Rules)
    kinds: Kinds = ()

    kind = "grid"
    default_alpha = 0.7
    measures = ("return", "negative_steps")

    def __post_init__(self) -> None:
        given = np.asarray(self.tiles)
        if given.ndim != 2 or given.dtype.kind not in "biuf":
            raise InputError("tiles: must be rows of tile numbers. For text, use GridWorld.from_text")
        if not isinstance(self.rules, Rules):
            raise InputError(f"rules: must be made with Rules(…), not {self.rules!r:.60}")
        check_size(given.shape[1], given.shape[0])
        object.__setattr__(self, "kinds", tuple(self.kinds))
        check_kinds(self.kinds)
        if not 0 <= given.min() <= given.max() < len(self.symbols):
            raise InputError(f"unknown tile number {given.min() if given.min() < 0 else given.max()}")
        tiles = np.array(given, np.uint8, order="C")
        tiles.flags.writeable = False
        object.__setattr__(self, "tiles", tiles)

    @classmethod
    def from_text(cls, tiles: str, **settings: object) -> Self:
        """The settings are rules, and `tile={"m": {"reward": -5}}` for kinds of one's own."""
        return cls(parse_tiles(".")).changed(tiles=tiles, **settings)

    def changed(self, /, **changes: Any) -> Self:
        """A copy with other `tiles` (numbers or text), `kinds`, `rules`, single rules, or keys of kinds in `tile`."""
        kinds = parse_kinds(changes.pop("tile", {}), tuple(changes.pop("kinds", self.kinds)))
        tiles, rules = changes.pop("tiles", self.tiles), changes.pop("rules", self.rules)
        if isinstance(tiles, str):
            with naming("tiles"):
                tiles = parse_tiles(tiles, symbols_of(kinds))
        return type(self)(tiles, Rules.parse(rules).changed(**changes), kinds)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, GridWorld)
            and (self.rules, self.kinds) == (other.rules, other.kinds)
            and np.array_equal(self.tiles, other.tiles)
        )

    def __hash__(self) -> int:
        return hash((self.tiles.tobytes(), self.rules, self.kinds))

    def __reduce__(self) -> tuple[type[Self], tuple[Tiles, Rules, Kinds]]:
        # Leaves the cached tables behind.
        return type(self), (self.tiles, self.rules, self.kinds)

    @property
    def symbols(self) -> str:
        """The symbol of each tile number."""
        return symbols_of(self.kinds)

    @property
    def text(self) -> str:
        return format_tiles(self.tiles, self.symbols)

    @property
    def file_format(self) -> int:
        return 2 if self.kinds or self.rules.slip in ("stay", "others") else 1

    @property
    def width(self) -> int:
        return int(self.tiles.shape[1])

    @property
    def height(self) -> int:
        return int(self.tiles.shape[0])

    @property
    def shape(self) -> tuple[int, int, int]:
        """Reshapes anything with an entry per state to [memory, y, x]."""
        return len(self.rules.memories), self.height, self.width

    @property
    def discount(self) -> float:
        return self.rules.gamma

    @property
    def state_count(self) -> int:
        return len(self.rules.memories) * self.tiles.size

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("up", "right", "down", "left")

    @cached_property
    def outcomes(self) -> Outcomes:
        return tabulate(self.tiles, self.rules)

    def dynamics(self) -> GridDynamics:
        return grid_dynamics(self.outcomes, self.rules)

    def new_snapshots(self, count: int) -> Array:
        return np.zeros((count, 1), np.uint32)

    def locate(self, snapshots: Array) -> tuple[Array, Array, Array]:
        """The memory, y and x of one snapshot or of many."""
        memory, y, x = np.unravel_index(snapshots[..., 0] >> self.rules.hides_goal, self.shape)
        return memory, y, x

    def active_goal(self, snapshot: Array) -> str:
        """Which goals pay in the snapshot's episode: "a", "b" or "both"."""
        return ("a", "b")[snapshot[0] & 1] if self.rules.hides_goal else self.rules.active_goals

    def shares_states_with(self, other: Domain) -> bool:
        return (
            isinstance(other, GridWorld)
            and other.shape == self.shape
            and other.rules.hides_goal == self.rules.hides_goal
        )

    def playable(self, snapshots: Array) -> Array:
        _, y, x = self.locate(snapshots)
        tiles = self.tiles[y, x]
        if self.rules.hides_goal:
            on_active_goal = tiles == Tile.GOAL_A + (snapshots[:, 0] & 1)
        else:
            goals = {"a": [Tile.GOAL_A], "b": [Tile.GOAL_B]}.get(self.rules.active_goals, [Tile.GOAL_A, Tile.GOAL_B])
            on_active_goal = np.isin(tiles, goals)
        return np.asarray(~(np.isin(tiles, [Tile.WALL, Tile.PUNISHMENT]) | on_active_goal))

    def check_ready(self) -> None:
        if not (self.tiles == Tile.START).any():
            raise InputError(f"the map has no start tile ({Tile.START.symbol})")
