"""The four guided tours. A step points at a real control by its object name."""

from typing import NamedTuple


class Step(NamedTuple):
    workspace: str
    control: str
    text: str
    ends_on_click: bool = False


class Tour(NamedTuple):
    title: str
    icon: str
    summary: str
    world: str
    steps: tuple[Step, ...]


TOURS: tuple[Tour, ...] = ()
