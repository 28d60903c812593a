"""Edits to the lab's experiment."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from PySide6.QtCore import QObject, Signal

from reloclab.engine.method import Method
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.sweeps import sweepable
from reloclab_app.model.lab import Lab


class Draft(QObject):
    changed = Signal()
    """The experiment has changed, here or elsewhere."""

    def __init__(self, lab: Lab, parent: QObject) -> None:
        super().__init__(parent)
        self.lab = lab
        self.unsaved = False
        """Whether it has edits from Study that are in no file and no results folder."""
        lab.changed.connect(self.changed)
        lab.opened.connect(self._start_afresh)

    @property
    def experiment(self) -> Experiment:
        return self.lab.experiment

    def checked(self, **changes: object) -> Experiment:
        """Refuses a change that stops the experiment from running, unless it cannot run anyway."""
        experiment = self.experiment.changed(**changes)
        if "sweep" not in changes and experiment.sweep:
            experiment = _without_idle_sweeps(experiment)
        try:
            experiment.arms()
        except InputError:
            if self._runnable():
                raise
        return experiment

    def change(self, **changes: object) -> None:
        experiment = self.checked(**changes)
        if "sweep" not in changes and (dropped := self.experiment.sweep.keys() - experiment.sweep.keys()):
            self.lab.say(f"No method has {', '.join(sorted(dropped))} any more, so that is no longer swept")
        self.unsaved = True
        self.lab.set_experiment(experiment)

    def replacing(self, index: int, *methods: Method) -> Sequence[Method]:
        """The methods, with these in place of one."""
        return (*self.experiment.methods[:index], *methods, *self.experiment.methods[index + 1 :])

    def free_name(self, wanted: str) -> str:
        taken = {method.name for method in self.experiment.methods}
        names = (f"{wanted[:190]} {number}" if number > 1 else wanted for number in count(1))
        return next(name for name in names if name not in taken)

    def _runnable(self) -> bool:
        with suppress(InputError):
            return bool(self.experiment.arms())
        return False

    def _start_afresh(self) -> None:
        self.unsaved = False
        self.changed.emit()


def _without_idle_sweeps(experiment: Experiment) -> Experiment:
    """Where kinds are swept, they may bring settings that no method has yet, so all are kept."""
    with suppress(InputError):
        known = sweepable(experiment)
        if not known.keys() & experiment.sweep.keys() & {"when", "where", "learner"}:
            return experiment.changed(sweep={name: each for name, each in experiment.sweep.items() if name in known})
    return experiment
