"""Runs on a Dask cluster. Workers need the same release, and no shared disk: their results come back here."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from functools import lru_cache
from typing import Any

from reloclab.compiling import Array
from reloclab.errors import InputError
from reloclab.experiments.running.capacity import Capacity
from reloclab.experiments.running.workers import Job, compute_runs
from reloclab.plugins import own_code
from reloclab.version import __version__

CONNECT_SECONDS = 10
RUNS_EACH = 16
_SAME_EVERYWHERE = "Install the same Python, dask and distributed on every machine"


class Cluster:
    under_way = 0.0

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                f'a scheduler needs Dask ({error}). Install it with: pip install --upgrade "dask[distributed]"'
            ) from None
        # It would log a traceback for each failure that is reported here in a sentence.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._address = address
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Mismatched versions")
                self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # A scheduler of another version can fail in any way.
            raise InputError(
                f"{address}: no Dask scheduler answers there ({error}). If one is running: {_SAME_EVERYWHERE}"
            ) from None
        try:
            self._check_software()
        except BaseException:
            self.close()
            raise

    def _check_software(self) -> None:
        try:
            check_versions(self._client.get_versions())
            # Sent as source text, so that a worker with another release, or with none, can answer.
            releases = self._client.run(eval, "__import__('reloclab').__version__", on_error="return")
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self._address}: the cluster gave no answer ({error!r}). {_SAME_EVERYWHERE}") from None
        for worker, release in releases.items():
            _check_release(f"the worker at {worker}", release, __version__)

    @property
    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except (OSError, RuntimeError, AttributeError):
            raise InputError(f"{self._address}: the connection to the scheduler was lost") from None

    @property
    def capacity(self) -> Capacity:
        return Capacity(max(1, self._threads), RUNS_EACH)

    @property
    def stage(self) -> str:
        threads = self._threads
        return f"Running on {threads} of the cluster's cores" if threads else "Waiting for a worker to join"

    def submit(self, job: Job) -> Future[list[Array]]:
        local: Future[list[Array]] = Future()
        packed = own_code.pack(job.condition)
        remote = self._client.submit(_compute_remotely, __version__, packed, job.numbers, job.exact, pure=False)

        def relay(_: object) -> None:
            with suppress(InvalidStateError):
                try:
                    local.set_result(remote.result())
                except InputError as error:
                    local.set_exception(error)
                except (Exception, CancelledError) as error:
                    cause = f"the cluster could not finish a run: {error!r}"
                    local.set_exception(InputError(f"{self._address}: {cause}. {_SAME_EVERYWHERE}, and run it again"))

        remote.add_done_callback(relay)
        return local

    def close(self) -> None:
        self._client.close()


def check_versions(report: Mapping[str, Any]) -> None:
    """Of `Client.get_versions`. Dask itself only warns, and then fails obscurely or hangs."""
    ours = _versions(report["client"])
    others = {"the scheduler": report["scheduler"]}
    others |= {f"the worker at {address}": one for address, one in report["workers"].items()}
    for machine, packages in others.items():
        for name, theirs in _versions(packages).items():
            if theirs != ours[name]:
                raise InputError(
                    f"{machine} has {name} {theirs}, but this machine has {ours[name]}. {_SAME_EVERYWHERE}"
                )


def _versions(machine: Mapping[str, Any]) -> dict[str, str]:
    versions = {name: str(machine["packages"].get(name)) for name in ("python", "dask", "distributed")}
    return versions | {"python": ".".join(versions["python"].split(".")[:2])}


def _check_release(worker: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        found = f"release {theirs}" if isinstance(theirs, str) else "no Relocation Lab"
        raise InputError(f"{worker} has {found}, but this machine has release {ours}. Install the same on all")


def _compute_remotely(release: str, condition: bytes, numbers: Sequence[int], exact: bool) -> list[Array]:
    """It checks again, since a worker may join at any time."""
    _check_release("a worker", __version__, release)
    return compute_runs(Job(_unpack(condition), numbers, exact))


# A condition that is used again keeps its map's outcome table.
_unpack = lru_cache(maxsize=8)(own_code.unpack)
