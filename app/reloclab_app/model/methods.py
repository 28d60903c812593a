"""The algorithms on offer, and the names of an experiment's methods."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count

from reloclab.engine.method import Method
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.learning import LEARNERS
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.when.never import Never
from reloclab_app.services.names import listed


def algorithms(experiment: Experiment) -> tuple[list[Method], list[Method]]:
    """Each learner that can work in the world, and the experiment's learner with each way of relocating."""
    plain = []
    for kind in LEARNERS.values():
        with suppress(InputError):
            kind.parse({}).check(experiment.domain)
            plain.append(Method(learner={"kind": kind.kind}))
    own = {"kind": experiment.learner.kind}
    return plain, [Method(when=kind.parse({}), learner=own) for kind in TRIGGERS.values() if kind is not Never]


def adding(experiment: Experiment, method: Method) -> dict[str, object]:
    """The changes that append a method. One that relocates needs its budget in steps."""
    named = method.changed(name=free_name(method.name, [other.name for other in experiment.methods]))
    changes: dict[str, object] = {"methods": (*experiment.methods, named)}
    if method.relocates and experiment.episodes is not None:
        suggestion = experiment.domain.suggestion()
        changes |= {"steps": suggestion.steps, "test": experiment.test.changed(every=suggestion.test_every)}
    return changes


def with_names_following(before: Experiment, after: Experiment) -> Experiment:
    """After an edit, a name that the user did not type describes the new settings."""
    names = [method.name for method in after.methods]
    if names != [method.name for method in before.methods]:
        return after
    for place, (old, new) in enumerate(zip(before.methods, after.methods, strict=True)):
        for shared_before, shared_after in ((before.learner, after.learner), (None, None)):
            automatic, wanted = old.automatic_name(shared_before), new.automatic_name(shared_after)
            if re.fullmatch(rf"{re.escape(automatic)}( \d+)?", old.name):
                if wanted != automatic:
                    names[place] = free_name(wanted, names[:place] + names[place + 1 :])
                break
    methods = tuple(method.changed(name=name) for method, name in zip(after.methods, names, strict=True))
    return after if methods == after.methods else after.changed(methods=methods)


def describe_picks(experiment: Experiment) -> str:
    """Which of the values on show are the lab's own choice, as a sentence."""
    words = {"steps": "the budget", "alpha": "α", "epsilon": "ε", "episode_limit": "the longest episode"}
    picked = [word for name, word in words.items() if experiment.picked.get(name) is not None]
    picked += ["the tests"] if experiment.picked.keys() - words.keys() else []
    return f"The lab chose {listed(picked)} to suit this world." if picked else ""


def free_name(wanted: str, taken: Collection[str]) -> str:
    names = (f"{wanted[:190]} {number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name not in taken)
