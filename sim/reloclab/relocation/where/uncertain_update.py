"""The paper's proposal to combine its uncertainty with the priorities of prioritized sweeping."""

import math
from typing import NamedTuple

from reloclab.compiling import Array, int64, part, records
from reloclab.learning.learner import Transition, q_error
from reloclab.learning.values import Values, are_percepts
from reloclab.relocation.step import Context, Step
from reloclab.relocation.uncertainty import Uncertainty, new_uncertainty
from reloclab.relocation.where.candidates import new_candidates
from reloclab.relocation.where.target import Destinations, Target


class UncertainUpdate(Target):
    """The candidate with the largest product of its uncertainty and the update that its greedy action would make."""

    kind = "uncertain_update"
    title = "Uncertainty × update"

    def build(self, context: Context) -> Destinations:
        q = context.values.q
        outcomes = records(q.size, reward=float, next_percept=int, terminal=bool).reshape(q.shape)
        return new_candidates(
            context, UncertainChange(new_uncertainty(context.values), outcomes, context.domain.discount)
        )


@part
class UncertainChange(NamedTuple):
    uncertainty: Uncertainty
    outcomes: Array
    """What each pair did the last time, which is what it is expected to do again."""
    gamma: float

    def note(self, values: Values, step: Step) -> None:
        self.uncertainty.note(values, step)
        move = step.move
        last = self.outcomes[values.row(move.percept, 0), move.action]
        last["reward"], last["next_percept"], last["terminal"] = move.reward, move.next_percept, move.terminal

    def is_sound(self, values: Values) -> bool:
        return are_percepts(values, self.outcomes["next_percept"])

    def score(self, values: Values, percept: int) -> float:
        width = self.uncertainty.score(values, percept)
        if width == math.inf:
            return width
        action = int64(values.greedy(percept, 0))
        last = self.outcomes[values.row(percept, 0), action]
        move = Transition(percept, action, last["reward"], last["next_percept"], last["terminal"])
        return width * abs(q_error(values, move, self.gamma))
