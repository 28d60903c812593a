"""Rates that are constant, or decay by episode."""

from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag

from reloclab.settings import Settings, setting


class Schedule(Settings):
    """In episode n, counted from 0, the rate is end + (start − end)(1 − decay)^n."""

    start: float = setting(..., "Start", "The rate in the first episode.", ge=0, le=1)
    end: float = setting(..., "End", "The rate that is approached.", ge=0, le=1)
    decay: float = setting(..., "Decay", "The share of the remaining gap that each episode closes.", ge=0, le=1)


def _form(value: Any) -> str:
    return "<schedule>" if isinstance(value, dict | Schedule) else "<constant>"


Rate = Annotated[
    Annotated[float, Field(ge=0, le=1), Tag("<constant>")] | Annotated[Schedule, Tag("<schedule>")],
    Discriminator(_form),
]
