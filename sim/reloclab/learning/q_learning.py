"""One-step Q-learning (Watkins 1989)."""

from typing import NamedTuple

from reloclab.compiling import part
from reloclab.domains.domain import Domain
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition, q_update
from reloclab.learning.values import Values
from reloclab.learning.working import Update, written_out


class QLearning(Exploring):
    """The paper's learner: one update of one value for each step."""

    kind = "q_learning"
    title = "Q-learning"

    def build_rule(self, domain: Domain) -> Rule:
        return QLearningRule(domain.discount, self.explorer())


@part
class QLearningRule(NamedTuple):
    gamma: float
    explorer: Explorer

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        q_update(values, move, alpha, self.gamma)
        return 0

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def explain(self, update: Update) -> str:
        return written_out(update, None, "max Q′")
