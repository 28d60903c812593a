"""A domain's continuous variables, rounded and packed into one whole number to serve as a percept."""

from typing import Any, NamedTuple

from reloclab.compiling import int64, part
from reloclab.compiling.hints import seldom
from reloclab.domains.domain import Domain, State
from reloclab.errors import InputError

PERCEPT_BITS = 63


@part
class Packing(NamedTuple):
    """Each variable's range is cut into `levels` equal steps. Anything beyond it, or NaN, counts as an end."""

    middles: tuple[float, ...]
    half_ranges: tuple[float, ...]
    levels: int
    bits: int

    def pack(self, domain: Any, state: State) -> int:
        """`domain` is a `ContinuousDynamics`, as `check_variables` makes sure."""
        numbers, percept = domain.variables(state), 0
        for index in range(len(self.middles)):
            share = numbers[index] - self.middles[index]
            if not seldom(self.half_ranges[index] == 1):
                share /= self.half_ranges[index]
            share = min(share, 1.0) if share > -1 else -1.0
            percept = percept << self.bits | int64((share + 1) * (self.levels / 2))
        return percept

    def share(self, percept: int, index: int) -> float:
        """One variable again, from −1 at the low end of its range to 1 at the high end."""
        level = percept >> self.bits * (len(self.middles) - 1 - index) & (1 << self.bits) - 1
        return (level + 0.5) * (2 / self.levels) - 1


def new_packing(domain: Domain, levels: int, bits: int) -> Packing:
    middles = tuple((each.low + each.high) / 2 for each in domain.variables)
    return Packing(middles, tuple((each.high - each.low) / 2 for each in domain.variables), levels, bits)


def check_variables(domain: Domain, learner: str, bits: int) -> None:
    """Raise `InputError` unless the domain has variables, and a percept has room for so many bits of each."""
    count, most = len(domain.variables), PERCEPT_BITS // bits
    if not count:
        raise InputError(f"{learner} needs a world with continuous variables, such as the Bicycle")
    if count > most:
        raise InputError(f"{learner} takes at most {most} variables, and this world has {count}")
