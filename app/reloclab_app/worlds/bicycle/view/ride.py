"""An episode as the timeline holds it, and a playhead that moves through one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.dynamics import FAILURE_REWARD, FELL, LEFT_LANE
from reloclab.domains.bicycle.physics import STRIDE, TIME_STEP, BicycleState
from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import CONTINUES
from reloclab.engine.episode import Trajectory
from reloclab.experiments.watching.narration import jump_caption
from reloclab_app.worlds.bicycle.scene.pose import Pose
from reloclab_app.worlds.bicycle.scene.scene import Scene

TRACK_STEPS = 700
GHOST_STEPS = 60
TOPPLING_SECONDS, ENDING_SECONDS = 0.55, 1.1
SWAY_STEPS = 16
_TYRES = [BicycleState._fields.index(name) for name in ("x_front", "y_front", "x_back", "y_back")]


@dataclass(frozen=True, eq=False)
class Ride:
    """Moment 0 is the first pose, and moment m follows the m-th action and any relocation after it."""

    world: Bicycle
    snapshots: Array
    """For each moment."""
    actions: Array
    landed: Array
    """Where each action led, before any relocation."""
    steps_back: Array
    """For each action, how far the relocation after it went back, or 0."""
    ending: int = CONTINUES

    @classmethod
    def unbroken(cls, world: Bicycle, snapshots: Array, actions: Array, ending: int = CONTINUES) -> "Ride":
        return cls(world, snapshots, actions, snapshots[1:], np.zeros(len(actions), int), ending)

    @classmethod
    def of(cls, world: Bicycle, episode: Trajectory) -> "Ride":
        return cls.unbroken(world, episode.snapshots, episode.actions, episode.ending)

    @classmethod
    def recorded(cls, world: Bicycle, steps: Array, states: Array) -> "Ride":
        """The episode to which the last of a recorder's steps belongs, as far back as they go."""
        earlier_endings = np.flatnonzero(steps["ending"][:-1])
        first = earlier_endings[-1] + 1 if len(earlier_endings) else 0
        steps, states, ending = steps[first:], states[first:], int(steps["ending"][-1])
        snapshots = np.vstack([states[:, 0], states[-1, 1 if ending else 2]])
        return cls(world, snapshots, steps["action"], states[:, 1], steps["steps_back"], ending)

    def __len__(self) -> int:
        return len(self.actions)

    def state(self, moment: int) -> BicycleState:
        return BicycleState(*self.snapshots[moment][:14].tolist())

    @cached_property
    def _steps_ridden(self) -> list[tuple[int, bool]]:
        def from_distance(moment: int) -> tuple[int, bool]:
            distance = self.state(moment).y_back
            return round(abs(distance) / STRIDE), distance == 0

        ridden = [from_distance(0)]
        for moment, back in enumerate(self.steps_back.tolist(), 1):
            if not back:
                ridden.append((ridden[-1][0] + 1, ridden[-1][1]))
            else:
                ridden.append(ridden[moment - back] if back <= moment else from_distance(moment))
        return ridden

    def time(self, moment: int) -> tuple[float, bool]:
        """Seconds since the start, which a relocation winds back, and whether they are counted or only estimated."""
        steps, counted = self._steps_ridden[moment]
        return steps * TIME_STEP, counted

    def last_jump(self, moment: int) -> int | None:
        """The action after which the agent relocated, if it lately did."""
        first = max(moment - GHOST_STEPS, 0)
        jumps = np.flatnonzero(self.steps_back[first:moment])
        return first + int(jumps[-1]) if len(jumps) else None

    def tracks(self, moment: int) -> Array:
        steps = slice(max(moment - TRACK_STEPS, 0), moment)
        return np.stack([self.snapshots[steps][:, _TYRES], self.landed[steps][:, _TYRES]], 1).reshape(-1, 2, 2, 2)

    def event(self, moment: int) -> str:
        """What has just happened, in words."""
        if moment == len(self) and self.ending != CONTINUES:
            state, (seconds, counted) = self.state(moment), self.time(moment)
            what = {
                FELL: f"Fell to the {'left' if state.omega > 0 else 'right'} after",
                LEFT_LANE: "Left the lane after",
            }.get(self.ending, "Still upright after")
            return f"{what} {'' if counted else 'about '}{seconds:.2f} s"
        if (jump := self.last_jump(moment)) is not None:
            return f"Relocated: {jump_caption(self.steps_back[jump])}"
        return ""

    @property
    def failed(self) -> bool:
        return self.ending in (FELL, LEFT_LANE)

    def trajectory(self) -> Trajectory:
        dynamics, rewards = self.world.dynamics(), np.zeros(len(self))
        rewards[-1:] = FAILURE_REWARD if self.failed else 0
        observations = np.array([dynamics.observe(self.state(moment)) for moment in range(len(self) + 1)])
        return Trajectory(self.snapshots, observations, self.actions, rewards, self.ending)


@dataclass
class Playhead:
    ride: Ride
    position: float = 0.0
    overtime: float = 0.0
    """Seconds spent at the last moment, in which a fall plays out."""

    @classmethod
    def at_end(cls, ride: Ride) -> "Playhead":
        return cls(ride, len(ride))

    @property
    def moment(self) -> int:
        return int(self.position)

    @property
    def arrived(self) -> bool:
        return self.position >= len(self.ride)

    @property
    def done(self) -> bool:
        return self.arrived and (self.ride.ending == CONTINUES or self.overtime >= ENDING_SECONDS)

    def seek(self, position: float) -> None:
        self.position = min(position, len(self.ride))
        self.overtime *= self.arrived

    def advance(self, seconds: float, steps_per_second: float) -> None:
        self.overtime += seconds * self.arrived
        self.seek(self.position + seconds * steps_per_second)

    def scene(self, jersey: str, moving: bool = False) -> Scene:
        """d is drawn afresh 100 times a second, so a moving rider shows its recent mean in place of a flicker."""
        ride, moment = self.ride, self.moment
        state, seconds = ride.state(moment), ride.time(moment)[0]
        if moving:
            recent = BicycleState(*ride.snapshots[max(moment - SWAY_STEPS, 0) : moment + 1].T[:14])
            state = state._replace(shift=float(np.mean(recent.shift)))
        toppled = min(self.overtime / TOPPLING_SECONDS, 1) if ride.ending == FELL else 0
        jump, ghost = ride.last_jump(moment), None
        if jump is not None and not toppled:
            ghost = Pose(BicycleState(*ride.landed[jump][:14].tolist()), ride.time(jump)[0] + TIME_STEP)
        left_lane = self.arrived and ride.ending == LEFT_LANE
        half_lane = ride.world.lane_width / 2
        return Scene(Pose(state, seconds, toppled), half_lane, jersey, ride.tracks(moment), ghost, left_lane)
