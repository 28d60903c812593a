"""The kinds of domain, and the tables and files that hold one."""

import re
from pathlib import Path
from typing import Any

import tomli_w

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Domain
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.gym_table import GymTable
from reloclab.domains.tables.hard_exploration import DeepSea, RiverSwim
from reloclab.domains.tables.world import TableWorld
from reloclab.domains.world_files import open_world
from reloclab.errors import InputError
from reloclab.files import fold_keys, naming, write_text
from reloclab.settings import Registry

DOMAINS: Registry[Domain] = Registry(GridWorld, Bicycle, GymTable, TableWorld, RiverSwim, DeepSea)
_DEFAULT_KIND = GridWorld.kind
_PAIR = re.compile(r"\[\n +(-?\d[\d.e+-]*),\n +(-?\d[\d.e+-]*),\n *\]")
"""tomli-w spreads a point over four lines."""


def parse_domain(given: object, folder: Path = Path()) -> Domain:
    """Read an experiment's `[domain]`. Relative paths start from `folder`."""
    if not isinstance(given, dict):
        raise InputError("an experiment needs a [domain] table")
    table = fold_keys(given)
    return _kind_named(table.pop("kind", _DEFAULT_KIND)).from_table(table, folder)


def _kind_named(given: object) -> type[Domain]:
    name = str(given).strip().lower()
    with naming("kind"):
        return next((kind for kind in DOMAINS.values() if name and kind.file_kind == name), None) or DOMAINS.find(given)


def built_in_worlds() -> dict[str, Path]:
    return {name: path for kind in DOMAINS.values() for name, path in kind.built_in().items()}


def load_world(source: str | Path, folder: Path = Path()) -> Domain:
    """Open a built-in world by name, or a file that holds a world alone, such as a map or a track."""
    return open_world(source, folder, built_in_worlds(), parse_world)


def parse_world(document: dict[str, Any], folder: Path = Path()) -> Domain:
    table = {key: value for key, value in document.items() if key != "format"}
    return _kind_named(table.pop("kind", _DEFAULT_KIND)).from_document(table, folder)


def format_world(world: Domain) -> str:
    text = tomli_w.dumps({"format": world.file_format, **world.to_document()}, multiline_strings=True)
    return _PAIR.sub(r"[\1, \2]", text)


def save_world(world: Domain, path: str | Path) -> None:
    write_text(Path(path), format_world(world), world.companions())
