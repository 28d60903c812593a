"""Everything that decides a run's numbers, apart from the run's own number."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.domain import MAX_ACTIONS, Domain, Measure
from reloclab.engine.method import Method
from reloclab.errors import InputError
from reloclab.files import naming
from reloclab.learning import override_learner
from reloclab.learning.learner import TABLE, Learner
from reloclab.learning.q_learning import QLearning
from reloclab.settings import Settings, setting

MOST_STEPS = 10**15
"""The charged clock is a float, which counts exactly this far."""


class Testing(Settings):
    """How the greedy policy is tested. The defaults are the paper's."""

    __test__ = False  # Not a test class, whatever pytest makes of the name.

    every: int = setting(
        500,
        "Test every",
        "The charged steps between tests, or the episodes if the budget is in episodes.",
        ge=1,
        le=10**12,
    )
    episodes: int = setting(30, "Test episodes", "The greedy episodes in each test.", ge=1, le=10**6)
    max_steps: int = setting(
        2000, "Longest test episode", "A test episode stops after this many steps.", ge=1, le=10**9
    )
    measure: Measure | None = setting(None, "Measure", "What a test episode scores. Unset, it suits the domain.")


class Change(NamedTuple):
    """From charged step `at` on, the world is `domain`. A test at that very step still has the earlier one."""

    at: int
    domain: Domain


@dataclass(frozen=True)
class Condition:
    """A method in a domain, with a budget. The method's own cost and learner settings win over those given here.

    The budget is either charged `steps` or `episodes`, and `test.every` counts the same.
    """

    domain: Domain
    method: Method
    steps: int | None = None
    learner: Learner | None = None
    cost: float = 0.0
    test: Testing = field(default_factory=Testing)
    seed: int = 0
    episodes: int | None = None
    episode_limit: int | None = None
    """A training episode is cut after this many actions, however it has relocated on the way."""
    changes: tuple[Change, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "changes", tuple(map(Change._make, self.changes)))
        self.domain.check_ready()
        self._check_budget()
        self._check_changes()
        if (actions := len(self.domain.action_names)) > MAX_ACTIONS:
            raise InputError(f"the world has {actions} actions, and the limit is {MAX_ACTIONS}")
        if self.measure not in self.domain.measures:
            choices = " or ".join(f'"{measure}"' for measure in self.domain.measures)
            raise InputError(f'test.measure: must be {choices} in a {self.domain.kind} domain, not "{self.measure}"')
        with naming("learner"):
            learner = self.effective_learner
            learner.check(self.domain)
            if self.method.relocates and learner.why_no_relocation:
                raise InputError(learner.why_no_relocation)
        if self.episodes and not self.effective_episode_limit and not all(world.can_end for world in self.versions):
            raise InputError("episodes: an episode in this world never ends, so set episode_limit too")
        if self.method.relocates and self.method.where.needs_table and learner.values_layout != TABLE:
            raise InputError(f'where: "{self.method.where.kind}" needs a learner with a table, not "{learner.kind}"')

    def _check_budget(self) -> None:
        if (self.steps is None) == (self.episodes is None):
            raise InputError("give a budget as either steps or episodes")
        for name in ("steps", "episodes", "episode_limit"):
            if (count := getattr(self, name)) is not None:
                _check_count(name, count)
        if self.steps is not None and not 0 <= self.effective_cost < self.steps:
            raise InputError(f"cost: must be from 0 to below steps ({self.steps:,}), not {self.effective_cost:g}")
        if not 0 <= self.effective_cost < math.inf:
            raise InputError(f"cost: must be 0 or more, not {self.effective_cost:g}")
        if self.episodes is not None and self.method.relocates:
            raise InputError(
                f'episodes: "{self.method.name}" relocates, which changes what an episode is. Give the budget in steps'
            )

    def _check_changes(self) -> None:
        earlier = 0
        for place, (at, domain) in enumerate(self.changes, 1):
            with naming(f"change {place}"):
                _check_count("at", at)
                if at <= earlier:
                    raise InputError(f"at: must be later than the change before it ({earlier:,}), not {at:,}")
                domain.check_ready()
            earlier = at
        with naming("change"):
            _ = self.versions

    @cached_property
    def versions(self) -> tuple[Domain, ...]:
        """The world at the start and after each change, with one numbering of states."""
        later = [change.domain for change in self.changes]
        return self.domain.numbered_with(later) if later else (self.domain,)

    @property
    def budget(self) -> int:
        return int(self.episodes or self.steps or 0)

    @property
    def effective_cost(self) -> float:
        return float(self.cost if self.method.cost is None else self.method.cost)

    @cached_property
    def effective_learner(self) -> Learner:
        """Where neither the method nor the learner sets α or ε, it is what the domain suggests."""
        learner = self.learner or QLearning()
        if unset := {"alpha", "epsilon"} - learner.model_fields_set:
            suggestion = self.domain.suggestion()
            learner = learner.changed(**{name: getattr(suggestion, name) for name in unset})
        return override_learner(learner, self.method.learner)

    @property
    def effective_episode_limit(self) -> int | None:
        """A learner that scores whole episodes needs them to end, so without a limit it has that of the tests."""
        return self.episode_limit or (self.test.max_steps if self.effective_learner.needs_episode_limit else None)

    @property
    def effective_method(self) -> Method:
        """The method with its reading filled in, which may depend on the domain."""
        method = self.method
        return method.model_copy(update={"reading": method.reading or method.when.reading_in(self.domain)})

    def shares_values_with(self, other: "Condition") -> bool:
        """Whether what has been learnt under this condition still means the same under the other."""
        same_layout = self.effective_learner.values_layout == other.effective_learner.values_layout
        same_clock = (self.episodes is None) == (other.episodes is None)
        return same_layout and same_clock and self.versions[0].shares_states_with(other.versions[0])

    @property
    def measure(self) -> Measure:
        return self.test.measure or self.domain.measures[0]

    @property
    def checkpoint_count(self) -> int:
        return math.ceil(self.budget / self.test.every)

    @property
    def checkpoints(self) -> NDArray[np.int64]:
        """Each multiple of the test interval, and the end of the budget."""
        return np.minimum(np.arange(1, self.checkpoint_count + 1) * self.test.every, self.budget)


def _check_count(name: str, count: object) -> None:
    if not isinstance(count, Integral) or not 1 <= int(count) <= MOST_STEPS:
        raise InputError(f"{name}: must be a whole number from 1 to {MOST_STEPS:,}, not {count!r:.60}")
