import os
import signal
import subprocess
import sys
import time

import pytest

from reloclab import (
    Bicycle,
    GridWorld,
    Lesson,
    load_experiment,
    load_map,
    load_world,
    run_experiment,
    save_experiment,
    save_lesson,
)
from reloclab.cli import COMMANDS, main
from reloclab_resources import built_in
from studies import read_rows, results_proper, small_experiment


def start(*words, **options):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, *map(str, words)], env=environment, stderr=subprocess.PIPE, **options)


@pytest.fixture
def file(tmp_path):
    save_experiment(small_experiment(), tmp_path / "e.toml")
    return tmp_path / "e.toml"


def test_list_names_everything_built_in(capsys):
    assert main(["list"]) == 0
    assert {*built_in("maps"), *built_in("experiments")} <= set(capsys.readouterr().out.split())


def test_help_imports_nothing_heavy():
    modules = ", ".join(f"reloclab.cli.{name}" for name in COMMANDS)
    check = f"import sys, {modules}; assert not {{'numpy', 'pydantic', 'rich'}} & set(sys.modules)"
    assert start("-c", check).communicate()[1] == b""


def test_a_closed_pipe_is_quiet():
    process = start("-m", "reloclab.cli", "list", stdout=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read() == b""


def test_run_on_another_map_then_export(file, tmp_path, capsys):
    (tmp_path / "m.toml").write_text('tiles = "S..A"\n[rules]\nslip_probability = 0')
    out = tmp_path / "out"
    assert main(["run", str(file), "--out", str(out), "--runs", "2", "--seed", "7", "--map", f"{tmp_path}/m.toml"]) == 0
    assert capsys.readouterr().out.startswith("Baseline is the reference")
    saved = load_experiment(out / "experiment.toml")
    assert (saved.runs, saved.seed, saved.steps, saved.domain.rules.slip_probability) == (2, 7, 1050, 0)
    assert main(["export", str(out), str(tmp_path / "s.csv")]) == 0
    assert read_rows(tmp_path / "s.csv")[-1].items() >= {"step": "1050", "Baseline": "-3", "In Trouble": "-3"}.items()
    assert main(["export", str(out), str(out / "curves.csv")]) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("runs = 4", "rusn = 4", 'unknown key "rusn". Did you mean "runs"?'),
        ("[[method]]", "[[metod]]", 'Did you mean "method"?'),
        ("[[method]]", "[[methods]]", "Start each with [[method]]"),
        ("mu = 0.1", "mu = nan", "method 2: "),
        ("format = 1", "format = 3", "Update Relocation Lab"),
        ("S....", "S...", "row 2 has 5 tiles"),
        ("S....", ".....", "no start"),
        ('"In Trouble"', '"Baseline"', "names must differ"),
        ("cost = 0.0", "cost = 1050", "cost: "),
        ("mu = 0.1", "learner = { alpha = 2 }", 'method "In Trouble": learner: alpha'),
        ("[test]", "[test", "not valid TOML"),
    ],
)
def test_bad_files_exit_with_2_and_write_nothing(file, tmp_path, capsys, old, new, message):
    file.write_text(file.read_text().replace(old, new))
    assert main(["run", str(file), "--out", str(tmp_path / "out")]) == 2
    error = capsys.readouterr().err
    assert str(file) in error
    assert message in error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["paper-maz"], 'Did you mean "paper-maze"'),
        (["slalon"], 'Did you mean "slalom"'),
        (["room-25", "--runs", "0"], "runs: "),
        (["room-25", "--workers", "0"], "workers: "),
        (["paper-bicycle", "--map", "room-25"], "on a grid"),
    ],
)
def test_bad_options_exit_with_2(tmp_path, capsys, words, message):
    assert main(["run", *words, "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err


def test_an_interrupt_and_a_kill_resume_to_the_same_bytes(tmp_path):
    save_experiment(small_experiment(runs=30, steps=400_000, test={"every": 100_000}), tmp_path / "e.toml")
    command = ["run", str(tmp_path / "e.toml"), "--out"]
    assert main([*command, str(tmp_path / "whole")]) == 0
    if os.name == "nt":  # There SIGTERM kills, and an interrupt would reach every program on the console.
        stops, options = [(signal.SIGTERM, 12, 1)], {}
    else:
        stops = [(signal.SIGINT, 3, 130), (signal.SIGKILL, 12, -signal.SIGKILL)]
        options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    for stop, runs, code in stops:
        process = start("-m", "reloclab.cli", *command, tmp_path / "cut", "--workers", "1", **options)
        while len(list(tmp_path.glob("cut/*/*/[0-9]*.npy"))) < runs and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
        assert process.returncode == code
    assert main([*command, str(tmp_path / "cut")]) == 0
    assert results_proper(tmp_path / "cut") == results_proper(tmp_path / "whole")


def test_a_map_runs_its_proposed_experiment_and_its_checks_are_printed(tmp_path, capsys):
    (tmp_path / "m.toml").write_text('tiles = "S.#A"')
    assert main(["run", str(tmp_path / "m.toml"), "--out", str(tmp_path / "out"), "--runs", "1"]) == 0
    error = capsys.readouterr().err
    assert "Warning: " in error and "Picked for this world: alpha = " in error
    saved, proposed = load_experiment(tmp_path / "out" / "experiment.toml"), load_map(tmp_path / "m.toml").suggestion()
    assert (saved.methods[0].relocates, saved.steps, saved.episode_limit) == (
        False,
        proposed.steps,
        proposed.episode_limit,
    )


def test_a_run_warns_of_a_loop_that_pays_for_ever(tmp_path, capsys):
    save_experiment(small_experiment(domain=GridWorld.from_text("S..A", step_reward=1)), tmp_path / "e.toml")
    assert main(["run", str(tmp_path / "e.toml"), "--out", str(tmp_path / "out")]) == 0
    assert "pays for ever" in capsys.readouterr().err


def test_a_lesson_is_run_and_solved(tmp_path, capsys):
    late = small_experiment(changes=[{"at": 5000, "slip_probability": 0}])
    save_lesson(Lesson(late, "Late"), lesson := str(tmp_path / "late.reloclab"))
    assert main(["run", lesson, "--out", str(tmp_path / "out")]) == 0
    assert "The change at step 5,000 comes too late" in capsys.readouterr().err
    assert load_experiment(tmp_path / "out" / "experiment.toml").changes == late.changes
    assert main(["solve", lesson]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 1 + 13


@pytest.mark.parametrize(
    ("made", "given", "advice"),
    [("a.xsb", "a.xsb", "reloclab convert"), ("a.npz", "a.npz", '"table"'), ("experiment.toml", "", "Give the file")],
)
def test_a_file_of_another_sort_gets_advice(tmp_path, capsys, made, given, advice):
    (tmp_path / made).write_text("@$.")
    assert main(["solve", str(tmp_path / given)]) == 2
    assert advice in capsys.readouterr().err


def test_another_track_for_the_bicycle(tmp_path):
    save_experiment(small_experiment(domain=Bicycle(), test={}, methods=[{"name": "Q"}]), tmp_path / "e.toml")
    assert main(["run", str(tmp_path / "e.toml"), "--map", "slalom", "--out", str(tmp_path / "out")]) == 0
    assert load_experiment(tmp_path / "out" / "experiment.toml").domain == load_world("slalom")


def test_an_export_says_what_is_missing_and_takes_a_choice_of_curves(file, tmp_path, capsys):
    out, figure = tmp_path / "out", tmp_path / "f.svg"
    main(["run", str(file), "--out", str(out), "--runs", "3"])
    next(out.rglob("0.npy")).unlink()
    assert main(["export", str(out), str(figure), "--only", "method=In Trouble", "--y-min", "−0,5e2"]) == 0
    assert "has 5 of 6 runs" in capsys.readouterr().err
    assert [text in figure.read_text() for text in ("5 of 6", "In Trouble", "Baseline")] == [True, True, False]
    for options in (["--only", "cost=1"], ["--quantity", "regret"], ["--figure", "tuning"], ["--against", "time"]):
        assert main(["export", str(out), str(figure), *options]) == 2


def test_default_settings_learn_a_map_with_pits_and_a_lucky_touch_is_no_arrival(shared):
    experiment = load_experiment(shared / "faults" / "pits.toml")
    picked = experiment.changed(methods=experiment.methods[:1], runs=8)
    assert run_experiment(picked).scores(0, "late").mean() > -100
    results = run_experiment(picked.changed(learner={"alpha": 0.7, "epsilon": 0.1}))
    assert (results.arrivals(0, -100, stay=False) < 90_000).sum() >= 6
    assert not (results.scores(0, "arrival") < 90_000).any()
