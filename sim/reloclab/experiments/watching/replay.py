"""Any range of a run's steps, found by running it again, with all that was done to it on the way."""

import pickle
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.recorder import RECENT_STEPS
from reloclab.engine.run import Run
from reloclab.errors import stop_if


class Intervention(NamedTuple):
    after: int
    """How many actions the run had taken."""
    apply: Callable[[Run], None]


class Stretch(NamedTuple):
    """Consecutive steps, as `Recorder.recent` gives them."""

    steps: Array
    states: Array
    domain: Domain


def driving(run: Run, action: int) -> Intervention:
    def apply(twin: Run) -> None:
        twin.progress["action"] = action

    return Intervention(run.actions, apply)


def changing(run: Run, condition: Condition) -> Intervention:
    # A world's tables are not pickled, and those of each brush stroke on a large map would fill the memory.
    packed = zlib.compress(pickle.dumps(condition), 1)
    return Intervention(run.actions, lambda twin: twin.change(_hardly_tested(pickle.loads(zlib.decompress(packed)))))


def replay_steps(
    condition: Condition,
    number: int,
    interventions: Sequence[Intervention],
    actions: range,
    cancelled: Callable[[], bool],
) -> Iterator[Stretch]:
    """The steps of these actions, which are counted from 1."""
    run, waiting = Run(_hardly_tested(condition), number, watched=True), deque(interventions)
    while (earlier := run.actions) < actions.stop - 1:
        stop_if(cancelled)
        while waiting and waiting[0].after <= earlier:
            waiting.popleft().apply(run)
        if run.finished:
            return
        wanted = earlier >= actions.start - 1
        until = min(earlier + RECENT_STEPS, actions.stop - 1) if wanted else actions.start - 1
        # An action takes at least one charged step, so this never goes too far.
        run.advance(min(until, waiting[0].after if waiting else until) - earlier - 0.5, cancelled)
        if wanted:
            steps, states = run.recorder.recent()
            is_new = steps["number"] > earlier
            yield Stretch(steps[is_new], states[is_new], run.domain)


def _hardly_tested(condition: Condition) -> Condition:
    """Training does not depend on the tests."""
    return replace(condition, test=condition.test.changed(every=condition.budget, episodes=1, max_steps=1))
