"""What the plots of a run show: for each, points from its tests or from its episodes."""

import numpy as np

from reloclab.compiling import Array
from reloclab_app.worlds.frames import RunFrame

_OF_EPISODES = {"training_return": "return", "episode_steps": "steps"}


def counts_episodes(run: RunFrame, by_episode: bool) -> bool:
    return by_episode or run.condition.episodes is not None


def is_of_each_episode(run: RunFrame, quantity: str) -> bool:
    return run.condition.episodes is not None and quantity in _OF_EPISODES


def points(run: RunFrame, quantity: str, by_episode: bool) -> tuple[Array, Array]:
    """Those that are finite. Without a record of each episode, an episode's quantities are means between tests."""
    curve = run.curve
    if is_of_each_episode(run, quantity):
        x, y = run.episode_stride * np.arange(1, len(run.episode_log) + 1), run.episode_log[_OF_EPISODES[quantity]]
    else:
        x = curve["episodes" if by_episode and run.condition.episodes is None else "step"]
        y = _steps_an_episode(curve) if quantity == "episode_steps" else curve[quantity]
    known = np.isfinite(y)
    return x[known].astype(float), y[known].astype(float)


def place_of(run: RunFrame, clock: float, by_episode: bool) -> float | None:
    """Where a charged step lies along the plot. Among episodes, that is not known before it has come."""
    if not counts_episodes(run, by_episode):
        return clock
    if clock > run.clock:
        return None
    clocks = run.curve["step" if run.condition.episodes is None else "actions"]
    return round(float(np.interp(clock, [0, *clocks, run.clock], [0, *run.curve["episodes"], run.episodes])))


def _steps_an_episode(curve: Array) -> Array:
    lengths = np.full(len(curve), np.nan)
    ended = np.flatnonzero(np.diff(curve["episodes"], prepend=1))
    lengths[ended] = np.diff(curve["actions"][ended], prepend=0) / np.diff(curve["episodes"][ended], prepend=1)
    return lengths
