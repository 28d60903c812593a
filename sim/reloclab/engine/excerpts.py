"""A table as vector instructions can use it, for a rule that reads only Q(s, a) and Q(s′, ·), and sets only Q(s, a).

Those few values are copied into the seats, where the rule finds them as it would in the table. The table's maxima and
best actions are not kept up meanwhile, so the start of an episode reads its rows.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from reloclab.compiling import Array, inlined, int64, part, uint32, uint64
from reloclab.domains.domain import Dynamics, State
from reloclab.engine.addresses import of_run
from reloclab.engine.seats import BLOCK, new_seats, read
from reloclab.learning.values import Values, pick_member, tie_lists

MOST_ACTIONS = 4
# The tie lists turned round. For each of their 12 places, two to a word: the action there for each set of actions.
_CHOICES = tuple(
    int64(
        sum(
            (int(tie_lists(4)[tied]) >> 2 * (first + half) & 3) << 32 * half + 2 * tied
            for half in range(2)
            for tied in range(16)
        )
    )
    for first in range(0, 12, 2)
)


@part
class InPlace(NamedTuple):
    """The ordinary access to values, which suits every rule."""

    def for_rule(self, values: Values, agents: Any, notes: Any, seat: int) -> Values:
        return values

    def for_others(self, values: Values) -> Values:
        return values

    def seats_to_update(self, occupied: int, padded: int) -> int:
        return occupied

    def fetch(self, values: Values, agents: Any, notes: Any, padded: int) -> None:
        pass

    def put_back(self, values: Values, agents: Any, notes: Any, occupied: int) -> None:
        pass

    def catch_up(self, values: Values) -> None:
        pass


@part
class ByExcerpts(NamedTuple):
    def for_rule(self, values: Values, agents: Any, notes: Any, seat: int) -> Any:
        next_row = read(notes.next_row, seat)
        return Excerpt(agents.percept[seat], agents.action[seat], next_row, notes.after, seat, values.actions)

    def for_others(self, values: Values) -> Any:
        return Rows(values.q, values.actions)

    def seats_to_update(self, occupied: int, padded: int) -> int:
        return padded

    def fetch(self, values: Values, agents: Any, notes: Any, padded: int) -> None:
        places = new_seats(0)
        for seat in range(padded):
            places[seat] = agents.offset[seat] + notes.next_percept[seat] * (8 * len(values.actions))
            pair = uint64(agents.percept[seat] * len(values.actions) + agents.action[seat])
            notes.after[seat] = of_run(values.q, agents.offset[seat]).flat[pair]
        for first in range(0, padded, BLOCK):
            _fetch_block(values.q, values.actions, places, notes.next_row, first)

    def put_back(self, values: Values, agents: Any, notes: Any, occupied: int) -> None:
        for seat in range(occupied):
            pair = uint64(agents.percept[seat] * len(values.actions) + agents.action[seat])
            of_run(values.q, agents.offset[seat]).flat[pair] = notes.after[seat]

    def catch_up(self, values: Values) -> None:
        """Rank each row again, as tests need."""
        for state in range(len(values.q)):
            values.add(state, 0, 0.0)


Access = InPlace | ByExcerpts


@part
class Excerpt(NamedTuple):
    percept: int
    action: int
    next_row: tuple[float, ...]
    """As it was before the update."""
    own: Any
    """Seats of Q(s, a)."""
    seat: int
    actions: tuple[int, ...]

    def value(self, percept: int, action: int) -> float:
        own, value = self.own[self.seat], 0.0
        for other in range(len(self.actions)):
            value = self.next_row[other] if other == action else value
        return float(own if (percept == self.percept) & (action == self.action) else value)

    def best(self, percept: int) -> float:
        return _best(self, percept)

    def greedy(self, percept: int, bits: int) -> int:
        # As `pick_member`, but with no look-up, and with most of the work done before the values are known.
        place, choices = int64(bits >> 8) * 12 >> 24, _CHOICES[0]
        for pair in range(1, len(_CHOICES)):
            choices = _CHOICES[pair] if place >= 2 * pair else choices
        return choices >> 32 * (place & 1) >> 2 * _tied(self, percept) & 3

    def add(self, percept: int, action: int, change: float) -> None:
        self.own[self.seat] += change


@part
class Rows(NamedTuple):
    """The table, without what it keeps ready."""

    q: Array
    actions: tuple[int, ...]

    def perceive(self, domain: Dynamics, state: State) -> int:
        return int64(domain.observe(state))

    def value(self, percept: int, action: int) -> float:
        return float(self.q.flat[int64(uint32(percept)) * len(self.actions) + action])

    def best(self, percept: int) -> float:
        return _best(self, percept)

    def greedy(self, percept: int, bits: int) -> int:
        return pick_member(_tied(self, percept), len(self.actions), bits)


@inlined
def _tied(values: Any, percept: int) -> int:
    best, tied = values.best(percept), 0
    for action in range(len(values.actions)):
        tied |= (values.value(percept, action) == best) << action
    return tied


@inlined
def _best(values: Any, percept: int) -> float:
    even, odd = values.value(percept, 0), values.value(percept, min(1, len(values.actions) - 1))
    for action in range(2, len(values.actions)):
        value = values.value(percept, action)
        even, odd = odd, value if value > even else even
    return float(even if even > odd else odd)


def _type_fetch_block(typing_context: Any, q: Any, actions: Any, places: Any, columns: Any, first: Any) -> Any:
    """Load a row for each of a block of seats, and turn them into a vector for each action."""
    count = len(actions)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, first = ir.IntType(64), arguments[4]
        data = builder.bitcast(context.make_array(q)(context, builder, arguments[0]).data, ir.IntType(8).as_pointer())

        def pick(left: Any, right: Any, places: Any) -> Any:
            return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(places))(list(places)))

        def load(seat: int) -> Any:
            place = builder.gep(data, [builder.load(builder.gep(arguments[2], [builder.add(first, word(seat))]))])
            values = builder.load(builder.bitcast(place, ir.VectorType(ir.DoubleType(), count).as_pointer()), align=8)
            return pick(values, values, [min(action, count - 1) for action in range(4)])

        pairs = [pick(load(seat), load(seat + 2), range(8)) for seat in (0, 1, 4, 5)]
        for action, column in enumerate(cgutils.unpack_tuple(builder, arguments[3])[:count]):
            turned = [action % 2 + place for place in (0, 8, 2, 10, 4, 12, 6, 14)]
            low, high = pick(pairs[0], pairs[1], turned), pick(pairs[2], pairs[3], turned)
            vector = pick(low, high, [action // 2 * 2 + place for place in (0, 1, 4, 5, 8, 9, 12, 13)])
            builder.store(vector, builder.bitcast(builder.gep(column, [first]), vector.type.as_pointer()), align=64)
        return context.get_dummy_value()

    return types.none(q, actions, places, columns, types.int64), generate


_fetch_block: Callable[..., None] = intrinsic(_type_fetch_block)
