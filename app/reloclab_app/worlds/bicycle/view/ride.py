"""An episode as the timeline holds it, and a playhead that moves through one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.dynamics import FAILURE_REWARD, FELL, LEFT_LANE
from reloclab.domains.bicycle.physics import STRIDE, TIME_STEP, WHEELBASE, BicycleState
from reloclab.domains.bicycle.world import Bicycle, LanePlace, bicycles
from reloclab.domains.domain import CONTINUES, Dynamics
from reloclab.engine.episode import Trajectory
from reloclab.experiments.watching.narration import jump_caption
from reloclab.learning.working import counted
from reloclab.numbers import format_fixed
from reloclab_app.worlds.bicycle.scene.pose import Pose
from reloclab_app.worlds.bicycle.scene.scene import Scene

TRAIL_STEPS = 700
GHOST_STEPS = 60
TOPPLING_SECONDS, ENDING_SECONDS = 0.55, 1.1
SWAY_STEPS = 16
CHEERING_STEPS = 250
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
    def still(cls, world: Bicycle, snapshot: Array | None = None) -> "Ride":
        """One moment: the start, unless another is given."""
        snapshots = world.new_snapshots(1)
        state = world.dynamics().start(0) if snapshot is None else snapshot
        snapshots[0, : len(state)] = state
        return cls.unbroken(world, snapshots, np.zeros(0, int))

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
        return _state(self.snapshots[moment])

    @cached_property
    def places(self) -> LanePlace:
        return self.world.lane_places(self.snapshots)

    def distance(self, moment: int) -> float:
        """Along the lane since the start."""
        return float(self.places.along[moment]) - WHEELBASE

    def laps(self, moment: int) -> int:
        line = self.world.centre_line
        return max(int(self.distance(moment) // line.length), 0) if line.closed else 0

    def observed(self, moment: int) -> int:
        dynamics: Dynamics = self.world.dynamics()
        return int(dynamics.observe(dynamics.restore(self.snapshots[moment])))

    @cached_property
    def _steps_ridden(self) -> list[tuple[int, bool]]:
        def from_distance(moment: int) -> tuple[int, bool]:
            steps = round(abs(self.distance(moment)) / STRIDE)
            return steps, not steps and not self.state(moment).omega_ddot

        ridden = [from_distance(0)]
        for moment, back in enumerate(self.steps_back.tolist(), 1):
            if not back:
                ridden.append((ridden[-1][0] + 1, ridden[-1][1]))
            else:
                ridden.append(ridden[moment - back] if back <= moment else from_distance(moment))
        return ridden

    def time(self, moment: int) -> tuple[float, bool]:
        """Seconds since the start, which a relocation winds back, and whether they are exact or only estimated."""
        steps, exact = self._steps_ridden[moment]
        return steps * TIME_STEP, exact

    def last_jump(self, moment: int) -> int | None:
        """The action after which the agent relocated, if it lately did."""
        first = max(moment - GHOST_STEPS, 0)
        jumps = np.flatnonzero(self.steps_back[first:moment])
        return first + int(jumps[-1]) if len(jumps) else None

    def trails(self, moment: int) -> Array:
        steps = slice(max(moment - TRAIL_STEPS, 0), moment)
        return np.stack([self.snapshots[steps][:, _TYRES], self.landed[steps][:, _TYRES]], 1).reshape(-1, 2, 2, 2)

    def event(self, moment: int) -> str:
        """What has just happened, in words."""
        if moment == len(self) and self.ending != CONTINUES:
            state, (seconds, exact) = self.state(moment), self.time(moment)
            what = {
                FELL: f"Fell to the {'left' if state.omega > 0 else 'right'} after",
                LEFT_LANE: "Left the lane after",
            }.get(self.ending, "Still upright after")
            if laps := self.laps(moment):
                what += f" {counted(laps, 'lap')} and"
            return f"{what} {'' if exact else 'about '}{format_fixed(seconds, 2)} s"
        if (jump := self.last_jump(moment)) is not None:
            return f"Relocated: {jump_caption(self.steps_back[jump])}"
        if (laps := self.laps(moment)) > 0 and laps > self.laps(max(moment - CHEERING_STEPS, 0)):
            return f"Lap {laps} complete"
        return ""

    @property
    def failed(self) -> bool:
        return self.ending in (FELL, LEFT_LANE)

    def trajectory(self) -> Trajectory:
        rewards = np.zeros(len(self))
        rewards[-1:] = FAILURE_REWARD if self.failed else 0
        observations = np.array([self.observed(moment) for moment in range(len(self) + 1)])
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
    def snapshot(self) -> Array:
        return np.asarray(self.ride.snapshots[self.moment])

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
        snapshot, seconds, along = ride.snapshots[moment], ride.time(moment)[0], float(ride.places.along[moment])
        # In slow motion, a step lasts for several frames.
        if (between := self.position - moment) and not ride.steps_back[moment]:
            snapshot = snapshot + between * (ride.snapshots[moment + 1] - snapshot)
            seconds += between * TIME_STEP
            along += between * float(ride.places.along[moment + 1] - along)
        state = _state(snapshot)
        if moving:
            recent = bicycles(ride.snapshots[max(moment - SWAY_STEPS, 0) : moment + 1])
            state = state._replace(shift=float(np.mean(recent.shift)))
        toppled = min(self.overtime / TOPPLING_SECONDS, 1) if ride.ending == FELL else 0
        jump, ghost = ride.last_jump(moment), None
        if jump is not None and not toppled:
            ghost = Pose(_state(ride.landed[jump]), ride.time(jump)[0] + TIME_STEP)
        crossed = int(np.sign(ride.places.offset[moment])) if self.arrived and ride.ending == LEFT_LANE else 0
        return Scene(Pose(state, seconds, toppled), ride.world, along, jersey, ride.trails(moment), ghost, crossed)


def _state(snapshot: Array) -> BicycleState:
    return BicycleState(*map(float, bicycles(snapshot)))
