"""A method: one named way of learning, to be compared with others."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from reloclab.errors import InputError, suggest
from reloclab.files import fold_keys, naming
from reloclab.learning import LEARNERS
from reloclab.learning.learner import Learner
from reloclab.numbers import format_number
from reloclab.relocation.readings import READINGS, Reading, Switches
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.when.never import Never
from reloclab.relocation.when.trigger import Trigger
from reloclab.relocation.where import TARGETS
from reloclab.relocation.where.target import Target
from reloclab.relocation.where.uncertain import Uncertain
from reloclab.settings import LARGEST_NUMBER, Registry, Settings, describe, setting

LONGEST_NAME = 200
_CHOICES: dict[str, Registry[Any]] = {"when": TRIGGERS, "where": TARGETS}


def cost_setting(default: float | None) -> Any:
    description = "The steps charged for each relocation and each start of an episode."
    return setting(default, "Cost", description, "c", ge=0, le=LARGEST_NUMBER)


class Method(Settings):
    """`parse` and `changed` also take the flat form of files, such as `when="bored", phi=10`.

    A method that is given no name is named after its settings.
    """

    name: str = setting(
        "Baseline", "Name", "The method's name in plots and files.", min_length=1, max_length=LONGEST_NAME
    )
    when: Trigger = setting(Never(), "When", "The rule for when to relocate.")
    where: Target = setting(Uncertain(), "Where", "The rule for where to relocate.")
    reading: Reading | None = setting(
        None, "Reading", "Literal follows the paper's text. Fitted sets three switches, chosen after seeing results."
    )
    clear_on_relocation: bool | None = setting(
        None, "Clear on relocation", "Forget the candidates at each relocation, not only when an episode ends."
    )
    value_before_update: bool | None = setting(
        None, "Value before update", "In Trouble uses Q(s,a) as it was before the step's update."
    )
    clip_rho: bool | None = setting(None, "Clip ρ", "In Trouble's ρ cannot fall below 0.")
    cost: float | None = cost_setting(None)
    learner: dict[str, Any] = Field(default_factory=dict)
    """Settings that replace those of the experiment's learner. Given a learner, these are the ones that it sets."""

    @classmethod
    def arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        for key, registry in _CHOICES.items():
            given = table.get(key, cls.model_fields[key].default)
            with naming(key):
                kind, kept = (type(given), dict(given)) if isinstance(given, Settings) else (registry.find(given), {})
            table[key] = kind.parse(kept | {name: table.pop(name) for name in kind.model_fields if name in table})
        known = [*cls.model_fields, *(name for key in _CHOICES for name in type(table[key]).model_fields)]
        for name in [name for name in table if name not in known]:
            for key, registry in _CHOICES.items():
                if owners := [kind.kind for kind in registry.values() if name in kind.model_fields]:
                    raise InputError(f'"{name}" is a setting of {key} = "{owners[0]}", not of "{table[key].kind}"')
            raise InputError(f'unknown key "{name}". {suggest(name, known)}')
        if isinstance(learner := table.get("learner"), str):
            table["learner"] = {"kind": learner}
        elif isinstance(learner, Learner):
            if LEARNERS.get(learner.kind) is not type(learner):
                raise InputError(f"learner: {type(learner).__name__} needs a kind of its own and @LEARNERS.register")
            table["learner"] = {"kind": learner.kind, **learner.model_dump(include=learner.model_fields_set)}
        return table

    @model_validator(mode="after")
    def _name_if_unnamed(self) -> Self:
        if "name" not in self.model_fields_set:
            with naming("learner"):
                vars(self)["name"] = self.automatic_name()
        return self

    def automatic_name(self, shared: Learner | None = None) -> str:
        """Such as "SARSA" or "Q-learning + In Trouble (ν = 0.5)". `shared` is the experiment's learner, if known."""
        own = fold_keys(self.learner)
        kind = LEARNERS.find(own["kind"]) if "kind" in own else type(shared) if shared else None
        titles, details = [kind.title] if kind else [], _details(kind or Learner, own)
        if self.relocates:
            titles += [self.when.title] if self.where == Uncertain() else [self.when.title, self.where.title]
            for choice in (self.when, self.where):
                details += _details(type(choice), choice.model_dump(exclude_defaults=True))
            details += _details(Method, self.model_dump(include={"reading", *Switches._fields}, exclude_none=True))
        details += _details(Method, self.model_dump(include={"cost"}, exclude_none=True))
        name = " + ".join(titles) or "Baseline"
        return (f"{name} ({', '.join(details)})" if details else name)[:LONGEST_NAME]

    @property
    def relocates(self) -> bool:
        return not isinstance(self.when, Never)

    @property
    def switches(self) -> Switches:
        """The reading's switches, with those set by name in their place."""
        by_name = {name: getattr(self, name) for name in Switches._fields if getattr(self, name) is not None}
        return READINGS[self.reading or self.when.default_reading]._replace(**by_name)

    @property
    def reading_name(self) -> str:
        """The reading that the switches amount to: literal, fitted or mixed."""
        return next((name for name, switches in READINGS.items() if switches == self.switches), "mixed")

    def to_table(self) -> dict[str, object]:
        """The flat form of files, with the defaults filled in."""
        table: dict[str, object] = {"name": self.name, "when": self.when.kind, **self.when.model_dump()}
        if self.relocates:
            table |= {"where": self.where.kind, **self.where.model_dump()}
            table |= {"reading": self.reading or self.when.default_reading}
            table |= self.model_dump(include=set(Switches._fields), exclude_none=True)
        return table | self.model_dump(include={"cost", "learner"}, exclude_defaults=True)


def _details(model: type[Settings], values: Mapping[str, Any]) -> list[str]:
    symbols = {name: description.symbol for name, description in describe(model).items()}
    return [f"{symbols.get(name) or name} = {_shown(value)}" for name, value in values.items() if name != "kind"]


def _shown(value: Any) -> str:
    if isinstance(value, Mapping | Settings):
        return " ".join(f"{name} {_shown(each)}" for name, each in dict(value).items())
    return format_number(value, 6) if isinstance(value, float) else str(value).lower()
