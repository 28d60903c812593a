"""What Watch is showing: its own copy of the experiment, and which of the methods are running."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from reloclab.engine.condition import Condition
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.watching.race import Race, can_carry_on, experiment_of, extended
from reloclab_app.model.lab import Lab
from reloclab_app.widgets import theme


class Session(QObject):
    """Edits made here stay here. Only the world is shared with the lab as it changes."""

    restarted = Signal(object)
    """Carries a function that makes the new race."""
    altered = Signal()
    """The race is to carry on under the present `conditions`."""
    changed = Signal()
    """Something that the controls show has changed."""

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.experiment = self._seen = lab.experiment
        self._source = self.experiment
        """The experiment as it was before any edit here."""
        self.chosen = _first_race(self.experiment)
        """The names of the watched method, and of its rival if it has one."""
        self.conditions: list[Condition] = []
        """Those of the race under way."""
        self.number = 0
        self.origin = ""
        """Where the run came from, if not from the lab's experiment."""
        self.problem = ""
        """Why nothing can run."""
        self.begun = False
        self._lab_settings_changed = False

    @property
    def colours(self) -> list[str]:
        return [self.colour_of(name) for name in self.chosen]

    def colour_of(self, name: str) -> str:
        """As in Study, where the lab has all of these methods."""
        own, labs = _names(self.experiment), _names(self.lab.experiment)
        return theme.method_colour((labs if set(own) <= set(labs) else own).index(name))

    @property
    def would_overwrite_study(self) -> bool:
        """Whether the lab has settings that this race neither has nor started from."""
        return _settings(self.lab.experiment) not in (_settings(self.experiment), _settings(self._source))

    def open_world(self) -> None:
        self.experiment = self._source = self._seen = self.lab.experiment
        self.chosen, self.number, self.origin = _first_race(self.experiment), 0, ""
        self._lab_settings_changed = False
        self.restart()

    def follow_lab(self) -> None:
        """An edit of the world applies at once. Other settings wait for a run in progress to be started again."""
        seen, now = self._seen, self.lab.experiment
        self._seen = now
        self._lab_settings_changed |= _settings(seen) != _settings(now) and not self.origin
        if now.domain != seen.domain and self.experiment.domain != seen.domain:
            self.open_world()
        elif now.domain != seen.domain or (self._lab_settings_changed and not self.begun):
            self.edit(domain=now.domain)

    def edit(self, **changes: object) -> None:
        """Change the settings, in mid-run if what has been learnt still applies."""
        self.experiment = self.experiment.changed(**changes)
        conditions = self._conditions()
        if conditions and not (self.begun and can_carry_on(self.conditions, conditions)):
            if self.begun:
                self.lab.say("A new run has started, because the agent's states are no longer the same.")
            self._lab_settings_changed &= set(changes) == {"domain"}
            self.restart()
            return
        if conditions:
            self.conditions = conditions
            self.altered.emit()
        self.changed.emit()

    def refuse(self, problem: str) -> None:
        self.problem, self.conditions, self.begun = problem, [], False
        self.changed.emit()

    def check(self, **changes: object) -> None:
        """Raise `InputError` for changes under which the chosen methods could not run."""
        _chosen_conditions(self.experiment.changed(**changes), self.chosen)

    def train_further(self) -> None:
        longer = extended(self.experiment)
        self.edit(steps=longer.steps, test=longer.test)

    def choose(self, names: Sequence[str]) -> None:
        self.chosen = list(dict.fromkeys(names))
        self.restart()

    def reseed(self, seed: object = None) -> None:
        """Start again with this seed, or with a new one that is short enough to note down."""
        self._take_up_lab_settings()
        fresh = (self.experiment.seed + 1 + secrets.randbelow(99_999)) % 100_000
        self.experiment = self.experiment.changed(seed=fresh if seed is None else seed)
        self.number, self.origin = 0, ""
        self.restart()

    def restart(self) -> None:
        self._take_up_lab_settings()
        self.conditions = self._conditions()
        self._start(partial(Race, self.conditions, self.number))

    def replay(self, condition: Condition, number: int) -> None:
        self._adopt([condition], number, f"run {number} of the study")
        self.restart()

    def resume(self, race: Race) -> None:
        self._adopt(race.conditions, race.watched.number, "saved run")
        self.conditions = self._conditions()
        self._start(lambda: race, begun=race.watched.actions > 0)

    def hand_to_study(self) -> bool:
        """Give the lab the settings of this race, and show Study. False if the user kept unsaved work."""
        settings = _settings(self.experiment)
        if self.experiment.domain != self.lab.experiment.domain:
            if not self.lab.open_experiment(self.experiment, self.origin):
                return False
        elif settings != _settings(self.lab.experiment):
            self._seen = self.lab.experiment.changed(**settings)
            self.lab.set_experiment(self._seen)
        self._source, self._lab_settings_changed = self.experiment, False
        self.lab.show("study")
        return True

    def _adopt(self, conditions: Sequence[Condition], number: int, origin: str) -> None:
        self.experiment = self._source = rival_first(conditions)
        self._seen = self.lab.experiment
        self.chosen, self.number, self.origin = [each.method.name for each in conditions], number, origin
        self._lab_settings_changed = False

    def _take_up_lab_settings(self) -> None:
        if self._lab_settings_changed:
            self.experiment = self._source = self.lab.experiment
            self._lab_settings_changed = False
            if not set(self.chosen) <= set(_names(self.experiment)):
                self.chosen = _first_race(self.experiment)

    def _start(self, make_race: Callable[[], Race], begun: bool = False) -> None:
        self.begun = begun
        self.restarted.emit(make_race)
        self.changed.emit()

    def _conditions(self) -> list[Condition]:
        """None if there is a problem."""
        try:
            conditions, self.problem = _chosen_conditions(self.experiment, self.chosen), ""
        except InputError as error:
            conditions, self.problem = [], str(error)
        return conditions


def rival_first(conditions: Sequence[Condition]) -> Experiment:
    """The experiment of a race. Its first method is a study's reference, and has the baseline's colour."""
    return experiment_of(conditions[::-1])


def _settings(experiment: Experiment) -> dict[str, object]:
    """Those that a race and a study share."""
    return {name: getattr(experiment, name) for name in ("methods", "learner", "cost", "steps", "test", "seed")}


def _names(experiment: Experiment) -> list[str]:
    return [method.name for method in experiment.methods]


def _chosen_conditions(experiment: Experiment, names: Sequence[str]) -> list[Condition]:
    methods = {method.name: method for method in experiment.methods}
    return [experiment.condition(methods[name]) for name in names]


def _first_race(experiment: Experiment) -> list[str]:
    """The first method that relocates, or else the second, against the first of all."""
    baseline, *others = experiment.methods
    watched = next((method for method in others if method.relocates), others[0] if others else baseline)
    pair = [baseline, watched] if baseline.relocates and not watched.relocates else [watched, baseline]
    return list(dict.fromkeys(method.name for method in pair))
