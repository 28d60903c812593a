"""Compiled kernels on disk. It is only a cache: whatever is wrong with it, the kernel is compiled again.

numba's own cache misses a change to a function in another file, trusts damaged files, and shares an index among
programs that can swap its entries. Here a kernel for one set of types is one file, named by the hash of all the code
that went into it and by the processor, so a file is right wherever it is found.
"""

import hashlib
import os
import pickle
import platform
import re
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import platformdirs
from numba import types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from reloclab.compiling.content import Content, extensions_in
from reloclab.files import replacing

SHIPPED = Path(__file__).with_name("shipped")
"""Where a package keeps kernels that were compiled for a whole class of processors. It is only read."""
_X86 = platform.machine().lower() in ("x86_64", "amd64")
_SHIPPED_PROCESSOR = ("x86-64-v3", "+avx2") if _X86 else ("generic", "+neon")
_SHIPPED_NEEDS = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe") if _X86 else ()
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("reloclab", appauthor=False)) / "kernels"


def shipping_variables(folder: Path) -> dict[str, str]:
    """A program that is run with these fills `folder`/kernels with what belongs in `SHIPPED`."""
    name, features = _SHIPPED_PROCESSOR
    return {"NUMBA_CACHE_DIR": str(folder), "NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Compiled code needs only these symbols. numba would prepare the whole compiler, which takes half a second.
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")
        for path in self.paths(signature, context.codegen()):
            with suppress(Exception):  # Unpickling has no one way to fail.
                stored = path.read_bytes()
                checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == _checksum(path, payload):
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals and (paths := self.paths(signature, compiled.codegen)):
            path, payload = paths[0], dumps(compiled._reduce())
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as scratch:
                    scratch.write_bytes(_checksum(path, payload) + payload)

    def paths(self, signature: Any, codegen: Any) -> list[Path]:
        """Its own first. There are none for a user's code, which may depend on things that no hash can follow."""
        arguments = [_classes_in(argument) for argument in normalize_signature(signature)[0]]
        content = Content(self._kernel, arguments, _compiler(), built_in=True)
        if content.users_code:
            return []
        name, (system, *processor) = f"{self._kernel.__name__.strip('_<>')}-{content.digest}", codegen.magic_tuple()
        places = [(cache_folder(), processor), *([(SHIPPED, _SHIPPED_PROCESSOR)] if _runs_shipped() else [])]
        # The rest of the system's name can hold the version of macOS.
        return [
            folder / f"{name}-{Content(system.split('-')[0], sys.platform, *cpu).digest[:8]}" for folder, cpu in places
        ]


def _runs_shipped() -> bool:
    features = llvmlite.binding.get_host_cpu_features() if _SHIPPED_NEEDS else {}
    return all(features.get(name) for name in _SHIPPED_NEEDS)


def _classes_in(numba_type: Any) -> object:
    if isinstance(numba_type, types.BaseTuple):
        return getattr(numba_type, "instance_class", None), [_classes_in(member) for member in numba_type]
    return numba_type.dispatcher if isinstance(numba_type, types.Dispatcher) else str(numba_type)


def _compiler() -> object:
    options = sorted(item for item in os.environ.items() if re.match("NUMBA_(?!CACHE|CPU_|.*THREAD)", item[0]))
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
    return versions, options, [extensions_in(f"reloclab.compiling{name}") for name in ("", ".inlining", ".passes")]


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()
