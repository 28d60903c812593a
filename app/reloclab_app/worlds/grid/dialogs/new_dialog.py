"""A new map, blank or generated."""

import secrets
from functools import partial

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QListWidget, QPushButton, QWidget

from reloclab.domains.grid.generators import GENERATORS
from reloclab.domains.grid.world import GridWorld
from reloclab.settings import setting
from reloclab_app.services.tasks import Task, Tasks, reason
from reloclab_app.widgets import theme
from reloclab_app.widgets.focus import finish_typing
from reloclab_app.widgets.forms import SettingsForm
from reloclab_app.widgets.labels import label, show_text
from reloclab_app.worlds.grid.dialogs.preview_dialog import MapSize, PreviewDialog
from reloclab_app.worlds.grid.drawing.map_art import thumbnail
from reloclab_app.worlds.grid.situations import looks_and_patches

_KINDS = [None, *GENERATORS]
"""None is a blank map."""
_SAMPLE_PIXELS = 36


class _Recipe(MapSize):
    seed: int = setting(1, "Seed", "The same seed and size give the same map.", ge=0, lt=2**63)


class NewMapDialog(PreviewDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "New map", "Create")
        self.kinds = QListWidget()
        self.kinds.setAccessibleName("Kind of map")
        self.kinds.addItems(["Blank", *(generator.title for generator in GENERATORS.values())])
        self.kinds.setIconSize(QSize(_SAMPLE_PIXELS, _SAMPLE_PIXELS))
        for number in range(self.kinds.count()):
            self.kinds.item(number).setSizeHint(QSize(0, _SAMPLE_PIXELS + 6))
        self.form = SettingsForm(_Recipe())
        self.shuffle = QPushButton(theme.icon("dice-5-outline"), "Another seed", autoDefault=False)
        self.description, self.problem = label(role="muted"), label(role="error")
        self.description.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        for widget in (self.kinds, self.description, self.form, self.shuffle, self.problem):
            self.column.addWidget(widget)
        self._tasks = Tasks(self)
        self._accept_when_ready = False
        self.kinds.currentRowChanged.connect(self._generate)
        self.form.edited.connect(self._generate)
        self.shuffle.clicked.connect(self._shuffle)
        self.finished.connect(self._tasks.shut_down)
        self._tasks.start(_make_samples, self._show_samples)
        self.kinds.setCurrentRow(1)
        self.kinds.setFocus()

    @property
    def name(self) -> str:
        return (self._kind or "untitled").replace("_", "-")

    @property
    def _kind(self) -> str | None:
        return _KINDS[self.kinds.currentRow()]

    def accept(self) -> None:
        finish_typing()
        self._accept_when_ready = True
        if self._ready:
            super().accept()

    def _shuffle(self) -> None:
        self.form.propose(lambda: self.form.value.changed(seed=secrets.randbelow(100_000)))

    def _generate(self) -> None:
        generator = GENERATORS.get(self._kind or "")
        self.description.setText(generator.description if generator else "Nothing but floor.")
        for widget in (self.form.rows["seed"], self.shuffle):
            widget.setEnabled(bool(generator and generator.uses_seed))
        self._ready = self._accept_when_ready = False
        self.problem.hide()
        self.confirm.setEnabled(True)
        self._tasks.start(partial(_make, self._kind, self.form.value), self._show, self._refuse, key="generate")

    def _show(self, world: GridWorld) -> None:
        self.world = world
        self.preview.set_tiles(world.tiles, *looks_and_patches(world))
        self._ready = True
        if self._accept_when_ready:
            self.accept()

    def _show_samples(self, samples: list[GridWorld]) -> None:
        for number, world in enumerate(samples):
            picture = thumbnail(world, self.preview.view.colours, QSize(132, 132))
            self.kinds.item(number).setIcon(QPixmap.fromImage(picture))

    def _refuse(self, error: Exception) -> None:
        show_text(self.problem, reason(error))
        self.confirm.setEnabled(False)


def _make_samples(task: Task) -> list[GridWorld]:
    return [_make(kind, _Recipe(width=11, height=11), task) for kind in _KINDS]


def _make(kind: str | None, recipe: _Recipe, _: Task) -> GridWorld:
    if kind is None:
        return GridWorld(np.zeros((recipe.height, recipe.width), np.uint8))
    return GridWorld.generated(kind, recipe.width, recipe.height, recipe.seed)
