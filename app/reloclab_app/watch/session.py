"""Which runs of the open experiment Watch is showing."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from reloclab.engine.condition import Condition
from reloclab.engine.method import Method
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.watching.race import Race, differences, experiment_of, extended, rival_first
from reloclab.experiments.watching.savedrun import SavedRun
from reloclab.learning import override_learner
from reloclab.version import __version__
from reloclab_app.model.lab import Lab
from reloclab_app.model.methods import adding, with_names_following
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.widgets import theme

_MOST_DOUBLINGS = 40


class Session(QObject):
    """The settings are the lab's. Only the choice of methods, the seed and a longer budget are Watch's own."""

    restarted = Signal(object)
    """Carries a function that makes the new race."""
    altered = Signal()
    """The race is to carry on under the present `conditions`, if it can."""
    changed = Signal()
    """Something that the controls show has changed."""

    def __init__(self, lab: Lab, may_restart: Callable[[], bool]) -> None:
        super().__init__()
        self.lab, self._may_restart = lab, may_restart
        self.conditions: list[Condition] = []
        """Those of the race under way."""
        self.problem = ""
        """Why nothing can run."""
        self.begun = False
        self._take_up_lab({})

    def _take_up_lab(self, state: ViewState) -> None:
        experiment = self.lab.experiment
        self._seen: Experiment = experiment
        self.guest: Experiment | None = None
        """The settings of a run that is not of the lab's experiment, such as one of an earlier study."""
        names = [name for name in taken(state, "methods", list[object]()) if name in _names(experiment)]
        self.chosen = list(dict.fromkeys(map(str, names)))[:2] or _first_race(experiment)
        """The names of the watched method, and of its rival if it has one."""
        self.borrowed: list[Method] = []
        """Algorithms that joined the experiment only to be watched."""
        self.seed: int = taken(state, "seed", experiment.seed) % 2**63
        self._doublings: int = min(max(taken(state, "doublings", 0), 0), _MOST_DOUBLINGS)
        self.number = 0
        self.origin = self.warning = ""
        """Where the run came from, if not from the lab's experiment, and why it may not be the same."""

    @property
    def experiment(self) -> Experiment:
        return self.guest or self._seen

    @property
    def colours(self) -> list[str]:
        return [self.colour_of(name) for name in self.chosen]

    def colour_of(self, name: str) -> str:
        """As in Study, where the lab has all of these methods."""
        own, labs = _names(self.experiment), _names(self._seen)
        return theme.method_colour((labs if set(own) <= set(labs) else own).index(name))

    def view_state(self) -> ViewState:
        own = {"methods": self.chosen, "seed": self.seed, "doublings": self._doublings}
        return {} if self.guest else own

    def open(self, state: ViewState) -> None:
        """Start on the lab's experiment, or carry on with the run that came with it."""
        self._take_up_lab(state)
        saved, self.lab.saved_run = self.lab.saved_run, None
        if saved:
            self._resume(saved)
        else:
            self._restart()

    def follow_lab(self) -> None:
        """Apply the lab's edits, in mid-run if what has been learnt still applies."""
        seen, now = self._seen, self.lab.experiment
        if now is seen:
            return
        self._seen = now
        if self.guest is None:
            self.seed = now.seed if now.seed != seen.seed and not self.begun else self.seed
            self._apply(seen)
        elif _world(self.guest) == _world(seen) != _world(now):
            self._edit_guest(domain=now.domain, changes=now.changes)
        elif "run" not in self.lab.unsaved:
            self.open({})

    def edit(self, **changes: object) -> None:
        if self.guest:
            self._edit_guest(**changes)
        else:
            self.lab.change("Change settings", **changes)

    def check(self, **changes: object) -> None:
        """Raise `InputError` for changes under which the experiment could not run."""
        if self.guest:
            self.guest.changed(**changes).arms()
        else:
            self.lab.checked(**changes)

    def refuse(self, problem: str) -> None:
        self.problem, self.conditions, self.begun = problem, [], False
        self.changed.emit()

    def leave_race(self, its_conditions: list[Condition]) -> None:
        """The race cannot take up the edited experiment. A new one starts, unless that would lose a modified run."""
        if "run" in self.lab.unsaved and its_conditions:
            self._adopt(its_conditions, self.number, "an earlier run")
            self.conditions, self.problem = its_conditions, ""
            self.warning = "This run was modified, so it is kept, with the settings that it had."
            self.changed.emit()
            return
        if self.begun:
            self.lab.say("A new run has started, because what was learnt no longer applies.")
        self._restart()

    def hold(self, its_conditions: list[Condition], problem: str) -> None:
        """The race waits until the problem with the edited experiment has been put right."""
        self.conditions, self.problem = its_conditions, problem
        self.changed.emit()

    def train_further(self) -> None:
        experiment_of([extended(condition) for condition in self.conditions])
        self._doublings += 1
        self._apply(self.experiment)

    def choose(self, picks: Sequence[str | Method]) -> None:
        """Race these: methods of the experiment by name, or algorithms, which join it while they are watched."""
        if self._may_restart():
            experiment, names = self.experiment, []
            for pick in picks:
                if isinstance(pick, Method):
                    experiment = experiment.changed(**adding(experiment, pick))
                    self.borrowed.append(experiment.methods[-1])
                names.append(experiment.methods[-1].name if isinstance(pick, Method) else pick)
            kept = [each for each in experiment.methods if each.name in names or each not in self.borrowed]
            if tuple(kept) != self.experiment.methods:
                self._set_experiment(experiment.changed(methods=kept))
            self.chosen = list(dict.fromkeys(names))
            self._restart()
        else:
            self.changed.emit()

    def start_again(self) -> None:
        if self._may_restart():
            self._restart()

    def reseed(self, seed: object = None) -> None:
        """Start again with this seed, or with a new one that is short enough to note down."""
        fresh = (self.seed + 1 + secrets.randbelow(99_999)) % 100_000
        seed = Experiment.parse(dict(self.experiment) | {"seed": fresh if seed is None else seed}).seed
        if self._may_restart():
            self.seed, self.number, self.origin, self.warning = seed, 0, "", ""
            self._restart()

    def replay(self, condition: Condition, number: int, release: str) -> None:
        if self._may_restart():
            self._adopt([condition], number, f"run {number} of the study")
            if release != __version__:
                self.warning = f"Release {release} computed this study, so the replay may differ from it."
            self._restart()

    def return_to_lab(self) -> None:
        if self._may_restart():
            self.open({})

    def hand_to_study(self) -> bool:
        """Make sure that the lab has the settings of this race. False if the user kept unsaved work."""
        if self.guest:
            return self.lab.open_experiment(self.guest, self.origin or self.lab.name)
        if self._doublings and self.conditions:
            longer, self._doublings = self.conditions[0], 0
            self.lab.change("Train further", steps=longer.steps, episodes=longer.episodes, test=longer.test)
        return True

    def _adopt(self, conditions: Sequence[Condition], number: int, origin: str) -> None:
        """As runs of the lab's experiment if they are, and otherwise as guests, with the lab's methods for rivals."""
        self._take_up_lab({"seed": conditions[0].seed})
        self.chosen, self.number, self.origin = [each.method.name for each in conditions], number, origin
        self._doublings = (conditions[0].budget // max(self._seen.budget, 1) or 1).bit_length() - 1
        if set(self.chosen) <= set(_names(self._seen)) and _are_alike(self._conditions(), conditions):
            return
        self.guest, self._doublings = rival_first(conditions), 0
        for method in self._seen.methods:
            with suppress(InputError):
                self.guest.condition(method)
                self.guest = self.guest.changed(methods=[*self.guest.methods, method])

    def _resume(self, saved: SavedRun) -> None:
        self._adopt(saved.conditions, saved.number, "saved run")
        self.conditions = self._conditions()
        self._start(saved.race, begun=True)

    def _set_experiment(self, experiment: Experiment) -> None:
        if self.guest:
            self.guest = experiment
        else:
            self._seen = experiment
            self.lab.edit("Choose an algorithm", experiment, worth_saving=False)

    def _edit_guest(self, **changes: object) -> None:
        before = self.experiment
        self.guest = with_names_following(before, before.changed(**changes))
        self._apply(before)

    def _apply(self, before: Experiment) -> None:
        """The experiment has been edited."""
        old, new, watched = _names(before), _names(self.experiment), self.chosen
        renamed = dict(zip(old, new, strict=True)) if len(old) == len(new) else {}
        self.chosen = list(dict.fromkeys(name if name in new else renamed.get(name, name) for name in watched))
        if is_gone := not set(self.chosen) <= set(new):
            self.chosen = _first_race(self.experiment)
        conditions = self._conditions()
        if not is_gone and conditions in ([], self.conditions):
            self.changed.emit()
        elif self.begun and not is_gone:
            self.conditions = conditions
            self.altered.emit()
            self.changed.emit()
        else:
            self.leave_race(self.conditions)

    def _restart(self) -> None:
        self.conditions = self._conditions()
        self._start(partial(Race, self.conditions, self.number))

    def _start(self, make_race: Callable[[], Race], begun: bool = False) -> None:
        self.begun = begun
        self.restarted.emit(make_race)
        self.changed.emit()

    def _conditions(self) -> list[Condition]:
        """Empty if there is a problem."""
        methods = {method.name: method for method in self.experiment.methods}
        try:
            conditions = [replace(self.experiment.condition(methods[name]), seed=self.seed) for name in self.chosen]
            for _ in range(self._doublings):
                conditions = [extended(condition) for condition in conditions]
            self.problem = ""
        except InputError as error:
            conditions, self.problem = [], str(error)
        return conditions


def _are_alike(own: Sequence[Condition], others: Sequence[Condition]) -> bool:
    """Whether they give the same numbers, however their defaults are spelt out."""

    def frame(condition: Condition) -> object:
        return condition.steps, condition.episodes, condition.test.model_dump() | {"measure": condition.measure}

    pairs = zip(own, others, strict=False)
    return len(own) == len(others) and all(frame(a) == frame(b) and not differences(a, b) for a, b in pairs)


def _world(experiment: Experiment) -> object:
    return experiment.domain, experiment.changes


def _names(experiment: Experiment) -> list[str]:
    return [method.name for method in experiment.methods]


def _first_race(experiment: Experiment) -> list[str]:
    """The first method that relocates, or else the second, against the first of all."""
    for method in experiment.methods:
        # A search among whole policies is shown alone, with room for its weights and scores.
        if override_learner(experiment.learner, method.learner).needs_episode_limit:
            return [method.name]
    baseline, *others = experiment.methods
    watched = next((method for method in others if method.relocates), others[0] if others else baseline)
    pair = [baseline, watched] if baseline.relocates and not watched.relocates else [watched, baseline]
    return list(dict.fromkeys(method.name for method in pair))
