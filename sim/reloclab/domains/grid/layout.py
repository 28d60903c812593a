"""A map as it is drawn and stored: tiles, rules and kinds. Nothing here depends on how a step works."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from reloclab.domains.grid.generators import GENERATORS, generate
from reloclab.domains.grid.kinds import Kinds, TileKind, check_kinds, kind_tables, parse_kinds, symbols_of
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile, Tiles, check_size, format_tiles, parse_tiles
from reloclab.domains.world_files import open_world
from reloclab.errors import InputError
from reloclab.files import naming
from reloclab.settings import Settings
from reloclab_resources import built_in

BUILT_IN_BEHAVIOURS: dict[Tile, dict[str, Any]] = {
    Tile.WALL: {"blocks": True},
    Tile.START: {"start": True},
    Tile.GOAL_A: {"ends": "goal"},
    Tile.GOAL_B: {"ends": "goal"},
    Tile.PUNISHMENT: {"ends": "failure"},
}


class _MapFile(Settings):
    tiles: str
    rules: Rules = Rules()
    tile: Any = Field(default_factory=dict)


class _Recipe(Settings):
    generate: str
    width: int = 25
    height: int = 25
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Layout:
    """It may be unfinished, and is cheap to make."""

    tiles: Tiles
    rules: Rules = field(default_factory=Rules)
    kinds: Kinds = ()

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

    @classmethod
    def generated(cls, kind: str, width: int, height: int, seed: int = 0) -> Self:
        kind = "_".join(kind.lower().replace("-", " ").split())
        return cls(generate(kind, width, height, seed), kinds=GENERATORS[kind].kinds)

    @classmethod
    def generators(cls) -> dict[str, dict[str, Any]]:
        seeded = {kind: generator for kind, generator in GENERATORS.items() if generator.uses_seed}
        return {generator.title: {"generate": kind, "width": 25, "height": 25} for kind, generator in seeded.items()}

    def changed(self, /, **changes: Any) -> Self:
        """A copy with other `tiles` (numbers or text), `kinds`, `rules`, single rules, or keys of kinds in `tile`."""
        kinds = parse_kinds(changes.pop("tile", {}), tuple(changes.pop("kinds", self.kinds)))
        tiles, rules = changes.pop("tiles", self.tiles), changes.pop("rules", self.rules)
        if isinstance(tiles, str):
            with naming("tiles"):
                tiles = parse_tiles(tiles, symbols_of(kinds))
        if not isinstance(rules, Rules):
            with naming("rules"):
                rules = self.rules.changed(**Rules.parse(rules).model_dump(exclude_unset=True))
        return type(self)(tiles, rules.changed(**changes) if changes else rules, kinds)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Layout)
            and (self.rules, self.kinds) == (other.rules, other.kinds)
            and np.array_equal(self.tiles, other.tiles)
        )

    def __hash__(self) -> int:
        return hash((self.tiles.tobytes(), self.rules, self.kinds))

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves the cached tables behind.
        return type(self), (self.tiles, self.rules, self.kinds)

    @property
    def width(self) -> int:
        return int(self.tiles.shape[1])

    @property
    def height(self) -> int:
        return int(self.tiles.shape[0])

    @property
    def symbols(self) -> str:
        """The symbol of each tile number."""
        return symbols_of(self.kinds)

    @property
    def text(self) -> str:
        return format_tiles(self.tiles, self.symbols)

    @cached_property
    def palette(self) -> Kinds:
        """The kind of each tile number. The rewards of the six built-in ones are in the rules."""
        return (
            *(
                TileKind.model_construct(symbol=tile.symbol, name=tile.label, **BUILT_IN_BEHAVIOURS.get(tile, {}))
                for tile in Tile
            ),
            *self.kinds,
        )

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many tiles have each number."""
        return np.bincount(self.tiles.ravel(), minlength=len(self.symbols))

    @cached_property
    def used(self) -> Kinds:
        """The kinds, built in or not, that some tile has."""
        return tuple(kind for kind, count in zip(self.palette, self.counts, strict=True) if count)

    @property
    def has_goal(self) -> bool:
        return any(kind.ends == "goal" or kind.box for kind in self.used)

    @property
    def active_goal_kinds(self) -> Kinds:
        """The goals on the map that can end an episode."""
        inactive = {"a": Tile.GOAL_B.symbol, "b": Tile.GOAL_A.symbol}.get(self.rules.active_goals)
        return tuple(kind for kind in self.used if kind.ends == "goal" and not kind.blocks and kind.symbol != inactive)

    def place(self, cell: int) -> tuple[int, int]:
        """The (x, y) of y · width + x."""
        return int(cell) % self.width, int(cell) // self.width

    def count(self, kinds: Iterable[TileKind]) -> int:
        """How many tiles have one of these kinds."""
        return sum(int(self.counts[self.symbols.index(kind.symbol)]) for kind in kinds)

    def cells_of(self, kinds: Iterable[TileKind]) -> NDArray[np.intp]:
        """The tiles of these kinds, each as y · width + x."""
        wanted = {kind.symbol for kind in kinds}
        if not wanted:
            return np.zeros(0, np.intp)
        return np.flatnonzero(np.array([symbol in wanted for symbol in self.symbols]).take(self.tiles))

    @cached_property
    def start_cells(self) -> NDArray[np.intp]:
        return self.cells_of([kind for kind in self.used if kind.start and not kind.blocks and not kind.box])

    @cached_property
    def box_cells(self) -> NDArray[np.intp]:
        return self.cells_of([kind for kind in self.used if kind.box and not kind.blocks])

    @property
    def items(self) -> set[str]:
        """Those that some tile gives."""
        return {kind.gives for kind in self.used if kind.gives and not kind.blocks and not kind.ends}

    @cached_property
    def has_situations(self) -> bool:
        """Whether it has items, boxes or tiles that are spent, whose situations have to be searched for."""
        if not any(kind.gives or kind.box or kind.once for kind in self.kinds):
            return False
        return bool(self.items) or any(kind.can_be_spent or (kind.box and not kind.blocks) for kind in self.used)

    # Files

    @classmethod
    def built_in(cls) -> Mapping[str, Path]:
        return built_in("maps")

    @classmethod
    def load(cls, source: str | Path, folder: Path = Path()) -> Self:
        """Open a built-in map by name, or a map file. A relative path starts from `folder`."""
        return open_world(source, folder, cls.built_in(), cls.from_document)

    @classmethod
    def from_document(cls, document: dict[str, Any], folder: Path = Path()) -> Self:
        if (kind := str(document.get("kind", "grid")).strip().lower()) != "grid":
            raise InputError(f"this file holds a {kind:.60}, not a map of tiles")
        content = _MapFile.parse({key: value for key, value in document.items() if key != "kind"})
        return cls.from_text(content.tiles, rules=content.rules, tile=content.tile)

    def to_document(self) -> dict[str, Any]:
        return {"tiles": self.text, "rules": self.rules.model_dump(exclude_none=True), **self._kind_tables()}

    @classmethod
    def from_table(cls, table: dict[str, Any], folder: Path = Path()) -> Self:
        if len(table.keys() & {"map", "tiles", "generate"}) != 1:
            raise InputError('give either "map" or "tiles", or "generate"')
        if "kinds" in table:
            raise InputError('unknown key "kinds". Give each kind a table such as [domain.tile.m]')
        if "generate" in table:
            recipe = _Recipe.parse({key: value for key, value in table.items() if key in _Recipe.model_fields})
            world = cls.generated(recipe.generate, recipe.width, recipe.height, recipe.seed)
            return world.changed(**{key: value for key, value in table.items() if key not in _Recipe.model_fields})
        rest = {key: value for key, value in table.items() if key not in ("map", "tiles")}
        if "tiles" in table:
            return cls.from_text(str(table["tiles"]), **rest)
        return cls.load(str(table["map"]), folder).changed(**rest)

    def to_table(self) -> dict[str, Any]:
        return {"kind": "grid", "tiles": self.text, **self.rules.model_dump(exclude_none=True), **self._kind_tables()}

    @property
    def file_format(self) -> int:
        return 2 if self.kinds or self.rules.slip in ("stay", "others") else 1

    def _kind_tables(self) -> dict[str, Any]:
        return {"tile": kind_tables(self.kinds)} if self.kinds else {}
