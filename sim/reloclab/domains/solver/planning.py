"""Dynamic programming as the textbook has it, one sweep or one state at a time.

Sweeps are synchronous: each backup reads the values that the sweep began with, so the states' order does not matter.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self, get_args

import numpy as np

from reloclab.domains.solver.backups import TIED, action_values
from reloclab.domains.solver.model import Flags, Floats, Model
from reloclab.errors import never, stop_if

Algorithm = Literal["value_iteration", "policy_evaluation", "policy_iteration"]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)
SETTLED = 1e-7
"""The values have settled once a sweep changes none by more than this share of the largest."""
LONGEST_EVALUATION = 500
"""Without a discount, a policy that never ends has values that never settle. It is improved after so many sweeps."""


class Term(NamedTuple):
    """One outcome's part in a backup."""

    chance: float
    reward: float
    successor: int
    value: float | None
    """The successor's value, or None if the episode ends."""


class Backup(NamedTuple):
    terms: list[list[Term]]
    """For each action."""
    worth: list[float]
    counted: list[int]
    """The actions that give the result: the best ones, or those of the policy."""
    result: float


@dataclass(frozen=True, eq=False)
class PlanningState:
    """A moment in planning. Each move gives a new one, so going back is keeping the old."""

    model: Model
    algorithm: Algorithm
    policy: Flags
    """Indexed [state, action]: the agent picks one of these at random. Value iteration ignores it."""
    old_values: Floats
    """Those that the sweep under way reads. They are 0 where the agent cannot act."""
    sweeps: int = 0
    updated: int = 0
    """How many states the sweep under way has updated."""
    improvements: int = 0
    evaluations: int = 0
    """The sweeps since the policy last changed."""
    change: float = np.inf
    """The largest change of a value in the last sweep."""

    @classmethod
    def begin(cls, model: Model, algorithm: Algorithm = "value_iteration", policy: Flags | None = None) -> Self:
        """From values of 0, and by default the uniform random policy."""
        return cls(model, algorithm, model.all_actions() if policy is None else policy, np.zeros(len(model.acts)))

    @cached_property
    def order(self) -> np.ndarray[tuple[int], np.dtype[np.intp]]:
        """The states that a sweep updates."""
        return np.flatnonzero(self.model.acts)

    @cached_property
    def values(self) -> Floats:
        """As they stand, part of the way through a sweep. They are not a number where the agent cannot act."""
        values = np.where(self.model.acts, self.old_values, np.nan)
        if self.updated:
            values[self.order[: self.updated]] = self._new_values[self.order[: self.updated]]
        return values

    @cached_property
    def q(self) -> Floats:
        """Each action's worth in the sweep under way, indexed [state, action]."""
        return action_values(self.model, self.old_values)

    @cached_property
    def greedy(self) -> Flags:
        best = self._best[:, None]
        greedy: Flags = self.q >= best - TIED * (np.abs(best) + self.model.step_scale)
        return greedy

    @property
    def actions(self) -> Flags:
        """Those whose worth gives the new values."""
        return self.greedy if self.algorithm == "value_iteration" else self.policy

    def work_out(self) -> None:
        """Do now all that reading its values and backups would, which on a large map takes a while."""
        for name in ("values", "actions", "_new_values"):
            getattr(self, name)

    @cached_property
    def _best(self) -> Floats:
        best: Floats = np.maximum.reduce(list(self.q.T))
        return best

    @cached_property
    def _new_values(self) -> Floats:
        if self.algorithm == "value_iteration":
            return np.where(self.model.acts, self._best, 0)
        counts = np.einsum("sa->s", self.policy.view(np.uint8))
        return np.where(self.model.acts, np.einsum("sa,sa->s", self.q, self.policy) / np.maximum(counts, 1), 0)

    @property
    def settled(self) -> bool:
        return not self.updated and bool(self.change <= SETTLED * np.abs(self.old_values).max(initial=0))

    @cached_property
    def improves_next(self) -> bool:
        """Whether policy iteration's next move is to change the policy."""
        evaluated = self.settled or (self.evaluations >= LONGEST_EVALUATION and not self.updated)
        if self.algorithm != "policy_iteration" or not evaluated:
            return False
        return bool((self.policy & ~self.greedy)[self.model.acts].any())

    @property
    def finished(self) -> bool:
        """Further sweeps are allowed, but change little."""
        gives_up = self.algorithm == "policy_iteration" and self.evaluations >= 10 * LONGEST_EVALUATION
        return (self.settled or gives_up) and not self.improves_next

    def sweep(self) -> Self:
        """Finish the sweep under way, or make a whole one, or else improve the policy if that is due."""
        if self.improves_next:
            return self.improve()
        new, counts = self._new_values, {"sweeps": self.sweeps + 1, "evaluations": self.evaluations + 1}
        change = float(np.abs(new - self.old_values)[self.model.acts].max(initial=0))
        return replace(self, old_values=new, updated=0, change=change, **counts)  # type: ignore[arg-type]

    def step(self, states: int = 1) -> Self:
        """Like `sweep`, for the next states alone."""
        if self.improves_next or self.updated + states >= len(self.order):
            return self.sweep()
        plan = replace(self, updated=self.updated + states)
        # The sweep's backups are the same, and on a large map they take a while.
        vars(plan).update({name: getattr(self, name) for name in ("order", "q", "_best", "_new_values")})
        return plan

    def improve(self) -> Self:
        """Keep those of the policy's actions that are greedy, and where there is none, take all that are."""
        kept = self.policy & self.greedy
        plan = self.changed(policy=np.where(kept.any(axis=1, keepdims=True), kept, self.greedy))
        return replace(plan, improvements=self.improvements + 1)

    def changed(self, *, model: Model | None = None, policy: Flags | None = None) -> Self:
        """Carry on from the present values, under other rules with the same states, or with another policy."""
        model, policy = model or self.model, self.policy if policy is None else policy
        values = np.where(model.acts & self.model.acts, self.values, 0)
        policy = np.where(policy.any(axis=1, keepdims=True), policy, True)
        return replace(self, model=model, policy=policy, old_values=values, updated=0, evaluations=0, change=np.inf)

    def after(self, sweeps: int, cancelled: Callable[[], bool] = never) -> Self:
        """The plan once it has made this many sweeps in all."""
        plan = self
        while plan.sweeps < sweeps:
            stop_if(cancelled)
            plan = plan.sweep()
            if not plan.change and not plan.improves_next:
                return replace(plan, sweeps=sweeps)
        return plan

    def backup(self, state: int) -> Backup:
        """What the sweep under way makes of a state in which the agent can act."""
        model, terms = self.model, []
        for action in range(model.actions):
            merged: dict[tuple[float, int, float | None], float] = {}
            for chance, successor, kind in zip(*(part.tolist() for part in model.outcomes(state, action)), strict=True):
                key = (
                    float(model.rewards[kind]),
                    successor,
                    None if model.ends[kind] else float(self.old_values[successor]),
                )
                merged[key] = merged.get(key, 0) + chance
            terms.append(sorted((Term(chance, *key) for key, chance in merged.items()), key=lambda term: -term.chance))
        counted = np.flatnonzero(self.actions[state]).tolist()
        return Backup(terms, self.q[state].tolist(), counted, float(self._new_values[state]))
