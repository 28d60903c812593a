"""The two things that kernels reach by address: another run's arrays, and a kernel that was compiled by itself."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

Part = TypeVar("Part")


def of_run(part: Part, offset: int) -> Part:
    """A part of a group's first run, as the part of the run whose arrays lie `offset` bytes further on.

    Plain Python only ever has groups of one.
    """
    return part


def own_address() -> int:
    """In a kernel, what `call` needs to call it again. The caller then need not compile it."""
    return 0


def call(address: Callable[..., bool], arguments: tuple[Any, ...]) -> bool:
    return address(*arguments)


type_callable(of_run)(lambda _: lambda part, offset: part)
type_callable(own_address)(lambda _: lambda: types.intp)
type_callable(call)(lambda _: lambda address, arguments: types.boolean)


def _lower_of_run(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)

    def pointers(kind: Any, *path: int) -> Iterator[list[int]]:
        if isinstance(kind, types.BaseTuple):
            for place, field in enumerate(kind):
                yield from pointers(field, *path, place)
        elif isinstance(kind, types.Array) and kind.mutable:
            yield [*path, context.data_model_manager[kind].get_field_position("data")]

    part = arguments[0]
    for path in pointers(signature.args[0]):
        data = builder.extract_value(arguments[0], path)
        moved = builder.gep(builder.bitcast(data, ir.IntType(8).as_pointer()), [offset])
        part = builder.insert_value(part, builder.bitcast(moved, data.type), path)
    return part


def _lower_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kinds, convention = tuple(signature.args[1]), context.call_conv
    function = builder.inttoptr(arguments[0], convention.get_function_type(types.boolean, kinds).as_pointer())
    items = cgutils.unpack_tuple(builder, arguments[1])
    status, result = convention.call_function(builder, function, types.boolean, kinds, items)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def _lower_own_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ptrtoint(builder.function, cgutils.intp_t)


lower_builtin(of_run, types.Any, types.Integer)(_lower_of_run)
lower_builtin(own_address)(_lower_own_address)
lower_builtin(call, types.Integer, types.BaseTuple)(_lower_call)
