"""What the window remembers between launches, and where it keeps its own files."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import platformdirs
from PySide6.QtCore import QSettings

Value = TypeVar("Value")

RECENT_FILES = 8


def data_folder() -> Path:
    """Holds the preferences, the log and recovered work. RELOCLAB_HOME moves it."""
    folder = Path(os.environ.get("RELOCLAB_HOME") or platformdirs.user_data_dir("reloclab", appauthor=False))
    # With a read-only home folder the lab still works, and remembers nothing.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def studies_folder() -> Path:
    """Holds the results folders that the lab names itself."""
    return data_folder().absolute() / "studies"


def log_path() -> Path:
    return data_folder() / "reloclab.log"


def store() -> QSettings:
    return QSettings(str(data_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: Value) -> Value:
    """The stored text or bytes, or the default if the entry is missing or damaged."""
    value = store().value(key)
    return value if isinstance(value, type(default)) else default


def remember(key: str, value: object) -> None:
    store().setValue(key, value)


def recent() -> list[Path]:
    return [Path(line) for line in recall("recent", "").split("\n") if line]


def add_recent(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent()])
    remember("recent", "\n".join(map(str, list(paths)[:RECENT_FILES])))
