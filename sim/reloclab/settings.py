"""Validated settings. Files, the API and the window's forms all follow from these models."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from types import GenericAlias, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from reloclab.errors import InputError, suggest
from reloclab.files import TypedDecimal, fold_keys, naming
from reloclab.numbers import parse_number

# Keeps every sum of rewards, and every square of one, far from overflow.
LARGEST_NUMBER = 1e12


def setting(default: Any, title: str, description: str, symbol: str = "", **limits: Any) -> Any:
    """A field with its label, plain-words tooltip, symbol and range (`ge`, `gt`, `le`, `lt`)."""
    return Field(default, title=title, description=description, json_schema_extra={"symbol": symbol}, **limits)


class Description(NamedTuple):
    """One setting, as forms, sweeps and messages need it."""

    name: str
    title: str
    symbol: str
    meaning: str
    types: tuple[Any, ...]
    """The plain types that it allows, such as `float` and `NoneType`."""
    words: tuple[Any, ...]
    """The fixed choices that it allows."""
    bounds: dict[str, float]
    """By `ge`, `gt`, `le` and `lt`."""

    @property
    def label(self) -> str:
        return f"{self.title} ({self.symbol})" if self.symbol else self.title

    @property
    def whole(self) -> bool:
        return int in self.types and float not in self.types


@cache
def describe(model: type[BaseModel]) -> dict[str, Description]:
    """Each of a model's settings, by name. One that has no title is not meant for forms."""
    described = {}
    for name, field in model.model_fields.items():
        options = list(_options(field.annotation))
        limits = [limit for part in (field, *options) for limit in getattr(part, "metadata", ())]
        extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
        described[name] = Description(
            name,
            field.title or "",
            str(extra.get("symbol", "")),
            field.description or "",
            tuple(option for option in options if isinstance(option, type | GenericAlias)),
            tuple(word for option in options if get_origin(option) is Literal for word in get_args(option)),
            {key: getattr(limit, key) for limit in limits for key in ("ge", "gt", "le", "lt") if hasattr(limit, key)},
        )
    return described


def _options(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) in (Union, UnionType, Annotated):
        for argument in get_args(annotation):
            yield from _options(argument)
    else:
        yield annotation


class Settings(BaseModel):
    """An immutable group of settings that refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise InputError(_explain(error)) from None

    # Tells pydantic that it need not call this for nested tables, whose errors would lose their place.
    vars(__init__)["__pydantic_base_init__"] = True

    @classmethod
    def parse(cls, table: object) -> Self:
        """Validate a table from a file or a form, raising `InputError` with the place and the cause."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise InputError(_explain(error)) from None

    def changed(self, /, **changes: object) -> Self:
        """A validated copy with some settings replaced."""
        return self.parse(dict(self) | changes)

    @classmethod
    def arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        """Turn a table as files have it into one with a key for each field. Most tables already are."""
        return table

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        table = cls.arrange(fold_keys(table))
        known = describe(cls)
        for key, value in table.items():
            if key not in known:
                raise InputError(f'unknown key "{key}". {suggest(key, known)}')
            with naming(key):
                table[key] = _as_meant(value, known[key])
        return table


def _as_meant(value: Any, wanted: Description) -> Any:
    """Pydantic alone would take true for 1, and "250.000" for 250."""
    if isinstance(value, bool) and bool not in wanted.types:
        raise InputError("cannot be true or false")
    if isinstance(value, int) and value.bit_length() > 1000:
        raise InputError("the number has hundreds of digits, which is too large")
    if isinstance(value, TypedDecimal) and wanted.whole:
        return parse_number(value.text, whole=True)
    if isinstance(value, str) and wanted.words:
        return value.strip().lower()
    if isinstance(value, str) and str not in wanted.types and (int in wanted.types or float in wanted.types):
        return parse_number(value, wanted.whole)
    return value


class Choice(Settings):
    """The settings of one kind of learner, trigger or target. The docstring is its tooltip."""

    kind: ClassVar[str]
    title: ClassVar[str]


class HasKind(Protocol):
    kind: ClassVar[str]


ChoiceT = TypeVar("ChoiceT", bound=HasKind)


class Registry(dict[str, type[ChoiceT]], Generic[ChoiceT]):
    """The kinds of one choice, by the name that files use."""

    def __init__(self, *kinds: type[ChoiceT]) -> None:
        super().__init__({kind.kind: kind for kind in kinds})

    def register(self, kind: type[ChoiceT]) -> type[ChoiceT]:
        self[kind.kind] = kind
        return kind

    def find(self, name: object) -> type[ChoiceT]:
        key = str(name).strip().lower().replace("-", "_").replace(" ", "_")
        if key not in self:
            hint = "" if get_close_matches(key, self) else " A kind of your own needs --plugin FILE.py."
            raise InputError(f'unknown choice "{name}". {suggest(key, self)}{hint}')
        return self[key]


def _explain(error: ValidationError) -> str:
    problem: Mapping[str, Any] = error.errors()[0]
    # Pydantic counts list items from 0, and adds the <tags> of union members to the place.
    parts = [f" {part + 1}" if isinstance(part, int) else f".{part}" for part in problem["loc"] if "<" not in str(part)]
    place = "".join(parts).lstrip(".")
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "is missing"
    elif problem["type"] == "model_type":
        cause = f"must be a table of settings, not {problem['input']!r:.60}"
    else:
        cause = f"{re.sub('^(Input|String) should', 'must', problem['msg'])}, not {problem['input']!r:.60}"
    return f"{place}: {cause}" if place else cause
