"""Saved runs: a NumPy .npz of plain arrays, from which a race carries on exactly. docs/watch.md has the layout."""

import math
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from reloclab.compiling import Array, kernel
from reloclab.engine.parts import state_arrays
from reloclab.engine.progress import new_curve
from reloclab.engine.recorder import ENVELOPE_BINS
from reloclab.engine.run import Run
from reloclab.errors import InputError
from reloclab.experiments.experimentfile import format_experiment, parse_experiment
from reloclab.experiments.running.capacity import check_memory
from reloclab.experiments.watching import validation
from reloclab.experiments.watching.race import Mark, Race, experiment_of
from reloclab.files import MAX_FILE_BYTES, naming, replacing
from reloclab.learning.values import Table
from reloclab.version import __version__

FORMAT = 1
ESSENTIALS = ("values.q", "progress", "snapshot", "curve")
"""Every later release reads these. The other arrays are a method's bookkeeping, whose layout may change."""
_DAMAGED = "the saved run is damaged"


class _Versioned(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    format: int = Field(ge=1)


class _Header(_Versioned):
    version: str
    experiment: str
    """An experiment file, with a method for each run."""
    number: int = Field(ge=0, lt=2**63)
    marks: list[Mark]
    changed_after: int


def save_race(race: Race, path: Path) -> None:
    header = _Header(
        format=FORMAT,
        version=__version__,
        experiment=format_experiment(experiment_of(race.conditions)),
        number=race.watched.number,
        marks=race.marks,
        changed_after=race.changed_after,
    )
    arrays: dict[str, Array] = {"header": np.frombuffer(header.model_dump_json().encode(), np.uint8)}
    for index, run in enumerate(race.runs):
        arrays |= {f"{index}/{name}": array for name, array in run.arrays().items() if not _derived(run, name)}
    with (
        naming(path),
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)


def load_race(path: Path) -> Race:
    """It may compile. Anything that kernels would trust is checked first."""
    with naming(path), path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise InputError("this is not a saved run, or it has been cut short")
        with _unpacking():
            archive = zipfile.ZipFile(file)
        header = _read_header(archive)
        try:
            document = tomllib.loads(header.experiment)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{_DAMAGED}: its settings are not valid TOML ({error})") from None
        if not isinstance(document.get("domain"), dict) or "map" in map(str.lower, document["domain"]):
            raise InputError(f"{_DAMAGED}: its world is not inside it")
        conditions = parse_experiment(document).conditions()
        if len(conditions) > 2:
            raise InputError(f"{_DAMAGED}: it has more than two runs")
        race = Race(conditions, header.number)
        race.marks, race.changed_after = header.marks, header.changed_after
        for index, run in enumerate(race.runs):
            lost = _restore(run, archive, f"{index}/")
            if lost and header.version == __version__:
                raise InputError(f'{_DAMAGED}: the arrays of "{lost[0]}" do not fit together or with its settings')
            if set(lost) - {"recorder"}:
                race.marks.append(Mark(race.watched.clock, "bookkeeping restarted by another release"))
        return race


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValidationError:
        raise InputError(f"{_DAMAGED}: its header cannot be read") from None
    # What zipfile, zlib and NumPy raise for damaged bytes.
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        TypeError,
        SyntaxError,
        TokenError,
    ) as error:
        raise InputError(f"{_DAMAGED} ({error!s:.100})") from None


def _read(archive: zipfile.ZipFile, name: str, most_bytes: float) -> Array | None:
    """None if it is missing, or too large to be what is wanted."""
    if f"{name}.npy" not in archive.namelist():
        return None
    with _unpacking(), archive.open(f"{name}.npy") as entry:
        if np.lib.format.read_magic(entry) != (1, 0):
            return None
        shape, in_columns, kind = np.lib.format.read_array_header_1_0(entry)
        if kind.hasobject or not 0 <= (size := math.prod(shape) * kind.itemsize) <= most_bytes:
            return None
        check_memory(3 * size)
        # Reading past the end makes zipfile check the entry's CRC.
        return np.frombuffer(entry.read(size + 1), kind).reshape(shape, order="F" if in_columns else "C")


def _read_header(archive: zipfile.ZipFile) -> _Header:
    stored = _read(archive, "header", MAX_FILE_BYTES)
    if stored is None:
        raise InputError("this is not a saved run of Relocation Lab")
    with _unpacking():
        version = _Versioned.model_validate_json(stored.tobytes()).format
        if version > FORMAT:
            raise InputError(
                f"the file has format {version}, and this release reads up to {FORMAT}. "
                "Update Relocation Lab to open it."
            )
        return _Header.model_validate_json(stored.tobytes())


def _derived(run: Run, name: str) -> bool:
    return isinstance(run.parts.values, Table) and name.startswith("values.") and name != "values.q"


def _restore(run: Run, archive: zipfile.ZipFile, folder: str) -> list[str]:
    """Returns the parts that could not be read, and so start afresh."""
    arrays, lost = {}, set()
    own = state_arrays(run.parts)
    for name, fresh in own.items():
        if name == "curve":
            # Tests may have been more frequent before the run was extended.
            saved = _read(archive, folder + name, 2 * fresh.nbytes + 2**30)
            fresh = new_curve(0 if saved is None else saved.size if saved.itemsize else 0)
        else:
            saved = fresh if _derived(run, name) else _read(archive, folder + name, 2 * fresh.nbytes)
        arrays[name] = fresh.copy()
        if saved is None or not _copy(saved, arrays[name], leniently=name in ESSENTIALS):
            if name in ESSENTIALS:
                raise InputError(f'{_DAMAGED}: the array "{folder}{name}" is missing, or does not fit its settings')
            lost.add(name.partition(".")[0])
    untouched = {name: array.copy() for name, array in own.items() if name not in ESSENTIALS}
    run.restore(arrays)
    if not validation.essentials_hold(run):
        raise InputError(f"{_DAMAGED}: its values, position or counts are impossible")
    lost |= set(validation.unsound_parts(run))
    run.restore(arrays | {name: array for name, array in untouched.items() if name.partition(".")[0] in lost})
    if "recorder" in lost:
        run.recorder.control["shift"] = (max(run.actions - 1, 0) // ENVELOPE_BINS).bit_length()
    if isinstance(run.parts.values, Table):
        _rank_actions(run.parts.values)
    return sorted(lost)


def _copy(saved: Array, own: Array, leniently: bool) -> bool:
    """Whether it fits. Fields are matched by name; `leniently`, newer ones keep their fresh values."""
    if saved.shape != own.shape or bool(saved.dtype.names) != bool(own.dtype.names):
        return False
    if own.dtype.names and saved.dtype.names:
        shared = [name for name in own.dtype.names if name in saved.dtype.names]
        complete = len(shared) == len(own.dtype.names) or (leniently and len(shared) > 0)
        return complete and all(_copy(saved[name], own[name], False) for name in shared)
    if not np.can_cast(saved.dtype, own.dtype):
        return False
    own[...] = saved
    return True


@kernel
def _rank_actions(table: Table) -> None:
    for state in range(len(table.q)):
        table.add(state, 0, 0.0)
