"""What a rider's picture can be showing. Each show decides which ride is on, and how far it has got."""

import numpy as np
from PySide6.QtCore import Qt

from reloclab.domains.bicycle.physics import TIME_STEP
from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import CONTINUES
from reloclab.engine.episode import Episode
from reloclab.numbers import format_number
from reloclab_app.worlds.bicycle.view.ride import Playhead, Ride
from reloclab_app.worlds.bicycle.view.small_map import Spots
from reloclab_app.worlds.frames import Frame

REAL_TIME = 1 / TIME_STEP
SLOW_MOTION = REAL_TIME / 5
FASTEST_FOLLOWED = 4 * REAL_TIME
FIRST_PACE, GATHERED_PACE = 6.0, 1.0
"""A ride by hand begins at so many steps a second, and gains so many each second. No keys can fell a rider in under 48
steps, which then take more than five seconds."""


class Show:
    """This base is a ride that the user goes through on the timeline."""

    caption = "Going through the episode; training is paused"

    def __init__(self, playhead: Playhead, spots: Spots | None = None, by_hand: bool = False) -> None:
        self.playhead = playhead
        self.spots = spots or Spots()
        self.by_hand = by_hand
        self.playing = False
        """Whether the playhead runs by the clock."""

    @property
    def animated(self) -> bool:
        return (self.playing or self.playhead.arrived) and not self.playhead.done

    def tick(self, seconds: float, rate: float) -> None:
        self.playhead.advance(seconds, rate * self.playing)
        self.playing &= not self.playhead.done


class Training(Show):
    """One run of the race. When it is too fast to follow, one recent episode after another plays at its own pace."""

    def __init__(self, world: Bicycle, index: int) -> None:
        super().__init__(Playhead(Ride.still(world)))
        self.caption = ""
        self._index = index
        self._frame: Frame | None = None
        self._shown_until = self._lane_since = 0
        self._holding = False
        self._greedy: object = None

    @property
    def animated(self) -> bool:
        return self.playing or super().animated

    def take(self, frame: Frame) -> None:
        self._frame, run = frame, frame.runs[self._index]
        world = run.domain
        assert isinstance(world, Bicycle)
        if world != self.playhead.ride.world:
            self.spots, self._lane_since, self.playing, self._holding = Spots(), run.actions, False, False
        first = np.searchsorted(run.steps["number"], self._lane_since, "right")
        steps, states = run.steps[first:], run.states[first:]
        self.spots.take(world, steps, states)
        fast = frame.speed > FASTEST_FOLLOWED and not frame.finished and run.greedy is None
        busy = self.playing if fast else self._holding and frame.speed > 0
        if busy and not self.playhead.done:
            return
        endings = np.flatnonzero(steps["ending"])
        just_ended = len(endings) > 0 and not self._holding and steps["number"][endings[-1]] > self._shown_until
        self.playing, self._holding, self._shown_until = False, False, run.actions
        if run.greedy is not None:
            if run.greedy is not self._greedy:
                self.playhead, self.caption = Playhead(Ride.of(world, run.greedy)), "Riding as well as it knows how"
            self.playhead.seek(frame.greedy_step)
        elif fast and (best := run.probed.best_ride) and best.world == world:
            self.playhead, self.playing = Playhead(best), True
            self.caption = f"Its rule after {format_number(run.probed.clock)} steps of training"
        elif not len(steps):
            self.playhead, self.caption = Playhead(Ride.still(world, run.snapshot)), ""
        else:
            finish = len(endings) > 0 and (fast or (just_ended and 0 < frame.speed <= FASTEST_FOLLOWED))
            end = endings[-1] + 1 if finish else len(steps)
            ride = Ride.recorded(world, steps[:end], states[:end])
            self.playing, self._holding = fast, finish and not fast
            self.playhead = Playhead(ride) if fast else Playhead.at_end(ride)
            self.caption = f"Training episode {format_number(run.episodes - (ride.ending != CONTINUES))}"
            self.caption += ", replayed" if fast else ""
        self._greedy = run.greedy

    def tick(self, seconds: float, rate: float) -> None:
        self.playhead.advance(seconds, rate * self.playing)
        if self._frame and self.playhead.done and (self.playing or self._holding):
            self.take(self._frame)


class Driving(Show):
    """A ride by hand, from which the agent learns nothing."""

    caption = "Steer into the lean with ← and →. ↓ and ↑ shift your weight."

    def __init__(self, world: Bicycle, episode: Episode) -> None:
        super().__init__(Playhead(Ride.still(world)), by_hand=True)
        self.playing = True
        self.held: frozenset[Qt.Key] = frozenset()
        self._world, self._episode = world, episode
        self._snapshots, self._actions = [episode.snapshot.copy()], list[int]()
        self._pace = FIRST_PACE

    @property
    def animated(self) -> bool:
        return self.playing

    def tick(self, seconds: float, rate: float) -> None:
        self._pace = min(self._pace + seconds * GATHERED_PACE * max(self._pace / SLOW_MOTION, 1), rate)
        if self._episode.ending != CONTINUES:
            super().tick(seconds, self._pace)
            return
        torque = (Qt.Key.Key_Left in self.held) - (Qt.Key.Key_Right in self.held)
        shift = (Qt.Key.Key_Down in self.held) - (Qt.Key.Key_Up in self.held)
        position = self.playhead.position + seconds * self._pace
        while len(self._actions) < position and self._episode.ending == CONTINUES:
            self._actions.append(3 * (torque + 1) + shift + 1)
            self._episode.step(self._actions[-1])
            self._snapshots.append(self._episode.snapshot.copy())
        ride = Ride.unbroken(self._world, np.array(self._snapshots), np.array(self._actions, int), self._episode.ending)
        self.playhead = Playhead(ride, min(position, len(ride)))
