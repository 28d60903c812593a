"""What the optimal and the random policy score in a test: the optimal line, and the ends of the normalised scale."""

import itertools
from collections.abc import Callable
from contextlib import suppress

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.method import Method
from reloclab.engine.run import Run
from reloclab.errors import Cancelled, InputError, stop_if
from reloclab.learning.q_learning import QLearning

QUICK_STATES, QUICK_CHECKS = 300_000, 100
RANDOM_EPISODES = 2000


def impatient(cancelled: Callable[[], bool]) -> Callable[[], bool]:
    """It also gives up after so many of the solver's checks. Unlike seconds, those are the same every time."""
    checks = itertools.count()
    return lambda: cancelled() or next(checks) > QUICK_CHECKS


def optimal_score(condition: Condition, world: Domain, quick: bool, cancelled: Callable[[], bool]) -> float | None:
    """None if it cannot be worked out, or, where it must be `quick`, not at once."""
    if quick and world.state_count > QUICK_STATES:
        return None
    with suppress(InputError, Cancelled):
        score = world.optimal_score(
            condition.measure, condition.test.max_steps, impatient(cancelled) if quick else cancelled
        )
        if score is None and not quick and condition.measure == "successful_steps":
            return condition.test.max_steps
        return score
    stop_if(cancelled)
    return None


def random_score(condition: Condition, world: Domain, cancelled: Callable[[], bool]) -> float:
    """Exact where the world has a table."""
    with suppress(InputError):
        if (score := world.random_score(condition.measure, condition.test.max_steps, cancelled)) is not None:
            return score
    # With values that stay equal, the greedy policy is the random one.
    test = condition.test.changed(every=1, episodes=RANDOM_EPISODES)
    run = Run(Condition(world, Method(name="Random"), 1, QLearning(alpha=0.0, epsilon=1.0), test=test))
    run.advance(cancelled=cancelled)
    return float(run.curve["performance"][0])
