import gc
import weakref

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reloclab.domains.grid.world import GridWorld
from reloclab.errors import InputError
from reloclab.experiments.proposal import propose_experiment

rows = st.text(".#X", min_size=3, max_size=3).map(lambda middle: GridWorld.from_text(f"S{middle}A"))
edits = st.one_of(
    st.tuples(st.just("edit_world"), st.just("Paint"), rows),
    st.tuples(st.just("add_version"), st.integers(1, 4)),
    st.tuples(st.just("move_version"), st.integers(1, 4)),
    st.tuples(st.just("show_version"), st.integers(0, 3)),
    st.just(("remove_version",)),
    st.tuples(st.just("runs"), st.integers(1, 3)),
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.lists(edits, max_size=10))
def test_any_edits_undo_to_the_start_and_redo_to_the_end(lab, edits):
    lab.open_experiment(propose_experiment(GridWorld.from_text("S...A")), "any")
    history = [lab.experiment]
    for name, *arguments in edits:
        try:
            lab.change("Runs", runs=arguments[0]) if name == "runs" else getattr(lab, name)(*arguments)
        except InputError:
            assert lab.experiment == history[-1]
        assert lab.starts == sorted(set(lab.starts)) and lab.world in lab.versions
        if lab.experiment != history[-1]:
            history.append(lab.experiment)
    for experiment in reversed(history[:-1]):
        lab.history.undo()
        assert lab.experiment == experiment
    assert not lab.history.canUndo() and lab.unsaved == []
    for experiment in history[1:]:
        lab.history.redo()
        assert lab.experiment == experiment


def test_each_sort_of_file_saves_only_what_it_holds(lab):
    lab.edit_world("Rules", lab.world.changed(gamma=0.5))
    lab.change("Runs", runs=7)
    lab.set_notes("My answer")
    for sort, left in {"world": ["settings", "notes"], "experiment": ["notes"], "lesson": []}.items():
        lab.mark_saved(sort)
        assert lab.unsaved == left
    lab.history.undo()
    assert lab.unsaved == ["settings"]


def test_the_history_keeps_no_world_alive(lab):
    lab.edit_world("Rules", lab.world.changed(gamma=0.5))
    earlier = weakref.ref(lab.world)
    lab.edit_world("Rules", lab.world.changed(gamma=0.6))
    gc.collect()
    assert earlier() is None
    lab.history.undo()
    assert lab.world.discount == 0.5


@pytest.mark.parametrize(("name", "picks_again"), [("room-25", True), ("paper-maze", False)])
def test_redrawing_a_ready_made_map_has_the_lab_pick_for_it(window, name, picks_again):
    window.open_built_in(name)
    window.show_workspace("map")
    lab, before = window.lab, window.lab.experiment
    lab.edit_world("Resize", GridWorld.from_text("S.X\n..A"))
    expected = propose_experiment(lab.world) if picks_again else before
    assert (lab.experiment.steps, lab.experiment.learner) == (expected.steps, expected.learner)
    lab.history.undo()
    assert lab.experiment == before
