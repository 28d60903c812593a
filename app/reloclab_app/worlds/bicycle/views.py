"""How the window shows the Bicycle."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPalette

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Domain
from reloclab_app.model.lab import Lab
from reloclab_app.worlds.page import EditorPage
from reloclab_app.worlds.stage import Stage
from reloclab_app.worlds.views import Maker, NewWorld, Views


class BicycleViews(Views):
    def page(self, lab: Lab) -> EditorPage:
        from reloclab_app.worlds.bicycle.editor.page import TrackPage

        return TrackPage(lab)

    def stage(self, lab: Lab) -> Stage:
        from reloclab_app.worlds.bicycle.view.stage import BicycleStage

        return BicycleStage(lab)

    def picture(self, domain: Domain, size: QSize, palette: QPalette) -> QImage:
        from reloclab_app.worlds.bicycle.scene.plan import thumbnail

        assert isinstance(domain, Bicycle)
        return thumbnail(domain, size, dark=palette.window().color().lightness() < 128)

    def makers(self) -> Sequence[Maker]:
        return [Maker("New &track", "bicycle", "Draw a lane for the Bicycle", lambda _: NewWorld(Bicycle(), "track"))]


VIEWS = BicycleViews()
