"""Single episodes without learning, driven by hand or by a greedy policy. They use the same step as training."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, int64, kernel, uint64
from reloclab.domains.domain import CONTINUES, CUT, Domain, Dynamics
from reloclab.engine.evaluation import begin_episode, ending_reward
from reloclab.errors import InputError
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import write_state
from reloclab.streams import draw32, remix, run_keys

LONGEST_TRAJECTORY = 10**6
"""Each of its steps is kept, which the longest tests would not leave room for."""


class Episode:
    """An episode whose actions the caller chooses."""

    def __init__(self, domain: Domain, seed: int = 0) -> None:
        domain.check_ready()
        self.domain = domain
        self.snapshot: Array = domain.new_snapshots(1)[0]
        self.steps = 0
        self.total_reward = 0.0
        self.ending = CONTINUES
        self._dynamics = domain.dynamics()
        self._key = run_keys(seed, 0)[1]
        _begin(self._dynamics, self._key, self.snapshot)

    @property
    def observation(self) -> int:
        return _observe(self._dynamics, self.snapshot)

    def step(self, action: int) -> float:
        """Take an action and return its reward."""
        self.domain.check_action(action)
        if self.ending != CONTINUES:
            raise InputError("the episode has ended")
        reward, self.ending = _step(
            self._dynamics, self._key, self.steps, self.snapshot, int(action), self.total_reward
        )
        self.steps += 1
        self.total_reward += reward
        return reward


class Trajectory(NamedTuple):
    snapshots: Array
    """One more than there are actions."""
    observations: Array
    actions: Array
    rewards: Array
    ending: int


def play_greedily(domain: Domain, values: Values, key: np.uint64, max_steps: int) -> Trajectory:
    max_steps = min(max_steps, LONGEST_TRAJECTORY)
    snapshots, observations = domain.new_snapshots(max_steps + 1), np.zeros(max_steps + 1, np.int64)
    actions, rewards = np.zeros(max_steps, np.int64), np.zeros(max_steps)
    steps, ending = _play(domain.dynamics(), values, key, snapshots, observations, actions, rewards)
    return Trajectory(snapshots[: steps + 1], observations[: steps + 1], actions[:steps], rewards[:steps], ending)


@inlined
def _step_bits(domain: Dynamics, key: int, step: int) -> int:
    return draw32(begin_episode(domain, key)[1], step)


@kernel
def _begin(domain: Dynamics, key: int | np.uint64, snapshot: Array) -> None:
    write_state(snapshot, begin_episode(domain, uint64(key))[0])


@kernel
def _observe(domain: Dynamics, snapshot: Array) -> int:
    return domain.observe(domain.restore(snapshot))


@kernel
def _step(
    domain: Dynamics, key: int | np.uint64, step: int, snapshot: Array, action: int, earned: float
) -> tuple[float, int]:
    state, reward, ending = domain.step(domain.restore(snapshot), action, _step_bits(domain, uint64(key), step))
    write_state(snapshot, state)
    if ending != CONTINUES:
        return reward + ending_reward(domain, ending, uint64(key)), int64(ending)
    return reward, CUT if earned + reward < domain.reward_floor else CONTINUES


@kernel
def _play(
    domain: Dynamics,
    values: Values,
    key: np.uint64,
    snapshots: Array,
    observations: Array,
    actions: Array,
    rewards: Array,
) -> tuple[int, int]:
    _begin(domain, key, snapshots[0])
    observations[0], earned = _observe(domain, snapshots[0]), 0.0
    for step in range(len(actions)):
        state = domain.restore(snapshots[step])
        actions[step] = values.greedy(values.perceive(domain, state), remix(_step_bits(domain, uint64(key), step)))
        write_state(snapshots[step + 1], state)
        rewards[step], ending = _step(domain, key, step, snapshots[step + 1], actions[step], earned)
        observations[step + 1] = _observe(domain, snapshots[step + 1])
        earned += rewards[step]
        if ending != CONTINUES:
            return step + 1, ending
    return len(actions), CUT
