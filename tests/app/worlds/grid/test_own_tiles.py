"""Tiles of one's own, through the mouse and the keyboard."""

import math
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QToolButton

from reloclab.domains.grid.ready_made import ready_made
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from watch_driving import Viewer

MUD = {"m": {"name": "Mud", "reward": -5}}
LOCK = {"k": {"gives": "key"}, "d": {"needs": "key"}}


def named(parent, name):
    return next(button for button in parent.findChildren(QToolButton) if button.accessibleName() == name)


def from_popup(user, button, title):
    """Click a button that opens a menu, and then an entry or a picture in it."""

    def choose():
        menu = QApplication.activePopupWidget()
        if entry := next((action for action in menu.actions() if action.text() == title), None):
            QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(entry).center())
        else:
            user.click(named(menu, title))
        menu.close()

    QTimer.singleShot(0, choose)
    user.click(button)
    QApplication.processEvents()


def take(mapper, name):
    mapper.user.click(named(mapper.grid.tiles, name))
    QTest.qWait(1)
    return mapper.grid.kinds.inspector


def test_a_tile_is_made_painted_learnt_saved_and_reopened(mapper, user, dialogs, qtbot, solved, tmp_path):
    mapper.begin("S...A .....", slip_probability=0, goal_a_reward=0)
    from_popup(user, mapper.grid.kinds.button, "Blank tile")
    inspector = mapper.grid.kinds.inspector
    user.enter(inspector.field("name"), "Bog")
    user.enter(inspector.field("symbol"), "~")
    from_popup(user, inspector.field("colour"), "Teal")
    from_popup(user, inspector.field("icon"), "skull")
    from_popup(user, inspector.add_button, "Reward")
    user.enter(inspector.field("reward"), "-9")
    mapper.drag((1, 0), (3, 0))
    bog = {"~": {"name": "Bog", "colour": "#1aa6a0", "icon": "skull", "reward": -9}}
    made = GridWorld.from_text("S~~~A\n.....", tile=bog, slip_probability=0, goal_a_reward=0)
    assert mapper.lab.world == made
    solved()
    assert mapper.grid.solution.summary.text() == "The start is worth −6, undiscounted."

    viewer = Viewer(mapper.window, user, qtbot)
    mapper.lab.change("Shorten", steps=20_000)
    viewer.watch = mapper.window.show_workspace("watch")
    viewer.settle()
    viewer.train()
    canvas = viewer.watch.stage.maps[0]
    assert canvas.shading.values[0, 0] == pytest.approx(-6, abs=0.1)
    assert canvas.arrows.actions[0, 0] == 0b0100, "it goes down, round the bog"

    dialogs.choose(path := tmp_path / "bog.reloclab")
    user.press("Ctrl+S")
    viewer.wait(lambda: path.exists() and not mapper.lab.unsaved)
    mapper.begin("S.A")
    mapper.window.open_path(path)
    viewer.wait(lambda: mapper.lab.world == made)


def test_each_edit_in_the_inspector_is_one_undo_step(mapper, user):
    mapper.begin("SmA", tile=MUD)
    inspector, history = take(mapper, "Mud"), [mapper.lab.world]
    for edit in (
        lambda: from_popup(user, inspector.add_button, "Wind"),
        lambda: user.enter(inspector.field("right"), 2),
        lambda: from_popup(user, inspector.add_button, "Teleport"),
        lambda: user.pick(inspector.destination, "Goal A (A)"),
        lambda: user.click(named(inspector, "Remove: reward")),
        lambda: user.enter(inspector.field("name"), "Gust"),
    ):
        edit()
        history.append(mapper.lab.world)
    assert history[-1] == GridWorld.from_text("SmA", tile={"m": {"name": "Gust", "push": (2, -1), "sends_to": "A"}})
    for world in reversed(history[:-1]):
        user.press("Ctrl+Z", inspector.field("name"))
        assert mapper.lab.world == world and inspector.value == world.kinds[0]
    assert [behaviour.title for behaviour, card in inspector.cards.items() if card.isVisible()] == ["Reward"]


@pytest.mark.parametrize(("symbol", "cause"), [("d", "two kinds"), ("x", "built in"), ("kk", "one visible character")])
def test_a_symbol_that_cannot_be_had_is_explained(mapper, user, symbol, cause):
    mapper.begin("SkdA", tile=LOCK)
    inspector = take(mapper, "Tile k")
    user.enter(inspector.field("symbol"), symbol)
    assert any(cause in label.text() for label in inspector.findChildren(QLabel) if label.isVisible())
    assert mapper.rows == "SkdA"


def test_every_ready_made_tile_can_be_added_and_looks_like_no_other(mapper, user):
    mapper.begin("S" + "." * 30 + "A")
    for title in ready_made():
        from_popup(user, mapper.grid.kinds.button, title)
    kinds = [kind for kinds in ready_made().values() for kind in kinds]
    assert list(mapper.lab.world.kinds) == kinds
    pictures = {bytes(button.icon().pixmap(32).toImage().constBits()) for button in mapper.grid.tiles.buttons.buttons()}
    assert len(pictures) == len(Tile) + len(kinds) - 1, "only the two ends of a teleport are alike"
    for title in ("Mud", "Teleport pair"):
        from_popup(user, mapper.grid.kinds.button, title)
    assert len(mapper.lab.world.kinds) == len(kinds) + 2


def test_deleting_a_kind_asks_only_if_it_is_in_use(mapper, user, dialogs):
    mapper.begin("Sd.dA", tile=LOCK)
    user.click(take(mapper, "Tile k").delete_button)
    assert (mapper.rows, mapper.lab.world.symbols[6:]) == ("Sd.dA", "d")
    for answer, rows in (("Cancel", "Sd.dA"), ("Delete", "S...A")):
        dialogs.press(answer)
        user.click(take(mapper, "Tile d").delete_button)
        assert mapper.rows == rows
    assert "2 tiles become floor" in dialogs.messages[0]
    mapper.drag((2, 0))
    assert mapper.rows == "S.#.A" and not mapper.grid.kinds.section.isVisible()


def test_undoing_a_new_tile_takes_it_out_of_the_hand(mapper, user):
    mapper.begin("S..A")
    from_popup(user, mapper.grid.kinds.button, "Ice")
    mapper.press("Ctrl+Z")
    mapper.drag((1, 0))
    assert mapper.rows == "S#.A"


def test_kinds_are_copied_to_a_map_that_uses_their_symbol_otherwise(mapper):
    mapper.begin("mS", tile=MUD)
    mapper.press("Ctrl+A", "Ctrl+C")
    mapper.begin("...m", tile={"m": {"name": "Moat", "blocks": True}})
    mapper.point_at((0, 0))
    mapper.press("Ctrl+V")
    world = mapper.lab.world
    assert [world.palette[tile].label for tile in world.tiles[0]] == ["Mud", "Start", "Floor", "Moat"]
    assert world.palette[world.tiles[0, 0]].reward == -5
    mapper.press("Ctrl+Z")
    assert len(mapper.lab.world.kinds) == 1


def test_fill_paints_a_kind_and_rotating_turns_its_wind(mapper):
    def pushes():
        return [[mapper.lab.world.palette[tile].push for tile in row] for row in mapper.lab.world.tiles]

    mapper.begin("..#.", tile={"w": {"push": [0, -2]}})
    mapper.press("7", "F")
    mapper.drag((0, 0))
    assert mapper.rows == "ww#."
    mapper.press("R")
    mapper.drag((0, 0))
    mapper.press("Z")
    assert pushes() == [[(2, 0), (0, -2), (0, 0), (0, 0)]]
    mapper.press("Esc", "X")
    assert pushes() == [[(0, 0), (0, 0), (0, -2), (-2, 0)]]


def test_a_tile_shows_its_reward_its_wind_and_where_it_sends(mapper):
    def picture(**tile):
        mapper.begin("t...u SA#X.", goal_a_reward=tile.pop("goal", 1), tile={"t": {"icon": "star", **tile}, "u": {}})
        return mapper.canvas.grab().toImage()

    def differs(first, second, x, y):
        box = mapper.canvas.view.rect(x, y).toRect()
        return first.copy(box) != second.copy(box)

    mapper.press("V", "A")
    assert differs(picture(reward=2), picture(reward=3), 0, 0)
    assert differs(picture(goal=2), picture(goal=3), 1, 1)
    assert differs(picture(push=[1, 0]), picture(push=[0, 1]), 0, 0)
    assert differs(picture(sends_to="u"), picture(sends_to="z"), 3, 0)


def test_the_solution_is_shown_for_each_situation(mapper, user, solved):
    mapper.begin("k.Sd.A", tile=LOCK, slip_probability=0, goal_a_reward=0)
    solved()
    panel = mapper.grid.solution
    assert panel.describe((2, 0)) == "optimal value −7, going left"
    user.pick(panel.situations, "Holding key")
    assert panel.describe((2, 0)) == "optimal value −3, going right"
    assert mapper.canvas.looks[len(Tile)].faded
    mapper.drag((0, 0))
    solved()
    assert "key" in " ".join(label.text() for label in mapper.grid.checks.findChildren(QLabel))
    assert (3, 0) in mapper.grid.checks.layer.cells


def test_versions_differ_in_tiles_but_share_kinds_size_and_turns(mapper, user):
    mapper.begin("S.A .m.", tile=MUD)
    user.menu(mapper.window, "Edit", "Add a timed change")
    mapper.drag((1, 0))
    assert mapper.canvas.changes.cells.tolist() == [[False, True, False], [False] * 3]
    user.enter(take(mapper, "Mud").field("reward"), -2)
    from_popup(user, mapper.grid.kinds.button, "Ice")
    mapper.press("Z")
    assert [world.text.split() for world in mapper.lab.versions] == [[".S", "m.", ".A"], [".S", "m#", ".A"]]
    first, second = (world.kinds for world in mapper.lab.versions)
    assert first == second and [kind.reward for kind in first] == [-2, 0]
    mapper.press("Ctrl+T")
    assert not (mapper.canvas.tiles == Tile.WALL).any() and mapper.canvas.changes.cells is None


def test_kinds_pasted_into_one_version_can_be_painted_in_the_others(mapper, user):
    mapper.begin("kd", tile=LOCK)
    mapper.press("Ctrl+A", "Ctrl+C")
    mapper.begin("..SA")
    user.menu(mapper.window, "Edit", "Add a timed change")
    mapper.point_at((0, 0))
    mapper.press("Ctrl+V", "Ctrl+T", "B", "7")
    mapper.drag((1, 0))
    assert [world.text.strip() for world in mapper.lab.versions] == [".kSA", "kdSA"]


def test_the_picture_holds_the_whole_map_whatever_the_zoom(mapper, user, dialogs, qtbot, solved, tmp_path):
    mapper.begin("#.S.m.A", tile=MUD)
    solved()
    user.wheel(mapper.canvas, 5)
    for name in ("map.png", "map.svg"):
        dialogs.choose(tmp_path / name)
        user.menu(mapper.window, "File", "Export the picture")
        qtbot.waitUntil((tmp_path / name).exists)
    for name in ("map.png", "map.svg"):
        picture = QImage(str(tmp_path / name))
        row = [picture.pixelColor(x, picture.height() // 3).name() for x in range(picture.width())]
        assert row.index(mapper.canvas.view.colours.wall) < picture.width() / 7
        assert row.index("#12a06a") > picture.width() * 5 / 7
    drawing = ElementTree.parse(tmp_path / "map.svg")
    assert len(drawing.findall(".//{*}image")) == 1, "all but the legend's bar is made of shapes"
    assert "Optimal value, undiscounted" in "".join(drawing.getroot().itertext())


def test_a_cliff_has_no_value_unless_the_agent_can_be_put_on_it(mapper, solved):
    for tile, has_value in (({}, False), ({"sends_to": "!"}, True)):
        mapper.begin("S!A .t.", tile={"!": {"reward": -99, "sends_to": "S"}, "t": tile})
        solved()
        assert math.isfinite(mapper.grid.solution.heat.values[0, 1]) == has_value
