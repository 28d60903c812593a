"""A row of action values in the processor's vector registers."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from reloclab.compiling import Array


def set_and_rank(q: Array, row: int, actions: tuple[int, ...], action: int, value: float) -> tuple[float, int]:
    """Set one value. Returns the row's largest, and a bit mask of the actions that have it."""
    q[row, action] = value
    best = float(q[row].max())
    return best, sum(1 << other for other in actions if q[row, other] == best)


class _WholeStore(ir.StoreInstr):  # type: ignore[misc]
    """LLVM would store only the changed value, and the next load of the row would then have to wait for memory."""

    def descr(self, text: list[str]) -> None:
        value, place = self.operands
        text.append(f"store volatile {value.type} {value.get_reference()}, ptr {place.get_reference()}, align 8\n")


type_callable(set_and_rank)(lambda _: lambda q, row, actions, action, value: types.Tuple([types.float64, types.uint64]))


@lower_builtin(set_and_rank, types.Array, types.Integer, types.BaseTuple, types.Integer, types.Float)  # type: ignore[untyped-decorator]
def _lower_set_and_rank(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    count, word = len(signature.args[2]), ir.IntType(64)
    row, action = (context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 3))
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    place = builder.bitcast(
        builder.gep(data, [builder.mul(row, word(count))]), ir.VectorType(ir.DoubleType(), count).as_pointer()
    )

    def picked(vector: Any, places: list[int], filler: float = -math.inf) -> Any:
        others = vector.type([filler] * vector.type.count) if vector.type.element != word else vector
        return builder.shuffle_vector(vector, others, ir.VectorType(ir.IntType(32), len(places))(places))

    def everywhere(number: Any) -> Any:
        return picked(builder.insert_element(ir.VectorType(number.type, 1)(None), number, word(0)), [0] * count)

    is_set = builder.icmp_unsigned("==", everywhere(action), ir.VectorType(word, count)(list(range(count))))
    values = builder.select(is_set, everywhere(arguments[4]), builder.load(place, align=8))
    builder._insert(_WholeStore(builder.block, values, place))

    width = 1 << (count - 1).bit_length()
    best = picked(values, [min(place, count) for place in range(width)])
    for bit in reversed(range(width.bit_length() - 1)):
        other = picked(best, [place ^ 1 << bit for place in range(width)])
        best = builder.select(builder.fcmp_ordered(">", best, other), best, other)
    tied = builder.bitcast(builder.fcmp_ordered("==", values, picked(best, list(range(count)))), ir.IntType(count))
    results = [builder.extract_element(best, word(0)), builder.zext(tied, word)]
    return context.make_tuple(builder, signature.return_type, results)
