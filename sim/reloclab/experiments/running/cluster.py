"""Runs on a Dask cluster. Workers need the same release, and no shared disk: their results come back here."""

import logging
import pickle
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from functools import lru_cache
from typing import Any

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.errors import InputError
from reloclab.experiments.running.workers import compute_run
from reloclab.version import __version__

CONNECT_SECONDS = 10


class Cluster:
    under_way = 0.0

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('a scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
        # It would log a traceback for each failure that is reported here in a sentence.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._address = address
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{address}: no Dask scheduler answers there ({error})") from None
        try:
            # Sent as source text, so that a worker with another release, or with none, can answer.
            releases = self._client.run(eval, "__import__('reloclab').__version__", on_error="return")
            for worker, release in releases.items():
                _check_release(f"the worker at {worker}", release, __version__)
        except BaseException:
            self.close()
            raise

    @property
    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except (OSError, RuntimeError, AttributeError):
            raise InputError(f"{self._address}: the connection to the scheduler was lost") from None

    @property
    def queue_length(self) -> int:
        return 4 * max(1, self._threads)

    @property
    def stage(self) -> str:
        threads = self._threads
        return f"Running on {threads} of the cluster's cores" if threads else "Waiting for a worker to join"

    def submit(self, condition: Condition, number: int) -> Future[Array]:
        local: Future[Array] = Future()
        remote = self._client.submit(_compute_remotely, __version__, pickle.dumps(condition), number, pure=False)

        def relay(_: object) -> None:
            with suppress(InvalidStateError):
                try:
                    local.set_result(remote.result())
                except InputError as error:
                    local.set_exception(error)
                except (Exception, CancelledError) as error:
                    local.set_exception(InputError(f"{self._address}: the cluster could not finish a run: {error!r}"))

        remote.add_done_callback(relay)
        return local

    def close(self) -> None:
        self._client.close()


def _check_release(worker: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        found = f"release {theirs}" if isinstance(theirs, str) else "no Relocation Lab"
        raise InputError(f"{worker} has {found}, but this machine has release {ours}. Install the same on all")


def _compute_remotely(release: str, condition: bytes, number: int) -> Array:
    """It checks again, since a worker may join at any time."""
    _check_release("a worker", __version__, release)
    return compute_run(_unpickle(condition), number)


# A condition that is used again keeps its map's outcome table.
_unpickle = lru_cache(maxsize=8)(pickle.loads)
