"""The arrays of a group's runs, laid out alike in one block of memory, so that one offset finds any run's."""

import threading
import weakref
from collections.abc import Sequence

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.excerpts import MOST_ACTIONS
from reloclab.engine.parts import Parts, distinct_state, members, runs_as_python, with_arrays
from reloclab.learning.q_learning import QLearningRule
from reloclab.learning.values import CACHE_LINE, Table, aligned_zeros

LARGE_PAGE = 2**21
"""NumPy asks for such pages for large arrays, and they spare the processor many look-ups."""
_latest = threading.local()


def can_lie_side_by_side(parts: Parts) -> bool:
    """Copying would part two views of the same memory, and plain Python cannot reach across runs."""
    arrays = {id(item): item for _, item in members(parts[1:]) if isinstance(item, np.ndarray)}.values()
    is_plain = all(isinstance(item, tuple | np.ndarray | np.generic | int | float | None) for _, item in members(parts))
    state = [array for array in arrays if array.flags.writeable]
    overlap = any(one is not other and np.may_share_memory(one, other) for one in state for other in arrays)
    return is_plain and all(array.flags.c_contiguous for array in state) and not (overlap or runs_as_python(parts))


def suits_excerpts(parts: Parts) -> bool:
    """They are quicker, unless tests are so frequent that ranking the whole table for each costs more."""
    values, is_plain = parts.values, type(parts.rule) is QLearningRule and parts.target is None
    is_small = type(values) is Table and len(values.actions) <= MOST_ACTIONS
    return is_plain and is_small and 2 * len(values.q) <= parts.plan.test_every


def side_by_side(runs: Sequence[Parts]) -> tuple[list[Parts], int]:
    """Copies of the runs in one block of memory, laid out alike, and the bytes from each to the next."""
    sizes = [-(-array.nbytes // CACHE_LINE) for array in distinct_state(runs[0])]
    # With an odd number of lines, the same row of two runs never competes for one place in the processor's caches.
    stride, starts = (sum(sizes) | 1) * CACHE_LINE, np.cumsum([0, *sizes]) * CACHE_LINE
    block = _blank_memory(len(runs) * stride).reshape(len(runs), stride)
    is_blank: dict[int, bool] = {}
    copies = []
    for parts, memory in zip(runs, block, strict=True):
        moved = {}
        for array, start in zip(distinct_state(parts), starts, strict=False):
            moved[id(array)] = np.ndarray(array.shape, array.dtype, memory, start)
            # Zeros take no memory until they are written.
            if id(array) not in is_blank:
                is_blank[id(array)] = not np.frombuffer(array, np.uint8).any()
            if not is_blank[id(array)]:
                moved[id(array)][...] = array
        copies.append(with_arrays(parts, lambda array, moved=moved: moved[id(array)]))  # type: ignore[misc]
    return copies, stride


def _blank_memory(size: int) -> Array:
    """A thread's last block is used again once its runs are gone: fresh pages can cost as much as training on them."""
    memory = getattr(_latest, "memory", None)
    if memory is None or not size <= len(memory) < 2 * size or _latest.lent() is not None:
        memory = _latest.memory = aligned_zeros((size,), np.uint8, LARGE_PAGE)
    else:
        memory[:size] = 0
    block = np.frombuffer(memory.data, np.uint8, size)
    _latest.lent = weakref.ref(block)
    return block
