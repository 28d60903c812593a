"""Moments that the agent can return to."""

import operator
from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from reloclab.compiling import Array, part, records, uint32
from reloclab.domains.domain import Domain, State
from reloclab.learning.values import Values, are_percepts, within
from reloclab.relocation.step import Step


@part
class Snapshots(NamedTuple):
    states: Array
    moments: Array

    def store(self, slot: int, step: Step) -> None:
        """Keep the moment before the step's action."""
        write_state(self.states[uint32(slot)], step.state)
        moment = self.moments[uint32(slot)]
        moment["number"], moment["return_so_far"], moment["percept"] = (
            step.number,
            step.return_so_far,
            step.move.percept,
        )

    def is_sound(self, values: Values) -> bool:
        return are_percepts(values, self.moments["percept"]) and bool(
            (abs(self.moments["return_so_far"]) < 1e100).all()
        )

    def fits_run(self, domain: Domain, actions: int) -> bool:
        return domain.are_states(self.states) and within(self.moments["number"], actions + 1)


def new_snapshots(domain: Domain, count: int) -> Snapshots:
    """`number` is 0 in a slot that has never been used."""
    return Snapshots(domain.new_snapshots(count), records(count, number=int, return_so_far=float, percept=int))


def write_state(snapshot: Array, state: State) -> None:
    """A field that is a tuple follows from the others, so it is left out. Such fields come last."""
    fields = [field for field in state if not isinstance(field, tuple)]
    snapshot[: len(fields)] = fields


def _lower_write_state(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A store for each field: LLVM would leave a loop over many fields rolled, and the state in memory."""
    snapshot, state = signature.args
    for place, (kind, field) in enumerate(zip(state, cgutils.unpack_tuple(builder, arguments[1]), strict=True)):
        if not isinstance(kind, types.BaseTuple):
            store = context.get_function(operator.setitem, types.none(snapshot, types.uintp, kind))
            store(builder, (arguments[0], context.get_constant(types.uintp, place), field))
    return context.get_dummy_value()


type_callable(write_state)(lambda _: lambda snapshot, state: types.none)
lower_builtin(write_state, types.Array, types.BaseTuple)(_lower_write_state)
