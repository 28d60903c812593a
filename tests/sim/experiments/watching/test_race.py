from dataclasses import replace

import numpy as np
import pytest

from reloclab.engine.condition import Change
from reloclab.engine.run import Run
from reloclab.experiments.watching.narration import narrate
from reloclab.experiments.watching.race import Race, can_carry_on, extended
from watching import BASELINE, IN_TROUBLE, experiment, race_in


def test_racing_runs_share_a_clock_and_keep_their_own_numbers():
    race = race_in("S.... ..#.. ....A", IN_TROUBLE, BASELINE, cost=2.5)
    for _ in range(20):
        race.step()
        assert 0 <= race.runs[1].clock - race.watched.clock < 1 + 2.5
    race.advance_to_event(500, jump=1)
    race.advance()
    for run in race.runs:
        alone = Run(run.condition, watched=True)
        alone.advance()
        assert run.finished and run.curve.tobytes() == alone.curve.tobytes()
    assert race.marks == []


def test_changes_and_driving_are_marked_but_a_longer_budget_is_not():
    first = experiment("S...A", IN_TROUBLE, BASELINE)
    race = Race(first.conditions())
    race.advance(100)
    race.change(first.changed(learner={"alpha": 0.25}, cost=1).conditions())
    race.step(1)
    race.step(3)
    race.change([extended(condition) for condition in race.conditions])
    assert race.marks == [(100, "c = 1, α = 0.25"), (100, "driven by hand")]
    race.advance()
    assert race.watched.curve["step"][-1] == 2 * first.steps


def test_under_a_budget_of_episodes_the_race_goes_on_until_the_slower_run_has_had_them_all():
    hasty, careful = BASELINE.changed(learner={"epsilon": 0.0}), BASELINE.changed(name="B", learner={"epsilon": 0.9})
    race = Race(experiment("S....A", hasty, careful).changed(episodes=30).conditions())
    while not race.watched.finished:
        race.advance(20)
    assert not race.finished and race.runs[1].clock == race.watched.clock
    while not race.finished:
        race.step()
    for run in race.runs:
        alone = Run(run.condition, watched=True)
        alone.advance()
        assert len(run.episode_log) == 30 and run.episode_log.tobytes() == alone.episode_log.tobytes()


def test_editing_a_version_that_has_not_yet_come_modifies_nothing():
    def changing_to(rows):
        return experiment("S...A").changed(changes=[Change(500, experiment(rows).domain)]).conditions()

    race = Race(changing_to("S..A."))
    race.advance(100)
    race.change(changing_to("S.A.."))
    assert race.marks == []
    race.advance(500)
    race.change(changing_to("SA..."))
    assert race.marks == [(600, "world edited")]


def test_a_run_cannot_carry_on_in_a_world_of_another_size():
    before = experiment("S...A").conditions()
    assert can_carry_on(before, experiment("S.#.A").conditions())
    assert not can_carry_on(before, experiment("S..A").conditions())


def test_extending_a_long_run_adds_few_tests():
    long = experiment("SA", steps=1_000_000).conditions()[0]
    assert extended(long).test.every == 2 * long.test.every


def test_a_step_is_written_out_with_numbers_that_can_be_checked_by_hand():
    race = race_in("S..A", IN_TROUBLE.changed(mu=0.0, nu=0.5), slip_probability=0)
    assert narrate(race) == ()
    for action in (1, 3, 1):
        race.step(action)
    assert dict(narrate(race)) == {
        "Action": "“right” from (0, 0) to (1, 0), for a reward of −1.",
        "Q update": "Q + α(r + γ max Q′ − Q) = −0.5 + 0.5 × (−1 + 1 × 0 − (−0.5)) = −0.75",
        "Relocation": "Not this time (chance 0%, from ρ/(1 + c) = 0/1). 2 candidates.",
        "ρ update": "ρ + ν(Q − max Q′) = 0 + 0.5 × (−0.5 − 0) = −0.25, held at 0",
    }
    race.step(1)
    race.step(1)
    story = dict(narrate(race))
    assert story["Action"].endswith("The agent reached goal A.")
    assert story["Q update"] == "Q + α(r − Q) = 0 + 0.5 × (0 − 0) = 0"


def arithmetic(text):
    return eval(text.replace("−", "-").replace("×", "*").replace("½ exp", "0.5 * exp"), {"exp": np.exp})


@pytest.mark.parametrize("changes", [{}, {"reading": "literal"}, {"when": "bored", "phi": 2}])
def test_every_sum_that_is_shown_comes_out(changes):
    race = race_in("S.. .#. ..A", type(IN_TROUBLE).parse({"name": "M", "when": "in_trouble"} | changes), gamma=0.9)
    checked = 0
    for _ in range(300):
        race.step()
        for heading, text in narrate(race):
            if heading.endswith("update") and text.count(" = ") == 2 and "μ" not in text:
                _, worked, result = text.partition(",")[0].split(" = ")
                assert arithmetic(worked) == pytest.approx(arithmetic(result), abs=3e-3), text
                checked += 1
    assert checked > 400


def test_the_story_names_the_target_and_keeps_quiet_about_what_it_cannot_know():
    race = race_in("S.... ..... ....A", IN_TROUBLE)
    assert race.advance_to_event(1000, jump=2)
    _, y, x = race.watched.condition.domain.locate(race.watched.snapshot)
    assert f"steps to ({x}, {y}), the most uncertain of" in dict(narrate(race))["Relocation"]

    fixed = type(IN_TROUBLE).parse({"name": "Fixed", "when": "fixed_rate", "rho": 0.0})
    race.change([replace(race.watched.condition, method=IN_TROUBLE.changed(nu=9.0))])
    assert "9" not in dict(narrate(race))["Relocation"] and "ρ update" not in dict(narrate(race))
    race.change([replace(race.watched.condition, method=fixed)])
    race.step()
    assert "ρ update" not in dict(narrate(race))
