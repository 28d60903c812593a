"""The window's own menu entries, which every workspace shares."""

from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from reloclab_app.guide.help import SHORTCUTS, HelpWindow, shortcuts_page
from reloclab_app.guide.tours import TOURS
from reloclab_app.services import preferences
from reloclab_app.shell import opening
from reloclab_app.shell.errors import versions
from reloclab_app.shell.menus import Menus
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import choose_file, choose_folder, message_box

if TYPE_CHECKING:
    from reloclab_app.shell.window import MainWindow

TABS = {
    "map": ("pencil-ruler", "Paint a world and set its rules"),
    "watch": ("eye-outline", "Watch an agent learn"),
    "study": ("chart-line", "Compare methods over many runs"),
}
ABOUT = """Reinforcement learning in which an agent may pay to jump back to a state that it has seen.

After Lilyana Mihalkova and Raymond Mooney, "Using Active Relocation to Aid Reinforcement Learning" (FLAIRS 2006), \
and Alistair Wick, "Experiments with Reinforcement Learning"."""


class Commands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._help: HelpWindow | None = None
        action = partial(make_action, self)
        self.tabs: dict[str, QAction] = {}
        group = QActionGroup(self)
        for number, (name, (icon, tip)) in enumerate(TABS.items(), 1):
            tab = action(name.title(), partial(window.show_workspace, name), icon, f"Ctrl+{number}", tip)
            tab.setObjectName(f"{name}_tab")
            tab.setCheckable(True)
            self.tabs[name] = group.addAction(tab)
        self.gallery = action("&Gallery…", self._browse, "view-grid-outline", "Ctrl+G", "Browse the built-in worlds")
        self.gallery.setObjectName("gallery")
        self._recent = QMenu("Open &recent", window)
        self._recent.aboutToShow.connect(self._list_recent)
        self.before: Menus = {
            "File": [
                action("&Open…", self._choose_file, "folder-open-outline", "Ctrl+O"),
                action("Open results &folder…", self._choose_folder),
                self._recent,
                self.gallery,
            ],
            "View": list(self.tabs.values()),
        }
        self.after: Menus = {
            "File": [action("&Quit", window.close, "", "Ctrl+Q")],
            "View": [self._theme_menu()],
            "Help": [
                action("&Help", partial(self._show_help, "Using the lab"), "help-circle-outline", "F1"),
                action("The &method", partial(self._show_help, "The method")),
                action("&Shortcuts", partial(self._show_help, SHORTCUTS), "keyboard-outline", "Ctrl+/"),
                None,
                action("&Welcome panel", window.guide.welcome),
                *(action(f"Tour: {tour.title}", partial(window.guide.start, tour), tour.icon) for tour in TOURS),
                None,
                action("&About Relocation Lab", self._about),
            ],
        }

    def _theme_menu(self) -> QMenu:
        def choose(name: str) -> None:
            preferences.remember("theme", name)
            theme.apply(name)

        menu, group = QMenu("&Theme", self._window), QActionGroup(self)
        for name in ("system", "light", "dark"):
            choice = make_action(self, f"&{name.title()}", partial(choose, name))
            choice.setCheckable(True)
            choice.setChecked(name in ("system", preferences.recall("theme", "")))
            menu.addAction(group.addAction(choice))
        return menu

    def _choose_file(self) -> None:
        if path := choose_file(self._window, "Open", opening.filters()):
            self._window.open_path(path)

    def _choose_folder(self) -> None:
        if path := choose_folder(self._window, "Open results folder"):
            self._window.open_path(path)

    def _browse(self) -> None:
        from reloclab_app.map.gallery import GalleryDialog

        gallery = GalleryDialog(self._window)
        if gallery.exec() and gallery.chosen:
            self._window.open_built_in(gallery.chosen)
        gallery.deleteLater()

    def _list_recent(self) -> None:
        for entry in self._recent.actions():
            self._recent.removeAction(entry)
            entry.deleteLater()
        for path in preferences.recent():
            text = str(path).replace("&", "&&")
            self._recent.addAction(make_action(self._recent, text, partial(self._window.open_path, path)))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _show_help(self, topic: str) -> None:
        """Made anew each time, since Watch's shortcuts depend on the world."""
        if self._help:
            self._help.hide()
            self._help.deleteLater()
        groups = {"Everywhere": [*self.before.values(), *self.after.values()]}
        groups |= {name.title(): list(self._window.page(name).menus.values()) for name in TABS}
        page = shortcuts_page({title: chain.from_iterable(menus) for title, menus in groups.items()})
        self._help = HelpWindow(self._window, page)
        self._help.show_topic(topic)

    def _about(self) -> None:
        text = f"{ABOUT}\n\n{versions()}\n\nThe log is {preferences.log_path()}."
        box = message_box(self._window, text, "information-outline", "accent")
        box.setIconPixmap(theme.application_icon().pixmap(72))
        box.exec()
        box.deleteLater()
