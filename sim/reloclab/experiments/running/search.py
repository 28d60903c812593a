"""Tuning: every method gets the same search, and then the experiment with each one's best settings."""

import math
from collections.abc import Callable, Mapping

from reloclab.experiments.analysis import tuning
from reloclab.experiments.analysis.verdicts import score_title
from reloclab.experiments.results import Results
from reloclab.experiments.storage.outline import outline_of

GROWTH = 3


def tune(search: Results, compute: Callable[[Mapping[str, int], int], None]) -> Results:
    """`compute` is given the runs wanted by key, and the round. Returns the tuned experiment's results, not yet run.

    The rounds depend only on the runs' numbers, so a search that is resumed takes the same course.
    """
    experiment, everyone = search.experiment, tuning.combinations(search)
    assert experiment.tune is not None
    rivals, reached = dict(everyone), dict[int, int]()
    for number, runs in enumerate(_rounds(search, experiment.tune.drop_early), 1):
        arms = [arm for own in rivals.values() for combination in own for arm in combination.arms]
        compute({search.keys[arm]: runs for arm in arms}, number)
        reached |= dict.fromkeys(arms, runs)
        if runs < search.runs:
            rivals = {method: tuning.survivors(search, own, runs) for method, own in rivals.items()}
    best = {method: tuning.leader(search, own, search.runs) for method, own in rivals.items()}
    trials = [
        tuning.trial_of(search, one, reached[one.arms[0]], one is best[method])
        for method, own in everyone.items()
        for one in own
    ]
    tuned = experiment.changed(tune=None, methods=[search.condition(one.arms[0]).method for one in best.values()])
    outline, before = outline_of(tuned), search.outline
    origin = {
        "experiment": before.experiment,
        "tuned": outline.experiment,
        "conditions": before.conditions,
        "labels": before.labels | outline.labels,
        "symbols": before.symbols | outline.symbols,
        "companions": before.companions,
        "code": before.code,
        "sources": before.sources,
        "trials": tuple(trials),
        "tuned_by": score_title(search, "mean", tuning.scored_quantity(search)),
    }
    return Results(outline.model_copy(update=origin), search.store, experiment, tuned)


def _rounds(search: Results, drop_early: bool) -> list[int]:
    """The runs that each remaining combination has after each round."""
    rounds, runs = [], math.ceil(tuning.FEWEST_PAIRS / max(1, len(search.worlds)))
    while drop_early and runs < search.runs:
        rounds.append(runs)
        runs *= GROWTH
    return [*rounds, search.runs]
