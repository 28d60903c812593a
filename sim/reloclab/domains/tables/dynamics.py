"""A step in a table: a search of one row of outcomes."""

import math
from typing import NamedTuple

from reloclab.compiling import Array, inlined, part, uint32

SUCCEEDED, FAILED = 1, 2


class TableState(NamedTuple):
    number: int


@part
class TableDynamics(NamedTuple):
    """Outcomes lie in rows: one for each state and action, then one of the first states."""

    row_starts: Array
    limits: Array
    """Within a row, the cumulative chance in units of 2⁻³²."""
    successors: Array
    rewards: Array
    endings: Array
    states: int
    actions: int
    reward_floor: float = -math.inf

    def start(self, bits: int) -> TableState:
        return TableState(self.successors[_pick(self, self.states * self.actions, bits)])

    def step(self, state: TableState, action: int, bits: int) -> tuple[TableState, float, int]:
        outcome = _pick(self, state.number * self.actions + action, bits)
        return TableState(self.successors[outcome]), self.rewards[outcome], uint32(self.endings[outcome])

    def final_reward(self, ending: int, key: int) -> float:
        return 0.0

    def succeeded(self, ending: int) -> bool:
        return ending == SUCCEEDED

    def observe(self, state: TableState) -> int:
        return state.number

    def restore(self, snapshot: Array) -> TableState:
        return TableState(snapshot[0])


@inlined
def _pick(table: TableDynamics, row: int, bits: int) -> int:
    low, high = int(table.row_starts[int(row)]), int(table.row_starts[int(row) + 1]) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if bits < table.limits[middle] else (middle + 1, high)
    return int(low)
