"""The Map workspace, which shows the editor of the open world's kind."""

from collections.abc import Mapping, Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedLayout, QVBoxLayout, QWidget

from reloclab_app.map.pictures import FILTERS, save_picture
from reloclab_app.map.versions import VersionBar
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services.names import file_stem
from reloclab_app.widgets.dialogs import choose_save, reporting
from reloclab_app.widgets.workspace import Workspace
from reloclab_app.worlds.page import EditorPage
from reloclab_app.worlds.registry import views_of


class MapWorkspace(Workspace):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.versions = VersionBar(lab)
        self._pages: dict[str, EditorPage] = {}
        self._stack = QStackedLayout()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self._stack, 1)
        column.addWidget(self.versions)
        self._export = self.action("&Export the picture…", self._export_picture, "image-outline", tip="As PNG or SVG")
        self._waiting_state: ViewState | None = None
        """A lesson's state for the page, which is made only when Map is shown."""
        self._shown: EditorPage | None = None
        lab.opened.connect(self._follow_kind)

    @property
    def page(self) -> EditorPage:
        kind = self.lab.world.kind
        if kind not in self._pages:
            page = self._pages[kind] = views_of(kind).page(self.lab)
            page.status_changed.connect(self._show_status)
            page.commands_changed.connect(self.commands_changed)
            self._stack.addWidget(page)
        return self._pages[kind]

    def menus(self) -> Mapping[str, Sequence[QAction | QMenu | None]]:
        menus = dict(self.page.menus())
        for title, entries in {"File": [self._export], "Edit": self.versions.entries}.items():
            menus[title] = [*menus.get(title, ()), None, *entries]
        return menus

    def toolbar(self) -> Sequence[QAction | QMenu | QWidget | None]:
        return self.page.toolbar()

    def activated(self) -> None:
        self.lab.redrawing = True
        page = self._shown = self.page
        self._stack.setCurrentWidget(page)
        page.active = True
        page.activated()
        self._pass_on_state()
        self._show_status()

    def deactivated(self) -> None:
        if self._shown:
            self._shown.active = False
            self._shown.deactivated()
        self._shown, self.lab.redrawing = None, False

    def cancel_gesture(self) -> bool:
        return self.page.cancel_gesture()

    def rehearse(self) -> None:
        self.page.rehearse()

    def view_state(self) -> ViewState:
        page = self.page.view_state() if self._waiting_state is None else self._waiting_state
        return {"version": self.lab.version, "page": page}

    def set_view_state(self, state: ViewState) -> None:
        self.lab.show_version(taken(state, "version", self.lab.version))
        self._waiting_state = taken(state, "page", ViewState())
        if self.active:
            self._pass_on_state()

    def shut_down(self) -> None:
        for page in self._pages.values():
            page.shut_down()
        super().shut_down()

    def _follow_kind(self) -> None:
        if self.active and self._shown is not self.page:
            self.deactivated()
            self.activated()
            self.commands_changed.emit()

    def _pass_on_state(self) -> None:
        if (state := self._waiting_state) is not None:
            self._waiting_state = None
            self.page.set_view_state(state)

    def _show_status(self) -> None:
        self.set_status(self._shown.status if self._shown else "")

    def _export_picture(self) -> None:
        with reporting(self):
            if path := choose_save(self, "Export the picture", f"{file_stem(self.lab.name)}.png", FILTERS):
                save_picture(self.page, path, self.tasks)
                self.lab.say(f"Saved {path}")
