"""What an earlier release stored still opens whole. Never remake these files: add new ones with each new format."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reloclab import InputError, judge, load_experiment, open_results, run_experiment
from reloclab.experiments.running.study import save_results

FOLDER = Path(__file__).parent / "format-1-results"


def test_a_format_1_results_folder(tmp_path):
    results = open_results(shutil.copytree(FOLDER, tmp_path / "results"))
    table = pd.read_csv(FOLDER / "curves.csv")
    assert [arm.label for arm in results.arms] == ["Baseline", "Bored (φ = 10)", "Bored (φ = 25)"]
    for quantity in ("performance", "success", "training_return", "actions", "relocations", "episodes"):
        stored = np.concatenate([results.curves(arm, quantity).ravel() for arm in range(3)])
        np.testing.assert_allclose(stored, table[quantity], rtol=1e-12)


def test_a_format_1_experiment():
    experiment = load_experiment(FOLDER / "experiment.toml")
    assert (experiment.runs, experiment.steps, experiment.sweep) == (2, 600, {"phi": (10, 25)})
    assert experiment.domain.tiles.tolist() == [[2, 0, 0], [0, 1, 3]]


def test_an_earlier_releases_results_keep_their_version_when_exported(tmp_path):
    old = open_results(FOLDER)
    save_results(old, tmp_path)
    copy = open_results(tmp_path)
    assert (copy.release, copy.complete, judge(copy)[1].sentence) == ("0.1.0", True, judge(old)[1].sentence)
    assert 'version = "0.1.0"' in (tmp_path / "experiment.toml").read_text()
    with pytest.raises(InputError, match=r"release 0\.1\.0"):
        run_experiment(copy.experiment, tmp_path)
    with pytest.raises(InputError, match=r"release 0\.1\.0"):
        copy.q_table(0)


def test_a_format_2_results_folder_and_its_experiment():
    folder = FOLDER.with_name("format-2-results")
    results = open_results(folder)
    for name in ("curves", "episodes"):
        table = pd.read_csv(folder / f"{name}.csv")
        pd.testing.assert_frame_equal(results.to_frame(name)[table.columns], table, check_dtype=False)
    assert [(trial.settings, trial.chosen) for trial in results.trials] == [
        ({"alpha": 0.5}, False),
        ({"alpha": 1}, True),
    ]
    experiment = load_experiment(folder / "experiment.toml")
    assert (experiment.episodes, experiment.changes[0].at, list(experiment.picked)) == (6, 20, ["alpha", "epsilon"])
    assert [world.name for world in experiment.worlds] == results.worlds == ["corner", "muddy"]
