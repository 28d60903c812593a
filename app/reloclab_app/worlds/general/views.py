"""How the window shows a world that has no views of its own."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPalette
from PySide6.QtWidgets import QInputDialog, QWidget

from reloclab.compiling.content import is_built_in
from reloclab.domains.domain import Domain
from reloclab.domains.gym_table import GymTable
from reloclab.domains.registry import DOMAINS
from reloclab.domains.tables.world import TableWorld
from reloclab_app.model.lab import Lab
from reloclab_app.services.tasks import Tasks
from reloclab_app.widgets.dialogs import choose_file
from reloclab_app.worlds.page import EditorPage
from reloclab_app.worlds.stage import Stage
from reloclab_app.worlds.views import Maker, NewWorld, Views


class GeneralViews(Views):
    def page(self, lab: Lab) -> EditorPage:
        from reloclab_app.worlds.general.page import GeneralPage

        return GeneralPage(lab)

    def stage(self, lab: Lab) -> Stage:
        from reloclab_app.worlds.general.stage import GeneralStage

        return GeneralStage(lab)

    def picture(self, domain: Domain, size: QSize, palette: QPalette) -> QImage:
        """A dot for each of the first states, which needs nothing to be compiled."""
        import numpy as np

        from reloclab.experiments.watching.state_charts import StateChart, charts_of
        from reloclab_app.widgets.colour_scale import PIXEL_FORMAT

        image = QImage(size, PIXEL_FORMAT)
        image.fill(0)
        if isinstance(chart := charts_of(domain)[0], StateChart):
            cells = chart.states[:32, :32] / domain.state_count
            side = min(size.width() / cells.shape[1], size.height() / cells.shape[0])
            left, top = (size.width() - side * cells.shape[1]) / 2, (size.height() - side * cells.shape[0]) / 2
            with QPainter(image) as painter:
                for y, x in np.argwhere(~np.isnan(cells)).tolist():
                    painter.setOpacity(0.2 + 0.8 * cells[y, x])
                    cell = QRectF(left + (x + 0.06) * side, top + (y + 0.06) * side, 0.88 * side, 0.88 * side)
                    painter.fillRect(cell, palette.accent())
        return image

    def makers(self) -> Sequence[Maker]:
        own = [kind for kind in DOMAINS.values() if not is_built_in(kind)]
        return [
            Maker("Table from a &file…", "table", "A world given as the arrays P and R, in an .npz file", _table),
            Maker("&Gymnasium environment…", "taxi", "Taxi, FrozenLake or another that has a table", _gymnasium),
            *(
                Maker(kind.title.replace("&", "&&"), "puzzle-outline", "From a plugin", partial(_own, kind))
                for kind in own
            ),
        ]


def _table(parent: QWidget) -> NewWorld | None:
    path = choose_file(parent, "Open a table", "NumPy arrays (*.npz)")
    return NewWorld(Tasks(parent).run(lambda task: TableWorld.load(path)), path.stem) if path else None


def _gymnasium(parent: QWidget) -> NewWorld | None:
    names = Tasks(parent).run(lambda task: GymTable.known_ids())
    name, chosen = QInputDialog.getItem(parent, "Gymnasium", "Environment:", names, editable=False)
    return NewWorld(Tasks(parent).run(lambda task: GymTable.parse({"id": name})), name) if chosen else None


def _own(kind: type[Domain], parent: QWidget) -> NewWorld:
    return NewWorld(kind.from_table({}), kind.title)


VIEWS = GeneralViews()
