"""What Map shows while the world is the Bicycle."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.model.document import MapDocument
from reloclab_app.widgets import theme
from reloclab_app.widgets.forms import SettingsForm
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.section import SidePanel
from reloclab_app.worlds.bicycle.editor.plan_view import LaneDrawing

_ABOUT = (
    "The lane is straight and endless. An episode ends, with a reward of −1,000, "
    "when the bicycle leans more than 12° or its front tyre leaves the lane."
)


class BicyclePage(QWidget):
    def __init__(
        self, document: MapDocument, back_to_grid: Callable[[], object], new_map: Callable[[], object]
    ) -> None:
        super().__init__()
        self._document = document
        self.form, self.lane = SettingsForm(Bicycle()), LaneDrawing()
        self.back = QPushButton(theme.icon("grid"), "Back to the grid")
        new = QPushButton(theme.icon("file-plus-outline"), "New map…")
        panel = SidePanel(
            label("The Bicycle", "heading"),
            label(_ABOUT, "muted"),
            self.form,
            label("Only grid worlds can be painted.", "muted"),
            self.back,
            new,
        )
        panel.setFixedWidth(panel.sizeHint().width())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(panel)
        layout.addWidget(self.lane, 1)
        self.back.clicked.connect(lambda: back_to_grid())
        new.clicked.connect(lambda: new_map())
        self.form.edited.connect(self._edit)
        document.changed.connect(self._refresh)
        self._refresh()

    def _edit(self, bicycle: Bicycle) -> None:
        self._document.edit("Change settings", bicycle)

    def _refresh(self) -> None:
        if isinstance(bicycle := self._document.domain, Bicycle):
            self.form.set_value(bicycle)
            self.lane.bicycle = bicycle
            self.lane.update()
