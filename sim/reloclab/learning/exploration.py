"""How a learner chooses its actions in training: ε-greedily, or by softmax."""

import math
from typing import NamedTuple, Protocol

from reloclab.compiling import int64, part
from reloclab.learning.learner import Learner, epsilon_greedy
from reloclab.learning.values import Values
from reloclab.settings import LARGEST_NUMBER, setting
from reloclab.streams import uniform


class Explorer(Protocol):
    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int: ...

    def expected_value(self, values: Values, percept: int, epsilon: float) -> float:
        """Σ π(a | s) Q(s, a), where π is how `act` chooses."""


class Exploring(Learner):
    """A learner that can explore either way."""

    temperature: float = setting(
        0.0,
        "Softmax temperature",
        "Above 0, it replaces ε: each action is chosen in proportion to exp(Q/τ).",
        "τ",
        ge=0,
        le=LARGEST_NUMBER,
    )

    @property
    def unused_settings(self) -> frozenset[str]:
        return frozenset({"epsilon"} if self.temperature else ())

    def explorer(self) -> Explorer:
        return Softmax(self.temperature) if self.temperature else EpsilonGreedy()


@part
class EpsilonGreedy(NamedTuple):
    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return epsilon_greedy(values, percept, epsilon, bits)

    def expected_value(self, values: Values, percept: int, epsilon: float) -> float:
        total = 0.0
        for action in range(len(values.actions)):
            total += values.value(percept, action)
        return (1 - epsilon) * values.best(percept) + epsilon * total / len(values.actions)


@part
class Softmax(NamedTuple):
    temperature: float

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        best = values.best(percept)
        rest = uniform(bits) * self.sums(values, percept)[0]
        for action in range(len(values.actions) - 1):
            rest -= math.exp((values.value(percept, action) - best) / self.temperature)
            if rest < 0:
                return int64(action)
        return len(values.actions) - 1

    def expected_value(self, values: Values, percept: int, epsilon: float) -> float:
        weights, weighted = self.sums(values, percept)
        return weighted / weights

    def sums(self, values: Values, percept: int) -> tuple[float, float]:
        """Of the actions' weights, and of their weighted values. The best weighs 1, so nothing overflows."""
        best, weights, weighted = values.best(percept), 0.0, 0.0
        for action in range(len(values.actions)):
            value = values.value(percept, action)
            weight = math.exp((value - best) / self.temperature)
            weights, weighted = weights + weight, weighted + weight * value
        return weights, weighted
