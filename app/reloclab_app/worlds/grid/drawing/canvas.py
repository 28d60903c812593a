"""The widget that shows a map, with zoom and pan."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontInfo, QMouseEvent, QNativeGestureEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from reloclab.domains.grid.tiles import Tiles
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.worlds.grid.drawing.colours import colours_for
from reloclab_app.worlds.grid.drawing.layer import Layer
from reloclab_app.worlds.grid.drawing.looks import BARE_LOOKS, Look, Looks
from reloclab_app.worlds.grid.drawing.map_art import paint_floor, paint_links, paint_seams, paint_tiles
from reloclab_app.worlds.grid.drawing.view import SPRITE_SCALE, Cell, View

ZOOM_STEP = 1.25
_LARGEST_SCALE = 320
# An exported picture's longer side, the most pixels a tile, and the most tiles that are drawn as shapes.
_PICTURE_SIDE, _LARGEST_PICTURE_SCALE, _MOST_SHAPES = 2048, 80, 64 * 64
_MARGIN = 12


@dataclass(frozen=True)
class Pointer:
    """A mouse event in tiles. The cell may lie outside the map."""

    cell: Cell
    button: Qt.MouseButton = Qt.MouseButton.LeftButton
    modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier


class GridCanvas(QWidget):
    """Tiles and layers. The wheel zooms at the cursor. The middle button pans, as the left does while `drag_pans`."""

    hovered = Signal(object)
    """The `Cell` under the mouse, or None off the map."""
    pressed = Signal(Pointer)
    dragged = Signal(Pointer)
    released = Signal(Pointer)

    def __init__(self) -> None:
        super().__init__()
        self.tiles: Tiles = np.zeros((1, 1), np.uint8)
        self.layers: list[Layer] = []
        self.looks: Looks = BARE_LOOKS
        self.patches: dict[Cell, Look] = {}
        """Cells that do not look as their tiles do, such as where a box has been pushed to."""
        self.drag_pans = False
        self.hovered_cell: Cell | None = None
        self._zoom: float | None = None
        """Pixels a tile before rounding, or None to keep the whole map in view."""
        self._origin = QPointF()
        self._held = Qt.MouseButton.NoButton
        self._pan_from: QPointF | None = None
        self._last_dragged: Cell = (0, 0)
        self.setAccessibleName("Map")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 120)

    def sizeHint(self) -> QSize:
        return QSize(480, 480)

    def set_tiles(self, tiles: Tiles, looks: Looks = BARE_LOOKS, patches: dict[Cell, Look] | None = None) -> None:
        """Show these tiles, without copying them. A map of another size is fitted."""
        if tiles.shape != self.tiles.shape:
            self.fit()
            self._hover(None)
        self.tiles, self.looks, self.patches = tiles, looks, patches or {}
        self.update()

    @property
    def view(self) -> View:
        rows, columns = self.tiles.shape
        area, ratio = self._map_area(), self.devicePixelRatioF()
        scale = self._whole_pixels(self._zoom or self._fitted_zoom())
        origin = self._origin if self._zoom else area.center() - QPointF(columns, rows) * scale / 2
        origin = QPointF((origin * ratio).toPoint()) / ratio
        annotated = any(layer.visible and layer.annotates for layer in self.layers)
        text_scale = max(self.fontInfo().pixelSize() / QFontInfo(QFont()).pixelSize(), 1)
        colours = colours_for(self.palette())
        return View(columns, rows, origin, scale, area, ratio, colours, self.looks, annotated, text_scale)

    def fit(self) -> None:
        self._zoom = None
        self.update()

    def view_state(self) -> ViewState:
        """Nothing while the map is fitted."""
        return {"zoom": float(self._zoom), "left": self._origin.x(), "top": self._origin.y()} if self._zoom else {}

    def set_view_state(self, state: ViewState) -> None:
        self.fit()
        if (zoom := taken(state, "zoom", 0.0)) > 0:
            origin = QPointF(taken(state, "left", 0.0), taken(state, "top", 0.0))
            self._place(origin, min(max(zoom, self._fitted_zoom() / 2), _LARGEST_SCALE))

    def zoom_in(self) -> None:
        self.zoom_by(ZOOM_STEP)

    def zoom_out(self) -> None:
        self.zoom_by(1 / ZOOM_STEP)

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        view, fitted = self.view, self._fitted_zoom()
        around = view.area.center() if around is None else around
        zoom = min(max((self._zoom or fitted) * factor, fitted / 2), _LARGEST_SCALE)
        self._place(around + (view.origin - around) * self._whole_pixels(zoom) / view.scale, zoom)

    def pan_by(self, offset: QPointF) -> None:
        self._place(self.view.origin + offset, self._zoom or self._fitted_zoom())

    def reveal(self, x: int, y: int, least_scale: float = 0) -> None:
        """Bring a cell towards the middle if it is out of sight, or smaller than `least_scale` pixels."""
        view = self.view
        if view.scale < least_scale or not view.area.contains(view.rect(x, y)):
            zoom = max(self._zoom or self._fitted_zoom(), least_scale)
            scale = self._whole_pixels(zoom)
            left = _centring(x, view.columns, scale, view.area.width())
            self._place(QPointF(left, _centring(y, view.rows, scale, view.area.height())), zoom)

    def _place(self, origin: QPointF, zoom: float) -> None:
        """Move the map, keeping some of it in sight."""
        area, (rows, columns), scale = self._map_area(), self.tiles.shape, self._whole_pixels(zoom)
        kept = min(4 * _MARGIN, rows * scale, columns * scale)
        x = min(max(origin.x(), kept - columns * scale), area.width() - kept)
        y = min(max(origin.y(), kept - rows * scale), area.height() - kept)
        self._origin, self._zoom = QPointF(x, y), zoom
        self.update()

    def _fitted_zoom(self) -> float:
        room, (rows, columns) = self._map_area().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN), self.tiles.shape
        return min(max(room.width(), 1) / columns, max(room.height(), 1) / rows, _LARGEST_SCALE)

    def _whole_pixels(self, zoom: float) -> float:
        ratio = self.devicePixelRatioF()
        return math.floor(zoom * ratio) / ratio if zoom >= SPRITE_SCALE else zoom

    def _legends(self) -> list[Layer]:
        return [layer for layer in self.layers if layer.visible and layer.has_legend]

    def _legend_height(self) -> int:
        return 2 * self.fontMetrics().height()

    def _map_area(self) -> QRectF:
        return QRectF(0, 0, self.width(), self.height() - len(self._legends()) * self._legend_height())

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self.view
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(view.colours.backdrop))
            self._paint(painter, view, self.layers, self.hovered_cell)
            self._paint_legends(painter, view.area)

    def picture_size(self) -> QSize:
        area = self._picture_view().area
        return (
            area.adjusted(0, 0, 0, len(self._legends()) * self._legend_height() * _legend_growth(area)).size().toSize()
        )

    def draw_picture(self, painter: QPainter) -> None:
        """The whole map with its layers and legend, whatever the zoom."""
        view = self._picture_view()
        painter.setFont(self.font())
        painter.fillRect(QRect(QPoint(), self.picture_size()), QColor(view.colours.floor))
        self._paint(painter, view, [layer for layer in self.layers if layer.exported], None)
        self._paint_legends(painter, view.area, _legend_growth(view.area))

    def _picture_view(self) -> View:
        rows, columns = self.tiles.shape
        scale = min(_PICTURE_SIDE // max(rows, columns), _LARGEST_PICTURE_SCALE)
        area = QRectF(0, 0, max(columns * scale + 2 * _MARGIN, self.sizeHint().width()), rows * scale + 2 * _MARGIN)
        origin, as_shapes = QPointF((area.width() - columns * scale) // 2, _MARGIN), self.tiles.size <= _MOST_SHAPES
        return replace(self.view, origin=origin, scale=scale, area=area, pixel_ratio=1.0, as_shapes=as_shapes)

    def _paint(self, painter: QPainter, view: View, layers: Sequence[Layer], pointed: Cell | None) -> None:
        layers = [layer for layer in layers if layer.visible]
        drawings: list[Callable[[QPainter, View], None]] = [
            *(layer.paint_under for layer in layers),
            paint_seams,
            partial(paint_tiles, tiles=self.tiles[view.window], corner=view.corner, patches=self.patches),
            partial(paint_links, tiles=self.tiles, pointed=pointed),
            *(layer.paint for layer in layers),
            *(layer.paint_over for layer in layers),
        ]
        paint_floor(painter, view)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for draw in drawings:
            painter.save()
            if not view.as_shapes:
                painter.setClipRect(view.area.toRect())
            draw(painter, view)
            painter.restore()

    def _paint_legends(self, painter: QPainter, area: QRectF, growth: float = 1) -> None:
        painter.scale(growth, growth)
        strip = QRectF(0, area.bottom() / growth, area.width() / growth, self._legend_height())
        for number, layer in enumerate(self._legends()):
            painter.save()
            layer.paint_legend(painter, strip.translated(0, number * strip.height()))
            painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._held != Qt.MouseButton.NoButton and self._held & event.buttons() & ~event.button():
            return
        self._held = event.button()
        if self._held == Qt.MouseButton.MiddleButton or (self.drag_pans and self._held == Qt.MouseButton.LeftButton):
            self._pan_from = event.position()
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        else:
            self._pan_from = None
            pointer = self._pointer(event)
            self._last_dragged = pointer.cell
            self.pressed.emit(pointer)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._held & event.buttons():
            # The release went elsewhere, such as to a dialog that a shortcut opened.
            self._let_go(Pointer(self._last_dragged, self._held))
        if self._pan_from is not None:
            self.pan_by(event.position() - self._pan_from)
            self._pan_from = event.position()
        pointer = self._pointer(event)
        self._hover(pointer.cell)
        if self._held != Qt.MouseButton.NoButton and self._pan_from is None and pointer.cell != self._last_dragged:
            self._last_dragged = pointer.cell
            self.dragged.emit(pointer)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == self._held:
            self._let_go(self._pointer(event))

    def _let_go(self, pointer: Pointer) -> None:
        if self._held == Qt.MouseButton.NoButton:
            return
        panned = self._pan_from is not None
        self._held, self._pan_from = Qt.MouseButton.NoButton, None
        if panned:
            self.unsetCursor()
        else:
            self.released.emit(pointer)

    def wheelEvent(self, event: QWheelEvent) -> None:
        on_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if on_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(QPointF(event.pixelDelta()))
        else:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())
        self._hover(self.view.cell_at(event.position()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _pointer(self, event: QMouseEvent) -> Pointer:
        return Pointer(self.view.cell_at(event.position()), self._held, event.modifiers())

    def _hover(self, cell: Cell | None) -> None:
        cell = cell if cell and self.view.contains(*cell) else None
        if cell != self.hovered_cell:
            self.hovered_cell = cell
            self.hovered.emit(cell)
            if any(look.sends_to is not None for look in self.looks):
                self.update()


def _legend_growth(area: QRectF) -> float:
    """A wide picture is seen shrunk, so its legend is drawn larger."""
    return max(area.width() / 800, 1)


def _centring(cell: int, cells: int, scale: float, room: float) -> float:
    """Where the map begins along one axis, to centre a cell as far as it can without wasting room."""
    spare = room - cells * scale
    if spare > 0:
        return spare / 2
    return min(max(room / 2 - (cell + 0.5) * scale, spare - _MARGIN), _MARGIN)
