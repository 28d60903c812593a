"""The Bicycle's stage in Watch."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.episode import Episode, Trajectory
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services.tasks import Tasks
from reloclab_app.widgets.labels import label
from reloclab_app.worlds.bicycle.scene.graphics import Graphics
from reloclab_app.worlds.bicycle.scene.scene import OWN_JERSEY
from reloclab_app.worlds.bicycle.scene.scene_view import FRAME_MILLISECONDS
from reloclab_app.worlds.bicycle.view.cameras import Cameras
from reloclab_app.worlds.bicycle.view.controls import Controls
from reloclab_app.worlds.bicycle.view.learning_panel import LearningPanel
from reloclab_app.worlds.bicycle.view.playback import REAL_TIME, SLOW_MOTION, Driving, Show, Training
from reloclab_app.worlds.bicycle.view.probing import probe, whole_ride
from reloclab_app.worlds.bicycle.view.riders_bar import RidersBar
from reloclab_app.worlds.bicycle.view.view import RideView
from reloclab_app.worlds.frames import Frame
from reloclab_app.worlds.stage import Probe, Stage

DRIVERS_REMEDY = "For 3D, install or update the graphics driver (Mesa on Linux)."


class BicycleStage(Stage):
    slow_speed = SLOW_MOTION
    natural_speed = REAL_TIME
    plays_at_once = True

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.setObjectName("bicycle_stage")
        self.tasks, self.graphics = Tasks(self), Graphics(self)
        self._training = [Training(Bicycle(), 0)]
        self.shows: Sequence[Show] = self._training
        """One for each picture."""
        self._jerseys: Sequence[str] = [OWN_JERSEY]
        self._rides_by_hand, self._mounting, self._slowed_for_hand = 0, False, False
        self._held: frozenset[Qt.Key] = frozenset()
        self._frame: Frame | None = None
        self._paused_at: tuple[int, int] | None = None
        self._ticked = time.monotonic()
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

        self.views = [RideView(self.graphics, self.shows[0], name) for name in ("The rider", "The rival rider")]
        self.view = self.views[0]
        self.panel, self.controls, self.riders = LearningPanel(), Controls(), RidersBar(lab)
        self.notice = label(role="muted")
        self.cameras = Cameras(self.views, self.controls)
        self._lay_out()
        self._connect()
        self._explain_graphics()

    def _lay_out(self) -> None:
        self._pictures = QWidget()
        row = QHBoxLayout(self._pictures)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        for view in self.views:
            row.addWidget(view, 7)
        row.addWidget(self.panel, 3)
        self.notice.setContentsMargins(8, 3, 8, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._pictures, 1)
        for widget in (self.notice, self.controls, self.riders):
            column.addWidget(widget)

    def _connect(self) -> None:
        controls = self.controls
        controls.timeline.valueChanged.connect(self._scrub)
        controls.replay.triggered.connect(self._toggle_replay)
        controls.values.triggered.connect(self.probe_changed)
        for action in controls.layers.values():
            action.toggled.connect(self._arrange)
        for action in (controls.real_time, controls.slow_motion):
            action.triggered.connect(self._change_pace)
        self.riders.ride.clicked.connect(self._mount)
        self.riders.swapped.connect(self.play_requested)
        self.panel.changed.connect(self.probe_changed)
        self.graphics.settled.connect(self._explain_graphics)

    def begin(self, conditions: Sequence[Condition], colours: Sequence[str]) -> None:
        world = conditions[0].domain
        assert isinstance(world, Bicycle)
        self._training = [Training(world, index) for index in range(len(conditions))]
        self._frame, self._jerseys, self._paused_at = None, colours, (0, 0)
        searched = self.panel.searches
        self.panel.begin(conditions[0])
        if self.panel.searches != searched:
            self.controls.values.setChecked(self.panel.searches and len(conditions) == 1)
        self.riders.show_riders(conditions[0], self.panel.searches)
        self._put_on(self._training)

    def show_frame(self, frame: Frame) -> None:
        earlier, self._frame = self._frame, frame
        self.panel.show_probed(frame.runs[0].probed)
        for view, run in zip(self.views, frame.runs, strict=False):
            view.rider = run.condition.method.name if len(frame.runs) > 1 and not self.shows[0].by_hand else ""
        if self.shows is self._training:
            for show in self._training:
                show.take(frame)
        elif self._resumed(frame) or (earlier and earlier.runs[0].domain != frame.runs[0].domain):
            self._put_on(self._training)
        if not (frame.speed and self._timer.isActive()):
            self._tick()

    def probe(self) -> Probe:
        return partial(
            probe, self.panel.slice.wanted(self.shows[0].playhead) if self.controls.values.isChecked() else None
        )

    def greedy_steps(self, domain: Domain) -> int:
        return whole_ride(domain)

    def steer(self, held: frozenset[Qt.Key], pressed: Qt.Key | None) -> None:
        self._held = held
        if isinstance(show := self.shows[0], Driving) and show.playing:
            show.held = held
        elif pressed is not None:
            self._mount()

    def view_actions(self) -> Sequence[QAction | None]:
        return self.controls.menu()

    def view_state(self) -> ViewState:
        switches = self.controls.layers | {"slow_motion": self.controls.slow_motion}
        state = {key: action.isChecked() for key, action in switches.items()}
        return self.cameras.view_state() | state | self.panel.view_state()

    def set_view_state(self, state: ViewState) -> None:
        controls = self.controls
        for key, action in controls.layers.items():
            action.setChecked(taken(state, key, action.isChecked()))
        (controls.slow_motion if taken(state, "slow_motion", False) else controls.real_time).setChecked(True)
        self.cameras.set_view_state(state)
        self.panel.set_view_state(state)
        self.probe_changed.emit()

    def shown_episode(self) -> Trajectory | None:
        ride = self.shows[0].playhead.ride
        return ride.trajectory() if len(ride) else None

    def picture(self) -> QImage:
        return self._pictures.grab().toImage()

    def drawn_with(self) -> str | None:
        problem = self.graphics.problem
        return f"in 2D, because {problem}" if problem else "in 3D" if self.graphics.renderer else None

    def shut_down(self) -> None:
        self._timer.stop()
        self.tasks.shut_down()
        self.graphics.shut_down()

    def showEvent(self, event: QShowEvent) -> None:
        self._tick()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self.tasks.cancel()
        self._mounting = False

    def _resumed(self, frame: Frame) -> bool:
        """Whether the run has moved on since the pause that another show asked for, which takes a moment to arrive."""
        place, running = (frame.runs[0].actions, frame.greedy_step), frame.speed > 0
        if self._paused_at is None:
            self._paused_at = None if running else place
            return False
        return running or place != self._paused_at

    def _put_on(self, shows: Sequence[Show]) -> None:
        self.shows = shows
        if shows is self._training and self._slowed_for_hand:
            self._slowed_for_hand = False
            self.controls.real_time.setChecked(True)
        if shows is self._training and self._frame:
            self.show_frame(self._frame)
        elif self._frame:
            self._paused_at = None
            self._resumed(self._frame)
            self.pause_requested.emit()
        self._arrange()

    def _arrange(self) -> None:
        controls = self.controls
        for index, view in enumerate(self.views):
            view.setVisible(index < len(self.shows))
            view.pixel_share = 1 / len(self.shows)
            view.with_map, view.with_readings = controls.small_map.isChecked(), controls.readings.isChecked()
        self.panel.setVisible(controls.values.isChecked() and not self.shows[0].by_hand)
        self._tick()

    def _mount(self) -> None:
        self.setFocus()
        if not self._mounting:
            self._rides_by_hand, self._mounting = self._rides_by_hand + 1, True
            self.tasks.start(
                partial(_prepare_ride, self._training[0].playhead.ride.world, self._rides_by_hand), self._drive
            )

    def _drive(self, driving: Driving) -> None:
        driving.held, self._mounting, self.view.rider = self._held, False, ""
        if not isinstance(self.shows[0], Driving):
            # Nobody balances this bicycle in real time at the first try.
            self._slowed_for_hand |= self.controls.real_time.isChecked()
            self.controls.slow_motion.setChecked(True)
        self._put_on([driving])

    def _review(self) -> None:
        if type(self.shows[0]) is not Show:
            self._put_on([Show(replace(show.playhead), show.spots, show.by_hand) for show in self.shows])

    def _scrub(self, moment: int) -> None:
        self._review()
        for show in self.shows:
            show.playing = False
            show.playhead.seek(moment)
        self._tick()

    def _toggle_replay(self) -> None:
        playing, again = self.shows[0].playing, self.shows[0].playhead.arrived
        self._review()
        for show in self.shows:
            show.playing = not playing
            if not playing and again:
                show.playhead.seek(0)
        self._tick()

    @property
    def _rate(self) -> float:
        return SLOW_MOTION if self.controls.slow_motion.isChecked() else REAL_TIME

    def _change_pace(self) -> None:
        self._slowed_for_hand = False
        if self.shows is self._training:
            self.speed_requested.emit(self._rate)

    def _explain_graphics(self) -> None:
        problem = self.graphics.problem
        self.notice.setText(f"This is the 2D view, because {problem}. {DRIVERS_REMEDY}")
        self.notice.setVisible(bool(problem))
        if problem:
            self.cameras.keep_flat()

    def _tick(self) -> None:
        """Move the shows on and repaint. The timer runs, and sets the frame rate, only while something moves."""
        now, first = time.monotonic(), self.shows[0]
        seconds, self._ticked = min(now - self._ticked, 0.25) * self._timer.isActive(), now
        running = self.shows is self._training and self._frame is not None and self._frame.speed > 0
        jerseys = [OWN_JERSEY] if self.shows[0].by_hand else self._jerseys
        for view, show, jersey in zip(self.views, self.shows, jerseys, strict=False):
            show.tick(seconds, self._rate)
            view.showing, view.scene = show, show.playhead.scene(jersey, show.playing or running)
            view.camera.follow(view.scene, seconds)
            view.update()
        self.controls.timeline.show_playhead(first.playhead)
        self.controls.show_playing(first.playing)
        lively = self.isVisible() and (running or any(show.animated for show in self.shows))
        self.panel.follow(first.playhead, lively)
        if lively != self._timer.isActive():
            (self._timer.start if lively else self._timer.stop)()


def _prepare_ride(world: Bicycle, seed: int, task: object) -> Driving:
    """Its kernels may need compiling, which a step of a spare episode brings about."""
    Episode(world).step(0)
    return Driving(world, Episode(world, seed))
