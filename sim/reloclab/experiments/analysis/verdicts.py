"""Each method's verdict against its reference, from one number per run."""

import math
from typing import Literal, NamedTuple

import numpy as np

from reloclab.experiments.analysis.statistics import (
    LEVEL,
    Difference,
    Floats,
    compare_arrivals,
    holm,
    known_mean,
    welch,
)
from reloclab.experiments.quantities import QUANTITIES
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.numbers import format_number

Word = Literal[
    "reference",
    "better",
    "worse",
    "higher",
    "lower",
    "no clear difference",
    "no test reached the goal",
    "neither arrived",
    "diverged",
    "reference diverged",
    "too few runs",
]
_OPENINGS: dict[Word, str] = {
    "reference": "{label} is the reference",
    "better": "{label} is better than {against}",
    "worse": "{label} is worse than {against}",
    "higher": "{label} is higher than {against}",
    "lower": "{label} is lower than {against}",
    "no clear difference": "No clear difference between {label} and {against}",
    "no test reached the goal": "No test of {label} or of {against} reached the goal",
    "neither arrived": "No run of {label} or of {against} arrived",
    "diverged": "{label} diverged in {diverged} of {runs} runs: its values grew without bound, so it is not judged",
    "reference diverged": "{label} cannot be compared with {against}, which diverged",
    "too few runs": "Too few runs to compare {label} with {against}",
}
_UNKNOWN = Difference(math.nan, math.nan, math.nan, math.nan)


class Verdict(NamedTuple):
    """`low` and `high` are the difference's 95% Welch interval. `word` follows from `p_holm`."""

    label: str
    against: str
    runs: int
    score: float
    difference: float
    low: float
    high: float
    p: float
    p_holm: float
    word: Word
    sentence: str
    censored: int = 0
    """The runs that never arrived. With any, `score` is only a lower bound."""


def judge(results: StoredResults, statistic: str = "mean", quantity: str = "performance") -> list[Verdict]:
    """One for each arm."""
    samples = [results.scores(index, statistic, quantity) for index in range(len(results.arms))]
    if statistic != "arrival":
        samples = [sample[~np.isnan(sample)] for sample in samples]
    differences = [_compare(results, index, samples, statistic) for index in range(len(samples))]
    better = -1 if statistic == "arrival" else QUANTITIES[quantity].better
    verdicts = []
    for index, p_holm in enumerate(holm([difference.p for difference in differences]).tolist()):
        arm, sample, difference = results.arms[index], samples[index], differences[index]
        against = "" if arm.reference is None else results.arms[arm.reference].label
        word = _obstacle(results, index, samples, quantity) or _word(difference.value, p_holm, better)
        score, censored = mean_score(results, index, statistic, quantity), int(np.isnan(sample).sum())
        verdict = Verdict(arm.label, against, len(sample), score, *difference, p_holm, word, "", censored)
        verdicts.append(verdict._replace(sentence=_sentence(results, index, statistic, quantity, verdict)))
    return verdicts


def score_title(results: StoredResults, statistic: str, quantity: str = "performance") -> str:
    title = results.statistics.get(statistic, statistic)
    if statistic == "arrival" or statistic not in results.statistics:
        return title
    return f"{(results.quantities | results.axes)[quantity]}, {title.lower()}"


def mean_score(results: StoredResults, arm: int | str, statistic: str, quantity: str = "performance") -> float:
    """A run that never arrives is not dropped: it counts as arriving at the end of the budget."""
    scores = results.scores(arm, statistic, quantity)
    return known_mean(np.nan_to_num(scores, nan=results.arm(arm).budget) if statistic == "arrival" else scores)


def _compare(results: StoredResults, index: int, samples: list[Floats], statistic: str) -> Difference:
    arm = results.arms[index]
    if arm.reference is None or results.diverged(index) or results.diverged(arm.reference):
        return _UNKNOWN
    pair = samples[index], samples[arm.reference]
    return compare_arrivals(*pair, arm.budget) if statistic == "arrival" else welch(*pair)


def _obstacle(results: StoredResults, index: int, samples: list[Floats], quantity: str) -> Word | None:
    """Why there is no ordinary verdict."""
    if results.diverged(index):
        return "diverged"
    if (reference := results.arms[index].reference) is None:
        return "reference"
    if results.diverged(reference):
        return "reference diverged"
    of_tests = quantity in ("performance", "normalised", "success")
    if of_tests and _never_reached_goal(results, index) and _never_reached_goal(results, reference):
        return "no test reached the goal"
    if all(len(samples[one]) and np.isnan(samples[one]).all() for one in (index, reference)):
        return "neither arrived"
    return None


def _word(difference: float, p_holm: float, better: int) -> Word:
    if math.isnan(p_holm):
        return "too few runs"
    if p_holm >= LEVEL:
        return "no clear difference"
    if not better:
        return "higher" if difference > 0 else "lower"
    return "better" if difference * better > 0 else "worse"


def _never_reached_goal(results: StoredResults, index: int) -> bool:
    return results.arms[index].has_goal and results.count(index) > 0 and not results.scores(index, "success").any()


def _sentence(results: StoredResults, index: int, statistic: str, quantity: str, verdict: Verdict) -> str:
    if not verdict.runs:
        return f"{verdict.label} has no {'value of this in any' if results.count(index) else 'finished'} run."
    arm = results.arms[index]
    against = "" if arm.reference is None else results.arms[arm.reference].variant
    opening = _OPENINGS[verdict.word].format(
        label=arm.variant, against=against, diverged=results.diverged(index), runs=results.count(index)
    )
    score = "more than " * bool(verdict.censored) + format_number(verdict.score, 3)
    sentence = f"{arm.world}: " * bool(arm.world) + f"{opening}. {score_title(results, statistic, quantity)}: {score}"
    difference, low, high = (
        format_number(number, 3, signed=True) for number in (verdict.difference, verdict.low, verdict.high)
    )
    if not math.isnan(verdict.low):
        sentence += f", a difference of {difference} (95% interval {low} to {high})"
    elif not math.isnan(verdict.difference) and statistic != "arrival":
        sentence += f", a difference of {difference}"
    sentence += "."
    if verdict.censored:
        sentence += f" Runs that never arrived: {verdict.censored} of {verdict.runs}."
    if verdict.word == "no clear difference" and verdict.p < LEVEL:
        sentence += " With so many comparisons, that could be chance."
    if verdict.word != "no test reached the goal" and _never_reached_goal(results, index):
        sentence += " None of its tests reached the goal."
    if verdict.runs < results.runs:
        sentence += f" This rests on {verdict.runs:,} of {results.runs:,} runs."
    return sentence
