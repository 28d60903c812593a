"""The window's own menu entries, which every workspace shares."""

import re
from functools import partial
from itertools import chain

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from reloclab_app.guide.help import SHORTCUTS, HelpWindow, shortcuts_page
from reloclab_app.guide.lessons import lessons_menu
from reloclab_app.guide.panel import GuidePanel
from reloclab_app.guide.tours import TOURS
from reloclab_app.model.lab import Lab
from reloclab_app.services import preferences
from reloclab_app.shell.errors import versions
from reloclab_app.shell.menus import Entries, Menus
from reloclab_app.shell.opening import Opener
from reloclab_app.shell.pages import Pages
from reloclab_app.shell.saving import Saver
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import message_box
from reloclab_app.worlds.registry import all_views

TABS = {
    "map": ("pencil-ruler", "Paint a world and set its rules"),
    "watch": ("eye-outline", "Watch an agent learn"),
    "study": ("chart-line", "Compare methods over many runs"),
}
ABOUT = """Reinforcement learning in which an agent may pay to jump back to a state that it has seen.

After Lilyana Mihalkova and Raymond Mooney, "Using Active Relocation to Aid Reinforcement Learning" (FLAIRS 2006), \
and Alistair Wick, "Experiments with Reinforcement Learning"."""


class Commands(QObject):
    theme_chosen = Signal(str)

    def __init__(
        self, window: QWidget, lab: Lab, pages: Pages, opener: Opener, saver: Saver, guide: GuidePanel
    ) -> None:
        super().__init__(window)
        self._window, self._lab, self._pages, self._opener = window, lab, pages, opener
        self._help: HelpWindow | None = None
        action, keys = partial(make_action, self), QKeySequence.StandardKey
        self.tabs: dict[str, QAction] = {}
        group = QActionGroup(self)
        for number, (name, (icon, tip)) in enumerate(TABS.items(), 1):
            tab = action(name.title(), partial(pages.show_workspace, name), icon, f"Ctrl+{number}", tip)
            tab.setObjectName(f"{name}_tab")
            tab.setCheckable(True)
            self.tabs[name] = group.addAction(tab)
        self.gallery = action("&Gallery…", self._browse, "view-grid-outline", "Ctrl+G", "Browse the built-in worlds")
        tip = "Save the world, the methods, the view and the notes in one file"
        self.save = action("&Save", saver.save, "content-save-outline", "Ctrl+S", tip)
        self.undo = action("&Undo", self._undo, "undo", keys.Undo)
        self.redo = action("&Redo", lab.history.redo, "redo", keys.Redo)
        self.notes = action("&Notes", None, "note-text-outline", "Ctrl+L", "Show the lesson's notes", True)
        self.large_text = action("Lar&ge text", None, "format-size", "Ctrl+Shift+L", checkable=True)
        self.full_screen = action("F&ull screen", None, "fullscreen", "F11", "Full screen, with large text", True)
        self.leave_full_screen = action("Leave full screen", self.full_screen.toggle, "", "Esc")
        self.leave_full_screen.setEnabled(False)
        for name in ("gallery", "save", "undo", "redo", "large_text", "full_screen"):
            getattr(self, name).setObjectName(name)
        self.notes.setObjectName("show_notes")
        lab.history.indexChanged.connect(self._show_history)
        self._show_history()

        self._new, self._recent = QMenu("&New", window), QMenu("Open &recent", window)
        self._list_makers()
        self._recent.aboutToShow.connect(self._list_recent)
        parts = QMenu("Save a &part", window, toolTipsVisible=True)
        parts.addAction(action("The &world alone…", saver.save_world, tip="A map or a track"))
        parts.addAction(action("The &experiment alone…", saver.save_experiment, tip="A file for reloclab run"))
        parts.addAction(action("The &run alone…", saver.save_run, tip="Watch's run, as far as it has come"))
        self.before: Menus = {
            "File": [
                self._new,
                action("&Open…", opener.choose_file, "folder-open-outline", "Ctrl+O"),
                action("Open results &folder…", opener.choose_folder),
                self._recent,
                action("&Import map…", opener.choose_import, "import", "Ctrl+I"),
                self.gallery,
                None,
                self.save,
                action("Save &as…", saver.save_as, "", "Ctrl+Shift+S"),
                *(saver.with_run, saver.with_results, parts),
            ],
            "Edit": [self.undo, self.redo],
            "View": list(self.tabs.values()),
        }
        self.after: Menus = {
            "File": [action("&Quit", window.close, "", "Ctrl+Q")],
            "View": [self.notes, self.large_text, self.full_screen, self._theme_menu()],
            "Help": [
                lessons_menu(lab, window),
                action("&Help", partial(self._show_help, "Using the lab"), "help-circle-outline", "F1"),
                action("The &method", partial(self._show_help, "The method")),
                action("&Shortcuts", partial(self._show_help, SHORTCUTS), "keyboard-outline", "Ctrl+/"),
                None,
                action("&Welcome panel", guide.welcome),
                *(action(f"Tour: {tour.title}", partial(guide.start, tour), tour.icon) for tour in TOURS),
                None,
                action("&About Relocation Lab", self._about),
            ],
        }

    def tools_before(self, workspace: str) -> Entries:
        """What the toolbar has before the workspace's own tools."""
        return [*self._new.actions()[:1], self.save, None, self.undo, self.redo, None] if workspace == "map" else []

    def _theme_menu(self) -> QMenu:
        def choose(name: str) -> None:
            preferences.remember("theme", name)
            self.theme_chosen.emit(name)

        menu, group = QMenu("&Theme", self._window), QActionGroup(self)
        for name in ("system", "light", "dark"):
            choice = make_action(self, f"&{name.title()}", partial(choose, name))
            choice.setCheckable(True)
            choice.setChecked(name in ("system", preferences.recall("theme", "")))
            menu.addAction(group.addAction(choice))
        return menu

    def _list_makers(self) -> None:
        for maker in sorted((maker for views in all_views() for maker in views.makers()), key=lambda m: not m.shortcut):
            entry = make_action(
                self, maker.text, partial(self._opener.make, maker), maker.icon, maker.shortcut, maker.tip
            )
            entry.setObjectName("_".join(re.findall(r"\w+", entry.iconText().lower())))
            self._new.addAction(entry)

    def _undo(self) -> None:
        if not (self._pages.shown and self._pages.shown.cancel_gesture()):
            self._lab.history.undo()

    def _show_history(self) -> None:
        history = self._lab.history
        self.redo.setEnabled(history.canRedo())
        self.undo.setEnabled(history.canUndo())
        self.undo.setText(f"&Undo {history.undoText().lower()}".strip().replace(" &", " &&"))
        self.redo.setText(f"&Redo {history.redoText().lower()}".strip().replace(" &", " &&"))

    def _browse(self) -> None:
        from reloclab_app.map.gallery import GalleryDialog

        gallery = GalleryDialog(self._window, self._opener.tasks)
        if gallery.exec() and gallery.chosen:
            self._opener.open_built_in(gallery.chosen)
        gallery.deleteLater()

    def _list_recent(self) -> None:
        for entry in self._recent.actions():
            self._recent.removeAction(entry)
            entry.deleteLater()
        for path in preferences.recent():
            text = str(path).replace("&", "&&")
            self._recent.addAction(make_action(self._recent, text, partial(self._opener.open_path, path)))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _show_help(self, topic: str) -> None:
        """Made anew each time, since Watch's shortcuts depend on the world."""
        if self._help:
            self._help.hide()
            self._help.deleteLater()
        groups = {"Everywhere": [*self.before.values(), *self.after.values()]}
        groups |= {name.title(): list(self._pages.workspace(name).menus().values()) for name in TABS}
        page = shortcuts_page({title: chain.from_iterable(menus) for title, menus in groups.items()})
        self._help = HelpWindow(self._window, page)
        self._help.show_topic(topic)

    def _about(self) -> None:
        text = f"{ABOUT}\n\n{versions()}\n\nThe log is {preferences.log_path()}."
        box = message_box(self._window, text, "information-outline", "accent")
        box.setIconPixmap(theme.application_icon().pixmap(72))
        box.exec()
        box.deleteLater()
