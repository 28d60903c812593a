"""Our own map files."""

from pathlib import Path
from typing import Any

import tomli_w
from pydantic import Field

from reloclab.domains.grid.kinds import kind_tables
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError, suggest
from reloclab.files import naming, read_toml, write_text
from reloclab.settings import Settings
from reloclab_resources import built_in

FORMAT = 2


class _MapFile(Settings):
    tiles: str
    rules: Rules = Rules()
    tile: Any = Field(default_factory=dict)


def load_map(source: str | Path, folder: Path = Path()) -> GridWorld:
    """Open a built-in map by name, or a map file. A relative path starts from `folder`."""
    maps = built_in("maps")
    path = maps.get(source.lower(), folder / source) if isinstance(source, str) else folder / source
    with naming(path):
        if not path.suffix and not path.exists():
            raise InputError(f"there is no such file or built-in map. {suggest(path.name, maps)}")
        return parse_map(read_toml(path, FORMAT))


def parse_map(document: dict[str, Any]) -> GridWorld:
    content = _MapFile.parse(document)
    return GridWorld.from_text(content.tiles, rules=content.rules, tile=content.tile)


def format_map(world: GridWorld) -> str:
    document = {"format": world.file_format, "tiles": world.text, "rules": world.rules.model_dump(exclude_none=True)}
    return tomli_w.dumps(document | ({"tile": kind_tables(world.kinds)} if world.kinds else {}), multiline_strings=True)


def save_map(world: GridWorld, path: str | Path) -> None:
    write_text(Path(path), format_map(world))
