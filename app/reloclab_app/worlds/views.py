"""All that the window knows about one kind of world."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPalette
from PySide6.QtWidgets import QWidget

from reloclab.domains.domain import Domain
from reloclab_app.model.lab import Lab
from reloclab_app.worlds.page import EditorPage
from reloclab_app.worlds.stage import Stage


class NewWorld(NamedTuple):
    domain: Domain
    name: str
    unsaved: bool = False
    """Whether making it took work that the user would not want to lose."""
    note: str = ""
    """For the status bar."""


class Maker(NamedTuple):
    """An entry of the menu New."""

    text: str
    icon: str
    tip: str
    make: Callable[[QWidget], NewWorld | None]
    """It may show a dialog. None if the user cancels."""
    shortcut: str = ""


class Importer(NamedTuple):
    """Reads other tools' files."""

    suffixes: Sequence[str]
    read: Callable[[Path], Any]
    """It may run in a thread."""
    settle: Callable[[QWidget, Any, Path], NewWorld | None]
    """Makes a world of what was read, asking the user where it must."""


class Views(ABC):
    """Each method imports what it needs, so that the window starts without the worlds that it does not show."""

    @abstractmethod
    def page(self, lab: Lab) -> EditorPage: ...

    @abstractmethod
    def stage(self, lab: Lab) -> Stage: ...

    @abstractmethod
    def picture(self, domain: Domain, size: QSize, palette: QPalette) -> QImage:
        """A small picture for the gallery. It is drawn in a thread."""

    def makers(self) -> Sequence[Maker]:
        return ()

    def importer(self) -> Importer | None:
        return None
