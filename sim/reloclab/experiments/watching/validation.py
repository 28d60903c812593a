"""Whether a run's arrays, read from a file, are ones that training could have left. Kernels check no index."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.parts import members
from reloclab.engine.progress import TOTALS
from reloclab.engine.recorder import ENVELOPE_BINS, Recorder
from reloclab.engine.run import Run
from reloclab.learning.experience import Model
from reloclab.learning.heap import IndexedHeap
from reloclab.learning.values import Table, are_percepts
from reloclab.relocation.snapshots import Snapshots
from reloclab.relocation.uncertainty import Uncertainty
from reloclab.relocation.where.candidates import Candidates

_MOST_STEPS = 2**50
_LARGEST_VALUE = 1e100


def essentials_hold(run: Run) -> bool:
    progress, curve = run.parts.progress, run.curve
    reals = [name for name in progress.dtype.names or () if progress[name].dtype.kind == "f"]
    return (
        all(_within(progress[name], _MOST_STEPS) for name in (*TOTALS, "tested_at", "ended_episodes"))
        and all(_tame(progress[name]) for name in reals)
        and _within(progress["action"], len(run.condition.domain.action_names))
        and _within(progress["tests"], len(run.parts.curve) - run.condition.checkpoint_count + 1)
        and 0 <= progress["tested_at"][0] <= run.clock < _MOST_STEPS
        and _tame(curve["performance"])
        and _tame(run.q)
        and _are_states(run.parts.snapshot, run)
    )


def unsound_parts(run: Run) -> list[str]:
    """Their top-level names. A part with no check has only the file's checksums to vouch for it."""
    return [name.partition(".")[0] for name, part in members(run.parts) if not _is_sound(part, run)]


def _is_sound(part: Any, run: Run) -> bool:
    if type(part) in CHECKS:
        return CHECKS[type(part)](part, run)
    return not hasattr(part, "is_sound") or bool(part.is_sound(run.parts.values))


def _within(numbers: Array, stop: int) -> bool:
    return bool(((numbers >= 0) & (numbers < stop)).all())


def _tame(numbers: Array) -> bool:
    return bool((abs(numbers) < _LARGEST_VALUE).all())


def _are_states(snapshots: Array, run: Run) -> bool:
    domain = run.condition.domain
    if snapshots.dtype.kind == "f":
        return _tame(snapshots)
    return _within(snapshots, domain.state_count << (isinstance(domain, GridWorld) and domain.rules.hides_goal))


def _snapshots(snapshots: Snapshots, run: Run) -> bool:
    moments = snapshots.moments
    return (
        _are_states(snapshots.states, run)
        and are_percepts(run.parts.values, moments["percept"])
        and _within(moments["number"], run.actions + 1)
        and _tame(moments["return_so_far"])
    )


def _heap(heap: IndexedHeap, run: Run) -> bool:
    length = int(heap.length[0])
    items = heap.nodes["item"][1 : length + 1]
    return (
        length == np.count_nonzero(heap.places)
        and _within(items, len(heap.places))
        and np.array_equal(heap.places[items], np.arange(1, length + 1))
    )


def _candidates(target: Candidates, run: Run) -> bool:
    candidate, changed, counts = target.flags["candidate"], target.flags["changed"], target.counts[0]
    return (
        _within(candidate, 2)
        and _within(changed, 2)
        and counts["candidates"] == np.count_nonzero(candidate)
        and counts["changed"] == np.count_nonzero(changed)
        and np.array_equal(np.sort(target.changed[: counts["changed"]]), np.flatnonzero(changed))
        and bool((changed | (candidate == (target.heap.places > 0))).all())
    )


def _uncertainty(measure: Uncertainty, run: Run) -> bool:
    samples = measure.samples
    return _within(samples["count"], _MOST_STEPS) and _tame(samples["mean"]) and not np.isnan(samples["squares"]).any()


def _recorder(recorder: Recorder, run: Run) -> bool:
    steps, shift, domain = recorder.steps, int(recorder.control["shift"][0]), run.condition.domain
    return (
        shift == (max(run.actions - 1, 0) // ENVELOPE_BINS).bit_length()
        and _within(steps["number"], run.actions + 1)
        and _within(steps["action"], len(domain.action_names))
        and all(_within(steps[name], domain.state_count) for name in ("observed", "next_observed"))
        and all(_tame(steps[name]) for name in ("rho", "next_rho", "before", "after", "next_best"))
        and all(_tame(recorder.whole_run()[name]) for name in ("lowest", "highest", "rho_sum"))
        and _are_states(recorder.states, run)
    )


def _model(model: Model, run: Run) -> bool:
    """Edges link only to earlier ones, so no list of them goes round."""
    used, tried = int(model.counts[0]["edges"]) + 1, np.flatnonzero(model.pairs["tries"])
    edges, first_edges = model.edges[1:used], model.pairs["first_edge"]
    return (
        used <= len(model.edges)
        and _within(first_edges, used)
        and _within(model.arrivals, used)
        and all((edges[link] < np.arange(1, used)).all() for link in ("sibling", "other_arrival"))
        and _within(edges["pair"], len(model.pairs))
        and _within(model.edges["next"], len(model.arrivals))
        and _tame(model.edges["rewards"])
        and bool(edges["count"].all())
        # Unused edges are filled in without being cleared first.
        and not any(model.edges[link][used:].any() or model.edges[link][0] for link in ("sibling", "other_arrival"))
        and np.array_equal(np.flatnonzero(first_edges), tried)
        and model.counts[0]["tried"] == len(tried)
        and np.array_equal(np.sort(model.tried[: len(tried)]), tried)
    )


def _table(table: Table, run: Run) -> bool:
    """The run's own table is ranked afresh, but a target may keep another."""
    return table is run.parts.values or (
        _tame(table.q) and _tame(table.maxima) and bool(np.isin(table.best_actions, table.tie_lists[1:]).all())
    )


CHECKS: dict[type, Callable[[Any, Run], bool]] = {
    Snapshots: _snapshots,
    IndexedHeap: _heap,
    Candidates: _candidates,
    Uncertainty: _uncertainty,
    Recorder: _recorder,
    Model: _model,
    Table: _table,
}
"""The building blocks that kinds share. A kind's own part offers `is_sound(values)` if it keeps indices of its own."""
