"""A greedy policy, which draws itself in a notebook."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.domains.pictures import Axes, as_png
from reloclab.engine.run import Run


@dataclass(frozen=True, eq=False)
class Policy:
    world: Domain
    q: Array = field(repr=False)
    """Indexed [state, action]."""
    episode: Array | None = field(default=None, repr=False)
    """The snapshots of one of its episodes, where the world has continuous variables."""

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.domain, run.q.copy(), run.play().snapshots if run.domain.variables else None)

    @classmethod
    def optimal(cls, world: Domain) -> Self:
        return cls(world, world.solve().q())

    def draw(self, axes: Axes) -> bool:
        """Arrows on a map, the course of an episode where there are variables, or else the values by state."""
        if self.episode is not None:
            for values, (name, low, high) in zip(
                self.world.variable_values(self.episode).T, self.world.variables, strict=True
            ):
                axes.plot((values - low) / (high - low), label=name, linewidth=1)
            axes.set(xlabel="Step of a greedy episode", ylabel="Place within the variable's range")
            axes.legend()
        elif not self.world.draw(axes, self.q):
            values, actions = self.q.max(axis=1), self.q.argmax(axis=1)
            for action in np.unique(actions):
                states = np.flatnonzero(actions == action)
                axes.plot(states, values[states], ".", label=self.world.action_names[action])
            axes.set(xlabel="State", ylabel="Value")
            axes.legend(title="Greedy action")
        return True

    def _repr_png_(self) -> bytes | None:
        return as_png(self.draw)
