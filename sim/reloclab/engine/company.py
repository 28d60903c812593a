"""How many runs the loop has in hand, as kernels see it. For one run, every loop over them folds away."""

from typing import NamedTuple

from reloclab.compiling import int64, lowest_bit, part, uint32

BLOCK = 8
"""Vector instructions work on whole blocks of seats."""


@part
class Together(NamedTuple):
    """Each run's arrays lie `stride` bytes after those of the run before."""

    runs: int
    stride: int

    def size(self) -> int:
        return self.runs

    def offset(self, number: int) -> int:
        return uint32(number * self.stride)

    def offset_in(self, offset: int) -> int:
        return offset

    def occupied(self, running: int) -> int:
        return running

    def padded(self, running: int) -> int:
        return running + BLOCK - 1 & -BLOCK

    def seat(self, number: int) -> int:
        return number

    def first(self, seats: int) -> int:
        """Of a bit mask of seats."""
        return int64(lowest_bit(seats))


@part
class Alone(NamedTuple):
    runs: int = 1

    def size(self) -> int:
        return 1

    def offset(self, number: int) -> int:
        return uint32(0)

    def offset_in(self, offset: int) -> int:
        return uint32(0)

    def occupied(self, running: int) -> int:
        return 1

    def padded(self, running: int) -> int:
        return 1

    def seat(self, number: int) -> int:
        return 0

    def first(self, seats: int) -> int:
        return 0


Company = Alone | Together
