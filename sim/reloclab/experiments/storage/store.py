"""Finished runs on disk: a folder for each condition and a NumPy file for each run.

A folder is named by a hash of all that decides its runs' numbers, so equal conditions share their runs.
"""

import hashlib
import json
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any, Self

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.engine.progress import TOTALS
from reloclab.files import naming, replacing

MEASURED = ("performance", "success", "training_return")


def describe(condition: Condition) -> dict[str, Any]:
    """All that decides a run's numbers, apart from its own number and the release."""
    method = condition.effective_method
    table = {key: value for key, value in method.to_table().items() if key not in ("name", "reading")}
    return {
        "domain": condition.domain.to_table(),
        "steps": condition.steps,
        "seed": condition.seed,
        "test": condition.test.model_dump() | {"measure": condition.measure},
        **(table | method.switches._asdict() if method.relocates else {"when": method.when.kind}),
        "cost": condition.effective_cost,
        "learner": condition.effective_learner.to_table(),
    }


def key_of(condition: Condition) -> str:
    return hashlib.sha256(json.dumps(describe(condition), sort_keys=True).encode()).hexdigest()[:16]


def pack(curve: Array, cpu_seconds: float) -> Array:
    """One record of whole columns. Running totals are held as their increments, which need a byte or two each."""
    columns = {name: curve[name] for name in MEASURED}
    for name in TOTALS:
        increments = np.diff(curve[name], prepend=0)
        columns[name] = increments.astype(np.min_scalar_type(increments.max()))
    fields = [(name, column.dtype, column.shape) for name, column in columns.items()]
    return np.array((cpu_seconds, *columns.values()), [("cpu_seconds", float), *fields])


def column(record: Array, name: str) -> Array:
    return np.cumsum(record[name], dtype=float) if name in TOTALS else np.array(record[name])


class RunStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    @classmethod
    def temporary(cls) -> Self:
        """Its files last as long as it does."""
        with naming(tempfile.gettempdir()):
            store = cls(Path(tempfile.mkdtemp(prefix="reloclab-")))
        weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
        return store

    def path(self, key: str, number: int) -> Path:
        return self.folder / key / f"{number}.npy"

    def save(self, key: str, number: int, record: Array) -> None:
        path = self.path(key, number)
        with naming(path):
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as scratch, scratch.open("wb") as file:
                np.save(file, record)

    def load(self, key: str, number: int) -> Array:
        with self.path(key, number).open("rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    def finished(self, key: str, runs: int, checkpoints: int) -> set[int]:
        """The runs that are stored whole. One cut short by a power failure is not, and so is computed again."""
        names = (path.stem for path in (self.folder / key).glob("*.npy"))
        numbers = (int(name) for name in names if name.isdecimal())
        return {number for number in numbers if number < runs and self._is_whole(key, number, checkpoints)}

    def _is_whole(self, key: str, number: int, checkpoints: int) -> bool:
        try:
            record = self.load(key, number)
            return all(record[name].shape == (checkpoints,) for name in (*MEASURED, *TOTALS))
        except Exception:  # NumPy has many ways to fail on a damaged header.
            return False
