"""The Map workspace: its pages, and the actions of its menus and toolbar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QPushButton, QStackedLayout

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.grid.tiles import Tile
from reloclab_app.map.map_files import MapFiles
from reloclab_app.model.document import document_of
from reloclab_app.model.lab import Lab
from reloclab_app.widgets import theme
from reloclab_app.widgets.placeholder import Placeholder
from reloclab_app.widgets.workspace import Workspace
from reloclab_app.worlds.bicycle.editor.page import BicyclePage
from reloclab_app.worlds.grid.editor.page import GridPage
from reloclab_app.worlds.grid.editor.palette import key_of
from reloclab_app.worlds.grid.painting import clipboard
from reloclab_app.worlds.grid.painting.tools import TOOLS, Select

_TRANSFORMS = (
    ("Flip horizontally", "flip-horizontal", "X", np.fliplr),
    ("Flip vertically", "flip-vertical", "Y", np.flipud),
    ("Rotate right", "rotate-right", "Z", partial(np.rot90, k=-1)),
    ("Rotate left", "rotate-left", "Shift+Z", np.rot90),
)


class MapWorkspace(Workspace):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.document = document_of(lab)
        self.files = MapFiles(self, self.document)
        self.grid = GridPage(self.document)
        self.canvas = self.grid.canvas
        self.bicycle = BicyclePage(self.document, self.files.back_to_grid, self.files.new)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.grid)
        self._pages.addWidget(self.bicycle)
        back = QPushButton(theme.icon("grid"), "Back to the grid")
        back.clicked.connect(self.files.back_to_grid)
        self.no_map = Placeholder("grid-off", "This world has no map", "Watch and Study can run it.", back)
        self._pages.addWidget(self.no_map)
        self._offered_recovery = False
        self._make_actions()
        for signal in (
            self.document.changed,
            self.document.undo_stack.indexChanged,
            self.document.undo_stack.cleanChanged,
            self.canvas.pointed,
            self.grid.analysis.answered,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def menus(self) -> dict[str, list[QAction | None]]:
        return self._menus

    def toolbar(self) -> list[QAction | None]:
        return self._toolbar

    def activated(self) -> None:
        self.grid.analysis.set_running(True)
        self.canvas.setFocus()
        if not self._offered_recovery:
            self._offered_recovery = True
            QTimer.singleShot(0, self, self.files.offer_recovery)

    def deactivated(self) -> None:
        self.canvas.cancel()
        self.grid.analysis.set_running(False)

    def open_path(self, path: Path) -> None:
        self.files.open(path)

    def can_replace_world(self) -> bool:
        return self.files.can_let_go()

    def can_close(self) -> bool:
        return self.files.can_let_go()

    def keep_work(self) -> None:
        self.files.back_up()

    def shut_down(self) -> None:
        # An undo stack signals as it is destroyed.
        self.document.undo_stack.blockSignals(True)
        self.grid.analysis.shut_down()
        self.files.shut_down()
        super().shut_down()

    def _make_actions(self) -> None:
        grid, canvas, files, keys = self.grid, self.canvas, self.files, QKeySequence.StandardKey
        selection = canvas.selection
        self._grid_only = list(grid.solution.layer_actions)

        def on_grid(text: str, slot: Callable[[], object], icon: str, shortcut: str, tip: str = "") -> QAction:
            self._grid_only.append(self.action(text, slot, icon, shortcut, tip))
            return self._grid_only[-1]

        new = self.action("&New map…", files.new, "file-plus-outline", "Ctrl+N", "A blank or generated map")
        save = on_grid("&Save map", files.save, "content-save-outline", "Ctrl+S")
        resize = on_grid("Re&size map…", grid.ask_for_size, "resize", "Ctrl+R")
        fit = on_grid("&Fit the map", canvas.fit, "fit-to-screen-outline", "Ctrl+0")
        self._undo = self.action("&Undo", self.document.undo, "undo", keys.Undo)
        self._redo = self.action("&Redo", self.document.redo, "redo", keys.Redo)
        self._cut = self.action("Cu&t", partial(clipboard.cut, canvas), "content-cut", "Ctrl+X")
        self._delete = self.action("&Delete", selection.delete, "delete-outline", "Del")
        self._delete.setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        zoom_in = on_grid("Zoom &in", canvas.zoom_in, "magnify-plus-outline", "Ctrl++")
        zoom_in.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        transforms = [
            on_grid(text, partial(selection.transform, text, change), icon, key, f"{text}: the selection, or the map")
            for text, icon, key, change in _TRANSFORMS
        ]
        group = QActionGroup(self)
        self._tools = {}
        for kind in TOOLS:
            action = on_grid(
                kind.title, partial(canvas.choose_tool, kind), kind.icon, kind.shortcut, f"{kind.title}. {kind.tip}"
            )
            action.setCheckable(True)
            action.setObjectName(f"tool_{kind.title.lower().replace(' ', '_')}")
            self._tools[kind] = group.addAction(action)
        for name, action in {"new_map": new, "save_map": save, "resize_map": resize}.items():
            action.setObjectName(name)

        tools = list(self._tools.values())
        self._toolbar = [new, save, None, self._undo, self._redo, None, *tools, None, *transforms[:3], None, fit]
        self._menus: dict[str, list[QAction | None]] = {
            "File": [
                new,
                self.action("&Import map…", files.choose_import, "import", "Ctrl+I"),
                save,
                on_grid("Save map &as…", files.save_as, "", "Ctrl+Shift+S"),
            ],
            "Edit": [
                *(self._undo, self._redo, None, self._cut),
                on_grid("&Copy", partial(clipboard.copy, canvas), "content-copy", "Ctrl+C"),
                on_grid("&Paste", partial(clipboard.paste, canvas), "content-paste", "Ctrl+V"),
                self._delete,
                on_grid("Select &all", self._select_all, "", "Ctrl+A"),
                on_grid("Select &none", canvas.cancel, "", "Ctrl+Shift+A"),
                *(None, *transforms, None, resize),
            ],
            "View": [
                zoom_in,
                on_grid("Zoom &out", canvas.zoom_out, "magnify-minus-outline", "Ctrl+-"),
                *(fit, None, *grid.solution.layer_actions),
            ],
            "Tools": [
                *(*tools, None),
                *(on_grid(tile.label, partial(grid.tiles.choose, tile), "", key_of(tile)) for tile in Tile),
                None,
                on_grid("Larger brush", partial(grid.grow_brush, 1), "", "]"),
                on_grid("Smaller brush", partial(grid.grow_brush, -1), "", "["),
            ],
        }

    def _select_all(self) -> None:
        self.canvas.choose_tool(Select)
        self.canvas.selection.select_all()

    def _refresh(self) -> None:
        is_grid, history = self.document.is_grid, self.document.undo_stack
        other = self.bicycle if isinstance(self.document.domain, Bicycle) else self.no_map
        self._pages.setCurrentWidget(self.grid if is_grid else other)
        for action in self._grid_only:
            action.setEnabled(is_grid)
        for action in (self._cut, self._delete):
            action.setEnabled(self.canvas.selection.region is not None)
        self._undo.setEnabled(history.canUndo())
        self._redo.setEnabled(history.canRedo())
        self._undo.setText(f"&Undo {history.undoText().lower()}".strip())
        self._redo.setText(f"&Redo {history.redoText().lower()}".strip())
        self._tools[type(self.canvas.tool)].setChecked(True)
        self.window().setWindowModified(self.document.modified)
        self.set_status(self.grid.describe() if is_grid else "")
