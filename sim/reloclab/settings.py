"""Validated settings. Files, the API and the window's forms all follow from these models."""

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from reloclab.errors import InputError, suggest
from reloclab.files import fold_keys

# Keeps every sum of rewards, and every square of one, far from overflow.
LARGEST_NUMBER = 1e12


def setting(default: Any, title: str, description: str, symbol: str = "", **limits: Any) -> Any:
    """A field with its label, plain-words tooltip, symbol and range (`ge`, `gt`, `le`, `lt`)."""
    return Field(default, title=title, description=description, json_schema_extra={"symbol": symbol}, **limits)


class Settings(BaseModel):
    """An immutable group of settings that refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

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
        for key, value in table.items():
            if key not in cls.model_fields:
                raise InputError(f'unknown key "{key}". {suggest(key, cls.model_fields)}')
            annotation = cls.model_fields[key].annotation
            options = (annotation, *get_args(annotation))
            if isinstance(value, bool) and bool not in options:
                raise InputError(f"{key}: cannot be true or false")
            if isinstance(value, str) and any(get_origin(option) is Literal for option in options):
                table[key] = value.strip().lower()
        return table


class Choice(Settings):
    """The settings of one kind of learner, trigger or target. The docstring is its tooltip."""

    kind: ClassVar[str]
    title: ClassVar[str]


ChoiceT = TypeVar("ChoiceT", bound=Choice)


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
            raise InputError(f'unknown choice "{name}". {suggest(key, self)}')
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
        cause = f"{problem['msg'].replace('Input should', 'must')}, not {problem['input']!r:.60}"
    return f"{place}: {cause}" if place else cause
