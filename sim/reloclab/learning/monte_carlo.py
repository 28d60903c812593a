"""On-policy first-visit Monte Carlo control (Sutton and Barto 2018, section 5.4)."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part, records
from reloclab.domains.domain import Domain
from reloclab.learning.exploration import Explorer, Exploring
from reloclab.learning.learner import Rule, Transition
from reloclab.learning.schedules import PairRates, new_pair_rates
from reloclab.learning.values import Values
from reloclab.learning.working import Update, counted, keep_working, moved_towards, new_working, term


class MonteCarlo(Exploring):
    """Waits for the episode's end, and then moves each action's value towards the return that followed it."""

    kind = "monte_carlo"
    title = "Monte Carlo"
    why_no_relocation = "Monte Carlo control cannot relocate: it learns from whole episodes, and a jump breaks one"

    def build_rule(self, domain: Domain) -> Rule:
        pairs = domain.state_count * len(domain.action_names)
        return MonteCarloRule(
            gamma=domain.discount,
            explorer=self.explorer(),
            rates=new_pair_rates(self.alpha, pairs),
            stretches=records(pairs, pair=int, rewards=float, discount=float),
            visited=np.zeros(pairs, bool),
            episode=records(1, length=int, alpha=float, beyond=float),
            working=new_working(),
        )


@part
class MonteCarloRule(NamedTuple):
    gamma: float
    explorer: Explorer
    rates: PairRates
    """These count first visits, so that N = 1 gives the mean of the returns."""
    stretches: Array
    """The episode, from each first visit to the next. However long it lasts, it has no more of them than pairs."""
    visited: Array
    episode: Array
    working: Array

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        episode, pair = self.episode[0], move.percept * len(values.actions) + move.action
        if not self.visited[pair]:
            self.visited[pair] = True
            stretch = self.stretches[episode["length"]]
            stretch["pair"], stretch["rewards"], stretch["discount"] = pair, 0.0, 1.0
            episode["length"] += 1
        stretch = self.stretches[episode["length"] - 1]
        stretch["rewards"] += stretch["discount"] * move.reward
        stretch["discount"] *= self.gamma
        # If the episode is cut here, the rest of its return has to be estimated.
        episode["beyond"] = 0.0 if move.terminal else self.explorer.expected_value(values, move.next_percept, epsilon)
        episode["alpha"], self.working[0]["known"], self.working[0]["count"] = alpha, True, episode["length"]
        return 0

    def finish(self, values: Values) -> int:
        episode = self.episode[0]
        total = episode["beyond"]
        for index in range(episode["length"] - 1, -1, -1):
            stretch = self.stretches[index]
            total = stretch["rewards"] + stretch["discount"] * total
            percept, action = divmod(int64(stretch["pair"]), len(values.actions))
            value = values.value(percept, action)
            alpha = self.rates.at_visit(stretch["pair"]) if len(self.rates.visits) else episode["alpha"]
            values.add(percept, action, alpha * (total - value))
            if not index:
                keep_working(self.working, value, total, values.value(percept, action))
                episode["alpha"] = alpha
        return int64(episode["length"] - 1)

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        return self.explorer.act(values, percept, epsilon, bits)

    def interrupt(self) -> None:
        for index in range(self.episode[0]["length"]):
            self.visited[self.stretches[index]["pair"]] = False
        self.episode[0]["length"] = 0

    def is_sound(self, values: Values) -> bool:
        length, visited = self.episode[0]["length"], np.flatnonzero(self.visited)
        return length == len(visited) and np.array_equal(np.sort(self.stretches["pair"][:length]), visited)

    def explain(self, update: Update) -> str:
        value, total, result, count = self.working[0][["value", "future", "result", "count"]].item()
        if not update.ended:
            return f"None until the episode ends, with {counted(count, 'first visit')} so far."
        worked = moved_towards("G", term(total), self.episode[0]["alpha"], value, result)
        first = f"{worked}, for the episode's first action and its return G"
        return first + (f". The same goes for {counted(count - 1, 'later first visit')}." if count > 1 else "")
