"""The planner of the open map, worked in the background."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from reloclab.compiling import Array
from reloclab.domains.grid.solver import action_bits
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver.planner import Planner, Point
from reloclab.domains.solver.planning import PlanningState
from reloclab_app.model.view_state import ViewState
from reloclab_app.services.tasks import Task, Tasks, reason
from reloclab_app.worlds.grid.planning import words
from reloclab_app.worlds.grid.planning.saving import opening_state, planner_state, restored_planner

Move = Callable[[Planner, Callable[[], bool]], object]
"""It is given a function that says whether to give up."""


@dataclass(frozen=True)
class Shown:
    world: GridWorld
    plan: PlanningState
    """Its values and backups have been worked out."""
    arrows: Array
    points: list[Point]
    can_go_back: bool
    progress: str
    finished: bool


class BackgroundPlanner(QObject):
    """Moves are made in order. The planner is touched only by the one job that is running."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.shown: Shown | None = None
        self.refusal = ""
        self._tasks = Tasks(self)
        self._planner: Planner | None = None
        self._world: GridWorld | None = None
        self._state: ViewState = {}
        """What a new planner is to start from."""
        self._kept: Planner
        """A copy of the planner as it is shown, which no job touches."""
        self._moves: list[Move] = []
        self.busy = False

    def open(self, world: GridWorld | None, state: ViewState) -> None:
        """Start afresh, or with no world, stop."""
        self._tasks.cancel()
        self._planner, self._state, self._moves, self.busy = None, state, [], False
        self._world, self.shown, self.refusal = world, None, ""
        self._start()
        self.changed.emit()

    def follow(self, world: GridWorld) -> None:
        if self._world is not None and world != self._world:
            self._world = world
            self._start()

    def make(self, move: Move) -> None:
        self._moves.append(move)
        self._start()

    def state(self) -> ViewState:
        """It waits for no job, so the moves under way may be missing from it."""
        return planner_state(self._kept, self.shown.world) if self.shown else self._state

    def shut_down(self) -> None:
        self._tasks.shut_down()

    def _start(self) -> None:
        if not self.busy and self._world is not None:
            before = self.shown.world if self.shown else None
            job = partial(_work, self._planner, before, self._world, self._state, self._moves)
            self._moves, self.busy = [], True
            self._tasks.start(job, self._finish, partial(self._fail, self._world))

    def _finish(self, result: tuple[Planner, Shown]) -> None:
        self._planner, self.shown = result
        self._kept = copy(self._planner)
        self.busy, self.refusal = False, ""
        if self._moves or self._world is not self.shown.world:
            self._start()
        self.changed.emit()

    def _fail(self, world: GridWorld, error: Exception) -> None:
        if self.shown:
            self._state = opening_state(self._kept, self.shown.world)
        self._planner, self.shown, self.busy, self._moves = None, None, False, []
        self.refusal = f"This map cannot be planned in: {reason(error)}"
        if self._world is not world:
            self._start()
        self.changed.emit()


def _work(
    planner: Planner | None, before: GridWorld | None, world: GridWorld, state: ViewState, moves: list[Move], task: Task
) -> tuple[Planner, Shown]:
    cancelled = task.stop.is_set
    world.number_states(cancelled)
    if planner is None or before is None:
        planner = restored_planner(state, world, cancelled)
    elif not world.shares_states_with(before):
        planner = restored_planner(opening_state(planner, before), world, cancelled)
    elif world is not before:
        planner.set_model(world.model(cancelled))
    for move in moves:
        task.check()
        move(planner, cancelled)
    plan = planner.plan
    plan.work_out()
    arrows = action_bits(plan.actions) * plan.model.acts
    return planner, Shown(
        world, plan, arrows, [*planner.points], planner.can_go_back, words.progress(plan), plan.finished
    )
