"""Against a real Dask scheduler, with worker processes on loopback."""

import psutil
import pytest

from reloclab import InputError, run_experiment
from studies import results_proper, small_experiment

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_a_worker_killed_midway_changes_no_byte(client, tmp_path):
    experiment = small_experiment(runs=30, steps=20_000)
    run_experiment(experiment, tmp_path / "here")
    victims = [psutil.Process(pid) for pid in client.run(eval, "__import__('os').getpid()").values()][:1]

    def kill_midway():
        if victims and len(list((tmp_path / "there").rglob("*.npy"))) >= 10:
            victims.pop().kill()
        return False

    run_experiment(experiment, tmp_path / "there", scheduler=client.scheduler.address, cancelled=kill_midway)
    assert not victims
    assert results_proper(tmp_path / "there") == results_proper(tmp_path / "here")


def test_tuning_in_several_worlds_gives_the_same_bytes(client, tmp_path):
    worlds = [{"generate": "random_walls", "width": 6, "height": 6, "count": 2, "seed": 5}]
    experiment = small_experiment(worlds=worlds, tune={"alpha": [0.1, 0.9]})
    run_experiment(experiment, tmp_path / "here")
    run_experiment(experiment, tmp_path / "there", scheduler=client.scheduler.address)
    assert {"tuning.csv", "aggregate.csv"} <= results_proper(tmp_path / "there").keys()
    assert results_proper(tmp_path / "there") == results_proper(tmp_path / "here")


def test_a_worker_with_another_release_is_refused(client):
    worker = next(iter(client.nthreads()))
    client.run(exec, "import reloclab; reloclab.__version__ = '0.0.1'", workers=[worker])
    with pytest.raises(InputError, match=f"{worker} has release 0.0.1"):
        run_experiment(small_experiment(), scheduler=client.scheduler.address)
