"""What Map shows while the world is the Bicycle."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QCheckBox, QSplitter, QVBoxLayout, QWidget

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Problem
from reloclab.domains.registry import load_world
from reloclab.errors import InputError
from reloclab.numbers import format_number
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import DELETE_KEYS, ZOOM_IN_KEYS
from reloclab_app.widgets.forms import SettingsForm, row
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.problem_list import ProblemList
from reloclab_app.widgets.section import Section, SidePanel
from reloclab_app.worlds.bicycle.editor import drawing, edits
from reloclab_app.worlds.bicycle.editor.canvas import TrackCanvas, fitting
from reloclab_app.worlds.bicycle.editor.preview import Preview
from reloclab_app.worlds.bicycle.editor.ready_made import ReadyMade
from reloclab_app.worlds.bicycle.scene import plan
from reloclab_app.worlds.page import EditorPage

HOW_TO_DRAW = "Click to add a point, drag a point to move it, and right-click it to delete it."
LEAD_UP = 6.0
"""The preview's rider stands so many metres before the place of interest."""


class TrackPage(EditorPage):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.canvas, self.preview, self.checks, self.ready_made = TrackCanvas(), Preview(), ProblemList(), ReadyMade()
        self.form, self.closed, self.measures = SettingsForm(Bicycle()), QCheckBox(), label(role="muted")
        self._checking = QTimer(self, singleShot=True, interval=50)
        self._checked: Bicycle | None = None
        self._lay_out()
        self._make_actions()
        canvas = self.canvas
        canvas.edited.connect(self._edit)
        canvas.refused.connect(lab.say)
        canvas.changed.connect(self._follow_canvas)
        canvas.pointed.connect(self._show_status)
        self.form.edited.connect(partial(self._edit, "Change the settings"))
        self.closed.clicked.connect(self._loop.trigger)
        self.ready_made.chosen.connect(self._take_points)
        self.checks.chosen.connect(self._reveal)
        self.preview.moved.connect(self._place_rider)
        self._checking.timeout.connect(self._check)
        lab.opened.connect(self._start_afresh)
        lab.changed.connect(self._follow_lab)
        # The first spline imports SciPy, which is too slow for the window's thread.
        self.tasks.start(lambda task: load_world("oval").problems(), lambda _: self._draw_ready_made())
        self._follow_lab()

    def _lay_out(self) -> None:
        column = QVBoxLayout(track := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        tip = "Join the last point to the first. An open track goes straight on past its ends."
        for widget in (label(HOW_TO_DRAW, "muted"), self.form, row("Closed loop", tip, self.closed), self.measures):
            column.addWidget(widget)
        side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        side.addWidget(self.preview)
        side.addWidget(SidePanel(Section("Checks", self.checks)))
        splitter = QSplitter()
        splitter.addWidget(SidePanel(Section("Track", track), Section("Start from", self.ready_made)))
        splitter.addWidget(self.canvas)
        splitter.addWidget(side)
        for index, share in enumerate((0, 2, 1)):
            splitter.setStretchFactor(index, share)
        splitter.setCollapsible(1, False)
        splitter.setSizes([260, 440, 320])
        side.setSizes([400, 300])
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(splitter)

    def _make_actions(self) -> None:
        canvas, action = self.canvas, self.action
        add = action(
            "&Add a point", canvas.add_point, "vector-polyline-plus", "A", "Add a point after the selected one"
        )
        self._delete = action("&Delete the point", canvas.delete_point, "vector-polyline-minus", DELETE_KEYS)
        self._loop = action("&Close the loop", self._close, "reload", "C", checkable=True)
        self._reverse = action("Ride the &other way", self._turn_round, "swap-vertical", "R")
        zoom_in = action("Zoom &in", partial(canvas.zoom, 1.4), "magnify-plus-outline", ZOOM_IN_KEYS)
        zoom_out = action("Zoom &out", partial(canvas.zoom, 1 / 1.4), "magnify-minus-outline", "Ctrl+-")
        selecting = [
            action(text, partial(canvas.select_next, by), "", key)
            for text, by, key in (("Select the &next point", 1, "]"), ("Select the &previous point", -1, "["))
        ]
        self._editing = [add, self._delete, self._loop, self._reverse]
        self._zooming = [zoom_in, zoom_out, action("&Fit the track", canvas.fit, "fit-to-screen-outline", "Ctrl+0")]
        self._menus = {"Edit": [*self._editing, None, *selecting], "View": [*self._zooming, None, self.preview.glide]}

    def menus(self) -> Mapping[str, Sequence[QAction | None]]:
        return self._menus

    def toolbar(self) -> Sequence[QAction | None]:
        return [*self._editing, None, *self._zooming]

    def activated(self) -> None:
        self.canvas.setFocus()

    def deactivated(self) -> None:
        self.canvas.cancel()

    def cancel_gesture(self) -> bool:
        return self.canvas.cancel()

    def picture_size(self) -> QSize:
        return QSize(1000, 750)

    def draw(self, painter: QPainter) -> None:
        area, world = QRectF(QPointF(), self.picture_size()), self.canvas.world
        painter.setClipRect(area)
        drawing.paint_track(painter, area, plan.looking_at(area, *fitting(world, area)), world, 0)

    def view_state(self) -> ViewState:
        state: ViewState = {"preview_at": self.preview.along}
        if camera := self.canvas.camera:
            state |= {"x": camera[0].x(), "y": camera[0].y(), "pixels_per_metre": camera[1]}
        return state

    def set_view_state(self, state: ViewState) -> None:
        self.preview.go_to(taken(state, "preview_at", 0.0))
        self.canvas.fit()
        if (scale := taken(state, "pixels_per_metre", 0.0)) > 0:
            self.canvas.look_at(QPointF(taken(state, "x", 0.0), taken(state, "y", 0.0)), scale)

    def shut_down(self) -> None:
        self._checking.stop()
        self.preview.shut_down()
        super().shut_down()

    def _edit(self, name: str, world: Bicycle) -> None:
        try:
            self.lab.edit_world(name, world)
        except InputError as error:
            self.lab.say(str(error))
        self._follow_lab()

    def _take_points(self, name: str, source: Bicycle) -> None:
        self._edit(name, self.canvas.world.changed(points=source.points, closed=source.closed))
        self._start_afresh()

    def _close(self, closed: bool) -> None:
        world = self.canvas.world
        try:
            world = world.changed(points=world.corners, closed=closed)
        except InputError as error:
            self.lab.say(str(error))
        self._edit("Close the loop" if closed else "Open the loop", world)

    def _turn_round(self) -> None:
        self._edit("Ride the other way", edits.reversed_track(self.canvas.world))

    def _start_afresh(self) -> None:
        self.canvas.selected = None
        self.canvas.fit()
        self.preview.go_to(0)

    def _follow_lab(self) -> None:
        if isinstance(world := self.lab.world, Bicycle):
            self.canvas.show_world(world)

    def _follow_canvas(self) -> None:
        world, selected = self.canvas.world, self.canvas.selected
        self.form.set_value(world)
        for switch in (self.closed, self._loop):
            switch.setChecked(world.closed)
            switch.setEnabled(len(world.corners) > 2)
        self._reverse.setEnabled(bool(world.points))
        self._delete.setEnabled(selected is not None)
        self.measures.setText(_measures(world))
        self.preview.show_world(world)
        if selected is not None and not self.preview.glide.isChecked():
            self.preview.go_to(world.centre_line.knots[selected] - LEAD_UP)
        if world != self._checked and not self._checking.isActive():
            self._checking.start()
        self._show_status()

    def _place_rider(self, along: float) -> None:
        self.canvas.rider_at = along
        self.canvas.update()

    def _check(self) -> None:
        self._checked = world = self.canvas.world
        self.tasks.start(lambda task: world.problems(task.stop.is_set), self._show_problems, key="checks")

    def _show_problems(self, problems: list[Problem]) -> None:
        self.checks.show_problems(problems)
        self.canvas.problems = problems
        self.canvas.update()

    def _reveal(self, problem: Problem) -> None:
        self.canvas.look_at(QPointF(*problem.places[0]), max(self.canvas.centre_and_scale[1], 14))
        self.preview.go_to(edits.nearest(self.canvas.world, problem.places[0])[0] - LEAD_UP)

    def _draw_ready_made(self) -> None:
        self.ready_made.draw_pictures()
        theme.signals.changed.connect(self.ready_made.draw_pictures)

    def _show_status(self) -> None:
        canvas, parts = self.canvas, []
        if canvas.pointer:
            parts.append("x {} m, y {} m".format(*map(format_number, canvas.pointer)))
        if canvas.selected is not None:
            x, y = (format_number(each, 6) for each in canvas.world.corners[canvas.selected])
            parts.append(f"point {canvas.selected + 1} of {len(canvas.world.corners)} is at ({x}, {y})")
            if canvas.selected == len(canvas.world.corners) - 1 >= 2 and not canvas.world.closed:
                parts.append("click the first point to close the loop")
        self.set_status(" · ".join(parts) or "Drag the grass to pan, and use the wheel to zoom.")


def _measures(world: Bicycle) -> str:
    if not world.points:
        return "This lane is straight and endless."
    line = world.centre_line
    length = f"{'A lap' if line.closed else 'The track'} is {format_number(line.length, 2)} m long."
    bend = f" Its tightest bend has a radius of {format_number(line.tightest_radius, 2)} m."
    return length + bend * (line.tightest_radius < 10_000)
