"""Results folders: which study a folder holds, and who may write to it."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import FORMAT, format_experiment, parse_experiment
from reloclab.experiments.storage.store import RunStore, describe, key_of
from reloclab.files import naming, read_text, read_toml, write_text
from reloclab.version import __version__

STORE, INDEX, EXPERIMENT = "stored-runs", "index.json", "experiment.toml"
OUTPUTS = ("curves.csv", "runs.csv", "summary.csv", "comparison.csv", "curves.png")
STORE_FORMAT = 1


def read_index(folder: Path) -> dict[str, Any] | None:
    """What the stored runs belong to. experiment.toml cannot tell that, since a user may have edited it."""
    path = folder / STORE / INDEX
    with naming(path):
        if not path.is_file():
            return None
        try:
            index: dict[str, Any] = json.loads(read_text(path))
            newer, _ = index["format"] > STORE_FORMAT, index["version"]
        except (ValueError, TypeError, KeyError):
            raise InputError("the file is damaged") from None
        if newer:
            raise InputError("a newer release stored these runs. Update Relocation Lab to open them")
    return index


def write_index(folder: Path, **content: object) -> None:
    write_text(
        folder / STORE / INDEX, json.dumps({"format": STORE_FORMAT, "version": __version__, **content}, indent=1)
    )


def stored_experiment(folder: Path, index: Mapping[str, Any]) -> tuple[Experiment, list[str]]:
    """The experiment, and the name of each arm's folder of runs."""
    if "experiment" not in index:
        raise InputError(f"{folder}: the folder holds a reproduction of the paper, not one study")
    with naming(folder / STORE / INDEX):
        try:
            experiment, keys = parse_experiment(tomllib.loads(index["experiment"])), index["folders"]
            if len(keys) == len(experiment.arms()) and all(key.isalnum() for key in keys):
                return experiment, keys
        except (tomllib.TOMLDecodeError, TypeError, KeyError, AttributeError):
            pass
        raise InputError("the file is damaged")


def record_experiment(folder: Path, experiment: Experiment, keys: list[str], release: str) -> None:
    write_index(folder, version=release, experiment=format_experiment(experiment), folders=keys)


def check_release(folder: Path, held: object, release: str = __version__) -> None:
    if held != release:
        raise InputError(
            f"{folder}: release {held} wrote these results, and release {release} may compute other numbers. "
            "Choose another folder"
        )


def check_folder(folder: Path, experiment: Experiment, release: str = __version__) -> None:
    """Refuse a folder unless the experiment continues all that it holds: with other runs, or more methods."""
    held: Experiment | None
    if (index := read_index(folder)) is not None:
        held = stored_experiment(folder, index)[0]
        check_release(folder, index["version"], release)
    elif (held := _written_experiment(folder)) is None:
        return
    conditions = {key_of(arm.condition): arm for arm in experiment.arms()}
    for arm in held.arms():
        if key_of(arm.condition) not in conditions:
            namesake = next((one for one in conditions.values() if one.label == arm.label), None)
            cause = f'it has "{arm.label}", and this one has not'
            if namesake:
                cause = f'in "{arm.label}", {_difference(describe(arm.condition), describe(namesake.condition))}'
            raise InputError(f"{folder}: the folder holds a different experiment: {cause}. Choose another folder")


def _written_experiment(folder: Path) -> Experiment | None:
    """Of results that were copied without their stored runs. Refuses a folder where a user's own file would be lost."""
    path = folder / EXPERIMENT
    with naming(folder):
        in_the_way = [name for name in (EXPERIMENT, *OUTPUTS) if (folder / name).exists()]
    if EXPERIMENT in in_the_way:
        with naming(path):
            document = read_toml(path, FORMAT)
            held = parse_experiment(document, folder)
            if read_text(path) == format_experiment(held):
                return held
    if in_the_way:
        raise InputError(f"{folder}: the results would overwrite its {in_the_way[0]}. Choose another folder")
    return None


def _difference(held: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    name = next(name for name in {**held, **wanted} if held.get(name) != wanted.get(name))
    was, now = held.get(name, "unset"), wanted.get(name, "unset")
    if isinstance(was, dict) and isinstance(now, dict):
        return f"{name}.{_difference(was, now)}"
    return "tiles differ" if name == "tiles" else f"{name} is {was}, not {now}"


@contextmanager
def locking(folder: Path) -> Iterator[RunStore]:
    """The folder's store, for one writer at a time. The system releases the lock even if the process is killed."""
    store = RunStore(folder / STORE)
    lock = FileLock(store.folder / "lock", blocking=False)
    with naming(folder):
        if folder.is_file():
            raise InputError("this is a file, not a folder")
        store.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError("the folder is in use by another study. Wait for it, or choose another folder") from None
    try:
        with naming(folder):
            for place in ("", "timing/", f"{STORE}/", f"{STORE}/*/"):
                for leftover in folder.glob(f"{place}.{'[0-9a-f]' * 32}.part.*"):
                    leftover.unlink()
        yield store
    finally:
        lock.release()
