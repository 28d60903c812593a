"""An experiment's several worlds, and the timed changes of one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reloclab.domains.domain import Domain
from reloclab.domains.registry import built_in_worlds, load_world, parse_domain
from reloclab.engine.condition import MOST_STEPS, Change
from reloclab.errors import InputError
from reloclab.files import MAX_FILE_BYTES, fold_keys, naming
from reloclab.settings import Settings, setting

MAX_WORLDS = MAX_CHANGES = 1000
_FILE_KEYS = ("map", "file")
_LAYOUT_KEYS = (*_FILE_KEYS, "tiles", "tile", "points", "closed", "arrays", "generate", "width", "height")
"""What makes one world itself, and so is never shared among several."""


class World(NamedTuple):
    name: str
    domain: Domain


class _Series(Settings):
    count: int = setting(1, "Count", "How many worlds to generate.", ge=1, le=MAX_WORLDS)
    seed: int = setting(0, "Seed", "The first world's seed. The others count on from it.", ge=0, lt=2**62)


class _Timing(Settings):
    at: int = setting(..., "At", "The charged step at which the world changes.", ge=1, le=MOST_STEPS)


def read_domain(table: object, folder: Path | None) -> Domain:
    """Without a folder, it may name no file."""
    if isinstance(table, dict) and folder is None:
        _refuse_files(fold_keys(table))
    return parse_domain(table, folder or Path())


def _refuse_files(table: Mapping[str, Any]) -> None:
    for key in _FILE_KEYS:
        if key in table and str(table[key]).lower() not in built_in_worlds():
            raise InputError(f"{key}: the world must be inside this file, not in another")


def parse_worlds(entries: object, shared: Mapping[str, Any], folder: Path | None) -> tuple[World, ...]:
    """`shared` is the experiment's `[domain]`, whose settings hold in every world of its kind."""
    if not isinstance(entries, list | tuple):
        raise InputError('must be a list, such as ["room-25", "my-map.toml"]')
    worlds: list[World] = []
    for number, entry in enumerate(entries, 1):
        with naming(f"entry {number}"):
            worlds += _worlds_of(entry, shared, folder)
        if len(worlds) > MAX_WORLDS:
            raise InputError(f"there are more than the limit of {MAX_WORLDS:,}")
    taken: Counter[str] = Counter()
    for place, (name, domain) in enumerate(worlds):
        while taken[worlds[place].name]:
            taken[name] += 1
            worlds[place] = World(f"{name} ({taken[name]})", domain)
        taken[worlds[place].name] += 1
    return tuple(worlds)


def _worlds_of(entry: object, shared: Mapping[str, Any], folder: Path | None) -> Iterator[World]:
    if isinstance(entry, World):
        yield entry
    elif isinstance(entry, Domain):
        yield World(entry.title, entry)
    elif isinstance(entry, str | Path):
        if folder is None:
            _refuse_files({"map": entry})
        domain = load_world(entry, folder or Path())
        settings = {key: value for key, value in _shared_with(domain.kind, shared).items() if key != "kind"}
        yield World(Path(entry).stem, domain.changed(**settings) if settings else domain)
    elif isinstance(entry, dict):
        own = fold_keys(entry)
        # The lab saves each world whole, under its name and kind.
        whole = {"name", "kind"} <= own.keys() and not own.keys() & {"generate", *_FILE_KEYS}
        name = str(own.pop("name", ""))
        table = own if whole else _shared_with(own.get("kind"), shared) | own
        if "generate" not in table:
            domain = read_domain(table, folder)
            yield World(name or Path(str(own.get("map", domain.title))).stem, domain)
            return
        series = _Series.parse({key: table.pop(key) for key in _Series.model_fields if key in table})
        size = "x".join(str(table[side]) for side in ("width", "height") if side in table)
        for seed in range(series.seed, series.seed + series.count):
            words = [name] if name else [table["generate"], size]
            domain = read_domain(table | {"seed": seed}, folder)
            if seed == series.seed and series.count > (room := MAX_FILE_BYTES // len(str(domain.to_table()))):
                raise InputError(f"count: an experiment file has room for {room:,} worlds of this size")
            yield World("-".join(map(str, [*filter(None, words), seed])), domain)
    else:
        raise InputError(f"must be a map's name or path, or a table, not {entry!r:.60}")


def _shared_with(kind: object, shared: Mapping[str, Any]) -> dict[str, Any]:
    same = kind is None or str(shared.get("kind", kind)).strip().lower() == str(kind).strip().lower()
    return {key: value for key, value in shared.items() if same and key not in _LAYOUT_KEYS}


def parse_changes(entries: object, domain: Domain, folder: Path | None) -> tuple[Change, ...]:
    """Each table of a file's `[[change]]` alters the version before it."""
    if not isinstance(entries, list | tuple):
        raise InputError("change: start each change with [[change]], in double brackets")
    if len(entries) > MAX_CHANGES:
        raise InputError(f"change: there are more than the limit of {MAX_CHANGES:,}")
    changes: list[Change] = []
    for number, entry in enumerate(entries, 1):
        with naming(f"change {number}"):
            if isinstance(entry, dict):
                entry = _parse_change(fold_keys(entry), changes[-1].domain if changes else domain, folder)
            if not (isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], Domain)):
                raise InputError(f"must be a table with at = STEP, not {entry!r:.60}")
            changes.append(Change(*entry))
    return tuple(changes)


def _parse_change(table: dict[str, Any], before: Domain, folder: Path | None) -> Change:
    at = _Timing.parse({"at": table.pop("at")} if "at" in table else {}).at
    if list(table) == ["domain"]:
        return Change(at, read_domain(table["domain"], folder))
    if isinstance(table.get("rules"), dict):
        table |= fold_keys(table.pop("rules"))
    if named := [key for key in _FILE_KEYS if key in table]:
        raise InputError(f"{named[0]}: give another whole world as domain = {{ {named[0]} = … }}")
    return Change(at, before.changed(**table) if table else before)


def change_tables(domain: Domain, changes: Sequence[Change]) -> list[dict[str, Any]]:
    """As a file has them: what differs from the version before."""
    tables, before = [], domain.to_table() if changes else {}
    for at, version in changes:
        after = version.to_table()
        differences = {key: value for key, value in after.items() if before.get(key) != value}
        # TOML has no way to unset a key.
        whole = before.keys() - after.keys() or any(isinstance(value, dict) for value in differences.values())
        tables.append({"at": at, **({"domain": after} if whole else differences)})
        before = after
    return tables


def moved_changes(changes: Sequence[Change], old: Domain, new: Domain) -> tuple[Change, ...]:
    """The same alterations at the same steps, made to another world."""
    return parse_changes(change_tables(old, changes), new, None)
