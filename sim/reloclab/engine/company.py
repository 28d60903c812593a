"""How many runs the loop has in hand, as kernels see it. For one run, every loop over them folds away."""

from typing import Any, NamedTuple

from reloclab.compiling import int64, lowest_bit, part, uint32, uint64
from reloclab.engine.excerpts import Access, InPlace
from reloclab.engine.seats import BLOCK, SEATS, those_set


@part
class Together(NamedTuple):
    """Each run's arrays lie `stride` bytes after those of the run before."""

    runs: int
    stride: int
    access: Access

    def size(self) -> int:
        return self.runs

    def offset(self, number: int) -> int:
        return number * self.stride

    def offset_in(self, offset: int) -> int:
        return offset

    def seat(self, number: int) -> int:
        return number

    def occupied(self, running: int) -> int:
        return int64(uint32(running))

    def padded(self, running: int) -> int:
        return int64(uint32(running + BLOCK - 1 & -BLOCK))

    def turns_ahead(self) -> int:
        """For how many turns at a time the dice are thrown, so that they fill the vector instructions."""
        return 1

    def those(self, flags: Any, running: int) -> int:
        """A bit mask of the occupied seats whose flag is set."""
        return int64(those_set(flags) & ~uint64(0) >> uint64(SEATS - running))

    def first(self, seats: int) -> int:
        """Of a bit mask of seats."""
        return int64(lowest_bit(seats))


@part
class Alone(NamedTuple):
    access: InPlace = InPlace()

    def size(self) -> int:
        return 1

    def offset(self, number: int) -> int:
        return 0

    def offset_in(self, offset: int) -> int:
        return uint32(0)

    def seat(self, number: int) -> int:
        return 0

    def occupied(self, running: int) -> int:
        return 1

    def padded(self, running: int) -> int:
        return 1

    def turns_ahead(self) -> int:
        return SEATS

    def those(self, flags: Any, running: int) -> int:
        return int64(flags[0] != 0)

    def first(self, seats: int) -> int:
        return 0


Company = Alone | Together
