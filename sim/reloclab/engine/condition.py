"""Everything that decides a run's numbers, apart from the run's own number."""

import math
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.domain import Domain, Measure
from reloclab.engine.method import Method
from reloclab.errors import InputError
from reloclab.files import naming
from reloclab.learning import override_learner
from reloclab.learning.learner import TABLE, Learner
from reloclab.learning.q_learning import QLearning
from reloclab.settings import Settings, setting


class Testing(Settings):
    """How the greedy policy is tested. The defaults are the paper's."""

    __test__ = False  # Not a test class, whatever pytest makes of the name.

    every: int = setting(500, "Test every", "The charged steps between tests.", ge=1, le=10**12)
    episodes: int = setting(30, "Test episodes", "The greedy episodes in each test.", ge=1, le=10**6)
    max_steps: int = setting(
        2000, "Longest test episode", "A test episode stops after this many steps.", ge=1, le=10**9
    )
    measure: Measure | None = setting(None, "Measure", "What a test episode scores. Unset, it suits the domain.")


@dataclass(frozen=True)
class Condition:
    """A method in a domain, with a budget. The method's own cost and learner settings win over those given here."""

    domain: Domain
    method: Method
    steps: int
    learner: Learner | None = None
    cost: float = 0.0
    test: Testing = field(default_factory=Testing)
    seed: int = 0

    def __post_init__(self) -> None:
        self.domain.check_ready()
        if not isinstance(self.steps, Integral):
            raise InputError(f"steps: must be a whole number, not {self.steps!r}")
        if not 0 <= self.effective_cost < self.steps:
            raise InputError(f"cost: must be from 0 to below steps ({self.steps:,}), not {self.effective_cost:g}")
        if self.measure not in self.domain.measures:
            choices = " or ".join(f'"{measure}"' for measure in self.domain.measures)
            raise InputError(f'test.measure: must be {choices} in a {self.domain.kind} domain, not "{self.measure}"')
        with naming("learner"):
            learner = self.effective_learner
            learner.check(self.domain)
        if self.method.relocates and self.method.where.needs_table and learner.values_layout != TABLE:
            raise InputError(f'where: "{self.method.where.kind}" needs a learner with a table, not "{learner.kind}"')

    @property
    def effective_cost(self) -> float:
        return float(self.cost if self.method.cost is None else self.method.cost)

    @property
    def effective_learner(self) -> Learner:
        return override_learner(self.learner or QLearning(alpha=self.domain.default_alpha), self.method.learner)

    def shares_values_with(self, other: "Condition") -> bool:
        """Whether what has been learnt under this condition still means the same under the other."""
        same_layout = self.effective_learner.values_layout == other.effective_learner.values_layout
        return same_layout and self.domain.shares_states_with(other.domain)

    @property
    def measure(self) -> Measure:
        return self.test.measure or self.domain.measures[0]

    @property
    def checkpoint_count(self) -> int:
        return math.ceil(self.steps / self.test.every)

    @property
    def checkpoints(self) -> NDArray[np.int64]:
        """Each multiple of the test interval, and the end of the budget."""
        return np.minimum(np.arange(1, self.checkpoint_count + 1) * self.test.every, self.steps)
