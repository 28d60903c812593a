"""Whether a study fits in memory and on disk. One that does not is refused before anything is allocated."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from reloclab.engine.condition import Condition
from reloclab.engine.parts import memory_needed
from reloclab.errors import InputError
from reloclab.experiments.quantities import EXACT
from reloclab.experiments.running.limits import core_count, memory_bytes
from reloclab.experiments.storage.outline import ArmOutline, Outline
from reloclab.files import naming

# Bytes for each checkpoint, a little above the usual: of a stored run, of the numbers in a row of curves.csv or
# summary.csv, and of the bands that results keep in memory for an arm.
STORED_BYTES, ROW_BYTES, BAND_BYTES = 42, 100, 200
FILE_BYTES = 4096
SCORES_BYTES = 500
PROGRAM_BYTES = 400 * 2**20


class Capacity(NamedTuple):
    workers: int
    runs_each: int
    """How many runs a worker has room to train side by side."""


def capacity(outline: Outline, conditions: Iterable[Condition], wanted: int | None = None) -> Capacity:
    """As many of the wanted workers as memory has room for. Raises `InputError` if it has none for even one."""
    if wanted is not None and wanted < 1:
        raise InputError(f"workers: must be 1 or more, not {wanted}")
    shared = check_readable(outline)
    # Arms of one kind differ little in size, and measuring one builds its tables.
    each = max(map(memory_needed, {size_class(condition): condition for condition in conditions}.values()))
    check_memory(shared + each, threads=1)
    workers = min(wanted or core_count(), len(outline.arms) * outline.runs, 1024)
    while shared + workers * each > memory_bytes(workers) and workers > 1:
        workers -= 1
    # Half is left for the other programs on the machine, and for copies.
    return Capacity(workers, max(1, (memory_bytes(workers) - shared) // 2 // workers // each))


def size_class(condition: Condition) -> object:
    method, learner, domain = condition.method, condition.effective_learner, condition.domain
    return method.when.kind, method.where.kind, learner.kind, learner.values_layout, domain.kind, domain.state_count


def check_readable(outline: Outline) -> int:
    """Returns the bytes that the program and the study's summaries need."""
    needed = PROGRAM_BYTES + sum(BAND_BYTES * _points(arm) + SCORES_BYTES * outline.runs for arm in outline.arms)
    check_memory(needed)
    return needed


def _points(arm: ArmOutline) -> int:
    return arm.checkpoint_count + (arm.budget if arm.unit == "episodes" else 0)


def check_memory(needed: int, threads: int = 0) -> None:
    if needed > (memory := memory_bytes(threads)):
        raise InputError(
            f"this needs {format_bytes(needed)} of memory, and the machine, container or job allows "
            f"{format_bytes(memory)}. Test less often, shorten the budget, use a smaller world or raise the limit"
        )


def disk_needed(outline: Outline, runs_left: int, with_tables: bool) -> int:
    arms, exact = outline.arms, len(EXACT) * ("exact" in outline.recorded)
    stored = runs_left * (FILE_BYTES + (STORED_BYTES + 8 * exact) * sum(map(_points, arms)) // len(arms))
    rows = sum(_points(arm) * (ROW_BYTES + 20 * exact + len(arm.label.encode())) for arm in arms)
    return stored + (with_tables and not outline.searching) * (outline.runs + 1) * rows


def check_disk(folder: Path, needed: int) -> None:
    with naming(folder):
        existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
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
