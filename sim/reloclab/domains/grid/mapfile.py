"""Our own map files."""

from pathlib import Path

from reloclab.domains.grid.world import GridWorld
from reloclab.domains.registry import save_world


def load_map(source: str | Path, folder: Path = Path()) -> GridWorld:
    """Open a built-in map by name, or a map file. A relative path starts from `folder`."""
    return GridWorld.load(source, folder)


def save_map(world: GridWorld, path: str | Path) -> None:
    save_world(world, path)
