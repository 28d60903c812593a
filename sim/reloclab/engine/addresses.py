"""The two things that kernels reach by address: another run's arrays, and a kernel that was compiled by itself."""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

Part = TypeVar("Part")


def of_run(part: Part, offset: int) -> Part:
    """A part of a group's first run, as the part of the run whose arrays lie `offset` bytes further on.

    Plain Python only ever has groups of one.
    """
    return part


def address_of(kernel: Any, *arguments: object) -> Any:
    """What `call` needs to call a kernel with arguments like these. The caller then need not compile it again."""
    kinds = tuple(map(typeof, arguments))
    kernel.compile(kinds)
    result = kernel.overloads[kinds]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def call(address: Callable[..., bool], arguments: tuple[Any, ...]) -> bool:
    return address(*arguments)


type_callable(of_run)(lambda _: lambda part, offset: part)
type_callable(call)(lambda _: lambda address, arguments: types.boolean)


@lower_builtin(of_run, types.Any, types.Integer)  # type: ignore[untyped-decorator]
def _lower_of_run(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)

    def shift(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, list(map(shift, kind, cgutils.unpack_tuple(builder, value))))
        if not (isinstance(kind, types.Array) and kind.mutable):
            return value
        place = context.data_model_manager[kind].get_field_position("data")
        data = builder.extract_value(value, place)
        moved = builder.gep(builder.bitcast(data, ir.IntType(8).as_pointer()), [offset])
        return builder.insert_value(value, builder.bitcast(moved, data.type), place)

    return shift(signature.args[0], arguments[0])


@lower_builtin(call, types.Integer, types.BaseTuple)  # type: ignore[untyped-decorator]
def _lower_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kinds, convention = tuple(signature.args[1]), context.call_conv
    function = builder.inttoptr(arguments[0], convention.get_function_type(types.boolean, kinds).as_pointer())
    items = cgutils.unpack_tuple(builder, arguments[1])
    status, result = convention.call_function(builder, function, types.boolean, kinds, items)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result
