"""Results folders: which study a folder holds, and who may write to it."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import FORMAT, format_experiment, load_experiment, parse_experiment
from reloclab.experiments.storage.identity import difference
from reloclab.experiments.storage.outline import STORE_FORMAT, Outline, outline_of
from reloclab.experiments.storage.outputs import STORE, Outputs
from reloclab.experiments.storage.store import RunStore
from reloclab.files import naming, parse_toml, read_text, write_text
from reloclab.version import __version__

INDEX, LOCK, EXPERIMENT = "index.json", "lock", "experiment.toml"
_FIRST_FORMAT_FILES = ("curves.csv", "runs.csv", "summary.csv", "comparison.csv", "timing/cpu.csv", "curves.png")
MOST_INDEX_BYTES = 256 * 2**20
_DAMAGED = (
    "the file is damaged or empty. Delete it, and run the same experiment into this folder again: "
    "the stored runs are kept"
)


def read_index(folder: Path) -> dict[str, Any] | None:
    """What the stored runs belong to. experiment.toml cannot tell that, since a user may have edited it."""
    path = folder / STORE / INDEX
    with naming(path):
        if not path.is_file():
            return None
        if path.stat().st_size > MOST_INDEX_BYTES:
            raise InputError(_DAMAGED)
        try:
            index: dict[str, Any] = json.loads(path.read_bytes())
            newer, _ = index["format"] > STORE_FORMAT, index["version"]
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError(_DAMAGED) from None
        if newer:
            raise InputError("a newer release stored these runs. Update Relocation Lab to open them")
    return index


def write_index(folder: Path, **content: object) -> None:
    index = {"version": __version__, **content, "format": STORE_FORMAT}
    write_text(folder / STORE / INDEX, json.dumps(index, indent=1, default=str))


def read_outline(folder: Path) -> Outline | None:
    if (index := read_index(folder)) is None:
        return None
    if "experiment" not in index:
        raise InputError(f"{folder}: the folder holds a reproduction of the paper, not one study")
    with naming(folder / STORE / INDEX):
        return _parse_outline(index)


def _parse_outline(index: Mapping[str, Any]) -> Outline:
    try:
        if index["format"] > 1:
            return Outline.model_validate(index)
        # The first format held only the experiment and the names of its folders.
        outline = outline_of(parse_experiment(parse_toml(index["experiment"], 1)), index["folders"])
        own = {"format": 1, "version": str(index["version"]), "experiment": index["experiment"], "recorded": ()}
        return outline.model_copy(update=own)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(_DAMAGED) from None


def check_release(folder: Path, held: object, release: str = __version__) -> None:
    if held != release:
        raise InputError(
            f"{folder}: release {held} wrote these results, and release {release} may compute other numbers. "
            "Choose another folder"
        )


def check_folder(folder: Path, wanted: Outline) -> Outline | None:
    """Refuse a folder unless the study continues all that it holds, with other runs or more methods. Returns that."""
    if (held := read_outline(folder) or _written_outline(folder)) is None:
        return None
    check_release(folder, held.version, wanted.version)
    for key, (label, description) in held.conditions.items():
        if key not in wanted.conditions:
            namesakes = (theirs for name, theirs in wanted.conditions.values() if name == label)
            cause = f'it has "{label}", and this one has not'
            if namesake := next(namesakes, None):
                cause = f'in "{label}", {difference(description, namesake)}'
            raise InputError(f"{folder}: the folder holds a different experiment: {cause}. Choose another folder")
    return held


def continues(folder: Path, experiment: Experiment) -> bool:
    """Whether the folder holds a study of which the experiment has all the methods, and at least the runs."""
    with suppress(InputError):
        held = check_folder(folder, outline_of(experiment)) if read_index(folder) else None
        return held is not None and (held.searching or held.runs <= experiment.runs)
    return False


def _written_outline(folder: Path) -> Outline | None:
    """Of results that have lost their index, as far as an untouched experiment.toml tells."""
    path = folder / EXPERIMENT
    with suppress(InputError), naming(path):
        text = read_text(path)
        if text == format_experiment(held := parse_experiment(parse_toml(text, FORMAT), folder)):
            return outline_of(held)
    return None


def holds_experiment(folder: Path, wanted: Outline) -> bool:
    """Whether the folder's experiment.toml, however it is written, says what is to be run."""
    with suppress(InputError):
        return format_experiment(load_experiment(folder / EXPERIMENT)) == wanted.experiment
    return False


@contextmanager
def locking(folder: Path) -> Iterator[RunStore]:
    """The folder's store, for one writer at a time. The system releases the lock even if the process is killed."""
    store = RunStore(folder / STORE)
    lock = FileLock(store.folder / LOCK, blocking=False)
    with naming(folder):
        if folder.is_file():
            raise InputError("this is a file, not a folder")
        store.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            # Where the file system has no locks, the file itself is the lock, and it outlives a killed process.
            raise InputError(
                "the folder is in use by another study. Wait for it, or choose another folder. "
                f"If no study is running there, the lock is stale: delete {lock.lock_file}"
            ) from None
        except (OSError, NotImplementedError) as error:
            if isinstance(error, PermissionError):
                raise
            raise InputError(f"its file system cannot lock it ({error}). Choose a folder on another disk") from None
    try:
        with naming(folder):
            for place in ("", "timing/", "source/", f"{STORE}/", f"{STORE}/*/"):
                for leftover in folder.glob(f"{place}.{'[0-9a-f]' * 32}.part.*"):
                    leftover.unlink()
        yield store
    finally:
        lock.release()


def delete_results(folder: Path) -> None:
    """It refuses while a study runs there. The user's own files stay, and then the folder does too."""
    if not (folder / STORE).is_dir():
        raise InputError(f"{folder}: this is not a results folder")
    with locking(folder) as store, naming(folder):
        outputs = Outputs(folder)
        if not outputs.names:  # The first format kept no note of its files.
            outputs.adopt([EXPERIMENT, *_FIRST_FORMAT_FILES, *(path.name for path in folder.glob("heat-map-*.png"))])
        outputs.delete()
        for path in store.folder.iterdir():
            if path.name != LOCK:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    with suppress(OSError):
        (store.folder / LOCK).unlink(missing_ok=True)
        store.folder.rmdir()
        folder.rmdir()
