"""What all worlds with a `Table` share."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain, Problem, Suggestion, round_up
from reloclab.domains.solver.graph import Graph
from reloclab.domains.solver.model import Model
from reloclab.domains.tables.dynamics import FAILED, SUCCEEDED, TableDynamics
from reloclab.domains.tables.table import Table
from reloclab.errors import never
from reloclab.numbers import format_number

_LONGEST_BUDGET = 10**8


class Tabular(Domain):
    @property
    @abstractmethod
    def table(self) -> Table: ...

    @property
    def digits(self) -> Mapping[str, int]:
        """If a state's number is made of digits, such as a row and a column, their names and ranges."""
        return {}

    @property
    def state_count(self) -> int:
        return self.table.states

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.table.actions)))

    def dynamics(self) -> TableDynamics:
        return self.table.dynamics

    def new_snapshots(self, count: int) -> Array:
        return np.zeros((count, 1), np.uint32)

    def model(self, cancelled: Callable[[], bool] = never) -> Model:
        return self.table.model._replace(discount=float(self.discount))

    def playable(self, snapshots: Array) -> Array:
        return np.asarray(~self.table.terminal[snapshots[:, 0]])

    @property
    def ending_names(self) -> Mapping[int, str]:
        return {SUCCEEDED: "reached the ending that pays most", FAILED: "reached an ending that pays less"}

    def describe_state(self, snapshot: Array) -> str:
        digits = ", ".join(f"{name} {column[0]}" for name, column in self.observed_columns(snapshot[:1]).items())
        return f"state {snapshot[0]}" + (f" ({digits})" if digits else "")

    def observed_columns(self, states: Array) -> dict[str, Array]:
        if not self.digits:
            return {}
        return dict(zip(self.digits, np.unravel_index(states, tuple(self.digits.values())), strict=True))

    @property
    def can_end(self) -> bool:
        return bool((self.table.ends & self.table.possible).any())

    def problems(self, cancelled: Callable[[], bool] = never) -> list[Problem]:
        table, model = self.table, self.model()
        if not self.can_end:
            if table.terminal.any() or table.ends.any():
                return [Problem("No terminal state can be reached from a start.")]
            return [Problem("No episode ends and γ is 1, so the values may grow without bound.")] * (
                model.discount == 1
            )
        if (best := table.rewards[table.ends].max()) > table.rewards[table.ends & table.possible].max():
            return [Problem(f"The ending that pays most, {format_number(best)}, cannot be reached from a start.")]
        routes = Graph(model, cancelled).routes_to(model.successes)
        if cut_off := model.starts[routes.policy[model.starts] < 0].tolist():
            others = f" and {len(cut_off) - 1:,} more" * (len(cut_off) > 1)
            message = f"The ending that pays most cannot be reached from the start at state {cut_off[0]}{others}."
            return [Problem(message, tuple(cut_off[:100]))]
        return []

    def suggestion(self) -> Suggestion:
        return _suggest(self.table, self.discount)


@lru_cache(maxsize=4)
def _can_be_trapped(table: Table) -> bool:
    return bool((Graph(table.model).routes_to(table.model.ends).policy[table.reachable] < 0).any())


@lru_cache(maxsize=4)
def _suggest(table: Table, discount: float) -> Suggestion:
    possible = table.possible
    pairs = int(table.reachable.sum()) * table.actions
    is_random = np.count_nonzero(possible) > pairs
    going_on, horizon = table.rewards[possible & ~table.ends], 1 / max(1 - discount, 1e-3)
    # Costly steps make untried actions look best, and with no reward on the way all actions tie. Otherwise the first
    # small gain, or the fear of a small loss, would keep a greedy learner from ever seeing the rest of the world.
    is_optimistic = bool((going_on < 0).all())
    is_level = not going_on.any() and not (table.rewards[possible] < 0).any()
    needed = 1_000_000 + 3000 * pairs if is_random else max(100_000, (100 if is_optimistic else 2000) * pairs)
    steps = round_up(min(needed, _LONGEST_BUDGET))
    limit = round_up(min(max(100, round(5 * horizon)), 1000)) if _can_be_trapped(table) else None
    return Suggestion(
        alpha={"visits": min(max(round(horizon), 10), 50)} if is_random else 1.0,
        epsilon=0.1 if is_optimistic else 0.3 if is_level else 1.0,
        steps=steps,
        test_every=steps // 200,
        max_steps=limit or 2000,
        episode_limit=limit,
    )
