"""What a policy search has found so far, for a view to show where it would show values."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.run import Run
from reloclab.learning.cross_entropy import ROUNDS_KEPT, SearchRule


class SearchReport(NamedTuple):
    names: tuple[str, ...]
    """Of the features: the variables, each scaled from −1 to 1, and perhaps a constant."""
    rows: tuple[str, ...]
    """What each row of weights decides."""
    weights: Array
    spread: Array
    """The mean and standard deviation, [row, feature], from which this round's policies are drawn."""
    scores: Array
    """[round, policy], for the latest rounds. It is NaN for a policy that has not finished its episode."""
    first_round: int
    """The number of the first of those, counted from 1."""
    score_name: str = "Discounted return"


def search_report(run: Run) -> SearchReport | None:
    """Copies, or None if the run's learner searches for no policy."""
    rule, actions = run.parts.rule, run.domain.action_names
    if not isinstance(rule, SearchRule):
        return None
    names = (*(variable.name for variable in run.domain.variables), "constant")[: rule.mean.shape[1]]
    by_sign = len(rule.mean) < len(actions)
    rows = (f"“{actions[-1]}” if the sum is positive, else “{actions[0]}”",) if by_sign else actions
    latest = max(int(rule.search[0]["episodes"]) - 1, 0) // len(rule.tried)
    rounds = np.arange(max(latest + 1 - ROUNDS_KEPT, 0), latest + 1)
    scores = rule.scores[rounds % ROUNDS_KEPT]
    return SearchReport(names, rows, rule.mean.copy(), np.sqrt(rule.variance), scores, int(rounds[0]) + 1)
