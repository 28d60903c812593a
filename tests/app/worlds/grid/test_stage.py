"""A grid in Watch."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from reloclab.domains.grid.tiles import Tile
from reloclab_app.worlds.grid.drawing.looks import GOAL_A
from watch_driving import Viewer
from watching import BASELINE, experiment

TILES = {
    "k": {"gives": "key"},
    "d": {"needs": "key"},
    "c": {"reward": 3, "once": True},
    "$": {"box": True},
    "o": {"box_target": True},
    "m": {"reward": -5},
}


@pytest.fixture
def viewer(window, user, qtbot):
    return Viewer(window, user, qtbot)


def watch(viewer, rows, **settings):
    plain = experiment("SA", BASELINE)
    viewer.open(
        plain.changed(
            domain=plain.domain.changed(tiles=rows.replace(" ", "\n"), tile=TILES, slip_probability=0), **settings
        )
    )
    return viewer.watch.stage, viewer.watch.stage.maps[0]


def test_the_map_follows_the_situation_and_can_show_another(viewer, user):
    stage, canvas = watch(viewer, "Skcd.A")
    key, door = canvas.looks[len(Tile) : len(Tile) + 2]
    assert (key.faded, door.icon, canvas.agent.carried) == (False, "door", [])
    viewer.press("Right", "Right", "Right")
    key, door = canvas.looks[len(Tile) : len(Tile) + 2]
    assert (key.faded, door.icon, [kind.gives for kind in canvas.agent.carried]) == (True, "door-open", ["key"])
    assert canvas.caption.text() == "Holding key, tile at (2, 0) spent" and canvas.patches[2, 0].faded
    assert np.isfinite(canvas.shading.values[0]).tolist() == [False, False, True, False, False, False]
    user.pick(stage.footer.situations, "As at the start")
    assert np.isfinite(canvas.shading.values[0]).tolist() == [True] + [False] * 5
    assert not canvas.patches and not canvas.agent.is_here
    user.pick(stage.footer.situations, "All side by side")
    assert [each.agent.is_here for each in stage.maps] == [False, False, True]


def test_boxes_are_drawn_where_they_have_been_pushed(viewer):
    _, canvas = watch(viewer, "S$o.. .$.o. .....")
    viewer.press("Right")
    assert {cell: look.box == GOAL_A for cell, look in canvas.patches.items()} == {(2, 0): True, (1, 1): False}
    assert not any(look.box for look in canvas.looks)


def test_a_timed_change_shows_as_it_happens(viewer):
    _, canvas = watch(viewer, "S..A ....")
    lab = viewer.window.lab
    lab.add_version(3)
    lab.edit_world("Paint", lab.world.changed(tiles="S.#A\n...."))
    viewer.press("Left")
    assert canvas.tiles[0, 2] == Tile.FLOOR
    viewer.press("Left", "Left", "Left")
    assert canvas.tiles[0, 2] == Tile.WALL and np.argwhere(canvas.changes.cells).tolist() == [[0, 2]]


def test_a_right_click_picks_a_tile_to_paint_with_while_it_learns(viewer, user):
    _, canvas = watch(viewer, "S..A m...")
    viewer.press("Right")
    user.click(canvas, canvas.view.centre(0, 1), Qt.MouseButton.RightButton)
    viewer.settle()
    assert viewer.window.lab.world.text.split() == ["S..A", "m..."]
    user.click(canvas, canvas.view.centre(2, 0))
    assert viewer.window.lab.world.text.split() == ["S.mA", "m..."]
    run = viewer.press("Right").runs[0]
    assert (run.actions, run.steps["reward"][-1]) == (2, -6)


def test_the_view_is_kept_as_plain_data_and_survives_nonsense(viewer, user):
    stage, canvas = watch(viewer, "Skd.A")
    usual = stage.view_state()
    viewer.press("2", "Right")
    user.pick(stage.footer.situations, "Holding key")
    user.wheel(canvas, 1)
    kept, view = stage.view_state(), canvas.view
    stage.set_view_state({"shading": "plaid", "arrows": 3, "situation": [], "zoom": "far"})
    assert stage.view_state() == usual
    stage.set_view_state(kept)
    viewer.settle()
    assert canvas.shading.values.shape == (1, 5, 4) and canvas.situation.items == ("key",) and canvas.view == view
    stage.set_view_state({"situation": 10**9, "zoom": 1e300, "left": -1e300})
    viewer.settle()
    assert canvas.agent.is_here and canvas.view.area.intersects(canvas.view.rect(0, 0, 5, 1))
