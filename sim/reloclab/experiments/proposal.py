"""The experiment that the lab proposes for a world."""

from collections.abc import Sequence

from reloclab.domains.domain import Domain
from reloclab.engine.method import Method
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.picks import PICKABLE, RATES


def propose_experiment(world: Domain, like: Experiment | None = None) -> Experiment:
    """It compares the paper's three methods, with values picked for the world.

    It keeps the methods, runs, seed and cost of `like`, and the rates that were set there, if they work in this world.
    """
    fresh = Experiment.parse({"domain": world, "methods": paper_methods()})
    if like is None:
        return fresh
    same = world == like.domain
    kept = like.changed(domain=world, worlds=(), threshold=None, changes=like.changes if same else ())
    kept = kept.picking(*(name for name in PICKABLE if name not in RATES))
    return next(filter(_can_run, [kept, kept.changed(sweep={}, tune=None, exact=False), fresh]), kept)


def _can_run(experiment: Experiment) -> bool:
    try:
        experiment.arms()
    except InputError:
        return False
    return True


def paper_methods() -> Sequence[Method]:
    kinds = {"Baseline": "never", "In Trouble": "in_trouble", "Bored": "bored"}
    return [Method.parse({"name": name, "when": when}) for name, when in kinds.items()]
