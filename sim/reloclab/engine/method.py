"""A method: one named way of learning, to be compared with others."""

from typing import Any

from pydantic import Field

from reloclab.errors import InputError, suggest
from reloclab.files import naming
from reloclab.relocation.readings import READINGS, Reading, Switches
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.when.never import Never
from reloclab.relocation.when.trigger import Trigger
from reloclab.relocation.where import TARGETS
from reloclab.relocation.where.target import Target
from reloclab.relocation.where.uncertain import Uncertain
from reloclab.settings import LARGEST_NUMBER, Registry, Settings, setting

_CHOICES: dict[str, Registry[Any]] = {"when": TRIGGERS, "where": TARGETS}


def cost_setting(default: float | None) -> Any:
    description = "The steps charged for each relocation and each start of an episode."
    return setting(default, "Cost", description, "c", ge=0, le=LARGEST_NUMBER)


class Method(Settings):
    """`parse` and `changed` also take the flat form of files, such as `when="bored", phi=10`."""

    name: str = setting(..., "Name", "The method's name in plots and files.", min_length=1, max_length=200)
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
    """Settings that replace those of the experiment's learner."""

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
        return table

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
