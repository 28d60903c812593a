"""How kernels are compiled.

The parts of a run (domain, values, rule, trigger, target) are NamedTuples of plain arrays and numbers. `@part`
lets compiled code call their methods, so the training loop is written once and specialised for each combination.
"""

import inspect
import os
from collections.abc import Callable, Iterator
from typing import Any, SupportsInt, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core.dispatcher import OmittedArg
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import infer_getattr, lower_builtin, overload, register_jitable
from numpy.typing import NDArray

from reloclab.compiling.cache import KernelCache
from reloclab.compiling.content import Content, count_as_users, is_built_in, is_users
from reloclab.compiling.copies import Copier
from reloclab.compiling.inlining import INLINED, KernelCompiler
from reloclab.compiling.mistakes import CheckingCompiler, CodeError, explain_misfit, explain_plain_error

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

DEBUG_VARIABLE = "RELOCLAB_DEBUG"
_CHECKED = INLINED | {"boundscheck": True, "pipeline_class": CheckingCompiler}
_methods: dict[tuple[type, str], type] = {}
_present_forms: dict[tuple[type, str, bool], Any] = {}


def kernel(function: Function, *, cached: bool = True, allocates: bool = True) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": allocates}
    dispatcher = _Kernel(function, targetoptions=options, pipeline_class=KernelCompiler)
    if cached:
        dispatcher._cache = KernelCache(dispatcher)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Let kernels call a function that allocates nothing. From Python it stays an ordinary function."""
    return cast(Function, register_jitable(**INLINED)(function))


def compiled(function: Function) -> Function:
    """Like `inlined`, for a long loop that runs faster with the processor's registers to itself."""
    return cast(Function, register_jitable(**INLINED | {"forceinline": False})(function))


def part(cls: Class) -> Class:
    """Let kernels call the methods of a NamedTuple. A built-in one needs a unique name: numba knows it by that."""
    if not is_built_in(cls):
        return users_part(cls)
    for name, member in vars(cls).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            _methods[cls, name] = _bind(inlined(member))
    return cls


def users_part(cls: Class) -> Class:
    """A part with a user's code in it. Each instance runs that code as it stood when the instance was made."""
    if not (issubclass(cls, tuple) and hasattr(cls, "_fields")):
        raise CodeError(f"{cls.__name__}: a part must be a NamedTuple")
    count_as_users(cls)
    if not hasattr(cls, "_new_tuple"):
        type.__setattr__(cls, "_new_tuple", staticmethod(cls.__new__))
        type.__setattr__(cls, "__new__", staticmethod(_new_part))
    return cls


def set_debugging(on: bool = True) -> None:
    """From now on, run whatever has a user's part in it as plain Python: slowly, with every index checked."""
    os.environ[DEBUG_VARIABLE] = "1" if on else "0"


def constant(array: Array) -> Array:
    """Mark an array in a part as a setting. The writable arrays are the state of a run, and are saved with it."""
    array.flags.writeable = False
    return array


def records(count: int, /, **fields: type) -> Array:
    """Zeroed records, for the parts' mutable fields."""
    return np.zeros(count, np.dtype(list(fields.items()), align=True))


def _new_part(cls: Any, /, *fields: Any, **named: Any) -> Any:
    plain = os.environ.get(DEBUG_VARIABLE, "0") not in ("", "0")
    key = cls, Content(cls).digest, plain
    if key not in _present_forms:
        copier = Copier(register_jitable(**_CHECKED), plain)
        form = copier.part(cls)
        _methods.update({name: _bind(method) for name, method in copier.methods.items()})
        _present_forms.setdefault(key, form)
    return _present_forms[key](*fields, **named)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def _compile_for_args(self, *arguments: Any) -> Any:
        """numba calls this when it meets new types, and then calls what it returns."""
        users = list(_users_tuples(arguments))
        if any(getattr(item, "_runs_as_python", False) for item in users):
            return self._run_as_python
        try:
            return super()._compile_for_args(*arguments)
        except CodeError as error:
            raise error.with_traceback(None) from None
        except NumbaError as error:
            if not users:
                raise
            raise explain_misfit(error, users) from None

    def _run_as_python(self, *arguments: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                return self.py_func(*(each.value if isinstance(each, OmittedArg) else each for each in arguments))
        except CodeError:
            raise
        except Exception as error:
            raise explain_plain_error(error) from error


def _users_tuples(item: object) -> Iterator[Any]:
    if isinstance(item, tuple):
        if hasattr(item, "_runs_as_python") or is_users(type(item)):
            yield item
        for member in item:
            yield from _users_tuples(member)


def _bind(function: Callable[..., object]) -> type:
    """A numba method that calls `function`. `overload_method` would allow only one signature for each name."""

    class Method(AbstractTemplate):  # type: ignore[misc]
        key = (function, "method")

        def generic(self, arguments: Any, keywords: Any) -> Any:
            callee = self.context.resolve_value_type(function)
            return callee.get_call_type(self.context, (self.this, *arguments), keywords).as_method()

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = context.get_function(context.typing_context.resolve_value_type(function), signature)
        # numba takes a part that has no fields for no part at all.
        missing = [] if len(signature.args[0]) else [context.get_constant_null(signature.args[0])]
        return compiled(builder, [*missing, *arguments])

    lower_builtin(Method.key, types.VarArg(types.Any))(call)
    return Method


class _PartAttributes(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    def generic_resolve(self, tuple_type: Any, name: str) -> Any:
        method = _methods.get((tuple_type.instance_class, name))
        return method and types.BoundFunction(method, tuple_type)


infer_getattr(_PartAttributes)


def _cast(numba_type: Any, in_python: Callable[[Any], Any]) -> Callable[[SupportsInt], int]:
    vars(in_python)["_numba_type_"] = types.NumberClass(numba_type)
    return in_python


# numba widens all arithmetic to 64 bits. Narrowing it again wraps as hashes need, and doubles what a vector holds.
uint32 = _cast(numba.uint32, lambda number: int(number) % 2**32)
uint64 = _cast(numba.uint64, lambda number: np.uint64(int(number) % 2**64))
int64 = _cast(numba.int64, lambda number: (int(number) + 2**63) % 2**64 - 2**63)


@inlined
def index31(index: SupportsInt) -> int:
    """An index that the compiler knows to fit 31 bits, as the processor's narrow vector look-ups need."""
    return uint32(uint32(index) & 0x7FFFFFFF)


def lowest_bit(mask: int) -> int:
    """The place of the lowest set bit. In a kernel it is one instruction."""
    return int(mask & -mask).bit_length() - 1


overload(lowest_bit, jit_options=INLINED)(lambda mask: lambda mask: trailing_zeros(mask))
