"""A run's plan, its running totals and its learning curve, as kernels see them."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, int64, records
from reloclab.learning.schedules import DecayingRate

TOTALS = {"actions": int, "relocations": int, "episodes": int, "planning_updates": int, "high_rho_steps": int}
NEVER = 2**60
"""A count that no run reaches."""


class Plan(NamedTuple):
    alpha: DecayingRate
    epsilon: DecayingRate
    cost: float
    budget: int
    counts_episodes: bool
    """Whether the budget and the checkpoints count episodes, and not charged steps."""
    test_every: int
    episode_limit: int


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
        other_rewards=float,  # All that the run has earned besides.
        episode_began=int,  # The actions before it.
        ended_returns=float,  # Of the episodes that ended since the last test,
        ended_episodes=int,  # and how many they are.
        tests=int,
        waiting=int,  # So many of the latest tests have no result yet.
        tested_at=int,
        changes=int,  # How many of the timed changes have been made.
        training_key=np.uint64,
        testing_key=np.uint64,
        must_restart=bool,
        diverged=bool,
    )


def new_curve(checkpoints: int) -> Array:
    """A record for each test. `training_return` is NaN where no training episode has ended since the last."""
    return records(
        checkpoints,
        step=int,
        performance=float,
        success=float,
        training_return=float,
        total_reward=float,
        alpha=float,
        epsilon=float,
        **TOTALS,
        diverged=int,
    )


def new_episode_log(episodes: int) -> Array:
    return records(episodes, **{"steps": int, "return": float})


def new_order() -> Array:
    """What one call of the loop is to do. It is shared by a group."""
    return records(
        1,
        clock=float,  # Train until the charged clock reads this,
        episodes=int,  # or this many episodes have ended,
        last_checkpoint=int,  # and test at the checkpoints up to this one.
        next_clock=float,  # The first two, or the next checkpoint if that is sooner.
        next_episodes=int,
        work=int,  # What the call may still do before it returns, in test steps or their like.
        paused=bool,
        done=bool,
        attend=int,  # The address of the kernel that sees to checkpoints.
    )


@inlined
def charges(progress: np.void, cost: float) -> float:
    """The charged clock is the number of actions plus this."""
    return float(cost * (progress["relocations"] + progress["episodes"]) + progress["clock_offset"])


@inlined
def stopping_point(progress: np.void, cost: float, order: np.void) -> int:
    """The number of actions at which the run is next to stop, unless it is charged before then."""
    charged, clock = charges(progress, cost), order["next_clock"]
    actions = int64(math.ceil(clock - charged))
    # The subtraction may have rounded the other way than the clock's own sum does.
    actions += int64(actions + charged < clock) - int64(actions - 1 + charged >= clock)
    return 0 if progress["episodes"] > order["next_episodes"] else actions
