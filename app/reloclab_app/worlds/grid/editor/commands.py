"""The editor's actions, and where they stand in the menus and the toolbar."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from reloclab.domains.grid.editing import Turn
from reloclab_app.widgets.actions import DELETE_KEYS, ZOOM_IN_KEYS, make_action
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.worlds.grid.painting import clipboard
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas
from reloclab_app.worlds.grid.painting.tools import TOOLS, Select

_TRANSFORMS: tuple[tuple[str, str, str, Turn], ...] = (
    ("Flip horizontally", "flip-horizontal", "X", "flip_horizontally"),
    ("Flip vertically", "flip-vertical", "Y", "flip_vertically"),
    ("Rotate right", "rotate-right", "Z", "rotate_right"),
    ("Rotate left", "rotate-left", "Shift+Z", "rotate_left"),
)


class Commands(QObject):
    def __init__(
        self,
        canvas: PaintCanvas,
        resize: Callable[[], None],
        views: Sequence[QAction | None],
        tiles: Sequence[QAction | QMenu | None],
    ) -> None:
        super().__init__(canvas)
        self._canvas, selection, action = canvas, canvas.selection, partial(make_action, self)
        resizing = action("Re&size map…", resize, "resize", "Ctrl+R")
        resizing.setObjectName("resize_map")
        fit = action("&Fit the map", canvas.fit, "fit-to-screen-outline", "Ctrl+0")
        self._cut = action("Cu&t", partial(clipboard.cut, canvas), "content-cut", "Ctrl+X")
        self._delete = action("&Delete", selection.delete, "delete-outline", DELETE_KEYS)
        zoom_in = action("Zoom &in", canvas.zoom_in, "magnify-plus-outline", ZOOM_IN_KEYS)
        transforms = [
            action(text, partial(self._turn, text, turn), icon, key, f"{text}: the selection, or the map")
            for text, icon, key, turn in _TRANSFORMS
        ]
        self._tools, group = {}, QActionGroup(self)
        for kind in TOOLS:
            tool = action(
                kind.title, partial(canvas.choose_tool, kind), kind.icon, kind.shortcut, f"{kind.title}. {kind.tip}"
            )
            tool.setCheckable(True)
            tool.setObjectName(f"tool_{kind.title.lower().replace(' ', '_')}")
            self._tools[kind] = group.addAction(tool)
        self.toolbar = [*self._tools.values(), None, *transforms[:3], None, fit]
        self.menus: dict[str, list[QAction | QMenu | None]] = {
            "Edit": [
                self._cut,
                action("&Copy", partial(clipboard.copy, canvas), "content-copy", "Ctrl+C"),
                action("&Paste", partial(clipboard.paste, canvas), "content-paste", "Ctrl+V"),
                self._delete,
                action("Select &all", self._select_all, "", "Ctrl+A"),
                action("Select &none", canvas.cancel, "", "Ctrl+Shift+A"),
                *(None, *transforms, None, resizing),
            ],
            "View": [
                zoom_in,
                action("Zoom &out", canvas.zoom_out, "magnify-minus-outline", "Ctrl+-"),
                fit,
                None,
                *views,
            ],
            "Tools": [*self._tools.values(), None, *tiles],
        }
        canvas.pointed.connect(self._refresh)
        self._refresh()

    def _turn(self, text: str, turn: Turn) -> None:
        # Wind from a new direction may be one kind too many.
        with reporting(self._canvas):
            self._canvas.selection.transform(text, turn)

    def _select_all(self) -> None:
        self._canvas.choose_tool(Select)
        self._canvas.selection.select_all()

    def _refresh(self) -> None:
        for action in (self._cut, self._delete):
            action.setEnabled(self._canvas.selection.region is not None)
        for kind, action in self._tools.items():
            action.setChecked(type(self._canvas.tool) is kind)
