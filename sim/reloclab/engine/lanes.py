"""Stack memory for episodes that advance side by side.

LLVM vectorises a loop that looks things up in tables only if it can prove that the loop's stores leave the tables
alone. It can prove that of memory on the stack, and of no array that Python passes in.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array

from reloclab.compiling import Array

LANES = 64
BLOCK = 16
"""Lanes advance in whole blocks, so that the compiler knows the loop's length."""


def _lanes_of(typing_context: Any, example: Any) -> Any:
    is_tuple = isinstance(example, types.BaseTuple)
    element, shape = (example.dtype, (len(example), LANES)) if is_tuple else (example, (LANES,))
    array_type = types.Array(element, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = context.get_data_type(element)
        size = context.get_abi_sizeof(stored)
        data = cgutils.alloca_once(builder, stored, size=LANES * (len(example) if is_tuple else 1))
        data.align = 64
        array = make_array(array_type)(context, builder)
        constants = [[context.get_constant(types.intp, n) for n in ns] for ns in (shape, (LANES * size, size))]
        populate_array(array, data, constants[0], constants[1][-len(shape) :], size, meminfo=None)
        return array._getvalue()

    return array_type(example), generate


lanes_of: Callable[[object], Array] = intrinsic(_lanes_of)
"""Unset room for a number in each lane, or for a tuple as [field, lane]. It lasts until the caller returns."""
