"""Cross-entropy search over linear policies, with noise against early convergence (Szita and Lőrincz 2006)."""

import math
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from reloclab.compiling import Array, constant, part, records, uint64
from reloclab.domains.domain import Domain
from reloclab.errors import InputError
from reloclab.learning.learner import Learner, Rule, Transition
from reloclab.learning.linear import FEWEST_BITS, Linear, new_linear
from reloclab.learning.values import Values
from reloclab.learning.variables import check_variables
from reloclab.learning.working import Update
from reloclab.numbers import format_number
from reloclab.settings import setting
from reloclab.streams import draw, normal, remix

ROUNDS_KEPT = 64
MOST_WEIGHTS = 48
"""A policy with more than this takes many rounds to find."""
SMOOTHING = 0.2
"""How far a round moves the variances. A few policies alone would say too little."""


class CrossEntropy(Learner):
    """Learns no values. It tries a round of simple policies, an episode each, and draws the next near the best."""

    kind = "cross_entropy"
    title = "Cross-entropy search"
    update_title = "Search"
    why_no_relocation = "cross-entropy search cannot relocate: it has no values, and compares whole episodes"
    needs_episode_limit = True

    policies: int = setting(16, "Policies", "How many policies each round tries.", ge=2, le=1000)
    elites: int = setting(3, "Elites", "How many of the best shape the next round. Equals all count.", ge=1, le=1000)
    noise: float = setting(0.3, "Noise", "The least spread of the weights, as a share of their size.", ge=0, le=10)
    patience: int = setting(
        4, "Patience", "The search starts afresh after this many rounds below its record.", ge=1, le=10**9
    )
    form: Literal["auto", "sign", "per_action"] = setting(
        "auto",
        "Policy",
        "Sign: one weighted sum picks the first action or the last. Per action: the action with the largest sum of its "
        f"own. Auto: per action if that needs at most {MOST_WEIGHTS} weights.",
    )

    @model_validator(mode="after")
    def _check_elites(self) -> Self:
        if self.elites > self.policies:
            raise InputError(f"elites: must be at most policies ({self.policies}), not {self.elites}")
        return self

    @property
    def values_layout(self) -> object:
        return self.kind

    @property
    def unused_settings(self) -> frozenset[str]:
        return frozenset(Learner.model_fields)

    def check(self, domain: Domain) -> None:
        check_variables(domain, "cross-entropy search", FEWEST_BITS)

    def build_values(self, domain: Domain) -> Values:
        return new_linear(domain)

    def build_rule(self, domain: Domain) -> Rule:
        variables, actions = len(domain.variables), len(domain.action_names)
        by_sign = self.form == "sign" or (self.form == "auto" and actions * (variables + 1) > MOST_WEIGHTS)
        shares = np.linspace(-1, 1, actions)[None] if by_sign else np.eye(actions)
        shape = len(shares), variables + (not by_sign)
        search = records(1, episodes=int, drawn=bool, score=float, discount=float, stale=int, record=float, bar=float)
        search["record"] = search["bar"] = -math.inf
        return SearchRule(
            settings=SearchSettings(domain.discount, self.elites, self.noise, self.patience),
            shares=constant(shares),
            mean=np.zeros(shape),
            variance=np.ones(shape),
            tried=np.zeros((self.policies, *shape)),
            scores=np.full((ROUNDS_KEPT, self.policies), math.nan),
            merits=np.zeros(self.policies),
            on_trial=new_linear(domain),
            search=search,
        )


class SearchSettings(NamedTuple):
    gamma: float
    elites: int
    noise: float
    patience: int


@part
class SearchRule(NamedTuple):
    """A policy's weights are indexed [sum, feature]. The run's values hold the policy that is tested."""

    settings: SearchSettings
    shares: Array
    """How much each sum counts for each action."""
    mean: Array
    variance: Array
    tried: Array
    """This round's policies."""
    scores: Array
    """A ring of the latest rounds."""
    merits: Array
    on_trial: Linear
    search: Array

    def act(self, values: Values, percept: int, epsilon: float, bits: int) -> int:
        if not self.search[0]["drawn"]:
            self.draw_policy(uint64(bits))
        return self.on_trial.greedy(percept, remix(bits))

    def learn(self, values: Values, move: Transition, alpha: float, epsilon: float, key: int) -> int:
        search = self.search[0]
        search["score"] += search["discount"] * move.reward
        search["discount"] *= self.settings.gamma
        return 0

    def finish(self, values: Values) -> int:
        search = self.search[0]
        round_, place = divmod(search["episodes"], len(self.tried))
        if not place:
            self.scores[round_ % ROUNDS_KEPT, :] = math.nan
        self.scores[round_ % ROUNDS_KEPT, place] = search["score"]
        search["episodes"], search["drawn"] = search["episodes"] + 1, False
        if place == len(self.tried) - 1:
            score = self.weigh_elites(self.scores[round_ % ROUNDS_KEPT])
            self.refit()
            self.take_stock(values, score)
        return 0

    def interrupt(self) -> None:
        self.search[0]["score"], self.search[0]["discount"] = 0.0, 1.0

    def draw_policy(self, key: int) -> None:
        """Every second policy mirrors the one before, so that a round is centred on the mean."""
        place = self.search[0]["episodes"] % len(self.tried)
        for count, index in enumerate(np.ndindex(self.mean.shape)):
            if place % 2:
                offset = self.mean[index] - self.tried[place - 1][index]
            else:
                offset = math.sqrt(self.variance[index]) * normal(draw(key, count))
            self.tried[place][index] = self.mean[index] + offset
        self.adopt(self.tried[place], self.on_trial.q)
        self.search[0]["drawn"] = True

    def adopt(self, weights: Array, q: Array) -> None:
        q[:] = 0.0
        for row, feature in np.ndindex(weights.shape):
            for action in range(q.shape[1]):
                q[feature, action] += weights[row, feature] * self.shares[row, action]

    def weigh_elites(self, scores: Array) -> float:
        """Give them merits that fall with the logarithm of their rank and sum to 1. Returns their mean score."""
        elites, top = 0, -math.inf
        for place in range(len(scores)):
            better, equal = 0, 0
            for other in scores:
                better, equal = better + int(other > scores[place]), equal + int(other == scores[place])
            self.merits[place] = better + (equal + 1) / 2 if better < self.settings.elites else 0.0
            elites, top = elites + int(better < self.settings.elites), max(top, scores[place])
        for place in range(len(scores)):
            self.merits[place] = math.log((elites + 0.5) / self.merits[place]) if self.merits[place] else 0.0
        total, shortfall = self.merits.sum(), 0.0
        for place in range(len(scores)):
            self.merits[place] /= total
            shortfall += self.merits[place] * (top - scores[place])
        return float(top - shortfall)

    def refit(self) -> None:
        squares = 0.0
        for index in np.ndindex(self.mean.shape):
            mean = square = 0.0
            for place in range(len(self.tried)):
                mean += self.merits[place] * self.tried[place][index]
                square += self.merits[place] * self.tried[place][index] ** 2
            self.mean[index], squares = mean, squares + mean**2 / self.mean.size
            self.variance[index] += SMOOTHING * (max(square - mean**2, 0.0) - self.variance[index])
        # Only the weights' ratios decide an action, so they are kept near 1.
        floor = SMOOTHING * self.settings.noise**2 * squares
        size = squares + self.variance.sum() / self.mean.size + floor
        for index in np.ndindex(self.mean.shape):
            self.mean[index] /= math.sqrt(size)
            self.variance[index] = (self.variance[index] + floor) / size

    def take_stock(self, values: Values, score: float) -> None:
        """Tests get the mean after the best round so far. A fresh start must first match the last search's record."""
        search = self.search[0]
        if score >= search["bar"]:
            self.adopt(self.mean, values.q)
            search["bar"] = score
        search["stale"] = 0 if score >= search["record"] else search["stale"] + 1
        search["record"] = max(search["record"], score)
        if search["stale"] >= self.settings.patience:
            search["bar"], search["record"], search["stale"] = search["record"], -math.inf, 0
            self.mean[:], self.variance[:] = 0.0, 1.0

    def is_sound(self, values: Values) -> bool:
        finite = all(np.isfinite(array).all() for array in (self.mean, self.variance, self.tried))
        return bool(finite and 0 <= self.search[0]["episodes"] < 2**62 and (self.variance >= 0).all())

    def explain(self, update: Update) -> str:
        search = self.search[0]
        round_, place = divmod(int(search["episodes"]) - int(update.ended), len(self.tried))
        policy = f"Policy {place + 1} of {len(self.tried)} in round {round_ + 1:,}"
        if not update.ended:
            return f"{policy} has a discounted return of {format_number(search['score'])} so far."
        scores = self.scores[round_ % ROUNDS_KEPT]
        scored = f"{policy} scored {format_number(scores[place])}."
        if place < len(self.tried) - 1:
            return scored
        worst = format_number(scores[self.merits > 0].min())
        return f"{scored} The next round is drawn near the {np.count_nonzero(self.merits)} that scored {worst} or more."
