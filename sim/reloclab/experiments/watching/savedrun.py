"""Saved runs: a NumPy .npz of plain arrays, from which a race carries on exactly. docs/watch.md has the layout."""

import io
import math
import zipfile
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from reloclab.compiling import Array
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import FORMAT, experiment_document, format_experiment, parse_experiment
from reloclab.experiments.running.capacity import check_memory
from reloclab.experiments.watching.archives import open_archive, unpacking
from reloclab.experiments.watching.race import Mark, Race, experiment_of
from reloclab.experiments.watching.saved_history import format_histories, parse_histories
from reloclab.files import MAX_FILE_BYTES, naming, parse_toml, replacing
from reloclab.plugins.own_code import own_code
from reloclab.version import __version__

_SORT = "saved run"
_DAMAGED = f"the {_SORT} is damaged"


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
    code: list[str] = []
    """Hashes of what decides the numbers but is not in the file, such as a plugin."""


class SavedRun:
    """The bytes of such a file. Its settings are read at once, and its arrays only when the race is wanted."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._header = _read_header(self._archive())
        self.number = self._header.number
        with naming("its settings"):
            experiment = parse_experiment(parse_toml(self._header.experiment, FORMAT), None)
        if len(experiment.methods) > 2 or experiment.sweep or experiment.worlds or experiment.tune:
            raise InputError(f"{_DAMAGED}: it has more than two runs")
        self.conditions = experiment.conditions()

    def race(self) -> Race:
        """It may compile. Anything that kernels would trust is checked first."""
        header, archive = self._header, self._archive()
        race = Race(self.conditions, self.number)
        race.marks, race.changed_after = list(header.marks), header.changed_after
        # Release 0.1.0 kept no hashes.
        is_other_code = "code" in header.model_fields_set and header.code != _code_of(race)
        for index, run in enumerate(race.runs):
            with naming(_DAMAGED):
                lost = run.load(partial(_read, archive, f"{index}/"))
            if lost and header.version == __version__ and not is_other_code:
                raise InputError(f'{_DAMAGED}: the arrays of "{lost[0]}" do not fit together or with its settings')
            if set(lost) - {"recorder"} and not is_other_code:
                race.marks.append(Mark(race.watched.clock, "bookkeeping restarted by another release"))
        if is_other_code:
            race.marks.append(Mark(race.watched.clock, "its code has changed"))
        if header.version != __version__ or is_other_code:
            race.histories = None
        elif race.marks:
            stored = _read(archive, "", "history", MAX_FILE_BYTES)
            with naming(_DAMAGED):
                race.histories = None if stored is None else parse_histories(stored.tobytes(), len(race.runs))
        return race

    def _archive(self) -> zipfile.ZipFile:
        return open_archive(io.BytesIO(self.content), _SORT)


def save_race(race: Race, path: str | Path) -> None:
    with naming(path), replacing(Path(path)) as scratch, scratch.open("wb") as file:
        _write(race, file)


def pack_race(race: Race) -> SavedRun:
    _write(race, file := io.BytesIO())
    return SavedRun(file.getvalue())


def load_race(path: str | Path) -> Race:
    with naming(path):
        return read_saved_run(Path(path)).race()


def read_saved_run(path: Path) -> SavedRun:
    """Call inside `naming(path)`."""
    with path.open("rb") as file:
        # The header first, so that no large file of another sort is read whole.
        _read_header(open_archive(file, _SORT))
    check_memory(path.stat().st_size)
    return SavedRun(path.read_bytes())


def check_fits_inside(experiment: Experiment) -> None:
    worlds = [experiment.domain, *(domain for _, domain in (*experiment.changes, *experiment.worlds))]
    if any(world.companions() for world in worlds):
        raise InputError("this world's arrays are too large to go inside one file. Save the experiment alone instead")


def _code_of(race: Race) -> list[str]:
    digests = [code.digest for condition in race.conditions for code in own_code(condition).values()]
    return digests + [version.content_hash for version in race.watched.condition.versions if version.content_hash]


def _write(race: Race, file: IO[bytes]) -> None:
    experiment = experiment_of(race.conditions)
    check_fits_inside(experiment)
    header = _Header(
        # The layout is the same in every format, so the settings decide which releases can read it.
        format=experiment_document(experiment)["format"],
        version=__version__,
        experiment=format_experiment(experiment),
        number=race.watched.number,
        marks=race.marks,
        changed_after=race.changed_after,
        code=_code_of(race),
    )
    arrays: dict[str, Array] = {"header": np.frombuffer(header.model_dump_json().encode(), np.uint8)}
    if race.marks and race.histories and (history := format_histories(race.histories)):
        arrays["history"] = np.frombuffer(history, np.uint8)
    for index, run in enumerate(race.runs):
        arrays |= {f"{index}/{name}": array for name, array in run.saved_arrays().items()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)


def _read(archive: zipfile.ZipFile, folder: str, name: str, most_bytes: float) -> Array | None:
    """None if it is missing, or too large to be what is wanted."""
    if f"{folder}{name}.npy" not in archive.namelist():
        return None
    with unpacking(_SORT), archive.open(f"{folder}{name}.npy") as entry:
        if np.lib.format.read_magic(entry) != (1, 0):
            return None
        shape, in_columns, kind = np.lib.format.read_array_header_1_0(entry)
        if kind.hasobject or not 0 <= (size := math.prod(shape) * kind.itemsize) <= most_bytes:
            return None
        check_memory(3 * size)
        # Reading past the end makes zipfile check the entry's CRC.
        return np.frombuffer(entry.read(size + 1), kind).reshape(shape, order="F" if in_columns else "C")


def _read_header(archive: zipfile.ZipFile) -> _Header:
    stored = _read(archive, "", "header", MAX_FILE_BYTES)
    if stored is None:
        raise InputError("this is not a saved run of Relocation Lab")
    try:
        version = _Versioned.model_validate_json(stored.tobytes()).format
        if version > FORMAT:
            raise InputError(
                f"the file has format {version}, and this release reads up to {FORMAT}. "
                "Update Relocation Lab to open it."
            )
        return _Header.model_validate_json(stored.tobytes())
    except ValidationError:
        raise InputError(f"{_DAMAGED}: its header cannot be read") from None
