"""The experiment that the lab proposes for a world, and files that may hold either."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from reloclab.domains.domain import Domain
from reloclab.domains.registry import built_in_worlds, load_world, parse_world
from reloclab.engine.method import Method
from reloclab.errors import InputError, suggest
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import FORMAT, load_experiment, parse_experiment
from reloclab.experiments.picks import PICKABLE, RATES
from reloclab.files import naming, read_toml
from reloclab_resources import built_in


def propose_experiment(world: Domain, like: Experiment | None = None) -> Experiment:
    """It compares the paper's three methods and any learner that the world suggests, with values picked for it.

    It keeps the methods, runs, seed and cost of `like`, and the rates that were set there, if they work in this world.
    """
    suggested = [Method(learner={"kind": kind})] if (kind := world.suggestion().learner) else []
    fresh = Experiment.parse({"domain": world, "methods": [*paper_methods(), *suggested]})
    if like is None:
        return fresh
    same = world == like.domain
    kept = like.changed(domain=world, worlds=(), threshold=None, changes=like.changes if same else ())
    kept = kept.picking(*(name for name in PICKABLE if name not in RATES))
    return next(filter(can_run, [kept, kept.changed(sweep={}, tune=None, exact=False), fresh]), kept)


def load_source(source: str) -> Experiment | Domain:
    """What a command is given: an experiment, a lesson or a world. Among built-in names, experiments come first."""
    experiments, worlds, path = built_in("experiments"), built_in_worlds(), Path(source)
    if source.lower() in experiments:
        return load_experiment(source)
    if source.lower() in worlds:
        return load_world(source)
    if path.suffix.lower() == ".reloclab":
        from reloclab.experiments.watching.lessons import load_lesson

        return load_lesson(path).experiment
    with naming(source):
        if not path.suffix and not path.exists():
            raise InputError(f"there is no such file or built-in name. {suggest(path.name, experiments | worlds)}")
        document = read_toml(path, FORMAT)
        return (parse_world if _holds_world(document) else parse_experiment)(document, path.parent)


def _holds_world(document: Mapping[str, object]) -> bool:
    return bool(document.keys() & {"tiles", "kind", "rules", "points"}) and not document.keys() & {"domain", "worlds"}


def can_run(experiment: Experiment) -> bool:
    try:
        experiment.arms()
    except InputError:
        return False
    return True


def paper_methods() -> Sequence[Method]:
    kinds = {"Baseline": "never", "In Trouble": "in_trouble", "Bored": "bored"}
    return [Method.parse({"name": name, "when": when}) for name, when in kinds.items()]
