"""Each method's verdict against its reference, from one number per run."""

import math
from typing import Literal, NamedTuple

import numpy as np

from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.analysis.statistics import LEVEL, Difference, Floats, holm, welch
from reloclab.experiments.storage.results import Results

Word = Literal["reference", "better", "worse", "no clear difference", "no test reached the goal", "too few runs"]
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


def judge(results: Results, statistic: str = "mean") -> list[Verdict]:
    """One for each arm."""
    arms = results.arms
    samples = [counted_scores(results, index, statistic) for index in range(len(arms))]
    differences = [
        _UNKNOWN if arm.reference is None else welch(sample, samples[arm.reference])
        for arm, sample in zip(arms, samples, strict=True)
    ]
    verdicts = []
    for index, p_holm in enumerate(holm([difference.p for difference in differences]).tolist()):
        arm, sample, difference = arms[index], samples[index], differences[index]
        against = "" if arm.reference is None else arms[arm.reference].label
        score = float(sample.mean()) if len(sample) else math.nan
        word = _word(results, index, statistic, difference, p_holm)
        verdict = Verdict(arm.label, against, len(sample), score, *difference, p_holm, word, "")
        verdicts.append(verdict._replace(sentence=_sentence(results, index, statistic, verdict)))
    return verdicts


def counted_scores(results: Results, arm: int | str, statistic: str) -> Floats:
    """A run that never arrives is not dropped: it counts as arriving at the end of the budget."""
    return np.nan_to_num(results.scores(arm, statistic), nan=results.experiment.steps)


def _word(results: Results, index: int, statistic: str, difference: Difference, p_holm: float) -> Word:
    reference = results.arms[index].reference
    if reference is None:
        return "reference"
    if _never_reached_goal(results, index) and _never_reached_goal(results, reference):
        return "no test reached the goal"
    if math.isnan(p_holm):
        return "too few runs"
    if p_holm >= LEVEL:
        return "no clear difference"
    return "better" if (difference.value > 0) != (statistic == "arrival") else "worse"


def _never_reached_goal(results: Results, index: int) -> bool:
    world, success = results.arms[index].condition.domain, results.scores(index, "success")
    if not isinstance(world, GridWorld) or not len(success) or success.any():
        return False
    return bool(np.isin(world.tiles, [Tile.GOAL_A, Tile.GOAL_B]).any())


def _sentence(results: Results, index: int, statistic: str, verdict: Verdict) -> str:
    label, against = verdict.label, verdict.against
    if not verdict.runs:
        return f"{label} has no finished run."
    opening = {
        "reference": f"{label} is the reference",
        "better": f"{label} is better than {against}",
        "worse": f"{label} is worse than {against}",
        "no clear difference": f"No clear difference between {label} and {against}",
        "no test reached the goal": f"No test of {label} or of {against} reached the goal",
        "too few runs": f"Too few runs to compare {label} with {against}",
    }[verdict.word]
    sentence = f"{opening}. {results.statistics[statistic]}: {format_number(verdict.score)}"
    if not math.isnan(verdict.difference):
        sentence += f", a difference of {format_number(verdict.difference, '+')}"
    if not math.isnan(verdict.low):
        sentence += f" (95% interval {format_number(verdict.low, '+')} to {format_number(verdict.high, '+')})"
    sentence += "."
    if verdict.word == "no clear difference" and verdict.p < LEVEL:
        sentence += " With so many comparisons, that could be chance."
    if verdict.word != "no test reached the goal" and _never_reached_goal(results, index):
        sentence += " None of its tests reached the goal."
    if statistic == "arrival" and (missing := np.isnan(results.scores(index, statistic)[: verdict.runs]).sum()):
        sentence += f" Runs that never got there count as the whole budget: {missing} of {verdict.runs}."
    return sentence


def format_number(number: float, sign: Literal["-", "+"] = "-") -> str:
    """Three significant digits, or the whole number, with a real minus sign."""
    return format(number + 0.0, f"{sign},.0f" if abs(number) >= 100 else f"{sign}.3g").replace("-", "−")
