"""Dyna-Q+ (Sutton and Barto 2018, section 8.3)."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part, records
from reloclab.domains.domain import Domain
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition, planning_setting, q_update, td_update
from reloclab.learning.values import Values, are_percepts
from reloclab.learning.working import Update, after_planning, counted, new_working, written_out
from reloclab.settings import LARGEST_NUMBER, setting
from reloclab.streams import below, draw, halves


class DynaQPlus(Exploring):
    """Dyna-Q for a world that may change: in planning, an action pays more the longer it has gone untried."""

    kind = "dyna_q_plus"
    title = "Dyna-Q+"

    planning: int = planning_setting()
    kappa: float = setting(
        0.001, "Curiosity", "In planning, an action not tried for t steps pays κ√t more.", "κ", ge=0, le=LARGEST_NUMBER
    )

    def build_rule(self, domain: Domain) -> Rule:
        states, actions = domain.state_count, len(domain.action_names)
        return DynaPlusRule(
            gamma=domain.discount,
            planning=self.planning,
            kappa=self.kappa,
            explorer=self.explorer(),
            outcomes=records(states * actions, reward=float, step=int, next=np.uint32, terminal=bool).reshape(
                states, -1
            ),
            visited=np.zeros(states, np.uint32),
            is_visited=np.zeros(states, bool),
            counts=records(1, steps=int, visited=int),
            working=new_working(),
        )


@part
class DynaPlusRule(NamedTuple):
    gamma: float
    planning: int
    kappa: float
    explorer: Explorer
    outcomes: Array
    """What each pair did last time, and at which step. An untried one is taken to stay put and pay nothing."""
    visited: Array
    is_visited: Array
    counts: Array
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        td_update(values, move, alpha, self.gamma, values.best(move.next_percept), self.working)
        self.note(move)
        counts = self.counts[0]
        for count in range(self.planning):
            state_bits, action_bits = halves(draw(key, count))
            state = int64(self.visited[below(state_bits, counts["visited"])])
            action = int64(below(action_bits, len(values.actions)))
            last = self.outcomes[state, action]
            reward = last["reward"] + self.kappa * math.sqrt(counts["steps"] - last["step"])
            reached = int64(last["next"]) if last["step"] else state
            q_update(values, Transition(state, action, reward, reached, last["terminal"]), alpha, self.gamma)
        self.working[0]["count"] = self.planning
        return self.planning

    def note(self, move: Transition) -> None:
        counts, last = self.counts[0], self.outcomes[move.percept, move.action]
        counts["steps"] += 1
        last["reward"], last["next"], last["terminal"] = move.reward, move.next_percept, move.terminal
        last["step"] = counts["steps"]
        if not self.is_visited[move.percept]:
            self.is_visited[move.percept], self.visited[counts["visited"]] = True, move.percept
            counts["visited"] += 1

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        pass

    def is_sound(self, values: Values) -> bool:
        counts, visited = self.counts[0], np.flatnonzero(self.is_visited)
        return bool(
            counts["visited"] == len(visited)
            and np.array_equal(np.sort(self.visited[: len(visited)]), visited)
            and are_percepts(values, self.outcomes["next"])
            and 0 <= self.outcomes["step"].min() <= self.outcomes["step"].max() <= counts["steps"] < 2**62
        )

    def explain(self, update: Update) -> str:
        working = self.working[0]
        replayed = f"it replayed {counted(working['count'], 'remembered step')} with the bonus κ√t"
        return written_out(update, working, "max Q′") + after_planning(update, working, replayed)
