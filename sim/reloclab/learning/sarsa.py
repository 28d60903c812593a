"""SARSA (Rummery and Niranjan 1994)."""

from typing import NamedTuple

from reloclab.compiling import Array, int64, part, records
from reloclab.domains.domain import Domain
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition, td_update
from reloclab.learning.values import Values
from reloclab.learning.working import Update, new_working, written_out
from reloclab.streams import halves


class Sarsa(Exploring):
    """Learns the value of what it really does, exploration included, from the action that it takes next."""

    kind = "sarsa"
    title = "SARSA"

    def build_rule(self, domain: Domain) -> Rule:
        return SarsaRule(domain.discount, self.explorer(), records(1, chosen=bool, action=int), new_working())


@part
class SarsaRule(NamedTuple):
    gamma: float
    explorer: Explorer
    upcoming: Array
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        action = int64(self.explorer.act(values, move.next_percept, epsilon, halves(key)[0]))
        self.upcoming[0]["chosen"], self.upcoming[0]["action"] = True, action
        td_update(values, move, alpha, self.gamma, values.value(move.next_percept, action), self.working)
        return 0

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        if self.upcoming[0]["chosen"]:
            return int64(self.upcoming[0]["action"])
        return int64(self.explorer.act(values, percept, epsilon, bits))

    def interrupt(self) -> None:
        self.upcoming[0]["chosen"] = False

    def is_sound(self, values: Values) -> bool:
        return int(self.upcoming[0]["action"]) in values.actions

    def explain(self, update: Update) -> str:
        return explain_sarsa(update, self.working, self.upcoming[0]["action"])


def explain_sarsa(update: Update, working: Array, next_action: int) -> str:
    chosen = "" if update.terminal else f", where a′ is “{update.action_names[next_action]}”"
    return written_out(update, working[0], "Q(s′,a′)") + chosen
