"""The actions that run, step and restart the race."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from reloclab_app.watch.pacing import LONG_JUMP, LONGEST_GREEDY_SECONDS, Pacer, Programme
from reloclab_app.watch.session import Session
from reloclab_app.watch.speed import SpeedControl
from reloclab_app.watch.trainer import Trainer
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.worlds.stage import Stage


class Controls(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._trainer: Trainer | None = None
        self.stage = Stage(session.lab)
        self._finished = False
        self._resume: Callable[[], None] = self._train
        """What Play carries on with, and what a change of speed restarts."""
        self.speed = SpeedControl()
        self.speed.changed.connect(self._change_speed)

        action = self._action
        self.play = action("play", "&Play", self.toggle, "", "Space", "Play or pause")
        self.play.setProperty("role", "primary")
        self.step = action("step", "&Step", self.take_step, "step-forward", ".", "Take one step")
        self.next_relocation = action(
            "next_relocation", "Next &relocation", partial(self._seek, 1), "arrow-u-left-top", "J"
        )
        self.next_long_jump = action(
            "next_long_jump",
            "Next &long jump",
            partial(self._seek, LONG_JUMP),
            "transfer-left",
            "Shift+J",
            f"Next long jump: a relocation of {LONG_JUMP} steps back or more",
        )
        self.next_episode = action("next_episode", "Next &episode", partial(self._seek, None), "flag-checkered", "E")
        self.greedy = action("greedy", "Play the &greedy policy", self._play_greedily, "map-marker-path", "G")
        self.further = action(
            "further", "Train &further", self._train_further, "fast-forward", "T", "Double the budget"
        )
        self.replay = action("replay", "Repla&y", session.start_again, "replay", "R", "Start again with the same seed")
        self.new_seed = action("new_seed", "&New seed", session.reseed, "dice-5-outline", "N", "Start a different run")
        self.slower = action("slower", "Slo&wer", partial(self.speed.nudge, -0.5), "", "[")
        self.faster = action("faster", "F&aster", partial(self.speed.nudge, 0.5), "", "]")
        self.stepping = [self.step, self.next_relocation, self.next_long_jump, self.next_episode, self.greedy]
        session.changed.connect(self.refresh)

    def attach(self, trainer: Trainer | None, stage: Stage) -> None:
        self._trainer, self.stage, self._finished, self._resume = trainer, stage, False, self._train
        self.speed.forget_pace()
        if trainer:
            trainer.state_changed.connect(self.refresh)

    def set_finished(self, finished: bool) -> None:
        if finished != self._finished:
            self._finished = finished
            self.refresh()

    @property
    def playing(self) -> bool:
        return self._trainer is not None and self._trainer.playing

    def refresh(self) -> None:
        ready = self._trainer is not None and not self._session.problem
        if not ready:
            self.pause()
        self.play.setText("&Pause" if self.playing else "&Play")
        # Equal widths keep the toolbar still.
        self.play.setIconText("Pause" if self.playing else "Play\N{EN SPACE} ")
        self.play.setIcon(theme.icon("pause" if self.playing else "play", "on_accent"))
        for action in (self.play, self.greedy, self.replay, self.new_seed):
            action.setEnabled(ready)
        training = ready and not self._finished
        for action in (self.step, self.next_episode):
            action.setEnabled(training)
        relocates = any(condition.method.relocates for condition in self._session.conditions[:1])
        for action in (self.next_relocation, self.next_long_jump):
            action.setVisible(relocates)
            action.setEnabled(training and relocates)
        self.further.setEnabled(ready and self._finished)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.start()

    def start(self) -> None:
        if not self.playing:
            self._resume()

    def pause(self) -> None:
        if self._trainer:
            self._trainer.pause()

    def probe_again(self) -> None:
        if self._trainer:
            self._trainer.set_probe(self.stage.probe())

    def take_step(self, action: int | None = None) -> None:
        if self._trainer and self.step.isEnabled():
            self.pause()
            self._session.begun, self._resume = True, self._train
            self._trainer.send(lambda pacer: pacer.step(action))

    def _action(
        self, name: str, text: str, slot: Callable[[], object], icon: str, shortcut: str, tip: str = ""
    ) -> QAction:
        action = make_action(self, text, slot, icon, shortcut, tip)
        action.setObjectName(name)
        return action

    def _run(self, programme: Callable[[Pacer], Programme]) -> None:
        if self._trainer and self.play.isEnabled():
            self._session.begun = True
            stage = self.stage

            def begin(pacer: Pacer) -> Programme:
                pacer.greedy_steps = stage.greedy_steps
                return programme(pacer)

            self._trainer.play(begin)

    def _train(self) -> None:
        speed, slow, natural = self.speed.speed, self.stage.slow_speed, self.stage.natural_speed
        self._resume = self._train
        if self._finished:
            self._play_greedily()
        elif speed is None:
            self._run(lambda pacer: pacer.self_paced(slow, natural))
        else:
            self._run(lambda pacer: pacer.steadily(speed, natural))

    def _play_greedily(self) -> None:
        speed, natural = self.speed.speed, self.stage.natural_speed
        # A speed meant for training would show nothing of one episode.
        slowed = speed is not None and speed <= 4 * natural
        pace = (speed, math.inf) if speed and slowed else (natural, LONGEST_GREEDY_SECONDS)

        def programme(pacer: Pacer) -> Programme:
            yield from pacer.play_greedily(*pace)
            self._resume = self._train

        self._resume = self._play_greedily
        self._run(programme)

    def _seek(self, jump: int | None) -> None:
        self._resume = self._train
        self._run(lambda pacer: pacer.seek(jump))

    def _train_further(self) -> None:
        with reporting(self.speed):
            self._session.train_further()
            self.set_finished(False)
            self._train()

    def _change_speed(self) -> None:
        if self.playing:
            self._resume()
