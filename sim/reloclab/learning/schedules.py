"""Rates that are constant, or decay by episode or by visit."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Discriminator, Field, Tag

from reloclab.compiling import Array, part, uint32
from reloclab.files import fold_keys
from reloclab.settings import Settings, setting


class Schedule(Settings):
    """In episode n, counted from 0, the rate is end + (start − end)(1 − decay)^n."""

    start: float = setting(..., "Start", "The rate in the first episode.", ge=0, le=1)
    end: float = setting(..., "End", "The rate that is approached.", ge=0, le=1)
    decay: float = setting(..., "Decay", "The share of the remaining gap that each episode closes.", ge=0, le=1)


class Visits(Settings):
    """The nth time that an action is taken in a state, the learning rate is N / (N − 1 + n)."""

    visits: float = setting(..., "Visits", "After this many visits, a pair's rate has halved.", "N", gt=0, le=1e12)


def _form(value: Any) -> str:
    return "<schedule>" if isinstance(value, dict | Settings) else "<constant>"


def _learning_form(value: Any) -> str:
    by_visits = isinstance(value, Visits) or (isinstance(value, dict) and "visits" in fold_keys(value))
    return "<visits>" if by_visits else _form(value)


_Constant = Annotated[float, Field(ge=0, le=1), Tag("<constant>")]
_ByEpisode = Annotated[Schedule, Tag("<schedule>")]
Rate = Annotated[_Constant | _ByEpisode, Discriminator(_form)]
LearningRate = Annotated[_Constant | _ByEpisode | Annotated[Visits, Tag("<visits>")], Discriminator(_learning_form)]


@part
class DecayingRate(NamedTuple):
    start: float
    end: float
    decay: float

    def in_episode(self, episode: int) -> float:
        if self.start == self.end:
            return self.end
        return self.end + (self.start - self.end) * math.pow(1 - self.decay, episode)


@part
class PairRates(NamedTuple):
    """Counts visits only if the learning rate depends on them."""

    halving: float
    """N, or 0."""
    visits: Array

    def at_visit(self, pair: int) -> float:
        earlier = self.visits[uint32(pair)]
        self.visits[uint32(pair)] = earlier + 1
        return float(self.halving / (self.halving + earlier))

    def is_sound(self, values: object) -> bool:
        return bool((self.visits >= 0).all())


def new_pair_rates(rate: LearningRate, pairs: int) -> PairRates:
    return PairRates(rate.visits, np.zeros(pairs)) if isinstance(rate, Visits) else PairRates(0.0, np.zeros(0))


def compile_rate(rate: LearningRate) -> DecayingRate:
    if isinstance(rate, Visits):
        return DecayingRate(1.0, 1.0, 0.0)
    if isinstance(rate, Schedule):
        return DecayingRate(rate.start, rate.end, rate.decay)
    return DecayingRate(rate, rate, 0.0)
