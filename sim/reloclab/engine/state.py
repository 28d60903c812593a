"""What can be read from a run, whether it trains alone or in a group."""

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.engine.parts import Parts
from reloclab.engine.progress import charges
from reloclab.errors import InputError


class RunState:
    def __init__(self, condition: Condition, number: int, parts: Parts) -> None:
        if number < 0:
            raise InputError(f"runs are numbered from 0, so there is no run {number}")
        self.condition = condition
        self.number = number
        self.parts = parts

    @property
    def progress(self) -> np.void:
        progress: np.void = self.parts.progress[0]
        return progress

    @property
    def domain(self) -> Domain:
        """The world as the timed changes so far have left it."""
        return self.condition.versions[int(self.progress["changes"])]

    @property
    def clock(self) -> float:
        """Charged steps so far."""
        return self.actions + charges(self.progress, self.parts.plan.cost)

    @property
    def spent(self) -> float:
        """Of the budget: charged steps, or episodes that have ended."""
        return self.clock if self.condition.episodes is None else self.episodes - 1

    @property
    def finished(self) -> bool:
        return bool(self.progress["tested_at"] >= self.condition.budget and not self.progress["waiting"])

    @property
    def diverged(self) -> bool:
        """Whether values have been seen to grow beyond any possible return."""
        return bool(self.progress["diverged"])

    @property
    def actions(self) -> int:
        return int(self.progress["actions"])

    @property
    def relocations(self) -> int:
        return int(self.progress["relocations"])

    @property
    def episodes(self) -> int:
        """How many have started."""
        return int(self.progress["episodes"])

    @property
    def rho(self) -> float:
        return float(self.progress["rho"])

    @property
    def snapshot(self) -> Array:
        """A copy of the domain's present state."""
        return self.parts.snapshot.copy()

    @property
    def q(self) -> Array:
        """The live Q-table, read-only, indexed [state, action]. With tile coding its rows are tiles."""
        table = self.parts.values.q.view()
        table.flags.writeable = False
        return table

    @property
    def curve(self) -> Array:
        """A record for each test so far."""
        return self.parts.curve[: self.progress["tests"] - self.progress["waiting"]]

    @property
    def episode_log(self) -> Array:
        """Under a budget of episodes, the `steps` and `return` of each that has ended."""
        return self.parts.episode_log[: self.episodes - 1]
