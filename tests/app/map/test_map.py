from xml.etree import ElementTree

import pytest
from PIL import Image

from map_driving import Mapper
from reloclab import load_world
from reloclab.domains.grid.tiles import Tile
from reloclab_app.guide.spotlight import find_control


def test_a_timed_version_is_added_drawn_moved_flipped_to_and_removed(window, user, dialogs):
    mapper = Mapper(window, user)
    mapper.begin("S...A")
    lab, bar = window.lab, window.show_workspace("map").versions
    user.click(find_control(window, "add_change"))
    mapper.drag((2, 0))
    user.enter(bar.step, 1000)
    assert lab.starts == [0, 1000] and [world.tiles[0, 2] for world in lab.versions] == [Tile.FLOOR, Tile.WALL]
    user.click(bar.tabs, bar.tabs.tabRect(0).center())
    assert mapper.canvas.tiles[0, 2] == Tile.FLOOR
    mapper.press("Ctrl+T")
    assert mapper.canvas.tiles[0, 2] == Tile.WALL
    dialogs.press()
    user.enter(bar.step, 0)
    user.menu(window, "Edit", "Remove this change")
    assert lab.starts == [0] and not bar.tabs.isVisible()
    mapper.press("Ctrl+Z")
    assert lab.starts == [0, 1000]


@pytest.mark.parametrize("world", ["four-rooms", "paper-bicycle"])
def test_the_picture_is_exported_as_png_and_svg(window, user, dialogs, tmp_path, world):
    window.open_built_in(world)
    window.show_workspace("map")
    for name in ("world.png", "world.svg"):
        dialogs.choose(tmp_path / name)
        user.menu(window, "File", "Export the picture")
    with Image.open(tmp_path / "world.png") as picture:
        assert min(picture.size) > 200 and len(picture.getcolors(10**7)) > 3
    assert len(list(ElementTree.parse(tmp_path / "world.svg").iter())) > 10


def test_a_track_is_opened_edited_and_saved_alone(window, user, dialogs, tmp_path):
    (path := tmp_path / "bend.toml").write_text('format = 2\nkind = "track"\npoints = [[0, 0], [0, 20], [8, 40]]\n')
    window.open_path(path)
    assert (window.current, window.lab.world.kind) == ("map", "bicycle")
    window.lab.edit_world("Widen", window.lab.world.changed(lane_width=6.0))
    dialogs.choose(tmp_path / "wider")
    user.menu(window, "File", "Save a part", "The world alone")
    assert load_world(tmp_path / "wider.toml") == window.lab.world and not window.isWindowModified()
