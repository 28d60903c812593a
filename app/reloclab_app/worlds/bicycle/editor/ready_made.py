"""Tracks to start from: the built-in ones, and random ones."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from reloclab.domains.bicycle.generator import Recipe
from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.registry import load_world
from reloclab_app.widgets import theme
from reloclab_app.widgets.forms import SettingsForm
from reloclab_app.widgets.labels import tooltip
from reloclab_app.worlds.bicycle.scene.plan import thumbnail
from reloclab_resources import describe

NAMES = ("straight", "gentle-bend", "slalom", "oval")
_PICTURE = QSize(100, 60)


class ReadyMade(QWidget):
    chosen = Signal(str, object)
    """A name for the edit, and a world whose points to take."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for index, name in enumerate(NAMES):
            title, sentence = describe("tracks", name)
            self.buttons[name] = button = QToolButton()
            button.setText(title)
            button.setToolTip(tooltip(sentence))
            button.setIconSize(_PICTURE)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._choose, name))
            grid.addWidget(button, *divmod(index, 2))
        self.recipe = SettingsForm(Recipe())
        self.another = QPushButton(theme.icon("dice-5-outline"), "Random track")
        self.another.setToolTip("Make the track of the next seed")
        grid.addWidget(self.another, 2, 0, 1, 2)
        grid.addWidget(self.recipe, 3, 0, 1, 2)
        self.another.clicked.connect(lambda: self.recipe.propose(self._next_recipe))
        self.recipe.edited.connect(self._generate)

    def draw_pictures(self) -> None:
        ratio = self.devicePixelRatioF()
        for name, button in self.buttons.items():
            world = load_world(name)
            assert isinstance(world, Bicycle)
            button.setIcon(QPixmap.fromImage(thumbnail(world, _PICTURE * ratio, theme.colours().dark)))

    def _choose(self, name: str, *_: object) -> None:
        self.chosen.emit(f"Use the {self.buttons[name].text().lower()}", load_world(name))

    def _next_recipe(self) -> Recipe:
        return self.recipe.value.changed(seed=self.recipe.value.seed + 1)

    def _generate(self, recipe: Recipe) -> None:
        self.chosen.emit("Make a random track", Bicycle(points=recipe.points(), closed=recipe.closed))
