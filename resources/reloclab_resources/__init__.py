"""Built-in maps and experiments, the icon and the help pages."""

from pathlib import Path
from typing import Literal

ROOT = Path(__file__).parent


def built_in(folder: Literal["maps", "experiments"]) -> dict[str, Path]:
    """The built-in files of one sort, by name."""
    return {path.stem: path for path in sorted((ROOT / folder).glob("*.toml"))}
