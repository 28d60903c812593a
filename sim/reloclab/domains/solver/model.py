"""A Markov decision process over the states that the learner sees."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.compiling import Array, kernel
from reloclab.errors import never, stop_if

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int32]
Policy = NDArray[np.int8]
"""An action for each state, or −1."""

# Such kernels compile several times faster, and count no references, which would make a sweep ten times slower.
plain_kernel = partial(kernel, allocates=False)
_ROWS_BETWEEN_CHECKS = 2**18


class Model(NamedTuple):
    """Outcomes lie in rows. A table has a row for each state and action; a grid's four actions share one.

    Row r holds outcomes `first[r]` to `first[r + 1]`. Their chances are the lines of `chances` from `lines[r]` on, with
    a column for each of the row's actions. Rows that slip alike share those lines, which keeps a large map small.
    """

    first: Indices
    successors: Indices
    kinds: Indices
    """Each outcome's place in `rewards`, `ends` and `successes`."""
    lines: Indices
    chances: Floats
    likely: Flags
    """Like `chances`: whether the action can be said to aim for the outcome."""
    rewards: Floats
    ends: Flags
    successes: Flags
    acts: Flags
    """Whether the agent can act in each state. The rows of the others mean nothing."""
    starts: Indices
    start_chances: Floats
    actions: int
    discount: float
    reward_floor: float

    @property
    def step_scale(self) -> float:
        """The size of the rewards that can be paid again and again."""
        return float(np.abs(self.rewards[~self.ends]).max(initial=0))

    def all_actions(self) -> Flags:
        """Indexed [state, action], like every set of actions."""
        return self.acts.repeat(self.actions).reshape(-1, self.actions)

    def outcomes(self, state: int, action: int) -> tuple[Floats, Indices, Indices]:
        """The chances, successors and kinds of what an action can lead to."""
        row, column = divmod(state * self.actions + action, self.chances.shape[1])
        begin, end = self.first[row : row + 2]
        chances = self.chances[self.lines[row] : self.lines[row] + end - begin, column]
        return chances[chances > 0], self.successors[begin:end][chances > 0], self.kinds[begin:end][chances > 0]

    def following(self, chosen: Flags) -> "Model":
        """The process with one action, which is to take one of the chosen actions at random."""
        first, chances = np.zeros(len(chosen) + 1, np.int32), np.empty(len(self.successors))
        successors, kinds = np.empty_like(self.successors), np.empty_like(self.kinds)
        _follow(self, chosen, first, successors, kinds, chances)
        successors, kinds, chances = successors[: first[-1]], kinds[: first[-1]], chances[: first[-1]]
        return self._with_rows(
            first, successors, kinds, first, chances[:, None], np.ones((len(chances), 1), bool)
        )._replace(actions=1)

    def _with_rows(self, *rows: Array) -> "Model":
        return Model._make([*rows, *self[len(rows) :]])

    def restricted(self, order: Indices, cancelled: Callable[[], bool] = never) -> "Model":
        """These states alone, renumbered in this order. Any other successor gets the number after the last."""
        ranks = np.full(len(self.acts), len(order), np.int32)
        ranks[order] = np.arange(len(order))
        per_state = self.rows_per_state
        rows: Array = (order[:, None] * per_state + np.arange(per_state, dtype=np.int32)).ravel()
        first, lines = np.zeros(len(rows) + 1, np.int32), self.lines[rows]
        successors, kinds = np.empty_like(self.successors), np.empty_like(self.kinds)
        for begin in range(0, len(rows), _ROWS_BETWEEN_CHECKS):
            stop_if(cancelled)
            _gather(self, rows[begin : begin + _ROWS_BETWEEN_CHECKS], ranks, first[begin:], successors, kinds)
        successors, kinds = successors[: first[-1]], kinds[: first[-1]]
        return self._replace(first=first, successors=successors, kinds=kinds, lines=lines, acts=self.acts[order])

    def split(self, at: Array, counts: Array, shares: Floats, successors: Indices, kinds: Indices) -> "Model":
        """Replace each outcome in `at`, which rises, by `counts` of those listed, which share out its chance."""
        if not len(at):
            return self
        added = np.concatenate([[0], np.cumsum(counts - 1)])
        places, first = (
            ranges(at + added[:-1], counts),
            (self.first + added[np.searchsorted(at, self.first)]).astype(np.int32),
        )
        all_successors, all_kinds = (
            np.insert(each, at.repeat(counts - 1), 0) for each in (self.successors, self.kinds)
        )
        all_successors[places], all_kinds[places] = successors, kinds

        # The rows concerned get lines of their own.
        rows = np.unique(np.searchsorted(self.first, at, side="right") - 1)
        before, after = self.first[rows + 1] - self.first[rows], first[rows + 1] - first[rows]
        copies = np.ones(before.sum(), np.int64)
        copies[np.searchsorted(ranges(self.first[rows], before), at)] = counts
        copied = ranges(self.lines[rows], before).repeat(copies)
        weights = np.ones(len(copied))
        weights[np.searchsorted(ranges(first[rows], after), places)] = shares
        lines = self.lines.copy()
        lines[rows] = len(self.chances) + np.cumsum(after) - after
        chances = np.concatenate([self.chances, self.chances[copied] * weights[:, None]])
        likely = np.concatenate([self.likely, self.likely[copied]])
        return self._with_rows(first, all_successors, all_kinds, lines, chances, likely)

    def owners(self) -> Indices:
        """The state from which each outcome comes."""
        return np.arange(len(self.acts), dtype=np.int32).repeat(np.diff(self.first[:: self.rows_per_state]))

    @property
    def rows_per_state(self) -> int:
        return int(self.actions // self.chances.shape[1])

    def links(self, weights: Floats) -> Any:
        """A sparse matrix from states to successors, of the outcomes whose weight is not 0."""
        from scipy.sparse import csr_array

        kept = weights != 0
        return csr_array((weights[kept], (self.owners()[kept], self.successors[kept])), shape=(len(self.acts),) * 2)


def has_any(actions: Flags) -> Flags:
    """`any` along the short axis, which NumPy does ten times slower."""
    found: Flags = np.einsum("sa->s", actions.view(np.uint8)) > 0
    return found


def only(policy: Policy, actions: int) -> Flags:
    """A policy as a set of actions."""
    chosen: Flags = np.eye(actions + 1, actions, dtype=bool).take(policy, axis=0)
    return chosen


def ranges(begins: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    """Several ranges, end to end."""
    joined: NDArray[np.int64] = np.arange(lengths.sum()) + (begins - (np.cumsum(lengths) - lengths)).repeat(lengths)
    return joined


@plain_kernel
def _follow(model: Model, chosen: Flags, first: Indices, successors: Indices, kinds: Indices, chances: Floats) -> None:
    width, count = model.chances.shape[1], 0
    rows = model.actions // width
    for state in range(len(chosen)):
        choices = 0
        for action in range(model.actions):
            choices += chosen[state, action]
        for group in range(rows if choices and model.acts[state] else 0):
            row = state * rows + group
            for outcome in range(model.first[row], model.first[row + 1]):
                line, chance = model.lines[row] + outcome - model.first[row], 0.0
                for column in range(width):
                    chance += model.chances[line, column] * chosen[state, group * width + column]
                if chance > 0:
                    successors[count], kinds[count] = model.successors[outcome], model.kinds[outcome]
                    chances[count] = chance / choices
                    count += 1
        first[state + 1] = count


@plain_kernel
def _gather(model: Model, rows: Indices, ranks: Indices, first: Indices, successors: Indices, kinds: Indices) -> None:
    for index in range(len(rows)):
        count = first[index]
        for outcome in range(model.first[rows[index]], model.first[rows[index] + 1]):
            successors[count], kinds[count] = ranks[model.successors[outcome]], model.kinds[outcome]
            count += 1
        first[index + 1] = count
