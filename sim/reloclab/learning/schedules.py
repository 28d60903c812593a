"""Rates that are constant, or decay by episode."""

import math
from typing import Annotated, Any, NamedTuple

from pydantic import Discriminator, Field, Tag

from reloclab.compiling import part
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


@part
class DecayingRate(NamedTuple):
    start: float
    end: float
    decay: float

    def in_episode(self, episode: int) -> float:
        if self.start == self.end:
            return self.end
        return self.end + (self.start - self.end) * math.pow(1 - self.decay, episode)


def compile_rate(rate: Rate) -> DecayingRate:
    if isinstance(rate, Schedule):
        return DecayingRate(rate.start, rate.end, rate.decay)
    return DecayingRate(rate, rate, 0.0)
