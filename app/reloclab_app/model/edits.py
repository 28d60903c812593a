"""Changes to an experiment's settings that leave it able to run."""

from contextlib import suppress

from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.proposal import can_run
from reloclab_app.model.methods import with_names_following


def checked(before: Experiment, changes: dict[str, object]) -> Experiment:
    """Refuses a change that stops the experiment from running, unless it cannot run anyway."""
    experiment = with_names_following(before, before.changed(**changes))
    if "sweep" not in changes and experiment.sweep:
        experiment = _without_idle_sweeps(experiment)
    try:
        experiment.arms()
    except InputError:
        if can_run(before):
            raise
    return experiment


def _without_idle_sweeps(experiment: Experiment) -> Experiment:
    """Where kinds are swept, they may bring settings that no method has yet, so all are kept."""
    with suppress(InputError):
        known = experiment.sweepable()
        if not known.keys() & experiment.sweep.keys() & {"when", "where", "learner"}:
            return experiment.changed(sweep={name: each for name, each in experiment.sweep.items() if name in known})
    return experiment
