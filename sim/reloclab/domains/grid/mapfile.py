"""Our own map files."""

from pathlib import Path

import tomli_w

from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import format_tiles, parse_tiles
from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError, suggest
from reloclab.files import naming, read_toml, write_text
from reloclab.settings import Settings
from reloclab_resources import built_in

FORMAT = 1


class _MapFile(Settings):
    tiles: str
    rules: Rules = Rules()


def load_map(source: str | Path, folder: Path = Path()) -> GridWorld:
    """Open a built-in map by name, or a map file. A relative path starts from `folder`."""
    maps = built_in("maps")
    path = maps.get(source.lower(), folder / source) if isinstance(source, str) else folder / source
    with naming(path):
        if not path.suffix and not path.exists():
            raise InputError(f"there is no such file or built-in map. {suggest(path.name, maps)}")
        content = _MapFile.parse(read_toml(path, FORMAT))
        with naming("tiles"):
            return GridWorld(parse_tiles(content.tiles), content.rules)


def format_map(world: GridWorld) -> str:
    rules = world.rules.model_dump(exclude_none=True)
    return tomli_w.dumps({"format": FORMAT, "tiles": format_tiles(world.tiles), "rules": rules}, multiline_strings=True)


def save_map(world: GridWorld, path: str | Path) -> None:
    write_text(Path(path), format_map(world))
