import csv
from functools import partial

import pytest

from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.watching import run_tables
from reloclab.experiments.watching.race import Race
from watching import BASELINE, IN_TROUBLE, experiment


@pytest.fixture
def export(tmp_path):
    def export(write, race):
        write(race, tmp_path / "table.csv")
        return list(csv.DictReader((tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()))

    return export


@pytest.mark.parametrize("write", [run_tables.write_curves, run_tables.write_steps, run_tables.write_q_table])
def test_a_name_stays_text_and_an_unstarted_run_has_only_a_header(export, write):
    race = Race(experiment("S..A", BASELINE.changed(name='=1+1, "ρ"')).conditions())
    assert export(write, race) == []
    race.advance(300)
    assert {(row["method"], row["modified"]) for row in export(write, race)} == {('\'=1+1, "ρ"', "false")}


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
    steps = [(row["x"], row["action"], row["q_after"], row["rho"]) for row in export(run_tables.write_steps, race)]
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
    at_the_time = export(partial(run_tables.write_steps, actions=wanted), race)
    race.advance()
    assert run_tables.StepTrace(race).latest.start > wanted.stop
    assert export(partial(run_tables.write_steps, actions=wanted), race) == at_the_time
    assert [int(row["action_number"]) for row in at_the_time] == 2 * list(wanted)
    assert {row["alpha"] for row in at_the_time} == {"0.5", "0.25"}
    whole = export(partial(run_tables.write_steps, actions=run_tables.StepTrace(race).available), race)
    assert len(whole) == sum(run.actions for run in race.runs)
    with pytest.raises(InputError, match="Choose actions from 1 to"):
        export(partial(run_tables.write_steps, actions=range(1, 10**6)), race)


def test_each_episode_has_a_row(export):
    race = Race(experiment("S.A", slip_probability=0).changed(episodes=5).conditions())
    race.advance()
    rows = export(run_tables.write_episodes, race)
    assert [row["episode"] for row in rows] == list("12345")
    # Every step costs 1 but the last.
    assert all(float(row["return"]) == 1 - int(row["steps"]) for row in rows)
