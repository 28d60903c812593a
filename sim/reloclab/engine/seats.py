"""Seats: room on the stack for runs, or test episodes, that advance side by side.

LLVM vectorises a loop that looks things up in tables only if it can prove that the loop's stores leave the tables
alone. It can prove that of memory on the stack, and of no array that Python passes in. Where only seat 0 is ever
used, it keeps the seat in registers.
"""

import operator
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from reloclab.compiling import uint64

SEATS = 64
BLOCK = 8
"""Vector instructions work on whole blocks of seats."""
Value = TypeVar("Value")


def new_seats(example: Value) -> Any:
    """Unset room for a value like this in each seat. It lasts until the caller returns.

    For a number, `seats[seat]` holds it. For a tuple, the seats are such a tuple of seats: `seats.field[seat]`.
    """
    return _like(example, map(new_seats, example)) if isinstance(example, tuple) else [example] * SEATS


def read(seats: Any, seat: int) -> Any:
    return _like(seats, (read(field, seat) for field in seats)) if isinstance(seats, tuple) else seats[seat]


def write(seats: Any, seat: int, value: Any) -> None:
    if isinstance(seats, tuple):
        for field, item in zip(seats, value, strict=True):
            write(field, seat, item)
    else:
        seats[seat] = value


def those_set(seats: Any) -> int:
    """A bit mask of the seats whose whole number is not 0."""
    return uint64(sum(1 << seat for seat, number in enumerate(seats) if number))


def _like(example: Any, items: Any) -> Any:
    return getattr(example, "_make", tuple)(items)


def _with_leaves(kind: Any, change: Any) -> Any:
    if not isinstance(kind, types.BaseTuple):
        return change(kind)
    return types.BaseTuple.from_types(
        [_with_leaves(field, change) for field in kind], getattr(kind, "instance_class", None)
    )


class _Seats(types.Type):  # type: ignore[misc]
    """numba's own pointers do not convert what they store."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = types.unliteral(dtype)
        super().__init__(f"Seats({self.dtype})")


register_model(_Seats)(models.PointerModel)
type_callable(new_seats)(lambda _: lambda example: _with_leaves(example, _Seats))
type_callable(read)(lambda _: lambda seats, seat: _with_leaves(seats, lambda field: field.dtype))
type_callable(those_set)(lambda _: lambda seats: types.uint64)
type_callable(write)(lambda _: lambda seats, seat, value: types.none)
type_callable(operator.getitem)(lambda _: lambda seats, seat: seats.dtype if isinstance(seats, _Seats) else None)
type_callable(operator.setitem)(lambda _: lambda seats, seat, value: types.none if isinstance(seats, _Seats) else None)


def _lower_new_seats(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def allocate(kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, [allocate(field) for field in kind])
        room = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), size=SEATS)
        room.align = 64
        return room

    return allocate(signature.return_type)


def _lower_read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    seat = context.cast(builder, arguments[1], signature.args[1], types.intp)

    def load(kind: Any, seats: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, list(map(load, kind, cgutils.unpack_tuple(builder, seats))))
        return context.unpack_value(builder, kind, builder.gep(seats, [seat], inbounds=True))

    return load(signature.return_type, arguments[0])


def _lower_those_set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    # A block at a time, as they were stored, or the loads would have to wait for memory.
    block = ir.VectorType(context.get_data_type(signature.args[0].dtype), BLOCK)
    blocks, word = builder.bitcast(arguments[0], block.as_pointer()), ir.IntType(SEATS)
    mask = word(0)
    for number in range(SEATS // BLOCK):
        flags = builder.icmp_unsigned("!=", builder.load(builder.gep(blocks, [word(number)])), block(None))
        bits = builder.zext(builder.bitcast(flags, ir.IntType(BLOCK)), word)
        mask = builder.or_(mask, builder.shl(bits, word(number * BLOCK)))
    return mask


def _lower_write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    seat = context.cast(builder, arguments[1], signature.args[1], types.intp)

    def store(room: Any, seats: Any, kind: Any, value: Any) -> None:
        if isinstance(room, types.BaseTuple):
            fields, items = cgutils.unpack_tuple(builder, seats), cgutils.unpack_tuple(builder, value)
            for each in zip(room, fields, kind, items, strict=True):
                store(*each)
        else:
            cast = context.cast(builder, value, kind, room.dtype)
            context.pack_value(builder, room.dtype, cast, builder.gep(seats, [seat], inbounds=True))

    store(signature.args[0], arguments[0], signature.args[2], arguments[2])
    return context.get_dummy_value()


lower_builtin(new_seats, types.Any)(_lower_new_seats)
lower_builtin(those_set, _Seats)(_lower_those_set)
lower_builtin(read, types.Any, types.Integer)(_lower_read)
lower_builtin(operator.getitem, _Seats, types.Integer)(_lower_read)
lower_builtin(write, types.Any, types.Integer, types.Any)(_lower_write)
lower_builtin(operator.setitem, _Seats, types.Integer, types.Any)(_lower_write)
