"""The cores and memory that this process may use: the machine's, less what a container, SLURM or ulimit allows."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
THREAD_ADDRESS_BYTES = 160 * 2**20
"""The addresses that a thread takes for its stack and its own heap, which count against `ulimit -v`."""


def core_count() -> int:
    counts: list[float] = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for folder in _cgroups("cpu"):
        quota = _numbers(folder / "cpu.max") or _numbers(folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us")
        counts += [quota[0] / quota[1]] if len(quota) == 2 else []
    counts += _variable("SLURM_CPUS_PER_TASK") or _variable("SLURM_CPUS_ON_NODE")
    return math.ceil(min(counts))


def memory_bytes(threads: int = 0) -> int:
    """All that the process may hold, if it starts so many more threads."""
    limits = [psutil.virtual_memory().total]
    for folder in _cgroups("memory"):
        limits += _numbers(folder / "memory.max") + _numbers(folder / "memory.limit_in_bytes")
    cores = _variable("SLURM_CPUS_ON_NODE") or _variable("SLURM_CPUS_PER_TASK") or [1]
    megabytes = _variable("SLURM_MEM_PER_NODE") or [each * cores[0] for each in _variable("SLURM_MEM_PER_CPU")]
    limits += [count * 2**20 for count in megabytes]
    with suppress(ImportError):  # Windows has no such limits.
        import resource

        used = psutil.Process().memory_info()
        # Libraries take up addresses that they never fill.
        unfilled = {resource.RLIMIT_AS: used.vms, resource.RLIMIT_DATA: getattr(used, "data", used.rss)}
        for kind, size in unfilled.items():
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                limits.append(max(0, limit - max(0, size - used.rss) - threads * THREAD_ADDRESS_BYTES))
    return int(min(limits))


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, under version 1 or 2."""
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                inner = Path(group.lstrip("/"))
                yield from (CGROUPS / (controllers and controller) / folder for folder in (inner, *inner.parents))


def _numbers(*files: Path) -> list[int]:
    """None where there is no limit, which these files write as "max" or −1."""
    with suppress(OSError, ValueError):
        numbers = [int(word) for file in files for word in file.read_text().split()]
        return numbers if min(numbers) > 0 else []
    return []


def _variable(name: str) -> list[int]:
    value = os.environ.get(name, "")
    return [int(value)] if value.isdecimal() and len(value) < 20 and int(value) else []
