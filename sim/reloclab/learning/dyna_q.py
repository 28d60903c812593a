"""Dyna-Q (Sutton 1990)."""

from typing import NamedTuple

from reloclab.compiling import part
from reloclab.domains.domain import Domain
from reloclab.learning.experience import Model, new_model
from reloclab.learning.learner import Learner, Rule, Transition, epsilon_greedy, planning_setting, q_update
from reloclab.learning.values import Values
from reloclab.streams import draw, halves


class DynaQ(Learner):
    """Q-learning that also replays remembered steps, chosen at random, after each real one."""

    kind = "dyna_q"
    title = "Dyna-Q"

    planning: int = planning_setting()

    def build_rule(self, domain: Domain) -> Rule:
        return DynaRule(new_model(domain), self.planning)


@part
class DynaRule(NamedTuple):
    model: Model
    planning: int

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        q_update(values, move, alpha, self.model.gamma)
        self.model.note(move)
        for count in range(self.planning):
            pair_bits, outcome_bits = halves(draw(key, count))
            q_update(values, self.model.imagine(pair_bits, outcome_bits), alpha, self.model.gamma)
        return self.planning

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return epsilon_greedy(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass
