"""The canvas that hands the mouse and the keyboard to the current tool."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter

from reloclab.domains.grid.states import Situation
from reloclab.domains.grid.world import GridWorld
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas, Pointer
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.view import Cell, View
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.painting.geometry import Region
from reloclab_app.worlds.grid.painting.marks import ChangeLayer, show_selection
from reloclab_app.worlds.grid.painting.selection import Selection
from reloclab_app.worlds.grid.painting.tools import TOOLS, Brush, Pen, Picker, Select, Tool
from reloclab_app.worlds.grid.situations import looks_and_patches

_ARROWS = {Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Down: (0, 1), Qt.Key.Key_Left: (-1, 0)}


class PaintCanvas(GridCanvas):
    """By keyboard, the arrows move a cursor, Enter clicks, and Shift with the arrows drags."""

    pointed = Signal()
    """The cursor, the tool or the selection changed."""

    def __init__(self, document: GridDocument) -> None:
        super().__init__()
        self.document, self.pen, self.selection = document, Pen(self), Selection(document, self)
        self.tools = {kind: kind(document, self.pen, self.selection) for kind in TOOLS}
        self.tool: Tool = self.tools[Brush]
        self.cursor_cell: Cell | None = None
        self.pressed_at: Cell | None = None
        self._working: Tool | None = None
        self._dragging_by_key = False
        self._world: GridWorld | None = None
        self._situation: Situation | None = None
        self.changes = ChangeLayer()
        self.layers += [self.changes, _ToolLayer(self)]
        self.setObjectName("map-canvas")
        self.setAccessibleDescription(self.__doc__ or "")
        self.hovered.connect(self._point_at)
        self.pressed.connect(self._press)
        self.dragged.connect(self._drag)
        self.released.connect(self._release)
        self.selection.changed.connect(self.pointed)
        self.pointed.connect(self.update)
        document.changed.connect(self._show_document)
        document.lab.opened.connect(self.cancel)
        document.lab.opened.connect(self.fit)
        self._show_document()

    def choose_tool(self, kind: type[Tool]) -> None:
        if self.tool is not self.tools[kind]:
            self._stop_working()
            if kind is not Select:
                self.selection.select(None)
            self.tool = self.tools[kind]
            self.pointed.emit()

    def show_situation(self, situation: Situation | None) -> None:
        """Until the next edit, after which its cells may mean nothing."""
        self._situation = situation
        self._show_world()

    def cancel(self) -> None:
        """Give up the drag under way, and the selection."""
        self._stop_working()
        self.selection.select(None)

    def _stop_working(self) -> None:
        self._working, self.pressed_at, self._dragging_by_key = None, None, False
        self.document.discard_draft()

    def _show_document(self) -> None:
        self._situation = None
        self._show_world()

    def _show_world(self) -> None:
        if self.document.tiles.shape != self.tiles.shape:
            self.cursor_cell = None
        if self.document.world is not self._world:
            self._world, version = self.document.world, self.document.lab.version
            self.changes.compare(self.document.versions[version - 1] if version else None, self._world)
        self.set_tiles(self.document.tiles, *looks_and_patches(self._world, self._situation))

    def _point_at(self, cell: Cell | None) -> None:
        self.cursor_cell = cell
        self.pointed.emit()

    def _press(self, pointer: Pointer) -> None:
        self._stop_working()
        self._working = {Qt.MouseButton.LeftButton: self.tool, Qt.MouseButton.RightButton: self.tools[Picker]}.get(
            pointer.button
        )
        if self._working:
            self.pressed_at = pointer.cell
            self._working.press(pointer)

    def _drag(self, pointer: Pointer) -> None:
        if self._working:
            self._working.drag(pointer)

    def _release(self, pointer: Pointer) -> None:
        if self._working:
            self._working.release(pointer)
            self._stop_working()
            self.pointed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self._step(*_ARROWS[key], bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if pointer := self.cursor_cell and Pointer(self.cursor_cell):
                self._press(pointer)
                self._release(pointer)
        elif key == Qt.Key.Key_Escape:
            self.cancel()
        elif key == Qt.Key.Key_Space:
            self._hold_hand(True)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_hand(False)
        elif event.key() == Qt.Key.Key_Shift:
            self._end_key_drag()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hold_hand(False)
        self._end_key_drag()
        super().focusOutEvent(event)

    def _hold_hand(self, held: bool) -> None:
        if held != self.drag_pans:
            self.drag_pans = held
            self.setCursor(Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.ArrowCursor)

    def _end_key_drag(self) -> None:
        if self._dragging_by_key and (cell := self.cursor_cell or self.pressed_at):
            self._release(Pointer(cell))

    def _step(self, across: int, down: int, dragging: bool) -> None:
        if not dragging:
            self._end_key_drag()
        if (region := self.selection.region) and not dragging:
            self.selection.move_to((region.x + across, region.y + down))
            return
        whole = Region.of(self.tiles)
        if self.cursor_cell is None:
            cell = whole.nearest(self.view.cell_at(self.view.area.center()))
        else:
            cell = whole.nearest((self.cursor_cell[0] + across, self.cursor_cell[1] + down))
            if dragging and self._working is None:
                self._press(Pointer(self.cursor_cell))
                self._dragging_by_key = True
        self._drag(Pointer(cell))
        self.reveal(*cell)
        self._point_at(cell)


class _ToolLayer(Layer):
    exported = False

    def __init__(self, canvas: PaintCanvas) -> None:
        self._canvas = canvas

    def paint_over(self, painter: QPainter, view: View) -> None:
        canvas = self._canvas
        if canvas.selection.region:
            show_selection(painter, view, canvas.selection.region)
        if canvas.cursor_cell and canvas.pressed_at is None:
            canvas.tool.preview(painter, view, canvas.cursor_cell)
