"""Results of a user's own trigger, learner and domain. Each command is a new process, as it is for the user."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv

from reloclab import DOMAINS, InputError, judge, open_results, run_experiment
from reloclab.cli import main
from studies import small_experiment

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"
TRIGGER = re.search("```python\n(.*?)\nmethods =", (EXAMPLES.parent / "extending.md").read_text("utf-8"), re.DOTALL)[1]
METHODS = f"""{TRIGGER}
@reloclab.LEARNERS.register
class Own(reloclab.QLearning):
    kind = "own"
"""
EXPERIMENT = """
runs = 2
steps = 2000
domain = { kind = "mountain_car" }
learner = { kind = "own" }
test = { every = 500, episodes = 2, max_steps = 50 }
sweep = { gain = [0.1, 0.2], force = [0.001, 0.002] }
[[method]]
when = "surprised"
"""


def run_with_plugins(folder, *options):
    words = ["--plugin", "mountain_car.py", "--plugin", "methods.py", "run", "e.toml", *options]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    command = [sys.executable, "-m", "reloclab.cli", *words]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    shutil.copy(EXAMPLES / "mountain_car.py", folder)
    (folder / "methods.py").write_text(METHODS, "utf-8")
    (folder / "e.toml").write_text(EXPERIMENT)
    done = run_with_plugins(folder, "--out", "out")
    assert done.returncode == 0, done.stderr
    return folder


def test_results_open_and_export_without_the_code_and_keep_a_copy_of_it(folder, tmp_path):
    results = open_results(folder / "out")
    assert results.complete and len(judge(results)) == 4
    assert set(results.outline.code) == {"domain.mountain_car", "learner.own", "when.surprised"}
    assert (folder / "out" / "source" / "methods.py.txt").read_text("utf-8") == METHODS
    for name, *options in (["c.svg"], ["s.xlsx"], ["t.tex"], ["h.pdf", "--figure", "heat-map"]):
        assert main(["export", str(folder / "out"), str(tmp_path / name), *options]) == 0
    with pytest.raises(InputError, match="unknown choice"):
        results.condition(0)


def test_resuming_with_changed_code_is_refused(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "methods.py").write_text(METHODS.replace("min(0.5,", "min(0.4,"), "utf-8")
    refused = run_with_plugins(tmp_path, "--out", "out")
    assert refused.returncode == 2
    assert "the code of when.surprised has changed" in refused.stderr


def test_a_cluster_gives_the_same_numbers_without_the_files(folder):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        done = run_with_plugins(folder, "--out", "there", "--scheduler", cluster.scheduler_address)
    assert done.returncode == 0, done.stderr
    assert (folder / "there" / "curves.csv").read_bytes() == (folder / "out" / "curves.csv").read_bytes()


def test_a_table_that_changes_under_one_id_gets_none_of_the_old_runs(tmp_path, monkeypatch):
    def run_on(lake):
        spec = gymnasium.envs.registration.EnvSpec("Own-v0", lambda: FrozenLakeEnv(desc=[lake]))
        monkeypatch.setitem(gymnasium.registry, "Own-v0", spec)
        world = DOMAINS.find("gymnasium").parse({"id": "Own-v0"})
        return run_experiment(small_experiment(domain=world, methods=[{"name": "Q"}]), tmp_path)

    run_on("SFG")
    with pytest.raises(InputError, match=r"domain\.content differs"):
        run_on("SHG")
