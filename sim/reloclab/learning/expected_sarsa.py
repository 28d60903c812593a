"""Expected SARSA (van Seijen and others 2009)."""

from typing import NamedTuple

from reloclab.compiling import Array, part
from reloclab.domains.domain import Domain
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition, td_update
from reloclab.learning.values import Values
from reloclab.learning.working import Update, new_working, written_out


class ExpectedSarsa(Exploring):
    """Like SARSA, but it averages over the next actions, each by its chance, so its updates are less noisy."""

    kind = "expected_sarsa"
    title = "Expected SARSA"

    def build_rule(self, domain: Domain) -> Rule:
        return ExpectedSarsaRule(domain.discount, self.explorer(), new_working())


@part
class ExpectedSarsaRule(NamedTuple):
    gamma: float
    explorer: Explorer
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        future = self.explorer.expected_value(values, move.next_percept, epsilon)
        td_update(values, move, alpha, self.gamma, future, self.working)
        return 0

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def explain(self, update: Update) -> str:
        return written_out(update, self.working[0], "Σ π Q′")
