import csv
from functools import partial

import pytest

from reloclab.engine.recorder import RECENT_STEPS
from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.watching import run_tables
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.savedrun import pack_race
from watching import BASELINE, IN_TROUBLE, experiment


def write_steps(race, path, actions=None):
    trace = run_tables.StepTrace(race)
    trace.write(path, actions or trace.available)


@pytest.fixture
def export(tmp_path):
    def export(write, race):
        write(race, tmp_path / "table.csv")
        return list(csv.DictReader((tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()))

    return export


@pytest.mark.parametrize("write", [run_tables.write_curves, run_tables.write_q_table])
def test_a_name_stays_text_and_an_unstarted_run_has_only_a_header(export, write):
    race = Race(experiment("S..A", BASELINE.changed(name='=1+1, "ρ"')).conditions())
    assert export(write, race) == []
    race.advance(300)
    for rows in (export(write, race), export(write_steps, race)):
        assert {(row["method"], row["modified"]) for row in rows} == {('\'=1+1, "ρ"', "false")}


def test_the_curve_says_from_where_on_the_run_was_modified(export):
    race = Race(experiment("S.. ..A").conditions())
    race.advance(200)
    race.change(experiment("S#. ..A").conditions())
    race.advance(200)
    rows = export(run_tables.write_curves, race)
    assert [(row["step"], row["modified"], row["changes"]) for row in rows] == [
        ("100", "false", ""),
        ("200", "false", ""),
        ("300", "true", "world edited"),
        ("400", "true", ""),
    ]
    assert [float(row["performance"]) for row in rows] == race.watched.curve["performance"].tolist()


def test_the_trace_and_the_q_table_hold_the_steps_taken(export):
    race = Race(experiment("S..A", IN_TROUBLE.changed(mu=0.0), slip_probability=0).conditions())
    for action in (1, 3, 1):
        race.step(action)
    steps = [(row["x"], row["action"], row["q_after"], row["rho"]) for row in export(write_steps, race)]
    assert steps == [("0", "1", "-0.5", "0"), ("1", "3", "-0.5", "0"), ("0", "1", "-0.75", "0")]
    table = [(row["x"], row["visits"], row["q_right"], row["q_left"]) for row in export(run_tables.write_q_table, race)]
    assert table == [("0", "2", "-0.75", "0"), ("1", "1", "0", "-0.5")]


def test_the_bicycles_trajectory_runs_from_upright_to_its_failure(export):
    race = Race(load_experiment("paper-bicycle").changed(methods=[IN_TROUBLE]).conditions())
    first, second, *_, last = export(run_tables.write_episode, race)
    assert (first["omega"], first["psi"], first["y_front"], second["seconds"]) == ("0", "0", "1.11", "0.01")
    assert float(first["torque"]) == 2 * (int(first["action"]) // 3 - 1)
    assert (last["ending"], last["action"]) == ("fell", "") and abs(float(last["omega"])) > 0.209


def test_the_curve_names_its_measure(export):
    race = Race(experiment("S..A").changed(test={"every": 100, "measure": "negative_steps"}).conditions())
    race.advance(200)
    assert [row["measure"] for row in export(run_tables.write_curves, race)] == ["negative_steps"] * 2


def test_any_range_of_steps_is_what_the_run_really_did_even_after_changes_and_driving(export):
    start = experiment("S.... ..#.. ....A", IN_TROUBLE, BASELINE, steps=20_000, cost=0.5)
    race = Race(start.conditions())
    race.advance(700)
    race.step(3)
    race.change(start.changed(domain=experiment("S.#.. ..#.. ....A").domain, learner={"alpha": 0.25}).conditions())
    race.advance(700)
    wanted = range(300, 1100)
    at_the_time = export(partial(write_steps, actions=wanted), race)
    race.advance()
    assert run_tables.StepTrace(race).latest.start > wanted.stop
    assert export(partial(write_steps, actions=wanted), race) == at_the_time
    assert [int(row["action_number"]) for row in at_the_time] == 2 * list(wanted)
    assert {row["alpha"] for row in at_the_time} == {"0.5", "0.25"}
    whole = export(write_steps, race)
    assert len(whole) == sum(run.actions for run in race.runs)
    with pytest.raises(InputError, match="Choose actions from 1 to"):
        export(partial(write_steps, actions=range(1, 10**6)), race)


def test_a_reopened_modified_run_has_all_its_steps_even_when_it_is_modified_and_saved_again(export, monkeypatch):
    start = experiment("S.... ..#.. ....A", IN_TROUBLE, BASELINE, steps=30_000, cost=0.5)
    race = Race(start.conditions())
    reopened = Race(start.conditions())
    for alpha, rows in ((0.25, "S.#.. ..#.. ....A"), (0.75, "S.... .X#.. ....A")):
        for each in (race, reopened):
            each.advance(700)
            each.step(3)
            each.change(start.changed(domain=experiment(rows).domain, learner={"alpha": alpha}).conditions())
            each.advance(7000)
        reopened = pack_race(reopened).race()
    assert export(write_steps, reopened) == export(write_steps, race)
    assert run_tables.StepTrace(reopened).available.start == 1
    monkeypatch.setattr("reloclab.experiments.watching.saved_history.MAX_FILE_BYTES", 1000)
    assert len(run_tables.StepTrace(pack_race(race).race()).available) <= 2 * RECENT_STEPS


def test_the_q_table_names_each_situation(export):
    race = Race(load_experiment("key-and-door").conditions()[:1])
    race.advance(20_000)
    rows = export(run_tables.write_q_table, race)
    world = race.watched.domain
    assert {row["memory"] for row in rows} == {world.situation(number).name for number in range(2)}
    assert [float(row["q_up"]) for row in rows] == [race.watched.q[int(row["row"]), 0] for row in rows]


def test_each_episode_has_a_row(export):
    race = Race(experiment("S.A", slip_probability=0).changed(episodes=5).conditions())
    race.advance()
    rows = export(run_tables.write_episodes, race)
    assert [row["episode"] for row in rows] == list("12345")
    # Every step costs 1 but the last.
    assert all(float(row["return"]) == 1 - int(row["steps"]) for row in rows)
