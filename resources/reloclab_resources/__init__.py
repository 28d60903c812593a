"""Built-in maps and experiments, the icon and the help pages."""

from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

ROOT = Path(__file__).parent
Folder = Literal["maps", "experiments"]

GALLERY = {
    "room-25": "room-25",
    "maze-50": "paper-maze",
    "basic-world": "basic-world",
    "random-reward": "random-reward",
    "stochastic-tunnel": "stochastic-tunnel",
    "two-tunnel": "two-tunnel",
    "cliff-walking": "cliff-walking",
    "four-rooms": "four-rooms",
    "frozen-lake": "frozen-lake",
    "russell-norvig": "russell-norvig",
    "great-caves": "great-caves",
}
"""The built-in maps in the gallery's order, each with the experiment that suits it."""


class Description(NamedTuple):
    title: str
    sentence: str


def built_in(folder: Folder) -> dict[str, Path]:
    """The built-in files of one sort, by name."""
    return {path.stem: path for path in sorted((ROOT / folder).glob("*.toml"))}


def describe(folder: Folder, name: str) -> Description:
    """What a built-in file's leading comment says: a title on the first line, then what it teaches."""
    with (ROOT / folder / f"{name}.toml").open(encoding="utf-8") as file:
        lines = [line[1:].strip() for line in takewhile(lambda line: line.startswith("# "), file)]
    if not lines or lines[0].endswith("."):
        lines.insert(0, name.replace("-", " ").capitalize())
    return Description(lines[0], " ".join(lines[1:]))
