"""A run's plan, its running totals and its learning curve, as kernels see them."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, records
from reloclab.learning.schedules import DecayingRate

TOTALS = {"actions": int, "relocations": int, "episodes": int, "planning_updates": int, "high_rho_steps": int}


class Plan(NamedTuple):
    alpha: DecayingRate
    epsilon: DecayingRate
    cost: float
    steps: int
    test_every: int
    episode_limit: int
    key: np.uint64


def new_progress() -> Array:
    return records(
        1,
        **TOTALS,
        clock_offset=float,  # Not 0 only after the cost has changed in mid-run.
        action=int,  # Chosen, but not yet taken.
        rho=float,
        alpha=float,
        epsilon=float,
        episode_return=float,
        episode_began=int,
        ended_returns=float,  # Of the episodes that ended since the last test,
        ended_episodes=int,  # and how many they are.
        tests=int,
        tested_at=int,
    )


def new_curve(checkpoints: int) -> Array:
    """A record for each test. `training_return` is NaN where no training episode has ended since the last."""
    return records(
        checkpoints,
        step=int,
        performance=float,
        success=float,
        training_return=float,
        alpha=float,
        epsilon=float,
        **TOTALS,
    )


@inlined
def charges(progress: np.void, cost: float) -> float:
    """The charged clock is the number of actions plus this."""
    return float(cost * (progress["relocations"] + progress["episodes"]) + progress["clock_offset"])
