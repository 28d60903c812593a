"""Sweeps: each method is run with every combination of the listed values of the settings that it has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from reloclab.engine.condition import Condition
from reloclab.engine.method import Method
from reloclab.errors import InputError, suggest
from reloclab.experiments.worlds import moved_changes
from reloclab.files import fold_keys, naming, parse_toml
from reloclab.learning import LEARNERS
from reloclab.numbers import parse_number, split_list
from reloclab.relocation.readings import Switches
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.where import TARGETS
from reloclab.settings import Settings, describe

Sweep = dict[str, tuple[Any, ...]]
MAX_ARMS = 2000
_KINDS: dict[str, Mapping[str, object]] = {"when": TRIGGERS, "where": TARGETS, "learner": LEARNERS}


class Sweepable(NamedTuple):
    title: str
    symbol: str
    description: str
    current: Any
    choices: tuple[Any, ...]
    """Empty for a number."""
    owner: Literal["method", "learner", "domain"]

    @property
    def label(self) -> str:
        return f"{self.title} ({self.symbol})" if self.symbol else self.title


@dataclass(frozen=True)
class Arm:
    """A method at one combination of swept values: one curve of a study."""

    label: str
    settings: dict[str, Any]
    condition: Condition
    reference: int | None
    """The arm that this one is compared with: the first method, at the same values."""
    world: str = ""
    """Its name, in an experiment with `worlds`."""

    @property
    def name(self) -> str:
        return self.condition.method.name

    def placed(self, world: str, first: int) -> Self:
        """In one of several worlds, whose arms are numbered from `first`."""
        reference = None if self.reference is None else first + self.reference
        return replace(self, label=f"{world}: {self.label}", reference=reference, world=world)


def settings_of(condition: Condition) -> dict[str, Sweepable]:
    method, learner, rules = condition.effective_method, condition.effective_learner, condition.domain.settings
    own: dict[str, Any] = {"cost": condition.effective_cost}
    found: dict[str, Sweepable] = {}
    if method.relocates:
        found |= _describe(type(method.when), "method", method.when.model_dump())
        found |= _describe(type(method.where), "method", method.where.model_dump())
        own |= {"when": method.when.kind, "where": method.where.kind}
        own |= {"reading": method.reading, **method.switches._asdict()}
    found |= _describe(Method, "method", own)
    found |= {"learner": Sweepable("Learner", "", "The kind of learner.", learner.kind, tuple(LEARNERS), "learner")}
    used = learner.model_dump(exclude=set(learner.unused_settings))
    found = _describe(type(learner), "learner", used) | found
    return (_describe(type(rules), "domain", rules.model_dump()) if rules else {}) | found


def _describe(model: type[Settings], owner: Any, values: Mapping[str, Any]) -> dict[str, Sweepable]:
    described = {}
    for name, value in values.items():
        setting = describe(model)[name]
        if setting.words or name in _KINDS or {bool, int, float, str} & set(setting.types):
            choices = (False, True) if bool in setting.types else (*setting.words, *_KINDS.get(name, {}))
            described[name] = Sweepable(setting.title or name, setting.symbol, setting.meaning, value, choices, owner)
    return described


def tidy_sweep(table: object) -> Sweep:
    if not isinstance(table, dict):
        raise InputError("must be a table of lists, such as phi = [10, 25]")
    for name, values in table.items():
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"{name}: must be a list of values in square brackets, under the setting's own name")
    sweep = {name: tuple(map(plain, values)) for name, values in fold_keys(table).items()}
    for name, values in sweep.items():
        if not 1 <= len(values) <= MAX_ARMS:
            raise InputError(f"{name}: must list from 1 to {MAX_ARMS:,} values")
    return sweep


def plain(value: Any) -> Any:
    """Schedules and NumPy's numbers as a file would hold them."""
    return value.model_dump() if isinstance(value, Settings) else value.item() if hasattr(value, "item") else value


def expand(conditions: Sequence[Condition], sweep: Sweep) -> list[Arm]:
    variants: list[tuple[Condition, dict[str, Any]]] = [(condition, {}) for condition in conditions]
    shown: dict[str, str] = {}
    # Kinds decide which other settings there are, and a reading sets the switches.
    for name in sorted(sweep, key=lambda name: (name != "when", name not in (*_KINDS, "reading"))):
        earlier, variants, known = variants, [], dict[str, Sweepable]()
        for condition, values in earlier:
            known |= (settings := settings_of(condition))
            if name not in settings:
                variants.append((condition, values))
                continue
            shown[name] = settings[name].symbol or name
            varied = [_with(condition, name, settings[name].owner, value) for value in sweep[name]]
            actual = [one.method.when.kind if name == "when" else settings_of(one)[name].current for one in varied]
            if len(set(map(repr, actual))) < len(actual):
                raise InputError(f"{name}: a value is listed twice")
            variants += [(one, values | {name: value}) for one, value in zip(varied, actual, strict=True)]
            if len(variants) > MAX_ARMS:
                raise InputError(f"it makes more than the limit of {MAX_ARMS:,} curves")
        if name not in shown:
            raise InputError(f'no method has a setting "{name}" that can be swept. {suggest(name, known)}')
    firsts = [values for condition, values in variants if condition.method.name == conditions[0].method.name]
    arms = []
    for index, (condition, values) in enumerate(variants):
        settings = {name: values[name] for name in sweep if name in values}
        detail = ", ".join(f"{shown[name]} = {format_value(value)}" for name, value in settings.items())
        label = f"{condition.method.name} ({detail})" if detail else condition.method.name
        reference = _matching(firsts, values) if index >= len(firsts) else 0 if index else None
        arms.append(Arm(label, settings, condition, reference))
    return arms


def _matching(firsts: Sequence[Mapping[str, Any]], values: Mapping[str, Any]) -> int:
    differences = [sum(values.get(name, value) != value for name, value in first.items()) for first in firsts]
    return differences.index(min(differences))


def _with(condition: Condition, name: str, owner: str, value: Any) -> Condition:
    method, domain = condition.method, condition.domain
    if owner == "method":
        # A reading means all three of its switches, unless one is swept too, which then comes later.
        unset = dict.fromkeys(Switches._fields) if name == "reading" else {}
        return replace(condition, method=method.changed(**unset, **{name: value}))
    if name == "learner":
        with naming(name):
            kind = LEARNERS.find(value)
        kept = {key: given for key, given in fold_keys(method.learner).items() if key in kind.model_fields}
        return replace(condition, method=method.changed(learner=kept | {"kind": kind.kind}))
    if owner == "learner":
        return replace(condition, method=method.changed(learner=fold_keys(method.learner) | {name: value}))
    varied = domain.changed(**{name: value})
    return replace(condition, domain=varied, changes=moved_changes(condition.changes, domain, varied))


def format_value(value: object) -> str:
    """As `parse_values` reads it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {format_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def parse_values(text: str, whole: bool = False) -> tuple[Any, ...]:
    """A list as people type it: numbers, words or schedules between commas, semicolons or spaces."""
    text = text.strip().strip("[]").replace("−", "-").lower()
    if "{" not in text:
        return tuple(_parse_value(word.strip("\"'"), whole) for word in split_list(text))
    try:
        return tuple(parse_toml(f"values = [{text}]", 1)["values"])
    except InputError:
        raise InputError(f'"{text:.60}" is not a list of numbers and schedules, such as {{visits = 50}}') from None


def _parse_value(word: str, whole: bool) -> Any:
    if word[:1].isalpha() and word.replace("-", "_").isidentifier():
        return {"true": True, "false": False}.get(word, word)
    number = parse_number(word, whole)
    return int(number) if word.lstrip("+-").isdecimal() else number
