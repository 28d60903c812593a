"""How kernels are compiled and cached.

The parts of a run (domain, values, rule, trigger, target) are NamedTuples of plain arrays and numbers. `@part`
lets compiled code call their methods, so the training loop is written once and specialised for each combination.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba import types
from numba.extending import overload_method, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

KERNEL_SOURCES = ("compiling.py", "streams.py", "domains", "learning", "relocation", "engine")
# Without numba's runtime there is no reference counting, which would cost more than a training step. No fastmath:
# one fused multiply-add changes a whole bicycle run.
_INLINED = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cpython_wrapper": True}
_method_names: set[str] = set()


@cache
def cache_folder() -> Path:
    """Named after all kernel sources, because numba misses changes to a function in another file."""
    digest = hashlib.sha256()
    for name in KERNEL_SOURCES:
        source = Path(__file__).parent / name
        for path in sorted(source.rglob("*.py")) if source.is_dir() else [source]:
            digest.update(path.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("reloclab", appauthor=False)
    return Path(root) / f"kernels-{digest.hexdigest()[:16]}"


def kernel(function: Function, *, cached: bool = True, allocates: bool = True) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        compile_ = numba.njit(cache=cached, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=allocates)
        return cast(Function, compile_(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def inlined(function: Function) -> Function:
    """Let kernels call a function that allocates nothing. From Python it stays an ordinary function."""
    return cast(Function, register_jitable(**_INLINED)(function))


def part(cls: Class) -> Class:
    """Let kernels call the methods of a NamedTuple. Its name must be unique: numba tells the types apart by name."""
    for name, member in vars(cls).items():
        if inspect.isfunction(member) and not name.startswith("_") and name not in _method_names:
            _method_names.add(name)
            overload_method(types.BaseNamedTuple, name, strict=False, jit_options=_INLINED)(_method_finder(name))
    return cls


def _method_finder(name: str) -> Callable[..., object]:
    def find(self: Any, *arguments: object) -> object:
        return getattr(self.instance_class, name, None)

    return find
