"""How kernels are compiled and cached.

The parts of a run (domain, values, rule, trigger, target) are NamedTuples of plain arrays and numbers. `@part`
lets compiled code call their methods, so the training loop is written once and specialised for each combination.
"""

import hashlib
import inspect
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, SupportsInt, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import infer_getattr, lower_builtin, overload, register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

KERNEL_SOURCES = ("compiling.py", "streams.py", "domains", "learning", "relocation", "engine")
# Without numba's runtime there is no reference counting, which would cost more than a training step. No fastmath:
# one fused multiply-add changes a whole bicycle run.
_INLINED = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cpython_wrapper": True}
_methods: dict[tuple[type, str], type] = {}
_borrowing_cache_setting = threading.Lock()

# numba widens all arithmetic to 64 bits. Narrowing it again wraps as hashes need, and doubles the vector lanes.
uint32: Callable[[SupportsInt], int] = numba.uint32
uint64: Callable[[SupportsInt], int] = numba.uint64
int64: Callable[[SupportsInt], int] = numba.int64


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
    compile_ = numba.njit(cache=cached, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=allocates)
    with _borrowing_cache_setting:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            return cast(Function, compile_(function))
        finally:
            numba.config.CACHE_DIR = users_folder


def inlined(function: Function) -> Function:
    """Let kernels call a function that allocates nothing. From Python it stays an ordinary function."""
    return cast(Function, register_jitable(**_INLINED)(function))


def compiled(function: Function) -> Function:
    """Like `inlined`, for a long loop that runs faster with the processor's registers to itself."""
    return cast(Function, register_jitable(**_INLINED | {"forceinline": False})(function))


def part(cls: Class) -> Class:
    """Let kernels call the methods of a NamedTuple. Its name must be unique: numba tells the types apart by name."""
    for name, member in vars(cls).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            _methods[cls, name] = _bind(inlined(member))
    return cls


def constant(array: Array) -> Array:
    """Mark an array in a part as a setting. The writable arrays are the state of a run, and are saved with it."""
    array.flags.writeable = False
    return array


def records(count: int, /, **fields: type) -> Array:
    """Zeroed records, for the parts' mutable fields."""
    return np.zeros(count, np.dtype(list(fields.items()), align=True))


def _bind(function: Callable[..., object]) -> type:
    """A numba method that calls `function`. `overload_method` would allow only one signature for each name."""

    class Method(AbstractTemplate):  # type: ignore[misc]
        key = (function, "method")

        def generic(self, arguments: Any, keywords: Any) -> Any:
            callee = self.context.resolve_value_type(function)
            return callee.get_call_type(self.context, (self.this, *arguments), keywords).as_method()

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = context.get_function(context.typing_context.resolve_value_type(function), signature)
        return compiled(builder, arguments)

    lower_builtin(Method.key, types.VarArg(types.Any))(call)
    return Method


class _PartAttributes(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    def generic_resolve(self, tuple_type: Any, name: str) -> Any:
        method = _methods.get((tuple_type.instance_class, name))
        return method and types.BoundFunction(method, tuple_type)


infer_getattr(_PartAttributes)


@inlined
def index31(index: SupportsInt) -> int:
    """An index that the compiler knows to fit 31 bits, as the processor's narrow vector look-ups need."""
    return uint32(uint32(index) & 0x7FFFFFFF)


def lowest_bit(mask: int) -> int:
    """The place of the lowest set bit. In a kernel it is one instruction."""
    return int(mask & -mask).bit_length() - 1


overload(lowest_bit, jit_options=_INLINED)(lambda mask: lambda mask: trailing_zeros(mask))
