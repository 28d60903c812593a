"""The Watch workspace."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from reloclab.engine.condition import Condition
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.savedrun import load_race
from reloclab_app.model.lab import Lab
from reloclab_app.watch.controls import Controls
from reloclab_app.watch.exports import Exports
from reloclab_app.watch.heading import Heading, Notice
from reloclab_app.watch.pacing import FOLLOWABLE_SPEED
from reloclab_app.watch.plots.column import PlotColumn
from reloclab_app.watch.session import Session, rival_first
from reloclab_app.watch.settings_panel import SettingsPanel
from reloclab_app.watch.speed import speed_text
from reloclab_app.watch.step_panel import StoryPanel
from reloclab_app.watch.trainer import Trainer
from reloclab_app.widgets import theme
from reloclab_app.widgets.placeholder import Placeholder
from reloclab_app.widgets.workspace import Workspace
from reloclab_app.worlds.frames import Frame
from reloclab_app.worlds.grid.view.stage import GridStage
from reloclab_app.worlds.stage import Stage

_ARROWS = (Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left)
_PLOT_SECONDS, _TEXT_SECONDS = 0.05, 0.4
"""While training is fast, plots and numbers are redrawn less often than the stage."""
_NO_PICTURE = "grid-off", "This world has no picture", "The plots and “This step” follow its run."
_NO_RUN = "eye-off-outline", "Nothing to watch yet", "Put the problem above right, in Map or in the settings."


class WatchWorkspace(Workspace):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.session = Session(lab)
        self.trainer: Trainer | None = None
        self.frame: Frame | None = None
        self.controls = Controls(self.session)
        self.heading, self.notice = Heading(self.session, self.controls), Notice(self.controls.further)
        self.story, self.plots = StoryPanel(), PlotColumn(self.tasks)
        self.settings: SettingsPanel | None = None
        self.stage = Stage(lab)
        self._stages: dict[str, Stage] = {}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.stage)
        self._held: frozenset[Qt.Key] = frozenset()
        self._catch_up: Callable[[], None] = self.session.open_world
        self._plot_turn, self._plots_drawn, self._text_drawn = 0, 0.0, (0.0, 0.0)
        self.exports = Exports(self)
        self._make_actions()
        self._lay_out()

        self.session.restarted.connect(self._restart)
        self.session.altered.connect(self._alter)
        self.session.changed.connect(self._show_notice)
        lab.opened.connect(self._world_opened)
        lab.changed.connect(self._lab_changed)
        lab.replay_requested.connect(self._replay)
        lab.presenting_requested.connect(self._presenting.setChecked)

    def menus(self) -> Mapping[str, Sequence[QAction | QMenu | None]]:
        controls = self.controls
        restarts = [controls.further, controls.replay, controls.new_seed, None, self.heading.study]
        panels = [self._settings_shown, self._story_shown, self._presenting]
        return {
            "File": [self.exports.save_run, self.exports.menu],
            "View": [self._layers, self.plots.menu, self.plots.rho.menu, None, *panels],
            "Run": [controls.play, *controls.stepping, None, controls.slower, controls.faster, None, *restarts],
        }

    def toolbar(self) -> Sequence[QAction | QMenu | QWidget | None]:
        controls, views = self.controls, (self._layers, self._settings_shown, self._presenting)
        return [controls.play, *controls.stepping, None, controls.speed, None, *views, self.exports.menu]

    def activated(self) -> None:
        catch_up, self._catch_up = self._catch_up, self.session.follow_lab
        catch_up()
        self.stage.setFocus()

    def deactivated(self) -> None:
        self.controls.pause()
        self.exports.clip.stop()

    def open_path(self, path: Path) -> None:
        def show(race: Race) -> None:
            if self.lab.open_experiment(rival_first(race.conditions), path.stem, path):
                self._catch_up = self.session.follow_lab
                self.session.resume(race)
                self.lab.say(f"Opened {path.name}.")

        self.lab.say(f"Opening {path.name}…")
        self.tasks.start(lambda task: load_race(path), show, key="open")

    def can_replace_world(self) -> bool:
        already_given_up = self._catch_up == self.session.open_world
        return already_given_up or self.exports.can_let_go()

    def can_close(self) -> bool:
        return self.can_replace_world()

    def shut_down(self) -> None:
        self.exports.clip.stop()
        if self.trainer:
            self.trainer.close()
        for stage in self._stages.values():
            stage.shut_down()
        super().shut_down()

    def event(self, event: QEvent) -> bool:
        # A button that was reached with Tab needs the space bar more than Play does.
        overriding = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if overriding and event.key() == Qt.Key.Key_Space and isinstance(self.focusWidget(), QAbstractButton):  # type: ignore[attr-defined]
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            self._held |= {Qt.Key(event.key())}
            self.stage.steer(self._held, Qt.Key(event.key()))
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS and not event.isAutoRepeat():
            self._held -= {Qt.Key(event.key())}
            self.stage.steer(self._held, None)

    def _make_actions(self) -> None:
        self._layers = QMenu("&Layers", self, toolTipsVisible=True)
        self._layers.setObjectName("layers")
        self._layers.setIcon(theme.icon("layers-outline"))
        tip = "Settings: α, ε, c, the method and its reading"
        self._settings_shown = self.action("&Settings", self._show_settings, "tune-variant", "S", tip, True)
        self._settings_shown.setObjectName("settings")
        self._story_shown = self.action("This st&ep", self.story.setVisible, checkable=True)
        self._story_shown.setChecked(True)
        tip = "Full screen, with large text"
        self._presenting = self.action(
            "&Full screen", self.lab.presenting_requested.emit, "fullscreen", "F11", tip, True
        )
        self._presenting.setObjectName("full_screen")

    def _lay_out(self) -> None:
        centre = QVBoxLayout(middle := QWidget())
        centre.setContentsMargins(8, 2, 8, 8)
        centre.setSpacing(4)
        centre.addWidget(self.notice)
        centre.addWidget(self._stack, 1)
        centre.addWidget(self.story)
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(middle)
        self._splitter.addWidget(self.plots)
        self._splitter.setSizes([850, 430])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.heading)
        layout.addWidget(self._splitter, 1)

    def _show_settings(self, shown: bool) -> None:
        if self.settings is None:
            self.settings = SettingsPanel(self.session)
            self._splitter.insertWidget(0, self.settings)
            side = self.settings.sizeHint().width()
            self._splitter.setSizes([side, *(round((self.width() - side) * share) for share in (0.66, 0.34))])
        self.settings.setVisible(shown)

    def _world_opened(self) -> None:
        if self.active:
            self.session.open_world()
        else:
            self._catch_up = self.session.open_world

    def _replay(self, condition: Condition, number: int, release: str) -> None:
        if self.exports.can_let_go():
            self.session.replay(condition, number)

    def _lab_changed(self) -> None:
        if self.active:
            self.session.follow_lab()

    def _restart(self, make_race: Callable[[], Race]) -> None:
        conditions = self.session.conditions
        # Replay and New seed carry on playing, but another world waits to be started.
        before = self.frame.runs[0].condition.domain if self.frame and self.controls.playing else None
        was_playing = bool(conditions) and conditions[0].domain is before
        if self.trainer:
            self.trainer.close()
        self.trainer = self.frame = None
        self._use_stage(conditions[0].domain.kind if conditions else "")
        if conditions:
            self.stage.begin(conditions, self.session.colours)
            self.trainer = Trainer(self.tasks, make_race, self.stage.probe())
            self.trainer.frame_ready.connect(self._show_frame)
            self.trainer.state_changed.connect(self._show_notice)
            self.trainer.refused.connect(self.session.refuse)
        self.controls.attach(self.trainer, self.stage)
        self.plots.show_frame(None, ())
        self.story.show_frame(None)
        self.set_status("")
        if was_playing:
            QTimer.singleShot(0, self, self.controls.start)

    def _alter(self) -> None:
        conditions = self.session.conditions
        if self.trainer:
            self.trainer.send(lambda pacer: pacer.change(conditions), waiting_for="Applying the change…")

    def _use_stage(self, kind: str) -> None:
        if kind not in self._stages:
            stage: Stage
            if kind == "bicycle":
                stage = import_module("reloclab_app.worlds.bicycle.view.stage").BicycleStage(self.lab)
            else:
                stage = GridStage(self.lab) if kind == "grid" else Stage(self.lab)
            stage.probe_changed.connect(self._probe_again)
            stage.action_chosen.connect(self.controls.take_step)
            stage.speed_requested.connect(self.controls.speed.set_speed)
            stage.pause_requested.connect(self.controls.pause)
            stage.play_requested.connect(self.controls.start)
            if type(stage) is Stage:
                QVBoxLayout(stage).addWidget(Placeholder(*_NO_PICTURE if kind else _NO_RUN))
            self._stack.addWidget(stage)
            self._stages[kind] = stage
        if self.stage is not self._stages[kind]:
            self.stage = self._stages[kind]
            self._stack.setCurrentWidget(self.stage)
            self._layers.clear()
            for action in self.stage.view_actions():
                if action:
                    self._layers.addAction(action)
                else:
                    self._layers.addSeparator()
            self._layers.menuAction().setEnabled(not self._layers.isEmpty())
            self.stage.setFocus()

    def _probe_again(self) -> None:
        if self.trainer:
            self.trainer.set_probe(self.stage.probe())

    def _show_frame(self, frame: Frame) -> None:
        earlier, self.frame, now = self.frame, frame, perf_counter()
        run = frame.runs[0]
        if not earlier:
            self.exports.kept = run.actions, len(frame.marks)
        self.stage.show_frame(frame)
        self.controls.set_finished(frame.finished)
        self.controls.speed.follow(frame.speed)
        if not earlier or earlier.runs[0].condition is not run.condition:
            self.plots.follow(run.condition)
        hurried = frame.speed > FOLLOWABLE_SPEED and not run.greedy
        idle = run.greedy and earlier and earlier.runs[0].greedy and frame.speed
        if not idle and (not hurried or now - self._plots_drawn > _PLOT_SECONDS):
            self._plot_turn, self._plots_drawn = self._plot_turn + 1, now
            self.plots.show_frame(frame, self.session.colours, self._plot_turn if hurried else None)
        then, clock = self._text_drawn
        if not hurried or now - then > _TEXT_SECONDS:
            self._text_drawn = now, run.clock
            self.story.show_frame(frame)
            parts = [f"step {run.clock:,.0f} of {run.condition.steps:,}", f"episode {run.episodes:,}"]
            parts.append(f"{run.relocations:,} relocation{'' if run.relocations == 1 else 's'}")
            parts += [speed_text(max(run.clock - clock, 0) / (now - then))] if hurried else []
            self.set_status(" · ".join(parts + (["modified"] if frame.marks else [])))
        self._show_notice()

    def _show_notice(self) -> None:
        frame, problem = self.frame, self.session.problem
        waiting = self.trainer.waiting_for if self.trainer and not problem else ""
        if problem:
            text = f"Nothing can run: {problem}."
        elif waiting or not frame:
            text = waiting
        elif frame.finished:
            text = frame.caption if frame.runs[0].greedy else f"{frame.caption} The budget is spent.".strip()
        elif not frame.runs[0].actions and not frame.caption:
            relocating = [run.condition.method.name for run in frame.runs if run.condition.method.relocates]
            text = "Press Play to watch the agent learn by trial and error."
            if relocating:
                text = f"Press Play. {relocating[0]} can relocate: jump back to a place it has been, and try again."
        else:
            text = frame.caption or ("Learning." if self.controls.playing else "Paused.")
        self.notice.say(text, bool(waiting), self.controls.further.isEnabled())
