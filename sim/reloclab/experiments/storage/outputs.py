"""The files that the lab writes into a results folder. It replaces or deletes only what is still as it wrote it."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reloclab.errors import InputError
from reloclab.files import naming, replacing, write_text

STORE = "stored-runs"
_LEDGER, _STAGE = "written.json", "writing"


class Outputs:
    """Names are paths within the folder. Writing needs the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._hashes: dict[str, list[str]] = {}
        """Of each file's last two contents, since a kill may come between noting one and putting it in place."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            noted = json.loads((folder / STORE / _LEDGER).read_bytes())
            self._hashes = {name: list(hashes) for name, hashes in noted.items() if _is_inside(name)}

    @property
    def names(self) -> list[str]:
        return list(self._hashes)

    def is_foreign(self, name: str) -> bool:
        """Whether something is there that the lab did not write, or that has been changed since."""
        with naming(path := self.folder / name):
            known = self._hashes.get(name, ())
            return path.exists() and not (path.is_file() and (_hash(path) in known or _hash_as_written(path) in known))

    def check(self, names: Iterable[str]) -> None:
        if name := next(filter(self.is_foreign, names), None):
            whose = f"your changes to its {name}" if name in self._hashes else f"its {name}"
            raise InputError(
                f"{self.folder}: the results would overwrite {whose}. Rename that file, or choose another folder"
            )

    def adopt(self, names: Iterable[str]) -> None:
        """Take these files for the lab's own, where there is no note of them."""
        with naming(self.folder):
            found = [name for name in names if name not in self._hashes and (self.folder / name).is_file()]
            self._hashes |= {name: [_hash(self.folder / name)] for name in found}

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A path to write the file's content to."""
        path, staged = self.folder / name, self.folder / STORE / _STAGE / Path(name).name
        with naming(path):
            for folder in (staged.parent, path.parent):
                folder.mkdir(exist_ok=True)
        try:
            yield staged
            self.check([name])
            with naming(path):
                self._hashes[name] = [_hash(staged), *([_hash(path)] if path.exists() else [])]
                self._save()
                with replacing(path) as scratch:
                    shutil.move(staged, scratch)
                del self._hashes[name][1:]
                self._save()
        finally:
            shutil.rmtree(staged.parent, ignore_errors=True)

    def write_text(self, name: str, text: str) -> None:
        with self.writing(name) as path:
            write_text(path, text)

    def delete(self) -> None:
        for name in self._hashes:
            if not self.is_foreign(name):
                (self.folder / name).unlink(missing_ok=True)
        for inner in {(self.folder / name).parent for name in self._hashes} - {self.folder}:
            with suppress(OSError):
                inner.rmdir()

    def _save(self) -> None:
        write_text(self.folder / STORE / _LEDGER, json.dumps(self._hashes, indent=1))


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()


def _hash_as_written(path: Path) -> str:
    """Git on Windows gives text other line ends, which is no change of the user's."""
    digest = hashlib.sha1()
    with path.open("rb") as file:
        while lines := file.read(2**20) + file.readline(2**20):
            digest.update(lines.replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts
