"""Which workspace opens a file."""

import re
from pathlib import Path

from reloclab.files import naming, read_text

SAVED_RUN_SUFFIXES = (".npz", ".run")
# Matched rather than parsed, so that a broken experiment still reaches the reader that can explain it.
_EXPERIMENT_KEY = re.compile(r"^[ \t\[]*(domain|method|steps)\b", re.IGNORECASE | re.MULTILINE)


def filters() -> str:
    from reloclab.formats import SUFFIXES

    patterns = " ".join(f"*{suffix}" for suffix in dict.fromkeys((".toml", *SAVED_RUN_SUFFIXES, *SUFFIXES)))
    return f"Maps, experiments and runs ({patterns});;All files (*)"


def workspace_for(path: Path) -> str:
    suffix = path.suffix.lower()
    with naming(path):
        path.stat()
        if path.is_dir() or (suffix == ".toml" and _EXPERIMENT_KEY.search(read_text(path))):
            return "study"
    return "watch" if suffix in SAVED_RUN_SUFFIXES else "map"
