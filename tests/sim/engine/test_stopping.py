"""A run can be stopped anywhere, even inside a test, and saved, changed or carried on from there."""

from contextlib import suppress
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest

from reloclab import LEARNERS, TARGETS, TRIGGERS, Bicycle, GridWorld, InputError, Method, QLearning, Run, Testing
from reloclab.engine.condition import Condition
from reloclab.engine.parts import build_parts, members
from reloclab.errors import Cancelled

ROOM = GridWorld.from_text("S.....\n......\n.....A")
BORED = Method.parse({"name": "Bored", "when": "bored"})
LEARNER = QLearning(alpha=0.7, epsilon=0.1)


@pytest.fixture
def short_spells(monkeypatch):
    monkeypatch.setattr("reloclab.engine.driver.LEAST_WORK", 300)
    monkeypatch.setattr("reloclab.engine.driver.MOST_WORK", 300)


def finished(condition):
    run = Run(condition)
    run.advance()
    return run


def after_asking(times):
    asked = count(1)
    return lambda: next(asked) >= times


def test_a_test_of_a_billion_steps_can_be_stopped_and_shortened():
    endless = Condition(GridWorld.from_text("S.#A"), BORED, 100, LEARNER, test=Testing(max_steps=10**9))
    run = Run(endless)
    with pytest.raises(Cancelled):
        run.advance(cancelled=after_asking(5))
    assert (run.actions, len(run.curve), run.finished) == (100, 0, False)
    run.change(replace(endless, test=Testing(max_steps=50)))
    run.advance()
    assert (run.finished, run.curve["performance"].tolist()) == (True, [-50])


def test_a_planner_is_asked_between_its_steps(short_spells):
    dyna = Method(name="Dyna", learner={"kind": "dyna_q", "planning": 1000})
    run = Run(Condition(ROOM, dyna, 10**6, LEARNER))
    with pytest.raises(Cancelled):
        run.advance(cancelled=after_asking(3))
    assert run.actions <= 3


@pytest.mark.parametrize("domain", [ROOM, Bicycle()], ids=["grid", "bicycle"])
def test_stopping_and_restoring_anywhere_changes_nothing(domain, short_spells):
    condition = Condition(domain, BORED, 900, LEARNER, 0.5, Testing(every=20, episodes=5, max_steps=60))
    run, restored_while_waiting = Run(condition), 0
    while not run.finished:
        with suppress(Cancelled):
            run.advance(cancelled=after_asking(2))
        # A restored run begins its waiting tests again, so it must sometimes be left to finish them.
        if restored_while_waiting < 4 and run.progress["waiting"]:
            arrays, run = run.saved_arrays(), Run(condition)
            assert run.load(lambda name, _, arrays=arrays: arrays.get(name)) == []
            restored_while_waiting += 1
    assert restored_while_waiting == 4
    assert repr(run.curve.tolist()) == repr(finished(condition).curve.tolist())


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e200])
def test_a_diverged_run_says_so_and_reopens(value):
    condition = Condition(ROOM, BORED, 2000, LEARNER)
    run = Run(condition)
    run.advance(1000)
    assert not run.diverged
    run.parts.values.q[-1, 0] = value  # In the goal's row, where the agent never stands.
    run.advance()
    assert run.diverged
    assert run.curve["diverged"].tolist() == [0, 0, 0, 1]
    other = Run(condition)
    other.restore(run.arrays())
    assert other.diverged


def test_divergence_where_the_agent_stands_is_seen_at_the_next_test_and_stays():
    run = Run(Condition(ROOM, BORED, 2000, LEARNER))
    run.advance(999)
    run.parts.values.q[:] = 1e200
    run.advance(1)
    run.parts.values.q[:] = 0
    run.advance()
    assert run.curve["diverged"].tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("progress", "waiting", 40),
        ("progress", "changes", 1),
        ("progress", "episodes", 0),
        ("curve", "performance", np.nan),
    ],
)
def test_impossible_counts_are_refused(name, field, value):
    run = finished(Condition(ROOM, BORED, 2000, LEARNER, test=Testing(every=50)))
    arrays = {name: array.copy() for name, array in run.arrays().items()}
    arrays[name][field] = value
    with pytest.raises(InputError, match=r"impossible"):
        run.restore(arrays)


def holds_whole_numbers(dtype):
    return any(holds_whole_numbers(dtype[name]) for name in dtype.names) if dtype.names else dtype.kind in "iu"


def test_every_part_that_keeps_indices_checks_them():
    unchecked = set()
    tables = [{"when": when} for when in TRIGGERS] + [{"when": "bored", "where": where} for where in TARGETS]
    for table, domain in product([*tables, *({"learner": {"kind": kind}} for kind in LEARNERS)], [ROOM, Bicycle()]):
        try:
            parts = build_parts(Condition(domain, Method.parse({"name": "M"} | table), 100), watched=True)
        except InputError:
            continue
        for _, part in members(parts):
            if hasattr(part, "_fields") and not (hasattr(part, "is_sound") or hasattr(part, "fits_run")):
                fields = part._asdict().items()
                arrays = [item for name, item in fields if isinstance(item, np.ndarray) and name != "working"]
                if any(array.flags.writeable and holds_whole_numbers(array.dtype) for array in arrays):
                    unchecked.add(type(part).__name__)
    # Their whole numbers are counts, never indices.
    assert unchecked <= {"Coach", "UpdateQueue"}
