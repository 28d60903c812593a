import errno
import itertools
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from filelock import SoftFileLock
from scipy import stats

from reloclab import GridWorld, InputError, Run, TableWorld, load_experiment, open_results, run_experiment
from reloclab.domains.grid.generators import generate
from reloclab.errors import Cancelled
from reloclab.experiments.proposal import propose_experiment
from reloclab.experiments.running import workers
from reloclab.experiments.running.estimate import estimate
from reloclab.experiments.running.study import save_results
from reloclab.experiments.storage.folder import delete_results, locking
from studies import TROUBLE, results_proper, small_experiment

EXPERIMENT = small_experiment(sweep={"mu": [0.1, 0.3]})


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    run_experiment(EXPERIMENT, folder, workers=1)
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


@pytest.fixture
def computed(monkeypatch):
    runs, compute = [], workers.compute_runs

    def counting(job, cancelled):
        runs.extend((job.condition.method.name, number) for number in job.numbers)
        return compute(job, cancelled)

    monkeypatch.setattr(workers, "compute_runs", counting)
    return runs


def test_the_tables_hold_the_runs_own_numbers(finished):
    curves, summary, runs = (pd.read_csv(finished / f"{name}.csv") for name in ("curves", "summary", "runs"))
    assert ",".join(curves).startswith("method,run,step,performance,actions,relocations,episodes,success,training_ret")
    assert list(summary) == ["method", "step", "runs", "mean", "ci_low", "ci_high", "measure", "mu"]
    assert {*curves["measure"], *summary["measure"], *runs["measure"]} == {"negative_steps"}
    assert curves["run"].tolist() == np.tile(np.repeat(range(4), 11), 3).tolist()
    assert curves["mu"].isna().tolist() == [True] * 44 + [False] * 88
    run = Run(EXPERIMENT.arms()[2].condition, 3)
    run.advance()
    for name in list(curves)[2:-3]:
        np.testing.assert_allclose(curves[name][-11:], run.curve[name])
    np.testing.assert_allclose(curves["cumulative_reward"][-11:], run.curve["total_reward"])
    assert runs.iloc[-1][["mean", "relocations"]].tolist() == pytest.approx(
        [run.curve["performance"].mean(), run.relocations]
    )
    values = curves.query("mu == 0.3 and step == 100")["performance"]
    expected = stats.t.interval(0.95, 3, values.mean(), values.sem())
    assert summary.iloc[22][["ci_low", "ci_high"]].tolist() == pytest.approx(expected)


def test_the_saved_experiment_gives_the_same_bytes_with_more_workers(finished, tmp_path):
    run_experiment(load_experiment(finished / "experiment.toml"), tmp_path, workers=3)
    assert results_proper(tmp_path) == results_proper(finished)


def test_a_cancel_a_full_disk_and_a_locked_file_lose_nothing(finished, tmp_path, monkeypatch, computed):
    with pytest.raises(Cancelled):
        run_experiment(EXPERIMENT, tmp_path, cancelled=lambda: len(list(tmp_path.rglob("*.npy"))) >= 4)
    assert 4 <= open_results(tmp_path).stored_runs < 12
    replace = Path.replace
    for name, error in [("3.npy", errno.ENOSPC), ("summary.csv", errno.EACCES)]:

        def failing(scratch, path, name=name, error=error):
            if path.name == name:
                raise OSError(error, "refused")
            return replace(scratch, path)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            with pytest.raises(InputError, match=f"{name}: (refused|the file is open.*). The finished runs are kept"):
                run_experiment(EXPERIMENT, tmp_path)
    computed.clear()
    next(tmp_path.rglob("2.npy")).write_bytes(b"\x93NUMPY")
    (tmp_path / f".{'a' * 32}.part.csv").write_text("left by a kill")
    run_experiment(EXPERIMENT, tmp_path)
    assert [number for _, number in computed] == [2]
    assert results_proper(tmp_path) == results_proper(finished)


def test_more_runs_or_another_method_compute_only_what_is_missing(copy, computed):
    larger = EXPERIMENT.changed(runs=5, methods=[*EXPERIMENT.methods, {"name": "Slow", "learner": {"alpha": 0.1}}])
    assert estimate(larger, copy).runs_left == 8
    assert run_experiment(larger, copy).complete
    assert sorted(computed) == [("Baseline", 4), *[("In Trouble", 4)] * 2, *[("Slow", run) for run in range(5)]]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"seed": 1}, "seed is 0, not 1"),
        ({"learner": {"alpha": 0.7, "epsilon": 0.2}}, "learner.epsilon is 0.1, not 0.2"),
        ({"domain": GridWorld.from_text("SA")}, "domain.tiles differ"),
        ({"methods": [TROUBLE]}, 'it has "Baseline"'),
    ],
)
def test_a_different_experiment_is_refused(finished, copy, changes, cause):
    for _ in ("with its stored runs", "without them"):
        with pytest.raises(InputError, match=f"different experiment: .*{cause}"):
            run_experiment(EXPERIMENT.changed(**changes), copy)
        shutil.rmtree(copy / "stored-runs", ignore_errors=True)
    assert results_proper(copy) == results_proper(finished)


def test_a_busy_folder_and_a_users_own_files_are_refused(copy, tmp_path):
    with locking(copy), pytest.raises(InputError, match="in use"):
        run_experiment(EXPERIMENT, copy)
    (tmp_path / "runs.csv").write_text("mine")
    for folder, message in [(tmp_path, "would overwrite its runs.csv"), (tmp_path / "runs.csv", "not a folder")]:
        with pytest.raises(InputError, match=message):
            run_experiment(EXPERIMENT, folder)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "runs.csv"]


def test_another_releases_results_open_but_do_not_resume(copy):
    index = copy / "stored-runs" / "index.json"
    index.write_text(index.read_text().replace('"version": "', '"version": "old '))
    assert open_results(copy).complete
    with pytest.raises(InputError, match="release old"):
        run_experiment(EXPERIMENT, copy)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"steps": 10**12, "test": {"every": 1}}, "TB of memory"), ({"steps": 10**8, "runs": 10**6}, "TB on disk")],
)
def test_what_will_not_fit_is_refused_with_its_size(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        run_experiment(small_experiment(**changes), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_study_without_a_folder_reports_progress_and_can_be_saved(finished, tmp_path):
    reports = []
    results = run_experiment(EXPERIMENT, progress=reports.append)
    assert (reports[0].done, reports[0].total, reports[0].results) == (0, 12, results)
    assert results.band("In Trouble (μ = 0.3)", "relocation_rate").mean[-1] > 0
    save_results(results, tmp_path)
    assert results_proper(tmp_path) == results_proper(finished)
    scratch = results.store.folder
    del results, reports
    assert not scratch.exists()


def test_a_cancel_does_not_wait_for_a_long_run():
    reports = []
    endless = small_experiment(steps=10**12, test={"every": 10**12})
    with pytest.raises(Cancelled):
        run_experiment(endless, progress=reports.append, cancelled=lambda: reports[-1].fraction > 0)


@pytest.mark.parametrize(("kind", "side"), [("empty_room", 6), ("four_rooms", 30), ("braided_maze", 15)])
def test_a_proposed_budget_shows_the_learning(kind, side):
    world = GridWorld(generate(kind, side, side, 0))
    results = run_experiment(propose_experiment(world, small_experiment(methods=[{"name": "Baseline"}])))
    first, optimum = results.band(0).mean[0], results.optimal_score()
    assert first < 3 * optimum
    assert results.scores(0, "late").mean() > optimum + 0.2 * (first - optimum)


@pytest.mark.parametrize("damage", ["zeroed", "swapped", "cut"])
def test_a_damaged_run_is_left_out_and_computed_again(finished, copy, computed, damage):
    path = next(copy.rglob("1.npy"))
    content = path.read_bytes()
    damaged = {"zeroed": content[:-300] + bytes(80) + content[-220:], "cut": content[:-4]}
    path.write_bytes(damaged.get(damage, path.with_name("2.npy").read_bytes()))
    results = open_results(copy)
    arm = results.keys.index(path.parent.name)
    assert (results.completeness, results.run_numbers(arm), results.band(arm).runs) == ("11 of 12 runs", [0, 2, 3], 3)
    np.testing.assert_array_equal(results.scores(arm), open_results(finished).scores(arm)[[0, 2, 3]])
    run_experiment(EXPERIMENT, copy)
    assert [number for _, number in computed] == [1]
    assert results_proper(copy) == results_proper(finished)


@pytest.mark.parametrize("name", ["timing/cpu.csv", "heat-map-1.png", "experiment.toml", "comparison.csv"])
def test_a_users_file_is_never_overwritten(copy, tmp_path, name):
    experiment = EXPERIMENT.changed(sweep={"mu": [0.1, 0.3], "nu": [0.1]})
    for folder in (tmp_path / "new", copy):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
        with pytest.raises(InputError, match=name):
            run_experiment(experiment, folder)
        assert (folder / name).read_text() == "mine"


def test_a_folder_whose_line_ends_git_has_changed_resumes(copy):
    for path in copy.rglob("*"):
        if path.suffix in (".csv", ".toml", ".json"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run_experiment(EXPERIMENT.changed(runs=5), copy).complete


def test_an_edited_experiment_file_runs_in_place_and_stays_as_it_is(copy):
    path = copy / "experiment.toml"
    path.write_text(edited := "# My note\n" + path.read_text().replace("runs = 4", "runs = 5"))
    with pytest.raises(InputError, match="has been edited"):
        run_experiment(EXPERIMENT, copy)
    assert run_experiment(load_experiment(path), copy).count(0) == 5
    assert path.read_text() == edited


def test_deleting_spares_a_running_study_and_the_users_files(copy):
    with locking(copy), pytest.raises(InputError, match="in use"):
        delete_results(copy)
    assert open_results(copy).complete
    (copy / "notes.txt").write_text("mine")
    (copy / "runs.csv").write_text("edited")
    delete_results(copy)
    assert sorted(path.name for path in copy.iterdir()) == ["notes.txt", "runs.csv"]


@pytest.mark.parametrize("content", [b"", b"[]", b"\0" * 50, b'{"format": 2, "version": "0.2.0", "experiment": 3}'])
def test_the_remedy_for_a_damaged_index_works(finished, copy, computed, content):
    (index := copy / "stored-runs" / "index.json").write_bytes(content)
    for attempt in (lambda: open_results(copy), lambda: run_experiment(EXPERIMENT, copy)):
        with pytest.raises(InputError, match=r"index\.json: .*Delete it"):
            attempt()
    index.unlink()
    run_experiment(EXPERIMENT, copy)
    assert (computed, results_proper(copy)) == ([], results_proper(finished))


def test_a_stale_lock_names_its_remedy(copy, monkeypatch):
    monkeypatch.setattr("reloclab.experiments.storage.folder.FileLock", SoftFileLock)
    (lock := copy / "stored-runs" / "lock").write_text("1\nanother-machine\n")
    with pytest.raises(InputError, match=re.escape(f"delete {lock}")):
        run_experiment(EXPERIMENT, copy)
    lock.unlink()
    assert run_experiment(EXPERIMENT, copy).complete


@pytest.mark.parametrize("start", [run_experiment, estimate])
def test_a_cancel_does_not_wait_for_a_long_test(start):
    endless = small_experiment(domain=GridWorld.from_text("S#A"), test={"max_steps": 10**9})
    asked = itertools.count()
    with pytest.raises(Cancelled):
        start(endless, cancelled=lambda: next(asked) > 3)


def test_a_world_too_large_for_the_file_lies_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr("reloclab.domains.tables.world.LARGEST_INSIDE", 0)
    world = TableWorld(np.full((2, 2, 2), 0.5), np.array([[0.0, 1], [0, 0]]), [1, 0], gamma=0.9)
    run_experiment(small_experiment(domain=world, methods=[{"name": "Q"}], test={"max_steps": 10}), tmp_path / "first")
    copy = save_results(open_results(tmp_path / "first"), tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    assert copy.experiment.domain == load_experiment(tmp_path / "second" / "experiment.toml").domain == world
    assert copy.optimal_score() == pytest.approx(1 + 9 * 0.5)
