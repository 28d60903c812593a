"""How fast a race goes. Each programme is a generator that does one tick's work between yields."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from time import perf_counter
from typing import TypeVar

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.episode import Trajectory
from reloclab.errors import Cancelled, never
from reloclab.experiments.watching.narration import jump_caption
from reloclab.experiments.watching.race import Race
from reloclab_app.worlds.frames import FOLLOWABLE_SPEED

Programme = Iterator[None]
Result = TypeVar("Result")

TICK = 0.025
WHOLE_CURVE_SECONDS = 30.0
LONGEST_GREEDY_SECONDS = 20.0
LONG_JUMP = 10
_SLOW_STEPS, _OPENING_STEPS = 6, 200
_PAUSE_SECONDS = 2.5
_GRACE_SECONDS = 0.2


class Pacer:
    def __init__(self, race: Race, interrupted: Callable[[], bool] = never) -> None:
        """While `interrupted`, work that takes long, such as a test, is set aside for later."""
        self.race, self._interrupted = race, interrupted
        self.programme: Programme | None = None
        self.speed = 0.0
        self.caption = ""
        self.close_up = False
        self.greedy: list[Trajectory] = []
        self.greedy_step = 0
        self.greedy_steps: Callable[[Domain], int] = lambda domain: 0
        """`Stage.greedy_steps`."""
        self._greedy_episodes = count()
        self._slice = 500.0
        self._opened = False

    def begin(self, programme: Programme | None) -> None:
        self.programme, self.speed = programme, 0.0

    def pause(self) -> None:
        if self.speed > FOLLOWABLE_SPEED and not self.greedy:
            self.caption = ""
        self.begin(None)

    def return_to_training(self, caption: str = "") -> None:
        self.greedy, self.greedy_step, self.caption, self.close_up = [], 0, caption, False

    def step(self, action: int | None = None) -> None:
        close_up = self.close_up
        self.return_to_training()
        self.close_up = close_up
        self._attempt(partial(self.race.step, action))

    def change(self, conditions: Sequence[Condition]) -> None:
        if self.greedy:
            # The episode on show was played under the old conditions.
            self.return_to_training()
        self.race.change(conditions)

    def self_paced(self, slow: float, natural: float) -> Programme:
        """A few slow steps with a relocation, then the whole curve, then the greedy policy."""
        run = self.race.watched
        if run.actions < _OPENING_STEPS and not self._opened and not self.race.finished:
            yield from self._opening(slow)
        self.return_to_training("Now much faster. A curve that rises sooner has learnt from fewer steps.")
        start = perf_counter()
        yield from self._train(
            lambda: min(self._whole_run() / WHOLE_CURVE_SECONDS, slow * 30 ** min(perf_counter() - start, 10))
        )
        yield from self.play_greedily(natural, LONGEST_GREEDY_SECONDS)

    def steadily(self, speed: float, natural: float) -> Programme:
        self.return_to_training()
        yield from self._train(lambda: speed)
        yield from self.play_greedily(natural, LONGEST_GREEDY_SECONDS)

    def seek(self, jump: int | None) -> Programme:
        """Flat out, until a relocation of at least `jump` steps back, or with None, the end of an episode."""
        ending = jump is None
        wanted = "end of an episode" if ending else "relocation" if jump == 1 else f"jump of {jump} steps or more"
        self.return_to_training(f"Looking for the next {wanted}…")
        self.speed = math.inf
        while not self._timed(partial(self.race.advance_to_event, jump=jump, ending=ending), math.inf):
            if self.race.finished:
                self.caption = f"The budget ran out before the next {wanted}."
                return
            yield
        self.caption = self._describe_event()

    def play_greedily(self, speed: float, within: float = math.inf) -> Programme:
        """Resumes an episode that was paused. A long one is sped up to end `within` so many seconds."""
        at_least = self.greedy_steps(self.race.watched.domain)
        if self.greedy_step >= max((len(episode.actions) for episode in self.greedy), default=0):
            number = next(self._greedy_episodes) % self.race.watched.condition.test.episodes
            self.greedy, self.greedy_step = [run.play(number, at_least=at_least) for run in self.race.runs], 0
        self.caption = "The greedy policy at play: always the best known action, with no exploring and no learning."
        length = max(len(episode.actions) for episode in self.greedy)
        within = max(within, at_least / speed)
        self.speed, self.close_up = min(max(speed, length / within), length / TICK), False
        first, start = self.greedy_step, perf_counter()
        while self.greedy_step < length:
            yield
            if not self.greedy:
                return
            self.greedy_step = min(first + int((perf_counter() - start) * self.speed), length)
        self.caption = (
            "Played greedily, "
            + "; ".join(
                f"{run.condition.method.name} {run.domain.ending_name(episode.ending)} "
                f"after {len(episode.actions):,} steps"
                for run, episode in zip(self.race.runs, self.greedy, strict=True)
            )
            + "."
        )

    def _opening(self, slow: float) -> Programme:
        run = self.race.watched
        method = run.condition.method
        hint = f" Watch {method.name}: it may jump back." if method.relocates else ""
        self.return_to_training(f"Learning by trial and error, one step at a time.{hint}")
        self.close_up = True
        for taken in range(_OPENING_STEPS if method.relocates else 2 * _SLOW_STEPS):
            # It gathers pace while no relocation comes.
            self.speed = min(slow * 1.2 ** max(taken - _SLOW_STEPS, 0), max(slow, FOLLOWABLE_SPEED))
            yield from _wait(1 / self.speed - TICK / 2)
            self._attempt(self.race.step)
            if self._last_jump() and taken >= _SLOW_STEPS:
                break
        # A long jump shows the idea best. Some methods hardly ever make one, so each search is brief.
        for jump in (3 * LONG_JUMP, LONG_JUMP, 1) if method.relocates else ():
            limit = run.clock + self._whole_run() / 150
            while self._last_jump() < jump and run.clock < limit and not self.race.finished:
                self._timed(partial(self.race.advance_to_event, jump=jump), limit - run.clock)
                yield
            if self._last_jump() >= jump:
                break
        self._opened = True
        if self._last_jump():
            self.caption, self.speed = self._describe_event(), 1.0
            yield from _wait(_PAUSE_SECONDS)

    def _train(self, speed: Callable[[], float]) -> Programme:
        owed, then = 1.0, perf_counter()
        while not self.race.finished:
            self.speed, now = speed(), perf_counter()
            # A machine that cannot keep up builds no debt.
            owed, then = owed + self.speed * min(max(now - then, 1e-9), 4 * TICK), now
            if owed >= 1 and self.speed <= FOLLOWABLE_SPEED:
                self._attempt(self.race.step)
                owed %= 1
            elif owed >= 1:
                steps, owed = (owed, 0.0) if math.isinf(owed) else divmod(owed, 1)
                self._timed(self.race.advance, steps)
            yield

    def _last_jump(self) -> int:
        """How far back the watched agent went after its latest action."""
        run = self.race.watched
        return int(run.recorder.steps[run.actions % len(run.recorder.steps)]["steps_back"])

    def _whole_run(self) -> float:
        """Its charged steps, which under a budget in episodes are judged from the episodes so far."""
        run = self.race.leader
        return run.condition.budget * (max(run.clock, 1) / max(run.spent, 1) if run.condition.episodes else 1)

    def _timed(self, work: Callable[..., Result], wanted: float) -> Result | None:
        """Do as many of the wanted steps as fit in a tick."""
        run, start = self.race.leader, perf_counter()
        clock = run.clock
        result = self._attempt(partial(work, min(wanted, self._slice)))
        fitting = (run.clock - clock) * TICK / max(perf_counter() - start, 1e-9)
        if wanted >= self._slice or perf_counter() - start > TICK:
            self._slice = max(1.0, self._slice / 2, min(fitting, 2 * self._slice))
        return result

    def _attempt(self, work: Callable[..., Result]) -> Result | None:
        patience = perf_counter() + _GRACE_SECONDS
        try:
            return work(cancelled=lambda: self._interrupted() and perf_counter() > patience)
        except Cancelled:
            return None

    def _describe_event(self) -> str:
        run = self.race.leader
        step, name = run.recorder.recent()[0][-1], run.condition.method.name
        if step["ending"]:
            return f"{name} {run.domain.ending_name(step['ending'])}, and starts a new episode."
        return f"A relocation: the agent jumped {jump_caption(step['steps_back'])}, to try again from there."


def _wait(seconds: float) -> Programme:
    end = perf_counter() + seconds
    while perf_counter() < end:
        yield
