"""An experiment: methods to compare in one domain, over many runs."""

from collections import Counter
from contextlib import nullcontext
from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition, Testing
from reloclab.engine.method import Method, cost_setting
from reloclab.errors import InputError
from reloclab.experiments.sweeps import Arm, Sweep, expand, tidy_sweep
from reloclab.files import naming
from reloclab.learning import override_learner
from reloclab.learning.learner import Learner
from reloclab.learning.q_learning import QLearning
from reloclab.settings import LARGEST_NUMBER, Settings, setting


class Experiment(Settings):
    """The domain may be an unfinished map; `arms` checks that everything can run."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    domain: Domain
    methods: tuple[Method, ...] = Field((Method(name="Baseline"),), min_length=1)
    """The first is the one that the others are compared with."""
    steps: int = setting(..., "Budget", "The charged steps in each run.", ge=1, le=10**12)
    runs: int = setting(30, "Runs", "How many times each method learns from scratch.", ge=1, le=10**6)
    seed: int = setting(0, "Seed", "The same seed gives the same numbers.", ge=0, lt=2**63)
    cost: float = cost_setting(0.0)
    learner: Learner = QLearning()
    test: Testing = Testing()
    threshold: float | None = setting(
        None,
        "Arrival threshold",
        "Also report the step at which each run's smoothed performance first reaches this.",
        ge=-LARGEST_NUMBER,
        le=LARGEST_NUMBER,
    )
    sweep: Sweep = Field(default_factory=dict)
    """Lists of values by the name of a setting. Each method runs with every combination of those that it has."""

    @classmethod
    def arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        learner = table.get("learner", {})
        if isinstance(learner, dict) and isinstance(table.get("domain"), Domain):
            with naming("learner"):
                table["learner"] = override_learner(QLearning(alpha=table["domain"].default_alpha), learner)
        with naming("sweep"):
            table["sweep"] = tidy_sweep(table.get("sweep", {}))
        return table

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if repeated := [name for name, count in Counter(method.name for method in self.methods).items() if count > 1]:
            raise InputError(f'two methods are named "{repeated[0]}", and names must differ')
        return self

    def condition(self, method: Method) -> Condition:
        with naming(f'method "{method.name}"') if method.learner or method.cost is not None else nullcontext():
            return Condition(self.domain, method, self.steps, self.learner, self.cost, self.test, self.seed)

    def conditions(self) -> list[Condition]:
        """One for each method, without the sweep."""
        return [self.condition(method) for method in self.methods]

    def arms(self) -> list[Arm]:
        """One for each method and combination of swept values."""
        conditions = self.conditions()
        with naming("sweep"):
            return expand(conditions, self.sweep)
