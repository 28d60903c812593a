"""Experiment files."""

from pathlib import Path
from typing import Any

import tomli_w

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Domain
from reloclab.domains.grid.mapfile import load_map
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import format_tiles, parse_tiles
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.gym_table import GymTable
from reloclab.engine.method import Method
from reloclab.errors import InputError, suggest
from reloclab.experiments.experiment import Experiment
from reloclab.files import fold_keys, naming, read_toml, write_text
from reloclab.settings import Settings
from reloclab.version import __version__
from reloclab_resources import built_in

FORMAT = 1
OTHER_DOMAINS: dict[str, type[Bicycle | GymTable]] = {Bicycle.kind: Bicycle, GymTable.kind: GymTable}


def load_experiment(source: str | Path) -> Experiment:
    """Open a built-in experiment by name, or an experiment file."""
    experiments = built_in("experiments")
    path = experiments.get(source.lower(), Path(source)) if isinstance(source, str) else source
    with naming(path):
        if not path.suffix and not path.exists():
            raise InputError(f"there is no such file or built-in experiment. {suggest(path.name, experiments)}")
        return parse_experiment(read_toml(path, FORMAT), path.parent)


def parse_experiment(document: dict[str, Any], folder: Path = Path()) -> Experiment:
    table = {key: value for key, value in document.items() if key not in ("format", "version", "method")}
    with naming("domain"):
        table["domain"] = _parse_domain(table.get("domain"), folder)
    if not isinstance(document.get("method", []), list):
        raise InputError("method: start each method with [[method]], in double brackets")
    methods = []
    for number, method in enumerate(document.get("method", []), 1):
        with naming(f"method {number}"):
            methods.append(Method.parse(method))
    experiment = Experiment.parse(table | ({"methods": methods} if methods else {}))
    experiment.arms()
    return experiment


def _parse_domain(given: object, folder: Path) -> Domain:
    if not isinstance(given, dict):
        raise InputError("an experiment needs a [domain] table")
    table = fold_keys(given)
    kind = str(table.pop("kind", "grid")).strip().lower()
    if kind in OTHER_DOMAINS:
        return OTHER_DOMAINS[kind].parse(table)
    if kind != GridWorld.kind:
        raise InputError(f'kind: unknown choice "{kind}". {suggest(kind, [GridWorld.kind, *OTHER_DOMAINS])}')
    if ("map" in table) == ("tiles" in table):
        raise InputError('give either "map" or "tiles"')
    if "tiles" in table:
        with naming("tiles"):
            tiles = parse_tiles(str(table.pop("tiles")))
        return GridWorld(tiles, Rules.parse(table))
    world = load_map(str(table.pop("map")), folder)
    return GridWorld(world.tiles, world.rules.changed(**table))


def domain_table(domain: Domain) -> dict[str, Any]:
    if isinstance(domain, GridWorld):
        return {"kind": domain.kind, "tiles": format_tiles(domain.tiles), **domain.rules.model_dump(exclude_none=True)}
    if not isinstance(domain, Settings):
        raise InputError(f"a {domain.kind} domain cannot be described in a file: its class must derive from Settings")
    return {"kind": domain.kind, **domain.model_dump(exclude_none=True)}


def format_experiment(experiment: Experiment) -> str:
    """The experiment with every default filled in and its map inside."""
    domain = experiment.domain
    document = {
        "format": FORMAT,
        "version": __version__,
        **experiment.model_dump(include={"runs", "seed", "steps", "cost", "threshold"}, exclude_none=True),
        "domain": domain_table(domain),
        "learner": experiment.learner.to_table(),
        "test": experiment.test.model_dump() | {"measure": experiment.test.measure or domain.measures[0]},
        **({"sweep": experiment.sweep} if experiment.sweep else {}),
    }
    # tomli-w would write short methods as one inline list, to which a user could not add a [[method]].
    methods = [tomli_w.dumps({"method": method.to_table()}) for method in experiment.methods]
    blocks = [method.replace("[method]", "[[method]]", 1) for method in methods]
    return "\n".join([tomli_w.dumps(document, multiline_strings=True), *blocks])


def save_experiment(experiment: Experiment, path: str | Path) -> None:
    write_text(Path(path), format_experiment(experiment))
