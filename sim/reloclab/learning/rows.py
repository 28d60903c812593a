"""A row of action values in the processor's vector registers."""

import math
import operator
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from reloclab.compiling import Array, inlined

_WORD = ir.IntType(64)


def set_and_rank(q: Array, row: int, actions: tuple[int, ...], action: int, value: float) -> tuple[float, int]:
    """Set one value. Returns the row's largest, and a bit mask of the actions that have it."""
    q[row, action] = value
    return rank_mean(q, (row,), actions)


def rank_mean(q: Array, rows: tuple[int, ...], actions: tuple[int, ...]) -> tuple[float, int]:
    """The largest value in the mean of some rows, and a bit mask of the actions that have it."""
    mean = reduce(operator.add, q[list(rows)]) / len(rows)
    return float(mean.max()), sum(1 << action for action in actions if mean[action] == mean.max())


def two_best(values: Any, percept: int) -> tuple[int, int]:
    """Among equal values the earlier action counts as the better. Where there is no such action, it is the last."""
    ranked = sorted(values.actions, key=lambda action: -values.value(percept, action))
    return ranked[0], ranked[min(1, len(ranked) - 1)]


class _WholeStore(ir.StoreInstr):  # type: ignore[misc]
    """LLVM would store only the changed value, and the next load of the row would then have to wait for memory."""

    def descr(self, text: list[str]) -> None:
        value, place = self.operands
        text.append(f"store volatile {value.type} {value.get_reference()}, ptr {place.get_reference()}, align 8\n")


class _Row:
    """Writes the instructions for a row of so many values."""

    def __init__(self, builder: Any, count: int) -> None:
        self.builder, self.count, self.width = builder, count, 1 << (count - 1).bit_length()

    def picked(self, vector: Any, places: list[int]) -> Any:
        """A place beyond the end gives −∞."""
        others = vector.type([-math.inf] * vector.type.count) if vector.type.element != _WORD else vector
        return self.builder.shuffle_vector(vector, others, ir.VectorType(ir.IntType(32), len(places))(places))

    def place(self, data: Any, number: Any) -> Any:
        start = self.builder.gep(data, [self.builder.mul(number, _WORD(self.count))])
        return self.builder.bitcast(start, ir.VectorType(ir.DoubleType(), self.count).as_pointer())

    def everywhere(self, number: Any) -> Any:
        alone = self.builder.insert_element(ir.VectorType(number.type, 1)(None), number, _WORD(0))
        return self.picked(alone, [0] * self.count)

    def keep(self, relation: str, one: Any, other: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(relation, one, other), one, other)

    def two_largest(self, values: Any) -> tuple[Any, Any]:
        """Each fills a vector. The compiler drops the work for the second if it is not used."""
        keep = self.keep
        best, second = self.picked(values, [min(place, self.count) for place in range(self.width)]), None
        for bit in reversed(range(self.width.bit_length() - 1)):
            partners = [place ^ 1 << bit for place in range(self.width)]
            other = self.picked(best, partners)
            best, loser = keep(">", best, other), keep("<", best, other)
            second = loser if second is None else keep(">", loser, keep(">", second, self.picked(second, partners)))
        return best, best if second is None else second

    def equal(self, values: Any, level: Any) -> Any:
        """A bit mask of the values that are at the level."""
        flags = self.builder.fcmp_ordered("==", values, self.picked(level, list(range(self.count))))
        return self.builder.zext(self.builder.bitcast(flags, ir.IntType(self.count)), _WORD)

    def best_and_ties(self, values: Any, best: Any) -> list[Any]:
        return [self.builder.extract_element(best, _WORD(0)), self.equal(values, best)]


def _lower_set_and_rank(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    count = len(signature.args[2])
    number, action = (context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 3))
    data, row = context.make_array(signature.args[0])(context, builder, arguments[0]).data, _Row(builder, count)
    place = row.place(data, number)
    is_set = builder.icmp_unsigned("==", row.everywhere(action), ir.VectorType(_WORD, count)(list(range(count))))
    old, new = builder.load(place, align=8), row.everywhere(arguments[4])
    values = builder.select(is_set, new, old)
    builder._insert(_WholeStore(builder.block, values, place))
    # The other actions are ranked first, so that the processor need not wait for the new value to do it.
    rival, _ = row.two_largest(builder.select(is_set, old.type([-math.inf] * count), old))
    best = row.keep(">", new, row.picked(rival, list(range(count))))
    return context.make_tuple(builder, signature.return_type, row.best_and_ties(values, best))


def _lower_rank_mean(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    q, numbers, actions = signature.args
    data, row = context.make_array(q)(context, builder, arguments[0]).data, _Row(builder, len(actions))
    each = (
        context.cast(builder, one, numbers.dtype, types.intp) for one in cgutils.unpack_tuple(builder, arguments[1])
    )
    total = reduce(builder.fadd, (builder.load(row.place(data, number), align=8) for number in each))
    mean = builder.fdiv(total, total.type([float(len(numbers))] * len(actions)))
    return context.make_tuple(builder, signature.return_type, row.best_and_ties(mean, row.two_largest(mean)[0]))


@inlined
def _value(values: Any, percept: int, action: int) -> float:
    return float(values.value(percept, action))


def _lower_two_best(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    holder, callee = signature.args[0], context.typing_context.resolve_value_type(_value)
    count = len(holder[holder.fields.index("actions")])
    value = context.get_function(
        callee, callee.get_call_type(context.typing_context, (*signature.args, types.intp), {})
    )
    values, row, last = ir.VectorType(ir.DoubleType(), count)(None), _Row(builder, count), _WORD(1 << count - 1)
    for action in map(_WORD, range(count)):
        values = builder.insert_element(values, value(builder, [*arguments, action]), action)

    def lowest(mask: Any) -> Any:
        # No action matches once tile coding has diverged to NaN.
        return builder.cttz(builder.or_(mask, last), ir.IntType(1)(1))

    firsts, seconds = (row.equal(values, level) for level in row.two_largest(values))
    first = lowest(firsts)
    second = lowest(builder.and_(seconds, builder.not_(builder.shl(_WORD(1), first))))
    return context.make_tuple(builder, signature.return_type, [first, second])


type_callable(set_and_rank)(lambda _: lambda q, row, actions, action, value: types.Tuple([types.float64, types.uint64]))
type_callable(rank_mean)(lambda _: lambda q, rows, actions: types.Tuple([types.float64, types.int64]))
type_callable(two_best)(lambda _: lambda values, percept: types.UniTuple(types.int64, 2))
lower_builtin(set_and_rank, types.Array, types.Integer, types.BaseTuple, types.Integer, types.Float)(
    _lower_set_and_rank
)
lower_builtin(rank_mean, types.Array, types.UniTuple, types.BaseTuple)(_lower_rank_mean)
lower_builtin(two_best, types.BaseTuple, types.Integer)(_lower_two_best)
