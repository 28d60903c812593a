"""Calling the loop in short spells, so that it can always be stopped, and making the timed changes on the way."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np

from reloclab.compiling import Array, kernel
from reloclab.engine.checkpoints import attend
from reloclab.engine.company import Alone, Company, Together
from reloclab.engine.evaluation import new_tester
from reloclab.engine.excerpts import ByExcerpts, InPlace
from reloclab.engine.layout import side_by_side, suits_excerpts
from reloclab.engine.loop import advance
from reloclab.engine.parts import build_parts, carry_over, runs_as_python
from reloclab.engine.progress import NEVER, new_order
from reloclab.engine.state import RunState
from reloclab.errors import InputError, stop_if
from reloclab.relocation.where.target import Destinations
from reloclab.streams import run_keys

SPELL_SECONDS = 0.02
# A spell's work follows the pace of the last. The limit keeps it short even if the pace then drops a long way.
LEAST_WORK, MOST_WORK = 2**11, 2**25


class Driver:
    """Trains runs of one condition side by side. Making one compiles the loop, unless that is in the cache."""

    def __init__(self, runs: Sequence[RunState]) -> None:
        self.runs = runs
        self._work = float(LEAST_WORK)
        self._orders = new_order()
        self.take_up_parts()

    def take_up_parts(self, edited: bool = False) -> None:
        """Call this when the runs have new parts. If their world was `edited`, they leave what is now impossible."""
        runs, condition = self.runs, self.runs[0].condition
        company: Company = Alone()
        if len(runs) > 1:
            copies, stride = side_by_side([run.parts for run in runs])
            company = Together(len(runs), stride, ByExcerpts() if suits_excerpts(copies[0]) else InPlace())
            for run, copy in zip(runs, copies, strict=True):
                run.parts = copy
        for run in runs:
            run.progress["training_key"], run.progress["testing_key"] = run_keys(condition.seed, run.number)
            run.progress["must_restart"] = not run.episodes or (edited and leave_impossible_states(run))

        parts, test = runs[0].parts, condition.test
        tests = len(runs) * parts.frozen.batch
        tester = new_tester(runs[0].domain, test.episodes, test.max_steps, condition.measure, tests)
        shared = tester, company, self._orders
        attending = parts.domain, parts.values, parts.plan, parts.progress, parts.snapshot, parts.curve, parts.frozen
        self._orders["work"] = 0
        attend(*attending, *shared)
        self._arguments = *parts, *shared, attend if runs_as_python(parts) else int(self._orders["attend"][0])
        advance(*self._arguments)

    def advance(self, steps: float, cancelled: Callable[[], bool]) -> None:
        if math.isnan(steps):
            raise InputError("steps: must be a number, not nan")
        self._train(max(run.clock for run in self.runs) + float(steps), math.inf, cancelled)

    def advance_to(self, spent: float, cancelled: Callable[[], bool]) -> None:
        if math.isnan(spent):
            raise InputError("spent: must be a number, not nan")
        self._train(*((math.inf, spent) if self.runs[0].condition.episodes else (spent, math.inf)), cancelled)

    def _train(self, clock: float, episodes: float, cancelled: Callable[[], bool]) -> None:
        first, order = self.runs[0], self._orders[0]
        condition = first.condition
        order["episodes"] = math.ceil(max(0, min(episodes, condition.episodes or NEVER)))
        order["paused"] = False
        while True:
            later = condition.changes[first.progress["changes"] :]
            at = later[0].at if later else NEVER
            order["clock"] = max(0, min(clock, at, condition.steps or NEVER))
            order["last_checkpoint"] = NEVER if condition.episodes else at
            self._carry_out(order, cancelled)
            if first.finished or min(run.clock for run in self.runs) < at:
                return
            fresh = build_parts(
                condition,
                watched=first.parts.recorder is not None,
                version=first.progress["changes"] + 1,
                runs=len(self.runs),
            )
            for run in self.runs:
                run.parts = carry_over(run.parts, fresh._replace(curve=run.parts.curve))
                run.progress["changes"] += 1
            self.take_up_parts(edited=True)

    def _carry_out(self, order: np.void, cancelled: Callable[[], bool]) -> None:
        order["done"] = False
        while True:
            order["work"], started = self._work, time.perf_counter()
            advance(*self._arguments)
            if order["done"]:
                return
            pace = SPELL_SECONDS / max(time.perf_counter() - started, 1e-9)
            self._work = min(max(self._work * min(pace, 8), LEAST_WORK), MOST_WORK)
            stop_if(cancelled)


def leave_impossible_states(run: RunState) -> bool:
    """Drop the places that the target can no longer go to. Returns whether the agent stands in one itself."""
    if (target := run.parts.target) is not None:
        used = np.flatnonzero(target.snapshots.moments["number"])
        _drop(target, used[~run.domain.playable(target.snapshots.states[used])])
    return not run.domain.playable(run.parts.snapshot[None])[0]


@kernel
def _drop(target: Destinations, slots: Array) -> None:
    for slot in slots:
        target.drop(slot)
