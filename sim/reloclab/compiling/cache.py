"""Compiled kernels on disk. It is only a cache: whatever is wrong with it, the kernel is compiled again.

numba's own cache misses a change to a function in another file, trusts damaged files, and shares an index among
programs that can swap its entries. Here a kernel for one set of types is one file, named by the hash of all the code
that went into it and by the processor, so a file is right wherever it is found.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba import types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from reloclab.compiling.content import Content, extensions_in
from reloclab.files import replacing

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("reloclab", appauthor=False)) / "kernels"


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if path := self.path(signature, context.codegen()):
            with suppress(Exception):  # Unpickling has no one way to fail.
                stored = path.read_bytes()
                checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == _checksum(path, payload):
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals and (path := self.path(signature, compiled.codegen)):
            payload = dumps(compiled._reduce())
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as scratch:
                    scratch.write_bytes(_checksum(path, payload) + payload)

    def path(self, signature: Any, codegen: Any) -> Path | None:
        """None for a kernel with a user's code in it, which may depend on things that no hash can follow."""
        arguments = [_classes_in(argument) for argument in normalize_signature(signature)[0]]
        content = Content(self._kernel, arguments, _compiler(), built_in=True)
        name = f"{self._kernel.__name__.strip('_<>')}-{content.digest}-{Content(codegen.magic_tuple()).digest[:8]}"
        return None if content.users_code else cache_folder() / name


def _classes_in(numba_type: Any) -> object:
    if isinstance(numba_type, types.BaseTuple):
        return getattr(numba_type, "instance_class", None), [_classes_in(member) for member in numba_type]
    return numba_type.dispatcher if isinstance(numba_type, types.Dispatcher) else str(numba_type)


def _compiler() -> object:
    options = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_") and "CACHE" not in item[0])
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
    return versions, options, extensions_in("reloclab.compiling")


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()
