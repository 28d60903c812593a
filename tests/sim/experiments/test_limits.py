import psutil
import pytest

from reloclab import InputError, run_experiment
from reloclab.experiments.running import limits
from reloclab.experiments.running.cluster import check_versions
from studies import small_experiment

GB = 2**30


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """64 cores, and control groups in a folder of the test's."""
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "MEMBERSHIP", tmp_path / "membership")
    for name in ("CPUS_PER_TASK", "CPUS_ON_NODE", "MEM_PER_NODE", "MEM_PER_CPU"):
        monkeypatch.delenv(f"SLURM_{name}", raising=False)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"membership": "0::/", "cpu.max": "250000 100000", "memory.max": GB},
        {"membership": "0::/job/step", "job/cpu.max": "3 1", "job/step/cpu.max": "max 100000", "job/memory.max": GB},
        {
            "membership": "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a",
            "memory/memory.limit_in_bytes": GB,
            "cpu/cpu.cfs_quota_us": 300000,
            "cpu/cpu.cfs_period_us": 100000,
            "cpu/docker/a/cpu.cfs_quota_us": -1,
            "cpu/docker/a/cpu.cfs_period_us": 100000,
        },
    ],
)
def test_a_containers_limits(machine, files):
    assert (limits.core_count(), limits.memory_bytes()) == (64, psutil.virtual_memory().total)
    machine(files)
    assert (limits.core_count(), limits.memory_bytes()) == (3, GB)


def test_a_slurm_jobs_limits(machine, monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "4")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "50")
    assert (limits.core_count(), limits.memory_bytes()) == (4, 200 * 2**20)
    with pytest.raises(InputError, match="job allows 210 MB"):
        run_experiment(small_experiment())


def test_a_limit_on_addresses(machine, monkeypatch):
    resource = pytest.importorskip("resource")
    used = psutil.Process().memory_info()
    given = {resource.RLIMIT_AS: used.vms + GB}
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (given.get(kind, resource.RLIM_INFINITY),) * 2)
    assert limits.memory_bytes() == pytest.approx(used.rss + GB, rel=0.05)


def test_mismatched_dask_versions_name_the_machine_and_the_remedy():
    def machine(python="3.11.7.final.0", dask="2025.1.0"):
        return {"packages": {"python": python, "dask": dask, "distributed": dask}}

    report = {"client": machine(), "scheduler": machine(python="3.11.2.final.0"), "workers": {"w": machine()}}
    check_versions(report)
    with pytest.raises(InputError, match=r"worker at w has dask 2024\.8\.0, but .* 2025\.1\.0\. Install the same"):
        check_versions(report | {"workers": {"w": machine(dask="2024.8.0")}})
