import math

import numpy as np
import pytest

from reloclab import Bicycle, Condition, InputError, Method
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.when.bored import half_decay
from stepping import CORRIDOR, RIGHT, context, move, step


def build(kind, reading="literal", cost=0.0, **settings):
    return TRIGGERS[kind].parse(settings).build(context(reading, cost))


@pytest.mark.parametrize(
    ("reading", "next_best", "expected"),
    [("literal", -5, 0.4), ("fitted", -5, 0.5), ("literal", 2, -0.3), ("fitted", 2, 0), ("literal", -50, 0.9)],
)
def test_in_trouble(reading, next_best, expected):
    trigger = build("in_trouble", reading, mu=0.25, nu=0.1)
    assert trigger.update(0.2, step(before=-2, after=-3, next_best=next_best), False) == pytest.approx(expected)
    assert trigger.update(0.2, step(), True) == trigger.fresh() == 0.25


def test_bored_measures_falls_and_rises_apart():
    trigger = build("bored", phi=2)
    rhos = [trigger.update(0, step(after=change), False) for change in (0, -4, -1, 1, 0.5)]
    assert rhos == pytest.approx([0.5 * math.exp(-2 * share) for share in (0, 1, 1 / 4, 1, 1 / 2)])
    assert trigger.fresh() == 0


def test_a_fixed_rate_pays_the_cost_and_always_does_not():
    assert build("fixed_rate", cost=3, rho=0.2).update(0, step(), True) / (1 + 3) == 0.05
    assert build("always", cost=3).fresh() / (1 + 3) == 1


@pytest.mark.parametrize(("last_reward", "like"), [(-1000, "in_trouble"), (0, "bored")])
def test_adaptive_takes_up_in_trouble_where_episodes_end_badly(last_reward, like):
    adaptive, model = build("adaptive"), build(like)
    assert adaptive.fresh() == 0
    for _ in range(10):
        adaptive.update(0, step(), False)
        adaptive.update(0, step(transition=move(1, RIGHT, last_reward, 2, terminal=True)), False)
    probe = step(after=-1, next_best=-3)
    assert (adaptive.fresh(), adaptive.update(0.2, probe, False)) == (model.fresh(), model.update(0.2, probe, False))


def test_default_readings_and_switches_by_name():
    def reading(**settings):
        return Method.parse({"name": "method"} | settings).reading_name

    assert (reading(when="in_trouble"), reading(when="bored")) == ("fitted", "literal")
    assert reading(when="in_trouble", clip_rho=False) == "mixed"


def test_a_setting_of_another_trigger_is_named():
    with pytest.raises(InputError, match='"mu" is a setting of when = "in_trouble", not of "bored"'):
        Method.parse({"name": "method", "when": "bored", "mu": 0.2})


def test_boreds_own_exponential_is_the_librarys():
    points = [*np.random.default_rng(0).uniform(0, 40, 500), 0, 31.999, 32, 800]
    assert [half_decay(x) for x in points] == pytest.approx([0.5 * math.exp(-x) for x in points], rel=1e-12, abs=0)


def test_in_trouble_is_literal_on_the_bicycle_alone_unless_told_otherwise():
    def reading(domain, **settings):
        return Condition(domain, Method.parse(settings), 100).effective_method.reading_name

    assert (reading(Bicycle(), when="in_trouble"), reading(CORRIDOR, when="in_trouble")) == ("literal", "fitted")
    assert reading(Bicycle(), when="in_trouble", reading="fitted") == "fitted"
    assert reading(Bicycle(), when="fixed_rate") == "fitted"


@pytest.mark.parametrize(("last_reward", "fresh"), [(-2.0, 0.1), (-0.5, 0.0)])
def test_adaptive_takes_an_ending_for_a_failure_if_it_pays_less_than_the_mean_step(last_reward, fresh):
    trigger = build("adaptive")
    for _ in range(20):
        for transition in [move(0, RIGHT, -1.0, 1)] * 3 + [move(1, RIGHT, last_reward, 2, terminal=True)]:
            trigger.update(0.0, step(transition=transition), False)
    assert trigger.fresh() == fresh
