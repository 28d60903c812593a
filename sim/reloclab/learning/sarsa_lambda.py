"""SARSA(λ) with replacing traces (Singh and Sutton 1996)."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part, records
from reloclab.domains.domain import Domain
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition, td_update
from reloclab.learning.sarsa import explain_sarsa
from reloclab.learning.values import Values, are_percepts
from reloclab.learning.working import Update, counted, new_working
from reloclab.numbers import format_number
from reloclab.settings import setting
from reloclab.streams import halves

FAINTEST_TRACE = 0.01
LONGEST_TRAIL = 1024


class SarsaLambda(Exploring):
    """Learns the value of what it really does, and shares each update with the steps just before."""

    kind = "sarsa_lambda"
    title = "SARSA(λ)"

    trace_decay: float = setting(
        0.9, "Trace decay", "How much of an update reaches one step further back.", "λ", ge=0, le=1
    )

    def build_rule(self, domain: Domain) -> Rule:
        return SarsaLambdaRule(
            gamma=domain.discount,
            trace_decay=self.trace_decay,
            trail=records(LONGEST_TRAIL, percept=int, action=int),
            last_taken=np.zeros((domain.state_count, len(domain.action_names)), np.int64),
            counts=records(1, steps=int, unbroken=int, next_action=int),
            explorer=self.explorer(),
            working=new_working(),
        )


@part
class SarsaLambdaRule(NamedTuple):
    gamma: float
    trace_decay: float
    trail: Array
    """A ring of the latest pairs, by step."""
    last_taken: Array
    counts: Array
    explorer: Explorer
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        counts = self.counts[0]
        counts["steps"] += 1
        counts["unbroken"] += 1
        latest = self.trail[counts["steps"] % LONGEST_TRAIL]
        latest["percept"], latest["action"] = move.percept, move.action
        self.last_taken[move.percept, move.action] = counts["steps"]

        counts["next_action"] = self.explorer.act(values, move.next_percept, epsilon, halves(key)[0])
        future = values.value(move.next_percept, counts["next_action"])
        change = td_update(values, move, alpha, self.gamma, future, self.working)
        trace, updates = 1.0, 0
        for step in range(counts["steps"] - 1, counts["steps"] - min(counts["unbroken"], LONGEST_TRAIL), -1):
            trace *= self.gamma * self.trace_decay
            if trace < FAINTEST_TRACE:
                break
            pair = self.trail[step % LONGEST_TRAIL]
            if self.last_taken[pair["percept"], pair["action"]] == step:
                values.add(pair["percept"], pair["action"], trace * change)
                updates += 1
        self.working[0]["count"] = updates
        return updates

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        if self.counts[0]["unbroken"]:
            return int64(self.counts[0]["next_action"])
        return int64(self.explorer.act(values, percept, epsilon, bits))

    def is_sound(self, values: Values) -> bool:
        counts, actions = self.counts[0], {*self.trail["action"].tolist(), int(self.counts[0]["next_action"])}
        in_order = bool(0 <= counts["unbroken"] <= counts["steps"] < 2**62)
        return in_order and actions <= set(values.actions) and are_percepts(values, self.trail["percept"])

    def interrupt(self) -> None:
        self.counts[0]["unbroken"] = 0

    def explain(self, update: Update) -> str:
        own, count = explain_sarsa(update, self.working, self.counts[0]["next_action"]), self.working[0]["count"]
        fading = format_number(self.gamma * self.trace_decay)
        shared = f". It shared the change with {counted(count, 'earlier step')}, fading by γλ = {fading} for each."
        return own + (shared if count else "")
