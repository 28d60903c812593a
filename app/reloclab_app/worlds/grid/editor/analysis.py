"""Checks and the exact solution, kept up to date in the background."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from reloclab.compiling import Array
from reloclab.domains.domain import Problem
from reloclab.domains.grid.solver import action_bits
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver.solution import Solution
from reloclab.errors import InputError
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.situations import MOST_OFFERED

# A large map waits for a pause in the painting, since its solution takes seconds.
_LARGE_MAP = 200 * 200
_SHORT_PAUSE_MS, _LONG_PAUSE_MS = 25, 400
_LONGEST_ROUTE = 5000


@dataclass(frozen=True)
class Answer:
    """What is shown of a solution. The rest of it is too large to keep."""

    world: GridWorld
    values: Array
    actions: Array
    """These two have an entry for each state."""
    situations: list[int]
    """Those worth offering: first the ones that the best policy passes through, in its order."""
    start_value: float
    remarks: tuple[str, ...]


_Findings = tuple[list[Problem], Answer | None, str]
"""The problems, and an answer or the reason why there is none."""


class Analysis(QObject):
    """The last answer stays until the next is ready."""

    changed = Signal()
    answered = Signal()

    def __init__(self, document: GridDocument, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.problems: list[Problem] | None = None
        """None until the map has been checked."""
        self.answer: Answer | None = None
        self.refusal = ""
        """Why this map has no exact solution."""
        self.solves = True
        self.up_to_date = False
        self.has_solved = False
        """Before the first answer, the solver may have to be compiled."""
        self._running = False
        self.tasks = Tasks(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        document.changed.connect(self._restart)
        document.lab.opened.connect(self._forget)

    def set_running(self, running: bool) -> None:
        self._running = running
        if not self.up_to_date:
            self._restart()

    def set_solving(self, solves: bool) -> None:
        """With solving off, the layout is still checked."""
        self.solves = solves
        self._set_answer(None)
        self._restart()

    def shut_down(self) -> None:
        self.set_running(False)
        self.tasks.shut_down()

    def _forget(self) -> None:
        self.problems, self.refusal = None, ""
        self.set_solving(True)

    def _restart(self) -> None:
        self.tasks.cancel()
        self._timer.stop()
        self.up_to_date = False
        if self._running:
            self._timer.start(_LONG_PAUSE_MS if self._document.tiles.size > _LARGE_MAP else _SHORT_PAUSE_MS)
        self.changed.emit()

    def _start(self) -> None:
        if self.tasks.busy:
            # One at a time: a cancelled job holds its memory until it notices.
            self._timer.start()
            return
        # Without a draft this is the lab's own world, whose states are then found once, for Watch too.
        document = self._document
        world = document.world.changed(tiles=document.tiles) if document.has_draft else document.world
        self.tasks.start(partial(_analyse, world, self.solves), self._finish, progress=self._show_early_problems)

    def _show_early_problems(self, problems: list[Problem]) -> None:
        # A clean layout says nothing yet about the best policy, whose last verdict stands meanwhile.
        if problems:
            self.problems = problems
            self.changed.emit()

    def _finish(self, result: _Findings) -> None:
        self.problems, answer, self.refusal = result
        self.up_to_date = True
        self.has_solved |= answer is not None
        self._set_answer(answer)
        self.changed.emit()

    def _set_answer(self, answer: Answer | None) -> None:
        self.answer = answer
        self.answered.emit()


def _analyse(world: GridWorld, solves: bool, task: Task) -> _Findings:
    # Fill needs this, and would stall the interface on importing it.
    import scipy.ndimage  # noqa: F401

    cancelled = task.stop.is_set
    problems = world.problems(cancelled)
    if not solves:
        return problems, None, ""
    task.report(problems)
    try:
        solution = world.solve(cancelled)
    except InputError as error:
        said = any(str(error).lower() in problem.message.lower() for problem in problems)
        return problems, None, "Not solved: see the checks." if said else f"Not solved: {error}"
    task.check()
    situations, remarks = _situations(world, solution), tuple(solution.remarks)
    task.check()
    answer = Answer(world, solution.values, action_bits(solution.best), situations, solution.start_value, remarks)
    return problems or world.policy_problems(solution), answer, ""


def _situations(world: GridWorld, solution: Solution) -> list[int]:
    route: dict[int, None] = {}
    if world.situation_count > 1 and len(solution.model.starts):
        state = int(solution.model.starts[0])
        while state not in route and len(route) < _LONGEST_ROUTE and (action := solution.policy[state]) >= 0:
            route[state] = None
            successors, ends = world.intended_successors(np.array([state]))
            state = state if ends[0, action] else int(successors[0, action])
    passed = world.locate_states(np.array(list(route), int))[0].tolist()
    others = range(min(world.situation_count, MOST_OFFERED))
    return list(dict.fromkeys([world.start_situation, *passed, *others]))[:MOST_OFFERED]
