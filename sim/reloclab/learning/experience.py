"""What the agent has seen each action do, for learners and targets that plan."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part, records, uint32
from reloclab.domains.domain import Domain
from reloclab.learning.learner import Transition
from reloclab.learning.values import Values
from reloclab.streams import below

EDGES_PER_PAIR = 6
"""On average; no grid needs more. When all are used, further new outcomes are not noted."""
MOST_TRIES = 2**32 - 1
"""A pair's counts stop here, where they would wrap round."""


@part
class Model(NamedTuple):
    """A pair is state · actions + action. An edge is one outcome of a pair, and edge 0 ends a list of them."""

    pairs: Array
    edges: Array
    arrivals: Array
    """For each state, the first edge that leads to it."""
    tried: Array
    """The pairs, in the order in which they were first tried."""
    counts: Array
    action_count: int
    gamma: float

    def note(self, move: Transition) -> int:
        """Count a real step, and return its pair."""
        index, counts = move.percept * self.action_count + move.action, self.counts[0]
        pair = self.pairs[index]
        if pair["tries"] == MOST_TRIES:
            return index
        found = pair["first_edge"]
        outcome = move.next_percept, move.terminal
        while found and (self.edges[found]["next"], self.edges[found]["terminal"]) != outcome:
            found = self.edges[found]["sibling"]
        if not found:
            if counts["edges"] + 1 == len(self.edges):
                return index
            counts["edges"] += 1
            found = counts["edges"]
            edge = self.edges[found]
            edge["pair"], edge["next"], edge["terminal"] = index, move.next_percept, move.terminal
            edge["sibling"], pair["first_edge"] = pair["first_edge"], found
            if not move.terminal:
                edge["other_arrival"], self.arrivals[move.next_percept] = self.arrivals[move.next_percept], found
        if not pair["tries"]:
            self.tried[counts["tried"]] = index
            counts["tried"] += 1
        pair["tries"] += 1
        self.edges[found]["count"] += 1
        self.edges[found]["rewards"] += move.reward
        return index

    def split(self, pair: int) -> tuple[int, int]:
        """The pair's state and action."""
        return divmod(int64(pair), self.action_count)

    def expected_target(self, values: Values, pair: int) -> float:
        """r + γ max Q(s′, ·), averaged over what the pair has been seen to do. It must have been tried."""
        total, index = 0.0, self.pairs[uint32(pair)]["first_edge"]
        while index:
            edge = self.edges[index]
            total, index = total + self.sum_of_targets(values, edge), edge["sibling"]
        return float(total / max(self.pairs[uint32(pair)]["tries"], 1))

    def scatter(self, values: Values, pair: int, mean: float) -> float:
        """How far the targets of the pair's outcomes lie from their mean, on average. It must have been tried."""
        total, index = 0.0, self.pairs[uint32(pair)]["first_edge"]
        while index:
            edge = self.edges[index]
            total, index = total + abs(self.sum_of_targets(values, edge) - edge["count"] * mean), edge["sibling"]
        return float(total / self.pairs[uint32(pair)]["tries"])

    def sum_of_targets(self, values: Values, edge: np.void) -> float:
        future = 0.0 if edge["terminal"] else self.gamma * values.best(edge["next"])
        return float(edge["rewards"] + edge["count"] * future)

    def mean_tries(self, state: int) -> float:
        total = 0.0
        for action in range(self.action_count):
            total += self.pairs[uint32(state * self.action_count + action)]["tries"]
        return total / self.action_count

    def has_several_outcomes(self, pair: int) -> bool:
        return bool(self.edges[self.pairs[uint32(pair)]["first_edge"]]["sibling"] != 0)

    def expected_error(self, values: Values, pair: int) -> float:
        state, action = self.split(pair)
        return self.expected_target(values, pair) - values.value(state, action)

    def likeliest_successor(self, pair: int) -> int:
        """−1 if the pair is untried, or most often ends the episode."""
        likeliest = index = self.pairs[pair]["first_edge"]
        while index:
            likeliest = index if self.edges[index]["count"] > self.edges[likeliest]["count"] else likeliest
            index = self.edges[index]["sibling"]
        return -1 if not likeliest or self.edges[likeliest]["terminal"] else int64(self.edges[likeliest]["next"])

    def imagine(self, pair_bits: int, outcome_bits: int) -> Transition:
        """A tried pair at random, with one of its outcomes, as often as it has been seen."""
        index = self.tried[below(pair_bits, self.counts[0]["tried"])]
        edge = self.edges[self.pairs[index]["first_edge"]]
        rest = below(outcome_bits, self.pairs[index]["tries"])
        while rest >= edge["count"] and edge["sibling"]:
            rest, edge = uint32(rest - edge["count"]), self.edges[edge["sibling"]]
        state, action = self.split(index)
        return Transition(state, action, edge["rewards"] / edge["count"], int64(edge["next"]), edge["terminal"])

    def is_sound(self, values: Values) -> bool:
        """Edges link only to earlier ones, so no list of them goes round."""
        used, tried = int(self.counts[0]["edges"]) + 1, np.flatnonzero(self.pairs["tries"])
        edges, first_edges, links = self.edges[1:used], self.pairs["first_edge"], ("sibling", "other_arrival")
        return bool(
            used <= len(self.edges)
            and max(first_edges.max(), self.arrivals.max()) < used
            and all((edges[link] < np.arange(1, used)).all() for link in links)
            and (edges["pair"] < len(self.pairs)).all()
            and self.edges["next"].max() < len(self.arrivals)
            and edges["count"].all()
            # Unused edges are filled in without being cleared first.
            and not any(self.edges[link][used:].any() or self.edges[link][0] for link in links)
            and np.array_equal(np.flatnonzero(first_edges), tried)
            and self.counts[0]["tried"] == len(tried)
            and np.array_equal(np.sort(self.tried[: len(tried)]), tried)
        )


def new_model(domain: Domain) -> Model:
    states, actions, index = domain.state_count, len(domain.action_names), np.uint32
    edges = EDGES_PER_PAIR * states * actions + 1
    return Model(
        pairs=records(states * actions, first_edge=index, tries=index),
        edges=records(
            edges, rewards=float, count=index, next=index, sibling=index, pair=index, other_arrival=index, terminal=bool
        ),
        arrivals=np.zeros(states, index),
        tried=np.zeros(states * actions, index),
        counts=records(1, edges=index, tried=index),
        action_count=actions,
        gamma=domain.discount,
    )
