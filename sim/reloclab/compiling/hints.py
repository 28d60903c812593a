"""Advice to the compiler and the processor. None of it changes a result."""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from reloclab.compiling import Array

Number = TypeVar("Number", int, float)


def seldom(condition: bool) -> bool:
    """The condition, which is mostly false. The code for when it is true is kept out of the way."""
    return condition


def either(condition: bool, if_so: Number, otherwise: Number) -> Number:
    """A choice that the processor could not guess, so that it is better made without a branch."""
    return if_so if condition else otherwise


def prefetch(array: Array, index: int) -> None:
    """Start to fetch this item, counted through all the axes, into the processor's cache."""


def in_vectors(width: int, copies: int) -> None:
    """As a loop's last line: do `width` rounds in each instruction (0 for any), and `copies` such side by side."""


def _lower_in_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    wishes = zip(("llvm.loop.vectorize.width", "llvm.loop.interleave.count"), arguments, strict=True)
    nodes = [builder.module.add_metadata([name, ir.IntType(32)(wish.constant)]) for name, wish in wishes]
    # LLVM reads them from the jump back to the loop's top, in a node that names itself first.
    builder.loop_hints = ir.MDValue(builder.module, [], str(len(builder.module.metadata)))
    builder.loop_hints.operands = (builder.loop_hints, *nodes)
    return context.get_dummy_value()


def _lower_seldom(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bit = ir.IntType(1)
    expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
    return builder.call(expect, [arguments[0], bit(0)])


def _lower_either(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    # LLVM turns a choice between floats into a branch, whatever it is told.
    word = ir.IntType(64)
    choice = builder.select(arguments[0], *(builder.bitcast(argument, word) for argument in arguments[1:]))
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return builder.bitcast(choice, arguments[1].type)


def _lower_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
    place = builder.bitcast(
        builder.gep(data, [context.cast(builder, arguments[1], signature.args[1], types.intp)]), byte
    )
    function = builder.module.declare_intrinsic(
        "llvm.prefetch.p0", (), ir.FunctionType(ir.VoidType(), [byte, *[word] * 3])
    )
    builder.call(function, [place, word(0), word(3), word(1)])  # To be read, into every cache, as data.
    return context.get_dummy_value()


type_callable(seldom)(lambda _: lambda condition: types.boolean)
type_callable(either)(lambda _: lambda condition, if_so, otherwise: types.unliteral(otherwise))
type_callable(prefetch)(lambda _: lambda array, index: types.none)
type_callable(in_vectors)(lambda _: lambda width, copies: types.none)
lower_builtin(in_vectors, types.Integer, types.Integer)(_lower_in_vectors)
lower_builtin(seldom, types.Boolean)(_lower_seldom)
lower_builtin(either, types.Boolean, types.Number, types.Number)(_lower_either)
lower_builtin(prefetch, types.Array, types.Integer)(_lower_prefetch)
