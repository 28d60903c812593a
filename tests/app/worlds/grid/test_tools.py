import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from reloclab.domains.grid.tiles import Tile

SHIFT, LEFT = Qt.KeyboardModifier.ShiftModifier, Qt.MouseButton.LeftButton
EMPTY = "..... ..... ..... ....."


@pytest.mark.parametrize(
    ("before", "keys", "cells", "after"),
    [
        (EMPTY, "B", [(0, 0), (4, 0), (4, 3)], "##### ....# ....# ....#"),
        (EMPTY, "B 6", [(3, 1), (5, 1), (5, 3), (3, 3)], "..... ...XX ..... ...XX"),
        (EMPTY, "B ] ]", [(0, 0), (1, 0)], "###.. ###.. ..... ....."),
        ("SA#B X###", "E", [(0, 0), (2, 0)], "...B X###"),
        (EMPTY, "L", [(0, 0), (0, 3), (4, 2)], "##... .###. ...## ....."),
        (EMPTY, "O", [(3, 3), (4, 0), (0, 1)], "..... ####. #..#. ####."),
        (EMPTY, "P 4", [(1, 1), (4, 3), (2, 2)], "..... .AA.. .AA.. ....."),
        ("..#. .#.. #...", "F 5", [(0, 0)], "BB#. B#.. #..."),
        ("S#.. #A.. ....", "R", [(0, 0)], None),
    ],
    ids=["brush", "off the edge", "wide brush", "eraser", "line", "outline", "filled", "fill", "select"],
)
def test_a_gesture_is_one_undo_step(mapper, before, keys, cells, after):
    mapper.begin(before)
    mapper.press(*keys.split())
    mapper.drag(*cells)
    assert mapper.rows == (after or before)
    assert mapper.lab.history.count() == bool(after)
    mapper.press("Ctrl+Z")
    assert mapper.rows == before
    mapper.press("Ctrl+Shift+Z")
    assert mapper.rows == (after or before)


def test_shift_joins_strokes_and_keeps_shapes_regular(mapper):
    mapper.begin(EMPTY)
    mapper.drag((0, 0))
    mapper.drag((4, 0), modifiers=SHIFT)
    mapper.press("L", "3")
    mapper.drag((0, 1), (4, 2), modifiers=SHIFT)
    mapper.press("P", "6")
    mapper.drag((4, 3), (3, 3), modifiers=SHIFT)
    assert mapper.rows == "##### SSSSS ..... ...XX"


def test_the_picker_and_the_right_button_choose_the_tile(mapper):
    mapper.begin("AX..")
    mapper.press("I")
    mapper.drag((0, 0))
    assert mapper.grid.tiles.tile == Tile.GOAL_A
    mapper.press("B")
    mapper.drag((2, 0))
    mapper.drag((1, 0), button=Qt.MouseButton.RightButton)
    mapper.drag((3, 0))
    assert mapper.rows == "AXAX"


def test_escape_gives_up_a_stroke(mapper):
    mapper.begin(EMPTY)
    QTest.mousePress(mapper.canvas, LEFT, pos=mapper.canvas.view.centre(1, 1).toPoint())
    assert mapper.canvas.tiles[1, 1] == Tile.WALL
    mapper.press("Esc")
    QTest.mouseRelease(mapper.canvas, LEFT)
    assert not mapper.canvas.tiles.any()
    assert not mapper.lab.unsaved


def test_the_cursor_has_a_preview_and_coordinates(mapper):
    mapper.begin(EMPTY)
    mapper.press("V", "A")
    mapper.point_at((0, 0))
    plain = mapper.colour_at(3, 2.2)
    mapper.point_at((3, 2))
    assert mapper.workspace.status.startswith("x 3, y 2 · Floor")
    assert mapper.colour_at(3, 2.2) != plain
    assert mapper.rows == EMPTY


def test_moving_on_uncovers_what_lay_beneath(mapper):
    mapper.begin("SA... ..X..")
    mapper.press("R")
    mapper.drag((0, 0), (1, 0))
    mapper.drag((0, 0), (1, 1))
    assert mapper.rows == "..... .SA.."
    mapper.drag((1, 1), (4, 1))
    assert mapper.rows == "..... ..X.S"
    mapper.press("Left")
    assert mapper.rows == "..... ..XSA"
    mapper.press("Del")
    assert mapper.rows == "..... ..X.."


@pytest.mark.parametrize(
    ("key", "selected", "whole"),
    [
        ("X", "ASX ..X", "X.. X#S .BA"),
        ("Y", "..X SAX", "AB. S#X ..X"),
        ("Z", ".SX .AX", "AS. B#. .XX"),
        ("Shift+Z", "A.X S.X", "XX. .#B .SA"),
    ],
)
def test_flips_and_turns(mapper, dialogs, key, selected, whole):
    mapper.begin("..X S#X AB.")
    mapper.press(key)
    assert mapper.rows == whole
    dialogs.press("Discard")
    mapper.begin("SAX ..X")
    mapper.press("R")
    mapper.drag((0, 0), (1, 1))
    mapper.press(key)
    assert mapper.rows == selected


def test_four_turns_of_an_oblong_change_nothing(mapper):
    mapper.begin("XXXX XSAX XXXX XXXX")
    mapper.press("R")
    mapper.drag((1, 1), (2, 1))
    mapper.press(*"ZZZZ")
    assert mapper.rows == "XXXX XSAX XXXX XXXX"


def test_tiles_travel_through_the_clipboard_as_text(mapper):
    mapper.begin("S#... .A...")
    mapper.press("R")
    mapper.drag((0, 0), (1, 1))
    mapper.press("Ctrl+X")
    assert (mapper.rows, QGuiApplication.clipboard().text()) == ("..... .....", "S#\n.A\n")
    mapper.point_at((4, 1))
    mapper.press("Ctrl+V")
    assert mapper.rows == "...S# ....A"


@pytest.mark.parametrize("block", ["S", "X", "A", "B", "#", ".", "S. ..", "#. .#", "AB BA", ".X X."])
def test_any_copied_block_pastes_back_without_a_question(mapper, block):
    mapper.begin(block)
    mapper.press("Ctrl+A", "Ctrl+X", "Ctrl+V")
    assert mapper.rows == block


def test_another_programs_map_is_pasted_and_the_map_grows_for_it(mapper):
    mapper.begin("## ##")
    QGuiApplication.clipboard().setText('["SFF", "FHG"]')
    mapper.press("Ctrl+V")
    assert mapper.rows == "S.. .XA"
    mapper.press("Ctrl+Z")
    assert mapper.rows == "## ##"


def test_an_empty_clipboard_is_explained(mapper, dialogs):
    QGuiApplication.clipboard().setText("")
    dialogs.press("OK")
    mapper.press("Ctrl+V")
    assert dialogs.messages[0].startswith("The clipboard: ")
    assert not mapper.lab.unsaved


def test_painting_by_keyboard(mapper):
    mapper.begin(EMPTY)
    mapper.point_at((0, 0))
    mapper.press("3", "Down", "Return", "Right", "2", "P")
    QTest.keyPress(mapper.canvas, Qt.Key.Key_Shift)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down):
        QTest.keyPress(mapper.canvas, key, SHIFT)
    QTest.keyRelease(mapper.canvas, Qt.Key.Key_Shift)
    assert mapper.rows == "..... S##.. .##.. ....."


def test_holding_space_pans_instead_of_painting(mapper):
    origin = mapper.canvas.view.origin
    QTest.keyPress(mapper.canvas, Qt.Key.Key_Space)
    mapper.user.drag(mapper.canvas, [(200, 200), (230, 180)])
    QTest.keyRelease(mapper.canvas, Qt.Key.Key_Space)
    assert mapper.canvas.view.origin == origin + QPointF(30, -20)
    assert not mapper.lab.unsaved
