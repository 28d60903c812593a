"""One watched run, or several side by side on one charged clock."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from reloclab.engine.condition import Condition
from reloclab.engine.parts import memory_needed
from reloclab.engine.run import Run
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.running.capacity import check_memory

BY_HAND = "driven by hand"


class Mark(NamedTuple):
    """Something that was done to the runs on the way, so that their settings alone no longer give their numbers."""

    clock: float
    text: str


class Race:
    """The first run is the watched one, and sets the pace. Each has the numbers that it would have alone."""

    def __init__(self, conditions: Sequence[Condition], number: int = 0) -> None:
        check_memory(sum(map(memory_needed, conditions)))
        self.runs = [Run(condition, number, watched=True) for condition in conditions]
        self.marks: list[Mark] = []
        self.changed_after = 0
        """How many actions the watched run had taken when its condition last changed."""

    @property
    def watched(self) -> Run:
        return self.runs[0]

    @property
    def conditions(self) -> list[Condition]:
        return [run.condition for run in self.runs]

    @property
    def finished(self) -> bool:
        return self.watched.finished

    def advance(self, steps: float = math.inf) -> None:
        self.watched.advance(steps)
        self._catch_up()

    def step(self, action: int | None = None) -> None:
        """One action of the watched agent: its own, or the one given."""
        if self.finished:
            return
        if action is not None and [mark.text for mark in self.marks[-1:]] != [BY_HAND]:
            self.marks.append(Mark(self.watched.clock, BY_HAND))
        self.watched.step(action)
        self._catch_up()

    def advance_to_event(self, steps: float, *, jump: int | None = None, ending: bool = False) -> bool:
        happened = self.watched.advance_to_event(steps, jump=jump, ending=ending)
        self._catch_up()
        return happened

    def change(self, conditions: Sequence[Condition]) -> None:
        """Carry on with what has been learnt, and mark the change."""
        pairs = list(zip(self.runs, conditions, strict=True))
        texts = [text for run, condition in pairs for text in differences(run.condition, condition)]
        if texts:
            self.marks.append(Mark(self.watched.clock, ", ".join(dict.fromkeys(texts))))
            self.changed_after = self.watched.actions
        for run, condition in pairs:
            if condition != run.condition:
                run.change(condition)

    def _catch_up(self) -> None:
        for run in self.runs[1:]:
            if run.clock < self.watched.clock or self.finished:
                run.advance(math.inf if self.finished else self.watched.clock - run.clock)


def can_carry_on(before: Sequence[Condition], after: Sequence[Condition]) -> bool:
    """Whether runs can take up other conditions and keep what they have learnt."""
    return len(before) == len(after) and all(map(Condition.shares_values_with, before, after))


def experiment_of(conditions: Sequence[Condition]) -> Experiment:
    """The experiment of conditions that differ only in their methods."""
    first = conditions[0]
    shared = {name: getattr(first, name) for name in ("domain", "steps", "cost", "test", "seed")}
    return Experiment.parse(shared | {"learner": first.learner or {}, "methods": [each.method for each in conditions]})


def extended(experiment: Experiment) -> Experiment:
    """Twice the budget. A long curve gets its further tests further apart, so that it stays small."""
    steps, every = experiment.steps, experiment.test.every
    test = experiment.test.changed(every=2 * every) if steps > 2000 * every else experiment.test
    return experiment.changed(steps=2 * steps, test=test)


def differences(before: Condition, after: Condition) -> list[str]:
    """A few words on each change that alters training."""
    old, new = _settings(before), _settings(after)
    texts = [f"{name} = {value}" for name, value in new.items() if old.get(name) != value]
    return ["world edited", *texts] if before.domain != after.domain else texts


def _settings(condition: Condition) -> dict[str, str]:
    method, learner = condition.method, condition.effective_learner
    named: dict[str, object] = {"c": condition.effective_cost}
    choices = {"learner": learner, "when": method.when} | ({"where": method.where} if method.relocates else {})
    for role, choice in choices.items():
        named[role] = choice.title
        for name, field in type(choice).model_fields.items():
            extra = field.json_schema_extra
            named[str((isinstance(extra, dict) and extra.get("symbol")) or name)] = getattr(choice, name)
    if method.relocates:
        named |= method.switches._asdict() if method.reading_name == "mixed" else {"reading": method.reading_name}
    return {name: f"{value:.12g}" if isinstance(value, float) else str(value) for name, value in named.items()}
