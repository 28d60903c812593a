"""The Watch workspace."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from time import perf_counter

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QSplitter, QVBoxLayout, QWidget

from reloclab.errors import InputError
from reloclab.experiments.watching.race import Race, can_carry_on
from reloclab.experiments.watching.savedrun import SavedRun, pack_race
from reloclab.learning.working import counted
from reloclab_app.model.lab import Lab
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.watch.controls import Controls
from reloclab_app.watch.exports import Exports
from reloclab_app.watch.heading import Heading
from reloclab_app.watch.notice import Notice, state_of_play
from reloclab_app.watch.pacing import Pacer
from reloclab_app.watch.plots.column import PlotColumn
from reloclab_app.watch.session import Session
from reloclab_app.watch.settings_panel import SettingsPanel
from reloclab_app.watch.speed import speed_text
from reloclab_app.watch.stages import Stages
from reloclab_app.watch.step_panel import StepPanel
from reloclab_app.watch.trainer import Trainer
from reloclab_app.widgets.dialogs import ask
from reloclab_app.widgets.workspace import Workspace
from reloclab_app.worlds.frames import FOLLOWABLE_SPEED, Frame
from reloclab_app.worlds.stage import ARROW_KEYS

_PLOT_SECONDS, _TEXT_SECONDS = 0.05, 0.4
"""While training is fast, plots and numbers are redrawn less often than the stage."""


class WatchWorkspace(Workspace):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.session = Session(lab, self._may_restart)
        self.trainer: Trainer | None = None
        self.frame: Frame | None = None
        self.controls = Controls(self.session)
        self.heading, self.notice = Heading(self.session, self.controls), Notice(self.controls.further)
        self.this_step, self.plots = StepPanel(), PlotColumn(self.tasks)
        self.settings: SettingsPanel | None = None
        self._stages = Stages(lab, self.controls)
        self.stage = self._stages.current
        self._held: frozenset[Qt.Key] = frozenset()
        self._waiting_state: ViewState | None = {}
        """The view to start on when Watch is next shown, if it has not yet taken up the open experiment."""
        self._races = 0
        self._resuming: SavedRun | None = None
        """A saved run that is still being read."""
        self._plot_turn, self._plots_drawn, self._text_drawn = 0, 0.0, (0.0, 0.0)
        views = {self.plots.toggles[name].iconText(): card for name, card in self.plots.cards.items()}
        self.exports = Exports(self, self, {**views, "This step": self.this_step, "Everything": self})
        tip = "Settings: the learner, its rates, and when and where to relocate"
        self._settings_shown = self.action("&Settings", None, "tune-variant", "S", tip, True)
        self._settings_shown.setObjectName("settings")
        self._settings_shown.toggled.connect(self._show_settings)
        self._step_shown = self.action("This st&ep", checkable=True)
        self._step_shown.setChecked(True)
        self._step_shown.toggled.connect(self.this_step.setVisible)
        self._lay_out()

        self.session.restarted.connect(self._restart)
        self.session.altered.connect(self._alter)
        self.session.changed.connect(self._show_notice)
        lab.opened.connect(self._drop_race)
        lab.changed.connect(self._follow_lab)
        lab.replay_requested.connect(self.session.replay)

    def menus(self) -> Mapping[str, Sequence[QAction | QMenu | None]]:
        controls, heading = self.controls, self.heading
        restarts = [controls.further, controls.replay, controls.new_seed, None, heading.back, heading.study]
        return {
            "File": [self.exports.menu],
            "View": [
                self._stages.layers,
                self.plots.menu,
                self.plots.rho.menu,
                None,
                self._settings_shown,
                self._step_shown,
            ],
            "Run": [controls.play, *controls.stepping, None, controls.slower, controls.faster, None, *restarts],
        }

    def toolbar(self) -> Sequence[QAction | QMenu | QWidget | None]:
        controls, views = self.controls, (self._stages.layers, self._settings_shown)
        return [controls.play, *controls.stepping, None, controls.speed, None, *views, self.exports.menu]

    def activated(self) -> None:
        if self._waiting_state is None:
            self.session.follow_lab()
            self._show_version()
        else:
            self._open(self._waiting_state)
        self.stage.setFocus()

    def deactivated(self) -> None:
        self.controls.pause()
        self.exports.clip.stop()
        self.session.borrowed.clear()

    def view_state(self) -> ViewState:
        if self._waiting_state is not None:
            return self._waiting_state
        panels = {"settings": self._settings_shown.isChecked(), "this_step": self._step_shown.isChecked()}
        own = {"speed": self.controls.speed.state, **panels, "stage": self.stage.view_state()}
        return self.session.view_state() | self.plots.view_state() | own

    def set_view_state(self, state: ViewState) -> None:
        self._waiting_state = state
        if self.active:
            self._open(state)

    def cancel_gesture(self) -> bool:
        return self.stage.cancel_gesture()

    def rehearse(self) -> None:
        def train_and_play(pacer: Pacer) -> None:
            pacer.race.advance(200)
            pacer.race.watched.play()

        if self.trainer:
            self.trainer.send(train_and_play)

    def packed_run(self, most_bytes: float) -> SavedRun | None:
        def pack(race: Race) -> SavedRun | None:
            size = sum(array.nbytes for run in race.runs for array in run.saved_arrays().values())
            return pack_race(race) if race.watched.actions and size <= most_bytes else None

        if (trainer := self.trainer) and self.frame and self.session.begun:
            if "run" in self.lab.unsaved:
                # What is saved must be all that there is.
                self.controls.pause()
            run = trainer.ask(pack)
            trainer.wait_for_frame()
            return run
        return self._resuming

    def can_close(self) -> bool:
        writing = self.exports.tasks.is_running("trace")
        return not writing or ask(self, "The step trace is not yet written.", ["Quit", "Cancel"]) == "Quit"

    def shut_down(self) -> None:
        self.exports.clip.stop()
        self.exports.tasks.shut_down()
        if self.trainer:
            self.trainer.close()
        self._stages.shut_down()
        super().shut_down()

    def event(self, event: QEvent) -> bool:
        # A button that was reached with Tab needs the space bar more than Play does.
        overriding = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if overriding and event.key() == Qt.Key.Key_Space and isinstance(self.focusWidget(), QAbstractButton):  # type: ignore[attr-defined]
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROW_KEYS:
            self._held |= {Qt.Key(event.key())}
            self.stage.steer(self._held, Qt.Key(event.key()))
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROW_KEYS and not event.isAutoRepeat():
            self._held -= {Qt.Key(event.key())}
            self.stage.steer(self._held, None)

    def _lay_out(self) -> None:
        centre = QVBoxLayout(middle := QWidget())
        centre.setContentsMargins(8, 2, 8, 8)
        centre.setSpacing(4)
        centre.addWidget(self._stages, 1)
        centre.addWidget(self.this_step)
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(middle)
        self._splitter.addWidget(self.plots)
        self._splitter.setSizes([850, 430])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.heading)
        layout.addWidget(self.notice)
        layout.addWidget(self._splitter, 1)

    def _show_settings(self, shown: bool) -> None:
        if self.settings is None:
            self.settings = SettingsPanel(self.session)
            self._splitter.insertWidget(0, self.settings)
            side = self.settings.sizeHint().width()
            self._splitter.setSizes([side, *(round((self.width() - side) * share) for share in (0.66, 0.34))])
        self.settings.setVisible(shown)

    def _open(self, state: ViewState) -> None:
        self._waiting_state, self._resuming = None, self.lab.saved_run
        self.session.open(state)
        self.plots.set_view_state(state, self.session.experiment.episodes is not None)
        self.controls.speed.set_state(state.get("speed"))
        for key, toggle in {"settings": self._settings_shown, "this_step": self._step_shown}.items():
            toggle.setChecked(taken(state, key, toggle.isChecked()))
        if self.trainer:
            self.stage.set_view_state(taken(state, "stage", ViewState()))
            self.controls.probe_again()
        if taken(state, "play", self.stage.plays_at_once and self.lab.ready_made and not state):
            self.controls.start()

    def _follow_lab(self) -> None:
        if self.active and self._waiting_state is None:
            self.session.follow_lab()

    def _may_restart(self) -> bool:
        if "run" not in self.lab.unsaved:
            return True
        self.controls.pause()
        question = "The run in Watch was modified on the way, so its seed cannot replay it. Save it?"
        answer = ask(self, question, ["Save", "Discard", "Cancel"])
        return answer == "Discard" or (answer == "Save" and self.lab.save())

    def _drop_race(self) -> None:
        self._waiting_state = {}
        if self.trainer:
            self.trainer.close()
        self.trainer = self.frame = self._resuming = None
        self.controls.attach(None, self.stage)

    def _restart(self, make_race: Callable[[], Race]) -> None:
        conditions, was_playing = self.session.conditions, self.controls.playing
        if self.trainer:
            self.trainer.close()
        self.trainer = self.frame = None
        self._races += 1
        if not self.session.begun:
            self._resuming = None
            self.lab.follow_run(None)
        self.stage = self._stages.use(conditions[0].domain.kind if conditions else "")
        if conditions:
            self.stage.begin(conditions, self.session.colours)
            self.trainer = Trainer(self.tasks, make_race, self.stage.probe())
            self.trainer.frame_ready.connect(self._show_frame)
            self.trainer.state_changed.connect(self._show_notice)
            self.trainer.refused.connect(self._refuse)
        self.controls.attach(self.trainer, self.stage)
        self.plots.show_frame(None, ())
        self.this_step.show_frame(None)
        self.set_status("")
        if was_playing:
            QTimer.singleShot(0, self, self.controls.start)

    def _refuse(self, problem: str) -> None:
        self.stage, self.frame, self._resuming = self._stages.use(""), None, None
        self.lab.follow_run(None)
        self.session.refuse(problem)

    def _alter(self) -> None:
        """Whether the race can carry on is found out in its thread, since counting a world's states may take long."""
        session, trainer, conditions = self.session, self.trainer, self.session.conditions
        remedies: list[Callable[[], None]] = []

        def change(pacer: Pacer) -> None:
            try:
                if can_carry_on(pacer.race.conditions, conditions):
                    pacer.change(conditions)
                else:
                    remedies.append(partial(session.leave_race, pacer.race.conditions))
            except InputError as error:
                remedies.append(partial(session.hold, pacer.race.conditions, str(error)))

        def done() -> None:
            if remedies and trainer is self.trainer and conditions is session.conditions:
                remedies[0]()

        if trainer:
            trainer.send(change, done, "Applying the change…")

    def _show_version(self) -> None:
        """Painting changes the version of the world that the run is in."""
        if self.active and self.frame and not self.session.guest:
            self.lab.show_version(self.frame.runs[0].version)

    def _show_frame(self, frame: Frame) -> None:
        earlier, self.frame, now = self.frame, frame, perf_counter()
        run = frame.runs[0]
        # A run that has learnt nothing since it was first modified is no loss.
        modified = bool(frame.marks) and frame.marks[0][0] < run.clock
        is_as_saved = self._resuming is not None and "run" not in self.lab.unsaved
        self.lab.follow_run((self._races, run.actions, len(frame.marks)) if modified else None, saved=is_as_saved)
        self._resuming = None
        self._show_version()
        self.stage.show_frame(frame)
        self.controls.set_finished(frame.finished)
        self.controls.speed.follow(frame.speed)
        if not earlier or earlier.runs[0].condition is not run.condition:
            self.plots.follow(run.condition)
        hurried = frame.speed > FOLLOWABLE_SPEED and not run.greedy
        idle = run.greedy and earlier and earlier.runs[0].greedy and frame.speed
        if not idle and (not hurried or now - self._plots_drawn > _PLOT_SECONDS):
            self._plot_turn, self._plots_drawn = self._plot_turn + 1, now
            self.plots.show_frame(frame, self._colours(frame), self._plot_turn if hurried else None)
        then, clock = self._text_drawn
        if not hurried or now - then > _TEXT_SECONDS:
            self._text_drawn = now, run.clock
            self.this_step.show_frame(frame)
            self.set_status(_status(frame, max(run.clock - clock, 0) / (now - then) if hurried else None))
        self._show_notice()

    def _colours(self, frame: Frame) -> list[str]:
        """A race is held while its experiment cannot run, and its methods may be gone by then."""
        return (2 * self.session.colours)[: len(frame.runs)]

    def _show_notice(self) -> None:
        problem = self.session.problem
        waiting = self.trainer.waiting_for if self.trainer and not problem else ""
        if problem:
            text = f"Nothing can run: {problem.partition(chr(10))[0].rstrip('.')}."
            advice = "Put the problem above right, in Map or in the settings."
            self._stages.nothing.text.setText(problem if "\n" in problem else advice)
        else:
            text = waiting if waiting or not self.frame else state_of_play(self.frame, self.controls.playing)
        self.notice.say(text, bool(waiting), self.controls.further.isEnabled())


def _status(frame: Frame, speed: float | None) -> str:
    run = frame.runs[0]
    budget = run.condition.budget
    if run.condition.episodes is None:
        parts = [f"step {run.clock:,.0f} of {budget:,}", f"episode {run.episodes:,}"]
    else:
        parts = [f"episode {min(run.episodes, budget):,} of {budget:,}", f"step {run.clock:,.0f}"]
    if run.condition.method.relocates or run.relocations:
        parts.append(counted(run.relocations, "relocation"))
    parts += [] if speed is None else [speed_text(speed)]
    return " · ".join(parts + (["modified"] if frame.marks else []))
