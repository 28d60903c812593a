"""Built-in maps and experiments, the icon and the help pages."""

from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

ROOT = Path(__file__).parent
Folder = Literal["maps", "tracks", "experiments", "lessons"]

_GROUPS = {
    "Relocation": ("first-race", "room-25", "paper-maze", "four-rooms", "great-caves"),
    "The Bicycle": ("quick-rider", "paper-bicycle", "steady-rider"),
    "Keys, ice and boxes": ("key-and-door", "three-keys", "icy-ledge", "one-box", "two-boxes"),
    "Textbooks": (
        *("five-by-five", "windy-gridworld", "cliff", "blocking-maze", "shortcut-maze"),
        *("russell-norvig", "cs188-book", "cs188-bridge", "frozen-lake", "cliff-walking"),
    ),
    "Hard to explore": ("river-swim", "deep-sea"),
    "Wick's sandbox": ("basic-world", "random-reward", "stochastic-tunnel", "two-tunnel"),
}


class Description(NamedTuple):
    title: str
    sentence: str


def built_in(folder: Folder) -> dict[str, Path]:
    """The built-in files of one sort, by name."""
    return {path.stem: path for path in sorted((ROOT / folder).glob("*.*"))}


def gallery() -> list[tuple[str, list[str]]]:
    """Every built-in experiment's name, under the title of its group."""
    rest = built_in("experiments")
    groups = [(title, [name for name in names if rest.pop(name, None)]) for title, names in _GROUPS.items()]
    return [(title, names) for title, names in (*groups, ("Comparisons", list(rest))) if names]


def describe(folder: Folder, name: str) -> Description:
    return describe_file(built_in(folder)[name])


def describe_file(path: Path) -> Description:
    """What a built-in file's leading comment says: a title on the first line, then what it teaches."""
    with path.open(encoding="utf-8") as file:
        lines = [line[1:].strip() for line in takewhile(lambda line: line.startswith("# "), file)]
    if not lines or lines[0].endswith("."):
        lines.insert(0, path.stem.replace("-", " ").capitalize())
    return Description(lines[0], " ".join(lines[1:]))
