"""Which workspace opens a file."""

import re
from pathlib import Path

from reloclab.files import naming, read_text

SAVED_RUN_SUFFIXES = (".npz", ".run")
FILTERS = "Maps, experiments and runs (*.toml *.npz *.run *.txt *.csv *.map *.tmx *.tmj *.json *.png);;All files (*)"
# Matched rather than parsed, so that a broken experiment still reaches the reader that can explain it.
_EXPERIMENT_KEY = re.compile(r"^[ \t\[]*(domain|method|steps)\b", re.IGNORECASE | re.MULTILINE)


def workspace_for(path: Path) -> str:
    suffix = path.suffix.lower()
    with naming(path):
        path.stat()
        if path.is_dir() or (suffix == ".toml" and _EXPERIMENT_KEY.search(read_text(path))):
            return "study"
    return "watch" if suffix in SAVED_RUN_SUFFIXES else "map"
