"""What the stage can be showing. Each show decides which ride is on, and how far it has got."""

import numpy as np
from PySide6.QtCore import Qt

from reloclab.domains.bicycle.physics import TIME_STEP
from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import CONTINUES
from reloclab.engine.episode import Episode
from reloclab_app.watch.frames import Frame
from reloclab_app.worlds.bicycle.view.ride import Playhead, Ride

REAL_TIME = 1 / TIME_STEP
SLOW_MOTION = REAL_TIME / 5
FASTEST_FOLLOWED = 4 * REAL_TIME


def standing(world: Bicycle) -> Playhead:
    return Playhead(Ride.unbroken(world, np.array([world.dynamics().start(0)]), np.zeros(0, int)))


class Show:
    """This base is a ride that the user goes through on the timeline."""

    caption = "Going through the episode; training is paused"

    def __init__(self, playhead: Playhead) -> None:
        self.playhead = playhead
        self.playing = False
        """Whether the playhead runs by the clock."""

    @property
    def animated(self) -> bool:
        return (self.playing or self.playhead.arrived) and not self.playhead.done

    def tick(self, seconds: float, rate: float) -> None:
        self.playhead.advance(seconds, rate * self.playing)
        self.playing &= not self.playhead.done


class Training(Show):
    """The watched run. When it is too fast to follow, one recent episode after another plays at its own pace."""

    def __init__(self, world: Bicycle) -> None:
        super().__init__(standing(world))
        self.caption = ""
        self._frame: Frame | None = None
        self._shown_until = 0
        self._holding = False

    @property
    def animated(self) -> bool:
        return self.playing or super().animated

    def take(self, frame: Frame) -> None:
        self._frame, run = frame, frame.runs[0]
        world = run.condition.domain
        assert isinstance(world, Bicycle)
        fast = frame.speed > FASTEST_FOLLOWED and not frame.finished and run.greedy is None
        busy = self.playing if fast else self._holding and frame.speed > 0
        if busy and not self.playhead.done:
            return
        endings = np.flatnonzero(run.steps["ending"])
        just_ended = len(endings) > 0 and not self._holding and run.steps["number"][endings[-1]] > self._shown_until
        self.playing, self._holding, self._shown_until = False, False, run.actions
        if run.greedy is not None:
            overtime, self.caption = self.playhead.overtime, "The greedy policy"
            self.playhead = Playhead(Ride.of(world, run.greedy), overtime=overtime)
            self.playhead.seek(frame.greedy_step)
        elif not len(run.steps):
            self.playhead, self.caption = Playhead(Ride.unbroken(world, run.snapshot[None], np.zeros(0, int))), ""
        else:
            finish = len(endings) > 0 and (fast or (just_ended and 0 < frame.speed <= FASTEST_FOLLOWED))
            end = endings[-1] + 1 if finish else len(run.steps)
            ride = Ride.recorded(world, run.steps[:end], run.states[:end])
            self.playing, self._holding = fast, finish and not fast
            self.playhead = Playhead(ride) if fast else Playhead.at_end(ride)
            self.caption = f"Training episode {run.episodes - (ride.ending != CONTINUES):,}"
            self.caption += ", replayed while training runs ahead" if fast else ""

    def tick(self, seconds: float, rate: float) -> None:
        self.playhead.advance(seconds, rate * self.playing)
        if self._frame and self.playhead.done and (self.playing or self._holding):
            self.take(self._frame)


class Driving(Show):
    """A ride by hand, from which the agent learns nothing."""

    caption = "You ride: ← → steer, ↓ ↑ shift left and right"

    def __init__(self, world: Bicycle, episode: Episode) -> None:
        super().__init__(standing(world))
        self.playing = True
        self.held: frozenset[Qt.Key] = frozenset()
        self._world, self._episode = world, episode
        self._snapshots, self._actions = [episode.snapshot.copy()], list[int]()
        self._steps_due = 0.0

    @property
    def animated(self) -> bool:
        return self.playing

    def tick(self, seconds: float, rate: float) -> None:
        if self._episode.ending != CONTINUES:
            super().tick(seconds, rate)
            return
        torque = (Qt.Key.Key_Left in self.held) - (Qt.Key.Key_Right in self.held)
        shift = (Qt.Key.Key_Down in self.held) - (Qt.Key.Key_Up in self.held)
        self._steps_due += seconds * rate
        while self._steps_due >= 1 and self._episode.ending == CONTINUES:
            self._steps_due -= 1
            self._actions.append(3 * (torque + 1) + shift + 1)
            self._episode.step(self._actions[-1])
            self._snapshots.append(self._episode.snapshot.copy())
        ride = Ride.unbroken(self._world, np.array(self._snapshots), np.array(self._actions, int), self._episode.ending)
        self.playhead = Playhead.at_end(ride)
