"""Lessons: an experiment with its view and notes, and perhaps a run and results, in one `.reloclab` file.

The file is plain TOML, or else a zip that holds that text beside the run and the results. docs/lessons.md has the keys.
"""

import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import FORMAT, format_experiment, parse_experiment
from reloclab.experiments.storage.outputs import STORE
from reloclab.experiments.watching.archives import open_archive, unpacking
from reloclab.experiments.watching.savedrun import SavedRun, check_fits_inside
from reloclab.files import MAX_FILE_BYTES, naming, parse_toml, read_text, replacing
from reloclab.settings import Settings, setting

SUFFIX = ".reloclab"
MOST_BYTES, MOST_FILES, LONGEST_NOTES = 512 * 2**20, 200_000, 100_000
_TEXT, _RUN, _RESULTS = "lesson.toml", "run.npz", "results/"
_OF_THE_FOLDER = ("lock", "written.json")
_PLAIN_PATH = re.compile(r"(\w[\w.-]{0,99}/){0,4}\w[\w.-]{0,99}")


class _About(Settings):
    title: str = setting("", "Title", "The lesson's name in the window.", max_length=200)
    notes: str = setting("", "Notes", "Markdown.", max_length=LONGEST_NOTES)
    files: int = setting(0, "Files", "How many lie beside the text. No checksum covers a zip's list of them.", ge=0)


@dataclass(frozen=True)
class Lesson:
    experiment: Experiment
    """Its world may be unfinished."""
    title: str = ""
    notes: str = ""
    view: Mapping[str, Any] = field(default_factory=dict)
    """How the window is set up. The window passes over entries that it does not know."""
    run: SavedRun | None = None
    results: Mapping[str, bytes] = field(default_factory=dict)
    """A study's stored runs, from `pack_results`."""


def load_lesson(path: str | Path) -> Lesson:
    """It reads no other file, and compiles nothing."""
    with naming(path), Path(path).open("rb") as file:
        if file.read(2) != b"PK":
            return _parse(read_text(Path(path)), {})
        _check_size(Path(path).stat().st_size, 1, "")
        archive = open_archive(file, "lesson")
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        _check_size(sum(entry.file_size for entry in entries), len(entries), "")
        if _TEXT not in archive.namelist():
            raise InputError(f"this is not a lesson: it holds no {_TEXT}")
        _check_text_size(archive.getinfo(_TEXT).file_size)
        files = {}
        for entry in entries:
            if entry.filename not in (_TEXT, _RUN) and not entry.filename.startswith(_RESULTS):
                raise InputError(f'the lesson is damaged: "{entry.filename:.80}" does not belong in it')
            with unpacking("lesson"), archive.open(entry) as stream:
                files[entry.filename] = stream.read(entry.file_size + 1)
        with unpacking("lesson"):
            text = files.pop(_TEXT).decode("utf-8-sig")
        return _parse(text, files)


def save_lesson(lesson: Lesson, path: str | Path) -> None:
    """It refuses to write what `load_lesson` would refuse to read."""
    with naming(path):
        check_fits_inside(lesson.experiment)
        files = {_RESULTS + name: content for name, content in lesson.results.items()}
        files |= {_RUN: lesson.run.content} if lesson.run else {}
        about = _About.parse({"title": lesson.title, "notes": lesson.notes, "files": len(files)})
        own = {"lesson": about.model_dump(exclude_defaults=True), "view": dict(lesson.view)}
        text = f"{format_experiment(lesson.experiment)}\n{tomli_w.dumps(own, multiline_strings=True)}"
        content = text.encode(errors="replace")
        _check_text_size(len(content))
        _check_size(len(content) + sum(map(len, files.values())), len(files) + 1)
        with replacing(Path(path)) as scratch:
            if not files:
                scratch.write_bytes(content)
                return
            with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name, entry in {_TEXT: content, **files}.items():
                    archive.writestr(name, entry, zipfile.ZIP_STORED if name == _RUN else None)


def pack_results(folder: Path) -> dict[str, bytes]:
    """All that is needed to open a results folder again, by path."""
    with naming(folder):
        paths = {path.relative_to(folder).as_posix(): path for path in sorted((folder / STORE).rglob("*"))}
        kept = {name: path for name, path in paths.items() if _PLAIN_PATH.fullmatch(name) and path.is_file()}
        for name in _OF_THE_FOLDER:
            kept.pop(f"{STORE}/{name}", None)
        _check_size(sum(path.stat().st_size for path in kept.values()), len(kept))
        return {name: path.read_bytes() for name, path in kept.items()}


def unpack_results(results: Mapping[str, bytes], folder: Path) -> None:
    """Into a new folder."""
    with naming(folder):
        folder.mkdir(parents=True)
        for name, content in results.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _parse(text: str, files: dict[str, bytes]) -> Lesson:
    document = parse_toml(text, FORMAT)
    with naming("lesson"):
        about = _About.parse(document.pop("lesson", {}))
    if len(files) < about.files:
        raise InputError("the lesson is damaged: its run or some of its results are missing")
    if not isinstance(view := document.pop("view", {}), dict):
        raise InputError("view: must be a table")
    experiment = parse_experiment(document, None, runnable=False)
    with naming(_RUN):
        run = SavedRun(files.pop(_RUN)) if _RUN in files else None
    results = {name.removeprefix(_RESULTS): content for name, content in files.items()}
    if stray := [name for name in results if not (_PLAIN_PATH.fullmatch(name) and name.startswith(f"{STORE}/"))]:
        raise InputError(f'the lesson is damaged: "{stray[0]:.80}" does not belong in its results')
    return Lesson(experiment, about.title, about.notes, view, run, results)


def _check_size(size: int, count: int, remedy: str = ". Save it without its results or its run") -> None:
    if size > MOST_BYTES or count > MOST_FILES:
        raise InputError(
            f"a lesson can hold {MOST_BYTES // 2**20} MB in {MOST_FILES:,} files, and this is larger{remedy}"
        )


def _check_text_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"the lesson's world and settings are larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
