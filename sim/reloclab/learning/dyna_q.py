"""Dyna-Q (Sutton 1990)."""

from typing import NamedTuple

from reloclab.compiling import Array, part
from reloclab.domains.domain import Domain
from reloclab.learning.experience import Model, new_model
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition, planning_setting, q_update, td_update
from reloclab.learning.values import Values
from reloclab.learning.working import Update, after_planning, counted, new_working, written_out
from reloclab.streams import draw, halves


class DynaQ(Exploring):
    """Q-learning that also replays remembered steps, chosen at random, after each real one."""

    kind = "dyna_q"
    title = "Dyna-Q"

    planning: int = planning_setting()

    def build_rule(self, domain: Domain) -> Rule:
        return DynaRule(new_model(domain), self.planning, self.explorer(), new_working())


@part
class DynaRule(NamedTuple):
    model: Model
    planning: int
    explorer: Explorer
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        td_update(values, move, alpha, self.model.gamma, values.best(move.next_percept), self.working)
        self.model.note(move)
        for count in range(self.planning):
            pair_bits, outcome_bits = halves(draw(key, count))
            q_update(values, self.model.imagine(pair_bits, outcome_bits), alpha, self.model.gamma)
        self.working[0]["count"] = self.planning
        return self.planning

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def explain(self, update: Update) -> str:
        working = self.working[0]
        replayed = f"it replayed {counted(working['count'], 'remembered step')}"
        return written_out(update, working, "max Q′") + after_planning(update, working, replayed)
