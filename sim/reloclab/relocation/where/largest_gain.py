"""`largest_update` for worlds where actions slip: go where one real try can do most, and check the rest in turn."""

import math
from typing import NamedTuple

from reloclab.compiling import part, uint32
from reloclab.learning.experience import Model
from reloclab.learning.values import Values
from reloclab.relocation.step import Step
from reloclab.relocation.where.largest_update import LargestUpdate, Worth

NEGLIGIBLE = 1e-4
"""A share of the target. Rounding leaves gains that no update removes."""
CHECK = 1e-200
"""The scale of priorities for pairs with nothing to gain, so that any gain comes before them."""
EMPHASIS = 2
"""How many times as often a greedy pair is checked, and likewise one that has had several outcomes."""
GAINS_IN_A_SLIP = 4
"""A slip in one try of two moves a value by this many times the gain that it leaves."""


class LargestGain(LargestUpdate):
    """The action whose update would move its state's value most, luck aside, or else one that is little tried."""

    kind = "largest_gain"
    title = "Largest gain"

    def worth(self) -> Worth:
        return Gain()


@part
class Gain(NamedTuple):
    def priority(self, model: Model, values: Values, pair: int) -> float:
        state, action = model.split(pair)
        tries = float(model.pairs[uint32(pair)]["tries"])
        # Where gains never run out there is no time for checks, so no action may fall far behind its state's others.
        if 2 * tries**2 <= model.mean_tries(state):
            return math.inf
        target, value = model.expected_target(values, pair), values.value(state, action)
        # A try draws one outcome, so it cannot close a gap within their scatter: the pair would stay on top for ever.
        # Few tries excuse less, or a pair that has slipped once in two could keep the slip's value.
        luck = model.scatter(values, pair, target) * (1 - 1 / tries)
        gain, is_greedy = abs(target - value) - luck, value == values.best(state)
        if not is_greedy:
            gain = min(gain, target + luck - values.best(state))
        if gain > NEGLIGIBLE * abs(target):
            return gain
        # Its only tries may have slipped, and then the model sees no gain where there is one.
        emphasis = (EMPHASIS if is_greedy else 1) * (EMPHASIS if model.has_several_outcomes(pair) else 1)
        return CHECK * emphasis / tries

    def affected(self, model: Model, pair: int) -> tuple[int, int]:
        first = pair - model.split(pair)[1]
        return first, first + model.action_count

    def head_start(self, priority: float, step: Step) -> float:
        """Enough to put a slip right, or two in a row, before the states that lead here take up its value."""
        is_check = priority <= CHECK * EMPHASIS**2
        return 0.0 if is_check else abs(step.after - step.before) + GAINS_IN_A_SLIP * priority
