"""One watched run, or several side by side on one charged clock."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from reloclab.engine.condition import Condition
from reloclab.engine.parts import memory_needed
from reloclab.engine.run import Run
from reloclab.errors import Cancelled, never
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.running.capacity import check_memory
from reloclab.experiments.watching.replay import History
from reloclab.learning.schedules import Schedule, Visits
from reloclab.numbers import format_number
from reloclab.settings import describe

BY_HAND = "driven by hand"
_SHARED = ("domain", "changes", "steps", "episodes", "episode_limit", "cost", "test", "seed")


class Mark(NamedTuple):
    """Something that was done to the runs on the way, so that their settings alone no longer give their numbers."""

    clock: float
    text: str


class Race:
    """The first run is the watched one, and sets the pace. Each has the numbers that it would have alone.

    Like a run, it can carry on after it has been `cancelled`.
    """

    def __init__(self, conditions: Sequence[Condition], number: int = 0) -> None:
        check_memory(sum(map(memory_needed, conditions)))
        self.runs = [Run(condition, number, watched=True) for condition in conditions]
        self.marks: list[Mark] = []
        self.changed_after = 0
        """How many actions the watched run had taken when its condition last changed."""
        self.histories: list[History] | None = [History(partial(replace, condition)) for condition in conditions]
        """One for each run, or None if they are not known."""

    @property
    def watched(self) -> Run:
        return self.runs[0]

    @property
    def conditions(self) -> list[Condition]:
        return [run.condition for run in self.runs]

    @property
    def finished(self) -> bool:
        return all(run.finished for run in self.runs)

    @property
    def leader(self) -> Run:
        """The run that sets the pace. Under a budget of episodes, the watched one may be the first to finish."""
        return next((run for run in self.runs if not run.finished), self.watched)

    def advance(self, steps: float = math.inf, cancelled: Callable[[], bool] = never) -> None:
        for run in self.runs if math.isinf(steps) else [self.leader]:
            run.advance(steps, cancelled)
        self._catch_up(cancelled)

    def step(self, action: int | None = None, cancelled: Callable[[], bool] = never) -> None:
        """One action: the leader's own, or the one given, which the watched agent takes."""
        if action is None:
            self.leader.step(None, cancelled)
        elif not self.watched.finished:
            self.watched.domain.check_action(action)
            if [mark.text for mark in self.marks[-1:]] != [BY_HAND]:
                self.marks.append(Mark(self.watched.clock, BY_HAND))
            self._note(0, action)
            self.watched.step(action, cancelled)
        self._catch_up(cancelled)

    def advance_to_event(
        self, steps: float, *, jump: int | None = None, ending: bool = False, cancelled: Callable[[], bool] = never
    ) -> bool:
        happened = self.leader.advance_to_event(steps, jump=jump, ending=ending, cancelled=cancelled)
        try:
            self._catch_up(cancelled)
        except Cancelled:
            if not happened:
                raise
        return happened

    def change(self, conditions: Sequence[Condition]) -> None:
        """Carry on with what has been learnt, and mark the change."""
        pairs = list(zip(self.runs, conditions, strict=True))
        texts = [text for run, condition in pairs for text in differences(run.condition, condition, run.clock)]
        if texts:
            self.marks.append(Mark(self.watched.clock, ", ".join(dict.fromkeys(texts))))
            self.changed_after = self.watched.actions
        for index, (run, condition) in enumerate(pairs):
            if condition != run.condition:
                run.change(condition)
                self._note(index, condition)

    def _note(self, index: int, what: int | Condition) -> None:
        if self.histories:
            self.histories[index] = self.histories[index].followed_by(self.runs[index].actions, what)

    def _catch_up(self, cancelled: Callable[[], bool]) -> None:
        clock = max(self.watched.clock, self.leader.clock)
        for run in self.runs[1:]:
            if self.watched.finished and run.condition.episodes is None:
                run.advance(math.inf, cancelled)
            elif run.clock < clock:
                run.advance(clock - run.clock, cancelled)


def can_carry_on(before: Sequence[Condition], after: Sequence[Condition]) -> bool:
    """Whether runs can take up other conditions and keep what they have learnt."""
    return len(before) == len(after) and all(map(Condition.shares_values_with, before, after))


def experiment_of(conditions: Sequence[Condition]) -> Experiment:
    """The experiment of conditions that differ only in their methods. It leaves nothing for the lab to pick."""
    first = conditions[0]
    learner = replace(first, method=first.method.changed(learner={})).effective_learner
    shared = {name: getattr(first, name) for name in _SHARED} | {
        "test": first.test.model_dump() | {"measure": first.measure}
    }
    return Experiment.parse(shared | {"learner": learner, "methods": [each.method for each in conditions]})


def rival_first(conditions: Sequence[Condition]) -> Experiment:
    """The experiment of a race. Its first method is a study's reference, and has the baseline's colour."""
    return experiment_of(conditions[::-1])


def extended(condition: Condition) -> Condition:
    """Twice the budget. A long curve gets its further tests further apart, so that it stays small."""
    budget, every = condition.budget, condition.test.every
    test = condition.test.changed(every=2 * every) if budget > 2000 * every else condition.test
    if condition.episodes is None:
        return replace(condition, steps=2 * budget, test=test)
    return replace(condition, episodes=2 * budget, test=test)


def differences(before: Condition, after: Condition, clock: float = math.inf) -> list[str]:
    """A few words on each change that alters training up to this step."""
    old, new = _settings(before), _settings(after)
    texts = [f"{name} = {value}" for name, value in new.items() if old.get(name) != value]
    worlds = [[each.domain, *(change for change in each.changes if change.at <= clock)] for each in (before, after)]
    return ["world edited", *texts] if worlds[0] != worlds[1] else texts


def _settings(condition: Condition) -> dict[str, str]:
    method, learner = condition.effective_method, condition.effective_learner
    named: dict[str, object] = {"c": condition.effective_cost, "episode limit": condition.episode_limit}
    choices = {"learner": learner, "when": method.when} | ({"where": method.where} if method.relocates else {})
    for role, choice in choices.items():
        named[role] = choice.title
        named |= {each.symbol or name: getattr(choice, name) for name, each in describe(type(choice)).items()}
    if method.relocates:
        named |= method.switches._asdict() if method.reading_name == "mixed" else {"reading": method.reading_name}
    return {name: setting_text(value) for name, value in named.items()}


def setting_text(value: object) -> str:
    if isinstance(value, Visits):
        return f"{setting_text(value.visits)}/({setting_text(value.visits - 1)} + visits)"
    if isinstance(value, Schedule):
        return f"{setting_text(value.start)} to {setting_text(value.end)} (decay {setting_text(value.decay)})"
    return format_number(value, 12) if isinstance(value, float) else "none" if value is None else str(value)
