"""A table as vector instructions can use it, for a rule that reads only Q(s, a) and Q(s′, ·), and sets only Q(s, a).

Those few values are copied into the seats, where the rule finds them as it would in the table. The table's maxima and
best actions are not kept up meanwhile, so a row is ranked again before anything else reads it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from reloclab.compiling import inlined, int64, part
from reloclab.compiling.hints import in_vectors
from reloclab.engine.addresses import of_run
from reloclab.engine.seats import BLOCK, new_seats, read, write
from reloclab.learning.values import Values, tie_lists

MOST_ACTIONS, _VALUE_BYTES = 4, 8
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

    def is_harmless(self) -> bool:
        """Whether the rule may also go through the motions for seats that have no need of it."""
        return False

    def fetch(self, values: Values, agents: Any, notes: Any, padded: int) -> None:
        pass

    def take_up(self, notes: Any, seat: int) -> None:
        pass

    def put_back(self, values: Values, agents: Any, occupied: int, padded: int) -> None:
        pass

    def keep_chosen(self, agents: Any, notes: Any, padded: int) -> None:
        pass

    def rank(self, values: Values, percept: int) -> None:
        pass


@part
class ByExcerpts(NamedTuple):
    def for_rule(self, values: Values, agents: Any, notes: Any, seat: int) -> Any:
        percept, action, next_percept = agents.percept[seat], agents.action[seat], notes.next_percept[seat]
        return Excerpt(percept, action, agents.value, next_percept, notes.next_row, seat, values.actions)

    def is_harmless(self) -> bool:
        return True

    def fetch(self, values: Values, agents: Any, notes: Any, padded: int) -> None:
        places = new_seats(0)
        for seat in range(padded):
            places[seat] = agents.offset[seat] + notes.next_percept[seat] * len(values.actions) * _VALUE_BYTES
        for first in range(0, padded, BLOCK):
            _fetch_block(values.q, values.actions, places, notes.fetched_row, first)

    def take_up(self, notes: Any, seat: int) -> None:
        """The rule changes a copy. Otherwise LLVM would store only part of a vector, which is slow on AMD's AVX2."""
        write(notes.next_row, seat, read(notes.fetched_row, seat))

    def put_back(self, values: Values, agents: Any, occupied: int, padded: int) -> None:
        places = new_seats(0)
        for seat in range(padded):
            pair = agents.percept[seat] * len(values.actions) + agents.action[seat]
            places[seat] = agents.offset[seat] + pair * _VALUE_BYTES
        for seat in range(occupied):
            of_run(values.q, places[seat]).flat[0] = agents.value[seat]
            in_vectors(1, 1)  # Vectors are slow to store to scattered places.

    def keep_chosen(self, agents: Any, notes: Any, padded: int) -> None:
        """Q(s′, a′) is the next step's Q(s, a), so it need not be fetched."""
        for seat in range(padded):
            agents.value[seat] = _item(read(notes.next_row, seat), agents.action[seat])

    def rank(self, values: Values, percept: int) -> None:
        values.add(percept, 0, 0.0)


Access = InPlace | ByExcerpts


@part
class Excerpt(NamedTuple):
    percept: int
    action: int
    own: Any
    """Seats of Q(s, a)."""
    next_percept: int
    next_row: Any
    """Seats of Q(s′, ·). Places beyond the last action do not count."""
    seat: int
    actions: tuple[int, ...]

    def value(self, percept: int, action: int) -> float:
        own, other = self.own[self.seat], _item(read(self.next_row, self.seat), action)
        return float(own if (percept == self.percept) & (action == self.action) else other)

    def best(self, percept: int) -> float:
        a, b, c, d = read(self.next_row, self.seat)
        even = c if len(self.actions) > 2 and c > a else a
        odd = d if len(self.actions) > 3 and d > b else b
        return float(odd if len(self.actions) > 1 and odd > even else even)

    def greedy(self, percept: int, bits: int) -> int:
        (a, b, c, d), best = read(self.next_row, self.seat), self.best(percept)
        tied = ((a == best) | (b == best) << 1 | (c == best) << 2 | (d == best) << 3) & (1 << len(self.actions)) - 1
        # As `pick_member`, but with no look-up, and with most of the work done before the values are known.
        place, choices = int64(bits >> 8) * 12 >> 24, _CHOICES[0]
        for pair in range(1, len(_CHOICES)):
            choices = _CHOICES[pair] if place >= 2 * pair else choices
        return int64(choices >> 32 * (place & 1) >> 2 * tied & 3)

    def add(self, percept: int, action: int, change: float) -> None:
        new, (a, b, c, d) = self.own[self.seat] + change, read(self.next_row, self.seat)
        self.own[self.seat], at = new, action if percept == self.next_percept else -1
        row = new if at == 0 else a, new if at == 1 else b, new if at == 2 else c, new if at == 3 else d
        write(self.next_row, self.seat, row)


@inlined
def _item(row: tuple[float, ...], action: int) -> float:
    a, b, c, d = row
    low, high = b if action & 1 else a, d if action & 1 else c
    return high if action & 2 else low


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
        for action, column in enumerate(cgutils.unpack_tuple(builder, arguments[3])):
            turned = [action % 2 + place for place in (0, 8, 2, 10, 4, 12, 6, 14)]
            low, high = pick(pairs[0], pairs[1], turned), pick(pairs[2], pairs[3], turned)
            vector = pick(low, high, [action // 2 * 2 + place for place in (0, 1, 4, 5, 8, 9, 12, 13)])
            builder.store(vector, builder.bitcast(builder.gep(column, [first]), vector.type.as_pointer()), align=64)
        return context.get_dummy_value()

    return types.none(q, actions, places, columns, types.int64), generate


_fetch_block: Callable[..., None] = intrinsic(_type_fetch_block)
