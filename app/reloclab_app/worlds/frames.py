"""What the window is told about the runs: copies, which it may keep."""

from dataclasses import dataclass
from typing import Any

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.episode import Trajectory

CURVE_POINTS = 1000
FOLLOWABLE_SPEED = 40.0
"""Up to this many steps a second, each action is shown."""


@dataclass(frozen=True)
class RunFrame:
    condition: Condition
    domain: Domain
    """The timed version of the world that is in force."""
    version: int
    """Which version that is, from 0."""
    clock: float
    spent: float
    """How much of the budget, in charged steps or in episodes."""
    diverged: bool
    actions: int
    episodes: int
    relocations: int
    snapshot: Array
    """Where training stands."""
    steps: Array
    states: Array
    """These two are `Recorder.recent()`. They are empty before the first step."""
    curve: Array
    """The tests so far, thinned if they are more than a plot can show."""
    episode_log: Array
    episode_stride: int
    """Under a budget in episodes, the steps and return of every so many episodes."""
    probed: Any
    """What the stage's probe last returned. A slow probe is not run for every frame."""
    greedy: Trajectory | None
    """The greedy episode on show, in place of training."""


@dataclass(frozen=True)
class Frame:
    runs: tuple[RunFrame, ...]
    """The watched method, then its rival if there is a race."""
    speed: float
    """The steps a second that are asked for: 0 when paused, infinite when flat out."""
    greedy_step: int
    """How far the greedy episodes have been played. It may be past the end of the shorter one."""
    finished: bool
    marks: tuple[tuple[float, str], ...]
    """The clock and description of each change in mid-run."""
    envelope: Array
    """The watched method's `Recorder.whole_run()`."""
    story: tuple[tuple[str, str], ...]
    """Its last step in words and numbers, under headings."""
    caption: str = ""
    """What is going on, for someone who has not read the paper."""
    close_up: bool = False
    """Whether these are the opening's few slow steps."""
