"""Any range of a run's steps, found by running it again, with all that was done to it on the way."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.recorder import RECENT_STEPS
from reloclab.engine.run import Run
from reloclab.errors import stop_if
from reloclab.experiments.watching.packing import packed


class Intervention(NamedTuple):
    after: int
    """How many actions the run had taken."""
    what: int | Callable[[], Condition]
    """An action that was chosen by hand, or what unpacks the condition from then on."""


class History(NamedTuple):
    """All that is needed to run a modified run again."""

    first_condition: Callable[[], Condition]
    interventions: tuple[Intervention, ...] = ()

    def followed_by(self, after: int, what: int | Condition) -> "History":
        noted = Intervention(after, packed(what) if isinstance(what, Condition) else int(what))
        return self._replace(interventions=(*self.interventions, noted))


class RecordedSteps(NamedTuple):
    """Consecutive steps, as `Recorder.recent` gives them."""

    steps: Array
    states: Array
    domain: Domain


def replay_steps(
    history: History, number: int, actions: range, cancelled: Callable[[], bool]
) -> Iterator[RecordedSteps]:
    """The steps of these actions, which are counted from 1."""
    run, waiting = Run(_hardly_tested(history.first_condition()), number, watched=True), deque(history.interventions)
    while (earlier := run.actions) < actions.stop - 1:
        stop_if(cancelled)
        while waiting and waiting[0].after <= earlier:
            if isinstance(what := waiting.popleft().what, int):
                run.domain.check_action(what)
                run.progress["action"] = what
            else:
                run.change(_hardly_tested(what()))
        if run.finished:
            return
        wanted = earlier >= actions.start - 1
        until = min(earlier + RECENT_STEPS, actions.stop - 1) if wanted else actions.start - 1
        # An action takes at least one charged step, so this never goes too far.
        run.advance(min(until, waiting[0].after if waiting else until) - earlier - 0.5, cancelled)
        if wanted:
            steps, states = run.recorder.recent()
            is_new = steps["number"] > earlier
            yield RecordedSteps(steps[is_new], states[is_new], run.domain)


def _hardly_tested(condition: Condition) -> Condition:
    """Training does not depend on the tests."""
    return replace(condition, test=condition.test.changed(every=condition.budget, episodes=1, max_steps=1))
