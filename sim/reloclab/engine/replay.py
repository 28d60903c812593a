"""Any range of a run's steps, found by running it again."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.engine.recorder import RECENT_STEPS
from reloclab.engine.run import Run
from reloclab.errors import never, stop_if


def replay_steps(
    condition: Condition, number: int, first: int, last: int, cancelled: Callable[[], bool] = never
) -> Iterator[tuple[Array, Array]]:
    """Actions `first` to `last`, counted from 1, in stretches like those of `Recorder.recent`."""
    # Training does not depend on the tests.
    hardly_tested = condition.test.changed(every=min(condition.budget, 10**12), episodes=1, max_steps=1)
    run = Run(
        replace(condition, test=hardly_tested, episode_limit=condition.effective_episode_limit), number, watched=True
    )
    # An action takes at least one charged step, so these never go too far.
    while run.actions < first - 1 and not run.finished:
        run.advance(first - 1.5 - run.actions, cancelled)
    while run.actions < last and not run.finished:
        stop_if(cancelled)
        earlier = run.actions
        run.advance(min(RECENT_STEPS, last - earlier) - 0.5, cancelled)
        steps, states = run.recorder.recent()
        is_new = steps["number"] > earlier
        yield steps[is_new], states[is_new]
