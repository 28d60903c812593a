"""The paper's claims, each judged from one number per run.

Differences are tested by Welch's method at 95%, with Holm's correction within a claim.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from reloclab.experiments.analysis.statistics import LEVEL, Difference, Floats, contrast, holm, welch
from reloclab.experiments.paper.design import BASELINE, BORED, EAGER_BORED, EAGER_IN_TROUBLE, IN_TROUBLE
from reloclab.numbers import format_number

Outcome = Literal["holds", "partly", "fails", "no clear difference"]
Judgement = tuple[Outcome, str]
MAZE, BICYCLE = "Maze", "Bicycle"


class Scores(Protocol):
    def scores(self, method: str, statistic: str, cost: float = 0) -> Floats: ...


Evidence = Mapping[str, Scores]
"""By domain."""


class Finding(NamedTuple):
    claim: int
    text: str
    reading: str
    verdict: Outcome
    evidence: str


class Comparison(NamedTuple):
    difference: Difference
    words: str


def judge_claims(evidence: Evidence, reading: str, budget: int) -> list[Finding]:
    """`budget` is the Maze's, at which a run that never arrives is counted."""

    def compare(domain: str, method: str, statistic: str, cost: float = 0, against: str = BASELINE) -> Comparison:
        samples = [evidence[domain].scores(name, statistic, cost) for name in (method, against)]
        missing = [int(np.isnan(sample).sum()) for sample in samples]
        ours, theirs = (np.nan_to_num(sample, nan=budget) for sample in samples)
        difference = welch(ours, theirs)
        words = (
            f"{domain}, c = {cost}, {statistic.replace('_', ' ')}: {method} {format_number(ours.mean(), 3)} "
            f"against {against} {format_number(theirs.mean(), 3)}, {_interval(difference)}"
        )
        if any(missing):
            words += f", counting the {missing[0]} and {missing[1]} runs that never arrive at the budget"
        return Comparison(difference, words)

    domains, methods = (MAZE, BICYCLE), (IN_TROUBLE, BORED)
    claims: dict[str, Judgement] = {
        "Maze: In Trouble and Bored both beat the baseline": _higher(*(compare(MAZE, m, "mean") for m in methods)),
        "Maze: Bored converges sooner": _lower(compare(MAZE, BORED, "arrival")),
        "Maze: ν = 0.5, μ = 0.4 beats ν = μ = 0.1": _higher(compare(MAZE, EAGER_IN_TROUBLE, "mean", 0, IN_TROUBLE)),
        "Bicycle: ν = μ = 0.1 beats ν = 0.5, μ = 0.4": _higher(
            compare(BICYCLE, IN_TROUBLE, "mean", 0, EAGER_IN_TROUBLE)
        ),
        "Both domains: φ = 10 beats φ = 25": _higher(*(compare(d, EAGER_BORED, "mean", 0, BORED) for d in domains)),
        "Maze: φ = 10 relocates about 40 times more per 500 steps": _between(
            30, 50, compare(MAZE, EAGER_BORED, "relocation_rate", 0, BORED)
        ),
        "Bicycle: In Trouble is ahead early": _higher(compare(BICYCLE, IN_TROUBLE, "early")),
        "Bicycle: In Trouble is never behind, at c = 0, 1 or 5": _none_is(
            lambda sign: sign < 0, [compare(BICYCLE, IN_TROUBLE, s, c) for c in (0, 1, 5) for s in ("early", "late")]
        ),
        "Bicycle: Bored is slower early": _lower(compare(BICYCLE, BORED, "early")),
        "Bicycle: Bored is ahead late": _higher(compare(BICYCLE, BORED, "late")),
        "Bicycle: In Trouble's gain is smaller at c = 5 than at 0": _lower(_change_of_gain(evidence[BICYCLE])),
        "Maze: at c = 5 Bored is slower to find the goal": _lower(compare(MAZE, BORED, "early", 5)),
        "Relocation has no significant effect at c = 10": _none_is(
            lambda sign: sign != 0, [compare(domain, method, "mean", 10) for domain in domains for method in methods]
        ),
        "In Trouble's ρ never reaches 0.9": _rho_stays_low(evidence),
    }
    return [Finding(number, text, reading, *claims[text]) for number, text in enumerate(claims, 1)]


def _interval(difference: Difference) -> str:
    value, low, high = (format_number(number, 3, signed=True) for number in difference[:3])
    return f"difference {value} (95% interval {low} to {high})"


def _signs(comparisons: Sequence[Comparison]) -> list[int]:
    """1 or −1 for each clear difference, else 0."""
    adjusted = holm([comparison.difference.p for comparison in comparisons])
    return [int(np.sign(one.difference.value) * (p < LEVEL)) for one, p in zip(comparisons, adjusted, strict=True)]


def _words(comparisons: Sequence[Comparison]) -> str:
    return "; ".join(comparison.words for comparison in comparisons)


def _higher(*comparisons: Comparison, expected: int = 1) -> Judgement:
    agreements = [sign * expected for sign in _signs(comparisons)]
    if 1 in agreements:
        return "holds" if min(agreements) == 1 else "partly", _words(comparisons)
    return "fails" if -1 in agreements else "no clear difference", _words(comparisons)


def _lower(comparison: Comparison) -> Judgement:
    return _higher(comparison, expected=-1)


def _between(low: float, high: float, comparison: Comparison) -> Judgement:
    return "holds" if low <= comparison.difference.value <= high else "fails", comparison.words


def _none_is(contrary: Callable[[int], bool], comparisons: Sequence[Comparison]) -> Judgement:
    against = [one for one, sign in zip(comparisons, _signs(comparisons), strict=True) if contrary(sign)]
    return "fails" if against else "holds", _words(against or comparisons)


def _change_of_gain(bicycle: Scores) -> Comparison:
    samples = [bicycle.scores(method, "mean", cost) for cost in (5, 0) for method in (IN_TROUBLE, BASELINE)]
    at_5, at_0 = (format_number(samples[first].mean() - samples[first + 1].mean(), 3, signed=True) for first in (0, 2))
    difference = contrast(samples, [1, -1, -1, 1])
    return Comparison(difference, f"Bicycle, mean: gain {at_5} at c = 5 against {at_0} at 0, {_interval(difference)}")


def _rho_stays_low(evidence: Evidence) -> Judgement:
    shares = {domain: float(scores.scores(IN_TROUBLE, "high_rho_share").mean()) for domain, scores in evidence.items()}
    words = "; ".join(
        f"{domain}, c = 0: at 0.9 after {100 * share:.3g}% of updates" for domain, share in shares.items()
    )
    return "fails" if all(shares.values()) else "partly" if any(shares.values()) else "holds", words
