"""Experiment files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from reloclab.engine.method import Method
from reloclab.errors import InputError, suggest
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.first_format import in_first_format
from reloclab.experiments.worlds import World, change_tables, parse_changes, parse_worlds, read_domain
from reloclab.files import fold_keys, naming, read_toml, write_text
from reloclab.version import __version__
from reloclab_resources import built_in

FORMAT = 2
_BLOCKS = ("method", "change")


def load_experiment(source: str | Path) -> Experiment:
    """Open a built-in experiment by name, or an experiment file."""
    experiments = built_in("experiments")
    path = experiments.get(source.lower(), Path(source)) if isinstance(source, str) else source
    with naming(path):
        if not path.suffix and not path.exists():
            raise InputError(f"there is no such file or built-in experiment. {suggest(path.name, experiments)}")
        return parse_experiment(read_toml(path, FORMAT), path.parent)


def parse_experiment(document: Mapping[str, Any], folder: Path | None = None, *, runnable: bool = True) -> Experiment:
    """Paths start from `folder`. Without one, the document may name no file. Unless `runnable`, it may be a draft."""
    known = [*_BLOCKS, *(name for name in Experiment.model_fields if name.removesuffix("s") not in _BLOCKS)]
    if unknown := [key for key in document if key.lower() not in (*known, "format", "version")]:
        plural = unknown[0].removesuffix("s") in _BLOCKS
        advice = f"Start each with [[{unknown[0][:-1]}]]" if plural else suggest(unknown[0], known)
        raise InputError(f'unknown key "{unknown[0]}". {advice}')
    table = {key: value for key, value in document.items() if key not in ("format", "version", *_BLOCKS)}
    shared = fold_keys(table["domain"]) if isinstance(table.get("domain"), dict) else {}
    with naming("worlds"):
        table["worlds"] = worlds = parse_worlds(table.get("worlds", []), shared, folder)
    with naming("domain"):
        table["domain"] = domain = worlds[0].domain if worlds else read_domain(table.get("domain"), folder)
    table["changes"] = parse_changes(document.get("change", []), domain, folder)
    if isinstance(table.get("tune"), dict):
        tune = table["tune"] = fold_keys(table["tune"])
        with naming("tune: worlds"):
            tune["worlds"] = parse_worlds(tune.get("worlds", []), shared, folder)
    if methods := _parse_methods(document.get("method", [])):
        table["methods"] = methods
    experiment = Experiment.parse(table)
    if runnable:
        experiment.arms()
        if experiment.tune:
            experiment.search_arms()
    return experiment


def _parse_methods(given: object) -> list[Method]:
    if not isinstance(given, list):
        raise InputError("method: start each method with [[method]], in double brackets")
    methods = []
    for number, method in enumerate(given, 1):
        with naming(f"method {number}"):
            methods.append(Method.parse(method))
    return methods


def experiment_document(experiment: Experiment) -> dict[str, Any]:
    """What its file holds: every default filled in, and its worlds inside. `parse_experiment` reads it."""
    domain, tune = experiment.domain, experiment.tune
    plain = ("runs", "seed", "steps", "episodes", "episode_limit", "cost", "threshold")
    document = {
        "format": FORMAT,
        "version": __version__,
        **experiment.model_dump(include=set(plain), exclude_none=True),
        **({"exact": True} if experiment.exact else {}),
        "domain": {"kind": domain.kind} if experiment.worlds else domain.to_table(),
        "learner": experiment.learner.to_table(),
        "test": experiment.test.model_dump(exclude_none=True),
    }
    if not experiment.worlds:
        document["test"].setdefault("measure", domain.measures[0])
    optional = {
        "sweep": {name: list(values) for name, values in experiment.sweep.items()},
        "tune": tune
        and {name: list(values) for name, values in tune.lists.items()}
        | tune.model_dump(include={"runs", "drop_early"}, exclude_none=True)
        | ({"worlds": _world_tables(tune.worlds)} if tune.worlds else {}),
        "picked": {name: "none" if value is None else value for name, value in experiment.picked.items()},
        "worlds": _world_tables(experiment.worlds),
        "method": [_method_table(method, experiment) for method in experiment.methods],
        "change": change_tables(domain, experiment.changes),
    }
    document |= {key: value for key, value in optional.items() if value}
    return (domain.file_format == 1 and in_first_format(document)) or document


def _world_tables(worlds: Sequence[World]) -> list[dict[str, Any]]:
    return [{"name": name, **domain.to_table()} for name, domain in worlds]


def _method_table(method: Method, experiment: Experiment) -> dict[str, object]:
    """An unset reading is written out if it is the same in all the worlds."""
    table = {key: value for key, value in method.to_table().items() if key != "reading"}
    readings = {method.reading or method.when.reading_in(domain) for domain in experiment.domains}
    if method.relocates and len(readings) == 1 and (method.reading or "when" not in experiment.sweep):
        table["reading"] = readings.pop()
    return table


def format_experiment(experiment: Experiment) -> str:
    document = experiment_document(experiment)
    # tomli-w would write short tables as one inline list, to which a user could not add a [[method]].
    blocks = [
        tomli_w.dumps({key: table}, multiline_strings=True).replace(f"[{key}]", f"[[{key}]]", 1)
        for key in ("worlds", *_BLOCKS)
        for table in document.pop(key, [])
    ]
    return "\n".join([tomli_w.dumps(document, multiline_strings=True), *blocks])


def save_experiment(experiment: Experiment, path: str | Path) -> None:
    write_text(Path(path), format_experiment(experiment), companions(experiment))


def companions(experiment: Experiment) -> dict[str, bytes]:
    """The files, named by their content, that its file needs beside it, since a world is too large to go inside."""
    domains = [*experiment.domains, *(change.domain for change in experiment.changes)]
    return {name: content for domain in domains for name, content in domain.companions().items()}
