"""The opening show: a rider before and after training, which happens on the spot."""

import time
from typing import NamedTuple

from reloclab.domains.bicycle.world import Bicycle
from reloclab.engine.run import Run
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.services.tasks import Task
from reloclab_app.worlds.bicycle.view.playback import Show, standing
from reloclab_app.worlds.bicycle.view.ride import Playhead, Ride

EXPERIMENT = "steady-rider"
RIDES = 8
SLICES = 200


class Lesson(NamedTuple):
    """How the greedy policy rides after so much training. The rides are the first few, not a selection."""

    rides: list[Ride]
    steps: int
    budget: int
    seconds: float


def teach(task: Task) -> None:
    """Train a rider, reporting a lesson before the start, now and then, and at the end."""
    condition = load_experiment(EXPERIMENT).conditions()[0]
    world, run = condition.domain, Run(condition)
    assert isinstance(world, Bicycle)
    seconds = 0.0
    for part in range(SLICES + 1):
        if part % 10 == 0:
            rides = [Ride.of(world, run.play(episode)) for episode in range(RIDES)]
            task.report(Lesson(rides, condition.steps * part // SLICES, condition.steps, seconds))
        task.check()
        started = time.thread_time()
        run.advance(condition.steps / SLICES)
        seconds += time.thread_time() - started


class BeforeAndAfter(Show):
    """The show's own playhead is the trained rider's."""

    def __init__(self) -> None:
        super().__init__(standing(Bicycle()))
        self.playing = True
        self.before = standing(Bicycle())
        self.caption = "After: getting ready to train…"
        self._first: Lesson | None = None
        self._latest: Lesson | None = None
        self._turns = [0, 0]

    @property
    def trained(self) -> bool:
        return self._latest is not None and self._latest.steps == self._latest.budget

    @property
    def animated(self) -> bool:
        return self.playing and self._latest is not None

    def learn(self, lesson: Lesson) -> None:
        self._first, self._latest = self._first or lesson, lesson
        if self.trained:
            self.caption = f"After {lesson.steps:,} steps, trained just now in {lesson.seconds:.1f} CPU s"
            self.playhead = Playhead(lesson.rides[0])
        else:
            self.caption = f"Training now: {lesson.steps / lesson.budget:.0%} of {lesson.budget:,} steps"

    def tick(self, seconds: float, rate: float) -> None:
        if self.playing and self._first and self._latest:
            self.before = self._advanced(0, self.before, self._first, seconds, rate)
            self.playhead = self._advanced(1, self.playhead, self._latest, seconds, rate)

    def _advanced(self, side: int, playhead: Playhead, lesson: Lesson, seconds: float, rate: float) -> Playhead:
        playhead.advance(seconds, rate)
        if not playhead.done:
            return playhead
        self._turns[side] += 1
        return Playhead(lesson.rides[self._turns[side] % RIDES])
