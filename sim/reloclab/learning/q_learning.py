"""One-step Q-learning (Watkins 1989)."""

from typing import NamedTuple

from reloclab.compiling import part
from reloclab.domains.domain import Domain
from reloclab.learning.learner import Learner, Rule, Transition, epsilon_greedy, q_update
from reloclab.learning.values import Values


class QLearning(Learner):
    """The paper's learner: one update of one value for each step."""

    kind = "q_learning"
    title = "Q-learning"

    def build_rule(self, domain: Domain) -> Rule:
        return QLearningRule(domain.discount)


@part
class QLearningRule(NamedTuple):
    gamma: float

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        q_update(values, move, alpha, self.gamma)
        return 0

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return epsilon_greedy(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass
