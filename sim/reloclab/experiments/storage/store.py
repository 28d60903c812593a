"""Finished runs on disk: a folder for each condition, and a NumPy file for each run that ends with a checksum."""

import io
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reloclab.compiling import Array
from reloclab.engine.progress import TOTALS
from reloclab.errors import InputError
from reloclab.files import naming, replacing

MEASURED = ("performance", "success", "training_return")
_MAGIC_BYTES, _CHECKSUM_BYTES = 10, 4


def pack(curve: Array, cpu_seconds: float, others: Mapping[str, ArrayLike] | None = None) -> Array:
    """One record of whole columns. Running totals are held as their increments, which need a byte or two each."""
    fields: dict[str, ArrayLike] = {"cpu_seconds": cpu_seconds, "diverged": bool(curve["diverged"].any())}
    fields |= {name: curve[name] for name in (*MEASURED, "total_reward")}
    for name in TOTALS:
        increments = curve[name].copy()
        increments[1:] -= curve[name][:-1]
        fields[name] = increments.astype(np.min_scalar_type(increments.max()))
    arrays = {name: np.asarray(field) for name, field in (fields | dict(others or {})).items()}
    return np.array(tuple(arrays.values()), [(name, array.dtype, array.shape) for name, array in arrays.items()])


def column(record: Array, name: str) -> Array:
    return np.cumsum(record[name], dtype=float) if name in TOTALS else np.array(record[name], float)


def holds(record: Array, name: str) -> bool:
    """Earlier releases recorded less."""
    return name in (record.dtype.names or ())


class RunStore:
    def __init__(self, folder: Path, checksums: bool = True) -> None:
        """The first format had no `checksums`."""
        self.folder, self._checksums = folder.absolute(), checksums

    @classmethod
    def temporary(cls) -> Self:
        """Its files last as long as it does."""
        with naming(tempfile.gettempdir()):
            store = cls(Path(tempfile.mkdtemp(prefix="reloclab-")))
        weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
        return store

    def path(self, key: str, number: int) -> Path:
        return self.folder.joinpath(key, f"{number}.npy")

    def save(self, key: str, number: int, record: Array) -> None:
        """NumPy reads the file as it is, and ignores the checksum."""
        path, body = self.path(key, number), _header(record.dtype) + record.tobytes()
        with naming(path):
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_bytes(body + _checksum(key, number, body))

    def load(self, key: str, number: int) -> Array:
        with naming(path := self.path(key, number)):
            content = path.read_bytes()
            body, checksum = memoryview(content)[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
            try:
                if not self._checksums or checksum == _checksum(key, number, body):
                    start = content.index(b"\n", _MAGIC_BYTES) + 1
                    return np.frombuffer(content, _record_type(content[:start]), 1, start).reshape(())
            except Exception:  # NumPy has many ways to fail on a damaged header.
                pass
            raise InputError("the stored run is damaged. Run the experiment into this folder again to mend it")

    def finished(self, key: str, runs: int, shapes: Mapping[str, tuple[int, ...]]) -> set[int]:
        """The runs that are stored whole, with columns of these shapes. A damaged one is computed again."""
        names = (path.stem for path in (self.folder / key).glob("*.npy"))
        numbers = (int(name) for name in names if name.isdecimal())
        return {number for number in numbers if number < runs and self._is_whole(key, number, shapes)}

    def _is_whole(self, key: str, number: int, shapes: Mapping[str, tuple[int, ...]]) -> bool:
        try:
            record = self.load(key, number)
        except InputError:
            return False
        fields = [record[name] for name in record.dtype.names or ()]
        numeric = all(field.dtype.kind in "biuf" for field in fields)
        return numeric and all(holds(record, name) and record[name].shape == shape for name, shape in shapes.items())


@lru_cache
def _header(record_type: np.dtype[np.void]) -> bytes:
    """Writing or reading a header takes NumPy longer than all else that is done with a short run."""
    np.save(buffer := io.BytesIO(), np.zeros((), record_type))
    return buffer.getvalue()[: -record_type.itemsize]


@lru_cache
def _record_type(header: bytes) -> np.dtype[np.void]:
    np.lib.format.read_magic(buffer := io.BytesIO(header))
    return np.lib.format.read_array_header_1_0(buffer)[2]


def _checksum(key: str, number: int, body: bytes | memoryview) -> bytes:
    """The name counts too, so that one run cannot pass for another."""
    return zlib.crc32(body, zlib.crc32(f"{key}/{number}".encode())).to_bytes(_CHECKSUM_BYTES)
