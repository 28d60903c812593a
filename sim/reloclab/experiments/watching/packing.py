"""Worlds and conditions packed small enough for thousands to be kept. The pickles never leave this process."""

import pickle
import zlib
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_SHARED_FROM_BYTES = 2**21
"""An array larger than any map is part of a table, which no edit changes, so it is kept as it is."""


def packed(value: Value) -> Callable[[], Value]:
    """What unpacks a copy of it. A world's pickle leaves out the tables that it has worked out."""
    shared: list[pickle.PickleBuffer] = []

    def is_copied(buffer: pickle.PickleBuffer) -> bool:
        if is_shared := memoryview(buffer).nbytes >= _SHARED_FROM_BYTES:
            shared.append(buffer)
        return not is_shared

    content = deflate(pickle.dumps(value, 5, buffer_callback=is_copied))
    return lambda: pickle.loads(zlib.decompress(content), buffers=shared)


def deflate(content: bytes) -> bytes:
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return packer.compress(content) + packer.flush()
