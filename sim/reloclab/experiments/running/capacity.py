"""Whether a study fits in memory and on disk. One that does not is refused before anything is allocated."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import psutil

from reloclab.engine.condition import Condition
from reloclab.engine.parts import memory_needed
from reloclab.errors import InputError
from reloclab.experiments.running.workers import core_count
from reloclab.experiments.sweeps import Arm
from reloclab.files import naming

# Bytes for each checkpoint, a little above the usual: of a stored run, of the numbers in a row of curves.csv or
# summary.csv, and of the bands that results keep in memory for an arm.
STORED_BYTES, ROW_BYTES, BAND_BYTES = 34, 75, 200
FILE_BYTES = 4096
SCORES_BYTES = 500
PROGRAM_BYTES = 400 * 2**20


def fitting_workers(arms: Sequence[Arm], wanted: int | None = None, runs: int = 1) -> int:
    """As many of the wanted workers as memory has room for. Raises `InputError` if it has none for even one."""
    if wanted is not None and wanted < 1:
        raise InputError(f"workers: must be 1 or more, not {wanted}")
    conditions = [arm.condition for arm in arms]
    shared = PROGRAM_BYTES + len(arms) * (BAND_BYTES * conditions[0].checkpoint_count + SCORES_BYTES * runs)
    # Arms of one kind differ little in size, and measuring one builds its tables.
    each = max(map(memory_needed, {_kinds(condition): condition for condition in conditions}.values()))
    check_memory(shared + each)
    return min(wanted or core_count(), int(psutil.virtual_memory().total - shared) // each, len(arms) * runs)


def _kinds(condition: Condition) -> object:
    method, learner = condition.method, condition.effective_learner
    return method.when.kind, method.where.kind, learner.kind, learner.values_layout, condition.domain.state_count


def check_memory(needed: int) -> None:
    if needed > (memory := psutil.virtual_memory().total):
        raise InputError(
            f"this needs {format_bytes(needed)} of memory, and the machine has {format_bytes(memory)}. "
            "Test less often, or shorten the budget"
        )


def disk_needed(arms: Sequence[Arm], runs: int, runs_left: int, with_tables: bool) -> int:
    checkpoints = arms[0].condition.checkpoint_count
    stored = runs_left * (FILE_BYTES + STORED_BYTES * checkpoints)
    return stored + with_tables * sum((runs + 1) * checkpoints * (ROW_BYTES + len(arm.label.encode())) for arm in arms)


def check_disk(folder: Path, needed: int) -> None:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    with naming(folder):
        if needed > (free := shutil.disk_usage(existing).free):
            raise InputError(
                f"this needs about {format_bytes(needed)} on disk, and {format_bytes(free)} is free. "
                "Make room, use fewer runs or test less often"
            )


def format_bytes(count: float) -> str:
    for unit in ("kB", "MB", "GB"):
        count /= 1000
        if count < 999.5:
            return f"{count:.3g} {unit}"
    return f"{count / 1000:,.1f} TB"
