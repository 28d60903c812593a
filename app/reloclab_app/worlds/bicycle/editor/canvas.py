"""The track from above, where its points are added, dragged and deleted."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Problem
from reloclab.errors import InputError
from reloclab_app.worlds.bicycle.editor import drawing, edits
from reloclab_app.worlds.bicycle.scene import plan

LEAST_SCALE, GREATEST_SCALE = 0.02, 200.0
LEAST_SHOWN = 50.0
"""Metres across a fitted view, so that there is room to draw."""
_NUDGES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class TrackCanvas(QWidget):
    edited = Signal(str, object)
    """A finished edit: its name and the new world."""
    refused = Signal(str)
    changed = Signal()
    """The world on show, which a drag alters before it is finished, or the selected point."""
    pointed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("track_canvas")
        self.setMouseTracking(True)
        self.world = self._settled = Bicycle()
        self.selected: int | None = None
        self.pointer: edits.Place | None = None
        self.problems: Sequence[Problem] = ()
        self.rider_at = 0.0
        self.camera: tuple[QPointF, float] | None = None
        """The centre and the pixels in a metre, or None while the view fits the track."""
        self._hovered: int | None = None
        self._pressed: tuple[QPointF, QPointF] | None = None
        """In pixels, and what a drag from there moves, in metres."""
        self._gesture = ""
        self._dragged = self._may_close = False
        self.setAccessibleName("The track from above")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 200)

    @property
    def centre_and_scale(self) -> tuple[QPointF, float]:
        return self.camera or fitting(self._settled, QRectF(self.rect()))

    @property
    def view(self) -> QTransform:
        return plan.looking_at(QRectF(self.rect()), *self.centre_and_scale)

    def show_world(self, world: Bicycle) -> None:
        self._pressed, self._gesture, self._settled = None, "", world
        self._show(world, self.selected)

    def look_at(self, centre: QPointF, scale: float) -> None:
        x, y = np.clip(centre.toTuple(), -2e6, 2e6).tolist()
        self.camera = QPointF(x, y), min(max(scale, LEAST_SCALE), GREATEST_SCALE)
        self.update()

    def fit(self) -> None:
        self.camera = None
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        centre, scale = self.centre_and_scale
        fixed = centre if about is None else self._metres(about)
        factor = min(max(scale * factor, LEAST_SCALE), GREATEST_SCALE) / scale
        self.look_at(fixed + (centre - fixed) / factor, scale * factor)

    def cancel(self) -> bool:
        """Drop a drag of a point, and say whether there was one."""
        drafting = self.world != self._settled
        self.show_world(self._settled)
        return drafting

    def select_next(self, by: int) -> None:
        if count := len(self.world.corners):
            self._show(self.world, (min(by, 0) if self.selected is None else self.selected + by) % count)

    def add_point(self) -> None:
        """Midway to the point after the selected one, or else further along an open track."""
        line, count = self.world.centre_line, len(self.world.corners)
        index = count - 1 if self.selected is None else self.selected
        within = self.world.closed or index < count - 1
        along = np.append(line.knots, line.length)[index : index + 2].mean() if within else line.length + 15
        self._add(self._rounded(QPointF(*line.at(along))), within)
        self._finish("Add a point")

    def delete_point(self) -> None:
        if (index := self.selected) is not None:
            self._try(lambda: self._show(edits.removed(self.world, index), None))
            self._finish("Delete a point")

    def paintEvent(self, event: QPaintEvent) -> None:
        view, area = self.view, QRectF(self.rect())
        with QPainter(self) as painter:
            drawing.paint_track(painter, area, view, self.world, self.rider_at)
            drawing.paint_problems(painter, view, self.world, self.problems)
            for index, place in self._handles():
                drawing.paint_handle(painter, place, index == self.selected, index == self._hovered)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._pressed:
            self.cancel()
            return
        # A fitted view would otherwise move under the pointer as the track grows.
        self.camera = self.centre_and_scale
        index, place = self._handle_at(event.position()), self._rounded(self._metres(event.position()))
        self._gesture, self._pressed, self._dragged = "Pan", (event.position(), self.camera[0]), False
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._may_close = index == 0 and not self.world.closed and self.selected == len(self.world.corners) - 1 >= 2
        if index is not None:
            self._gesture, self._pressed = "Move a point", (event.position(), QPointF(*self.world.corners[index]))
            self._show(self.world, index)
        elif self._is_on_lane(place):
            self._add(place, within=True)
            self._gesture, self._pressed = "Add a point", (event.position(), QPointF(*place))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed:
            (start, origin), scale = self._pressed, self.centre_and_scale[1]
            self._dragged |= (event.position() - start).manhattanLength() >= QApplication.startDragDistance() / 2
            shift = QTransform.fromScale(1 / scale, -1 / scale).map(event.position() - start)
            if self._dragged and self._gesture == "Pan":
                self.look_at(origin - shift, scale)
            elif self._dragged and self.selected is not None:
                with suppress(InputError):
                    self._show(edits.moved(self.world, self.selected, self._rounded(origin + shift)), self.selected)
        self.pointer, hovered = self._rounded(self._metres(event.position())), self._handle_at(event.position())
        if hovered != self._hovered:
            self._hovered = hovered
            self.update()
        self.setCursor(Qt.CursorShape.CrossCursor if hovered is None else Qt.CursorShape.SizeAllCursor)
        self.pointed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, gesture = bool(self._pressed) and not self._dragged, self._gesture
        if clicked and event.button() == Qt.MouseButton.RightButton:
            self._show(self.world, self._handle_at(event.position()))
            self.delete_point()
        elif clicked and event.button() == Qt.MouseButton.LeftButton and gesture == "Pan":
            self._add(self._rounded(self._metres(event.position())), within=False)
            gesture = "Add a point"
        elif clicked and gesture == "Move a point" and self._may_close:
            self._try(lambda: self._show(self.world.changed(closed=True), None))
            gesture = "Close the loop"
        self._finish(gesture)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._pressed:
            self.zoom(1.2 ** (event.angleDelta().y() / 120), event.position())

    def leaveEvent(self, event: object) -> None:
        self.pointer = None
        self.pointed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, index, (centre, scale) = Qt.Key(event.key()), self.selected, self.centre_and_scale
        if key == Qt.Key.Key_Escape:
            self.cancel()
            self._show(self.world, None)
        elif key in _NUDGES and index is None:
            self.look_at(centre + QPointF(*_NUDGES[key]) * 40 / scale, scale)
        elif key in _NUDGES and index is not None:
            self.camera, step = (centre, scale), 0.1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            x, y = np.round(np.add(self.world.corners[index], np.multiply(_NUDGES[key], step)), 6).tolist()
            self._try(lambda: self._show(edits.moved(self.world, index, (x, y)), index))
            self._finish("Move a point")
        else:
            event.ignore()

    def _show(self, world: Bicycle, selected: int | None) -> None:
        self.world, self.selected = world, selected if selected in range(len(world.corners)) else None
        self.changed.emit()
        self.update()

    def _add(self, place: edits.Place, within: bool) -> None:
        self.selected = None
        self._try(lambda: self._show(*edits.added(self.world, place, within)))

    def _try(self, edit: Callable[[], None]) -> None:
        try:
            edit()
        except InputError as error:
            self.refused.emit(str(error))

    def _finish(self, name: str) -> None:
        self._pressed, self._gesture = None, ""
        if self.world != self._settled:
            self.edited.emit(name, self.world)

    def _metres(self, pixel: QPointF) -> QPointF:
        return self.view.inverted()[0].map(pixel)

    def _rounded(self, place: QPointF) -> edits.Place:
        """To about a pixel, so that files hold short numbers."""
        digits = min(math.ceil(math.log10(self.centre_and_scale[1] / 2)), 2)
        return round(place.x(), digits), round(place.y(), digits)

    def _handles(self) -> list[tuple[int, QPointF]]:
        """Those in sight, less any that another would all but hide."""
        places = self.view.map(plan.polygon(np.reshape(self.world.corners, (-1, 2)))).toList()
        area, size = QRectF(self.rect()), 2 * drawing.HANDLE_RADIUS
        cells = {
            (each.x() // size, each.y() // size): index for index, each in enumerate(places) if area.contains(each)
        }
        return [(index, places[index]) for index in (*cells.values(), self.selected) if index is not None]

    def _handle_at(self, pixel: QPointF) -> int | None:
        distances = np.hypot(*(np.reshape(self.world.corners, (-1, 2)) - self._metres(pixel).toTuple()).T)
        near = distances.min(initial=math.inf) * self.centre_and_scale[1] <= 2 * drawing.HANDLE_RADIUS
        return int(distances.argmin()) if near else None

    def _is_on_lane(self, place: edits.Place) -> bool:
        """Beside the drawn track, and not past its end."""
        along, distance = edits.nearest(self.world, place)
        within = self.world.closed or (bool(self.world.points) and 0 < along < self.world.centre_line.length)
        return within and distance <= max(min(self.world.lane_width / 2, 4), 6 / self.centre_and_scale[1])


def fitting(world: Bicycle, area: QRectF) -> tuple[QPointF, float]:
    """The centre and scale of a view of the whole track."""
    shown = plan.extent(world, LEAST_SHOWN)
    scale = min(0.8 * plan.scale_to_fit(shown, area), min(area.width(), area.height()) / LEAST_SHOWN)
    return shown.center(), max(scale, LEAST_SCALE)
