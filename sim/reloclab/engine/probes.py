"""Read-outs of a run for display. They change nothing."""

import numpy as np

from reloclab.compiling import Array, kernel
from reloclab.domains.domain import Dynamics
from reloclab.engine.parts import members
from reloclab.engine.run import Run
from reloclab.learning.values import Values
from reloclab.relocation.uncertainty import Uncertainty


def action_values(run: Run, snapshots: Array) -> Array:
    """Q(s, ·) for each snapshot, however the learner holds its values."""
    table = np.empty((len(snapshots), len(run.parts.values.actions)))
    _fill_action_values(run.parts.domain, run.parts.values, np.ascontiguousarray(snapshots), table)
    return table


def candidates(run: Run) -> Array:
    """Snapshots of the places to which the agent could relocate now."""
    target = run.parts.target
    return run.condition.domain.new_snapshots(0) if target is None else target.snapshots.states[target.offered()]


def uncertainties(run: Run) -> Array | None:
    """The uncertainty of each row of the Q-table, NaN if unvisited, or None where the method keeps no samples."""
    target = run.parts.target
    measure = next((item for _, item in members(target) if isinstance(item, Uncertainty)), None)
    if target is None or measure is None:
        return None
    widths = np.full(len(run.q), np.nan)
    _fill_uncertainties(measure, run.parts.values, target.snapshots.moments, widths)
    return widths


@kernel
def _fill_action_values(domain: Dynamics, values: Values, snapshots: Array, table: Array) -> None:
    for index in range(len(snapshots)):
        percept = values.perceive(domain, domain.restore(snapshots[index]))
        for action in range(len(values.actions)):
            table[index, action] = values.value(percept, action)


@kernel
def _fill_uncertainties(measure: Uncertainty, values: Values, moments: Array, widths: Array) -> None:
    for slot in range(len(moments)):
        if moments[slot]["number"]:
            widths[slot] = measure.score(values, moments[slot]["percept"])
