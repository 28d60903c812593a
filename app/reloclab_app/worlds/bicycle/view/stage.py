"""The Bicycle's stage in Watch."""

import time
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from reloclab.domains.bicycle.world import Bicycle
from reloclab.engine.condition import Condition
from reloclab.engine.episode import Episode, Trajectory
from reloclab_app.model.lab import Lab
from reloclab_app.services.tasks import Tasks
from reloclab_app.watch.frames import Frame
from reloclab_app.watch.stage import Probe, Stage
from reloclab_app.widgets.labels import label
from reloclab_app.worlds.bicycle.scene.graphics import Graphics
from reloclab_app.worlds.bicycle.view.before_after import BeforeAndAfter, Lesson, teach
from reloclab_app.worlds.bicycle.view.controls import FLAT, Controls
from reloclab_app.worlds.bicycle.view.playback import REAL_TIME, SLOW_MOTION, Driving, Show, Training, standing
from reloclab_app.worlds.bicycle.view.slice_panel import SlicePanel, probe_slice
from reloclab_app.worlds.bicycle.view.view import RideView

FRAME_MILLISECONDS = 32
SLICE_SECONDS = 0.25
BEFORE_JERSEY, AFTER_JERSEY = "#8a8a8a", "#f5c518"
DRIVERS_REMEDY = "For 3D, install or update the graphics driver (Mesa on Linux)."


class BicycleStage(Stage):
    slow_speed = SLOW_MOTION
    natural_speed = REAL_TIME

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.setObjectName("bicycle_stage")
        self.tasks, self.graphics = Tasks(self), Graphics(self)
        self._world, self._rides_by_hand = Bicycle(), 0
        self._training, self._opening = Training(self._world), BeforeAndAfter()
        self.showing: Show = self._training
        self._opens_next, self._jersey = True, AFTER_JERSEY
        self._mounting = False
        self._held: frozenset[Qt.Key] = frozenset()
        self._frame: Frame | None = None
        self._paused_at: tuple[int, int] | None = None
        self._ticked = self._sliced = time.monotonic()
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

        self.view = RideView(self.graphics, standing(self._world), "The bicycle")
        self.before_view = RideView(self.graphics, standing(self._world), "The bicycle before training")
        self.before_view.caption, self.before_view.jersey = "Before training", BEFORE_JERSEY
        self.before_view.gauges_in_full = False
        self.slice_panel, self.controls, self.notice = SlicePanel(), Controls(), label(role="muted")
        self._lay_out()
        self._connect()
        self._choose_camera("Chase")
        self._explain_graphics()

    def _lay_out(self) -> None:
        self._pictures = QWidget()
        row = QHBoxLayout(self._pictures)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        for widget, share in ((self.before_view, 5), (self.view, 5), (self.slice_panel, 3)):
            row.addWidget(widget, share)
        self.before_view.hide()
        self.slice_panel.hide()
        self.notice.setContentsMargins(8, 3, 8, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._pictures, 1)
        column.addWidget(self.notice)
        column.addWidget(self.controls)

    def _connect(self) -> None:
        controls = self.controls
        controls.timeline.valueChanged.connect(self._scrub)
        controls.replay.triggered.connect(self._toggle_replay)
        controls.policy.triggered.connect(self._toggle_slice)
        controls.before_after.triggered.connect(lambda on: self._put_on(self._opening if on else self._training))
        for action in (controls.real_time, controls.slow_motion):
            action.triggered.connect(self._change_pace)
        for name, action in controls.cameras.items():
            action.triggered.connect(lambda _, name=name: self._choose_camera(name))
        for view, other in ((self.view, self.before_view), (self.before_view, self.view)):
            view.camera_moved.connect(partial(self._copy_camera, view, other))
        self.slice_panel.changed.connect(self.probe_changed)
        self.graphics.settled.connect(self._explain_graphics)
        self.lab.opened.connect(self._open_next_time)

    def begin(self, conditions: Sequence[Condition], colours: Sequence[str]) -> None:
        assert isinstance(conditions[0].domain, Bicycle)
        self._world, self._frame, self._jersey = conditions[0].domain, None, colours[0]
        opens, self._opens_next = self._opens_next or self.showing is self._opening, False
        self._training, self._paused_at, self.slice_panel.map.shown = Training(self._world), (0, 0), None
        self._put_on(self._opening if opens else self._training)

    def show_frame(self, frame: Frame) -> None:
        run, self._frame = frame.runs[0], frame
        assert isinstance(run.condition.domain, Bicycle)
        self._world, self.slice_panel.map.shown = run.condition.domain, run.probed
        if self.showing is self._training:
            self._training.take(frame)
        elif self._resumed(frame):
            self._put_on(self._training)
        self._wake()

    def probe(self) -> Probe:
        if not self.controls.policy.isChecked():
            return super().probe()
        playhead = self.showing.playhead
        return partial(probe_slice, self.slice_panel.wanted(self._world, playhead.ride.state(playhead.moment)))

    def steer(self, held: frozenset[Qt.Key], pressed: Qt.Key | None) -> None:
        if isinstance(self.showing, Driving) and self.showing.playing:
            self.showing.held = held
        elif pressed is not None and not self._mounting:
            self._rides_by_hand, self._mounting = self._rides_by_hand + 1, True
            self.tasks.start(partial(_prepare_ride, self._world, self._rides_by_hand), self._drive)
        self._held = held

    def view_actions(self) -> Sequence[QAction | None]:
        return self.controls.menu()

    def shown_episode(self) -> Trajectory | None:
        ride = self.showing.playhead.ride
        return ride.trajectory() if len(ride) else None

    def picture(self) -> QImage:
        return self._pictures.grab().toImage()

    def shut_down(self) -> None:
        self._timer.stop()
        self.tasks.shut_down()
        self.graphics.shut_down()

    def showEvent(self, event: QShowEvent) -> None:
        self._teach()
        self._tick()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self.tasks.cancel()
        self._mounting = False

    def _open_next_time(self) -> None:
        self._opens_next = True

    def _resumed(self, frame: Frame) -> bool:
        """Whether the run has moved on since the pause that another show asked for, which takes a moment to arrive."""
        place, running = (frame.runs[0].actions, frame.greedy_step), frame.speed > 0
        if self._paused_at is None:
            self._paused_at = None if running else place
            return False
        return running or place != self._paused_at

    def _put_on(self, show: Show) -> None:
        self.showing, opening = show, show is self._opening
        if show is self._training and self._frame:
            self._training.take(self._frame)
        elif self._frame:
            self._paused_at = None
            self._resumed(self._frame)
            self.pause_requested.emit()
        self.controls.before_after.setChecked(opening)
        self.before_view.setVisible(opening)
        self.view.gauges_in_full, self.view.jersey = not opening, AFTER_JERSEY if opening else self._jersey
        self.slice_panel.setVisible(self.controls.policy.isChecked() and not opening)
        self._teach()
        self._tick()

    def _teach(self) -> None:
        if self.showing is not self._opening:
            self.tasks.cancel("teach")
        elif self.isVisible() and not self._opening.trained:
            self.tasks.start(teach, progress=self._learn, key="teach")

    def _learn(self, lesson: Lesson) -> None:
        self._opening.learn(lesson)
        self._wake()

    def _drive(self, episode: Episode) -> None:
        driving = Driving(self._world, episode)
        driving.held, self._mounting = self._held, False
        if not isinstance(self.showing, Driving):
            # Nobody balances this bicycle in real time at the first try.
            self.controls.slow_motion.setChecked(True)
        self._put_on(driving)

    def _review(self) -> None:
        if type(self.showing) not in (Show, BeforeAndAfter):
            self._put_on(Show(self.showing.playhead))

    def _scrub(self, moment: int) -> None:
        self._review()
        self.showing.playing = False
        self.showing.playhead.seek(moment)
        self._opening.before.seek(moment)
        self._tick()

    def _toggle_replay(self) -> None:
        playing = self.showing.playing
        self._review()
        self.showing.playing = not playing
        if not playing and self.showing.playhead.arrived:
            self.showing.playhead.seek(0)
        self._tick()

    def _toggle_slice(self, shown: bool) -> None:
        self._put_on(self._training if shown and self.showing is self._opening else self.showing)
        self.probe_changed.emit()

    @property
    def _rate(self) -> float:
        return SLOW_MOTION if self.controls.slow_motion.isChecked() else REAL_TIME

    def _change_pace(self) -> None:
        if self.showing is self._training:
            self.speed_requested.emit(self._rate)

    def _choose_camera(self, name: str) -> None:
        for view in (self.view, self.before_view):
            view.flat = name == FLAT
            if not view.flat:
                view.camera.choose(name)
            view.update()
        self.controls.show_camera(name)

    def _copy_camera(self, source: RideView, other: RideView) -> None:
        if not source.flat:
            other.camera.name, other.camera.orbit = source.camera.name, source.camera.orbit
            self.controls.show_camera(source.camera.name)
            self._pictures.update()

    def _explain_graphics(self) -> None:
        problem = self.graphics.problem
        self.notice.setText(f"This is the 2D view, because {problem}. {DRIVERS_REMEDY}")
        self.notice.setVisible(bool(problem))
        if problem:
            self._choose_camera(FLAT)
            self.controls.camera.setEnabled(False)
            for action in self.controls.cameras.values():
                action.setEnabled(False)

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._tick()

    def _tick(self) -> None:
        """Move the show on and repaint. The timer runs, and sets the frame rate, only while something moves."""
        now, show = time.monotonic(), self.showing
        seconds, self._ticked = min(now - self._ticked, 0.25) * self._timer.isActive(), now
        show.tick(seconds, self._rate)
        running = show is self._training and self._frame is not None and self._frame.speed > 0
        self.view.caption = show.caption
        for view, playhead in ((self.view, show.playhead), (self.before_view, self._opening.before)):
            view.playhead, view.moving = playhead, show.playing or running
            view.camera.follow(playhead.ride.state(playhead.moment), seconds)
            view.update()
        self.controls.timeline.show_playhead(show.playhead)
        self.controls.show_playing(show.playing)
        lively = self.isVisible() and (show.animated or running)
        if self.slice_panel.isVisible():
            self._refresh_slice(now, lively)
        if lively != self._timer.isActive():
            (self._timer.start if lively else self._timer.stop)()

    def _refresh_slice(self, now: float, lively: bool) -> None:
        if lively and now - self._sliced < SLICE_SECONDS:
            return
        state, chart = self.showing.playhead.ride.state(self.showing.playhead.moment), self.slice_panel.map
        moved, chart.state, self._sliced = state != chart.state, state, now
        chart.update()
        if moved and self.slice_panel.follows.isChecked():
            self.probe_changed.emit()


def _prepare_ride(world: Bicycle, seed: int, task: object) -> Episode:
    """Its kernels may need compiling, which a step of a spare episode brings about."""
    Episode(world).step(0)
    return Episode(world, seed)
