"""Q-learning with count-based exploration."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, part
from reloclab.domains.domain import Domain
from reloclab.learning.learner import Learner, Rule, Transition, explore_or, q_update
from reloclab.learning.values import Values, pick_member, rank
from reloclab.learning.working import Update, written_out
from reloclab.settings import LARGEST_NUMBER, setting
from reloclab.streams import remix


class CountBased(Learner):
    """Q-learning that is drawn to actions that it has seldom tried. The values and the tests carry no bonus."""

    kind = "count_based"
    title = "Count-based Q-learning"

    bonus: float = setting(
        1.0, "Bonus", "In training, an action tried n times looks better by β/√(n + 1).", "β", ge=0, le=LARGEST_NUMBER
    )

    def build_rule(self, domain: Domain) -> Rule:
        actions = len(domain.action_names)
        return CountingRule(domain.discount, self.bonus, np.zeros((domain.state_count, actions)))


@part
class CountingRule(NamedTuple):
    gamma: float
    bonus: float
    tries: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        q_update(values, move, alpha, self.gamma)
        self.tries[move.percept, move.action] += 1
        return 0

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        count, best, tied = len(values.actions), -math.inf, 0
        for action in range(count):
            appeal = values.value(percept, action) + self.bonus / math.sqrt(self.tries[percept, action] + 1)
            best, tied = rank(best, tied, action, appeal)
        return explore_or(pick_member(tied, count, remix(bits)), count, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def explain(self, update: Update) -> str:
        return written_out(update, None, "max Q′")
