from itertools import pairwise
from typing import get_args

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from reloclab.domains.grid.editing import Turn
from reloclab.domains.grid.kinds import TileKind
from reloclab.domains.grid.mapfile import load_map, save_map
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab_app.worlds.grid.drawing.canvas import Pointer
from reloclab_app.worlds.grid.painting.document import GridDocument
from reloclab_app.worlds.grid.painting.geometry import line, resized
from reloclab_app.worlds.grid.painting.selection import Selection
from reloclab_app.worlds.grid.painting.tools import TOOLS, Pen

KINDS = (TileKind(symbol="w", push=(1, -2)), TileKind(symbol="t", sends_to="w"), TileKind(symbol="m", reward=-5))
sides = st.integers(1, 8)
cells = st.tuples(st.integers(-3, 10), st.integers(-3, 10))
blocks = arrays(np.uint8, st.tuples(sides, sides), elements=st.integers(0, 8))
rules = st.builds(Rules, gamma=st.floats(0, 1), step_reward=st.floats(-1e12, 1e12), memory=st.booleans())
edits = st.one_of(
    st.tuples(
        st.just("tool"), st.sampled_from(TOOLS), st.integers(0, 8), sides, st.lists(cells, min_size=1, max_size=3)
    ),
    st.tuples(st.just("resize"), sides, sides, st.tuples(st.integers(0, 2), st.integers(0, 2))),
    st.tuples(st.just("rules"), rules),
    st.tuples(st.just("paste"), blocks, cells),
    st.tuples(st.just("transform"), st.sampled_from(get_args(Turn))),
    st.just(("delete",)),
)


def apply(edit, document, selection):
    match edit:
        case "tool", kind, tile, size, path:
            pen = Pen()
            pen.tile, pen.size = tile, size
            tool = kind(document, pen, selection)
            tool.press(Pointer(path[0]))
            for cell in path[1:]:
                tool.drag(Pointer(cell))
            tool.release(Pointer(path[-1]))
        case "resize", *size:
            document.edit_tiles("Resize", resized(document.tiles, *size))
        case "rules", new_rules:
            document.edit_rules(new_rules)
        case "paste", block, corner:
            selection.paste(GridWorld(block, kinds=KINDS[::-1]), corner)
        case "transform", change:
            selection.transform("Transform", change)
        case _:
            selection.delete()


@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(blocks, st.lists(edits, max_size=12))
def test_any_edits_undo_to_the_start_redo_to_the_end_and_survive_saving(lab, tmp_path, tiles, edits):
    lab.open_experiment(lab.experiment.changed(domain=GridWorld(tiles, kinds=KINDS)), "any")
    document = GridDocument(lab)
    selection = Selection(document, None)
    history = [lab.experiment]
    for edit in edits:
        apply(edit, document, selection)
        if lab.experiment != history[-1]:
            history.append(lab.experiment)
    for experiment in reversed(history[:-1]):
        lab.history.undo()
        assert lab.experiment == experiment
    assert not lab.history.canUndo()
    assert not lab.unsaved
    for experiment in history[1:]:
        lab.history.redo()
        assert lab.experiment == experiment
    assert not lab.history.canRedo()
    save_map(document.world, tmp_path / "map.toml")
    assert load_map(tmp_path / "map.toml") == history[-1].domain


@given(cells, cells)
def test_a_line_has_no_gap_and_keeps_to_its_course(start, end):
    path = list(line(start, end))
    assert (path[0], path[-1]) == (start, end)
    assert all(abs(ax - bx) + abs(ay - by) == 1 for (ax, ay), (bx, by) in pairwise(path))
    dx, dy = np.subtract(end, start)
    assert all(abs((x - start[0]) * dy - (y - start[1]) * dx) <= np.hypot(dx, dy) for x, y in path)


def test_the_lab_hears_of_a_stroke_once_it_is_finished(lab):
    document, heard = GridDocument(lab), []
    lab.changed.connect(lambda: heard.append(np.count_nonzero(lab.experiment.domain.tiles == Tile.WALL)))
    document.draw((1, 1), Tile.WALL)
    document.draw((5, 1), Tile.WALL)
    assert heard == []
    document.finish_stroke()
    assert heard == [5]
