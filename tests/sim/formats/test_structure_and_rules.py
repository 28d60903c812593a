"""Lists by their real structure, and imports that bring their source's rules."""

import json

import numpy as np
import pytest

from reloclab import GridWorld, InputError, load_map
from reloclab.cli import main
from reloclab.domains.grid.rules import Rules
from reloclab.domains.registry import format_world
from reloclab.formats import read_map, read_pasted

BOOK_GRID = (
    "def getBookGrid():\n    grid = [[' ',' ',' ',+1],\n [' ','#',' ',-1],\n ['S',' ',' ',' ']]\n    return World(grid)"
)
LEVELS = """\
; Two small levels

; First
  ####
###  #
#@ $.#
######

######
#+$  #
#  * #
#    #
######
Title: Round about
Author: nobody
"""


@pytest.fixture
def convert(tmp_path, capsys):
    def convert(text, *options, name="in.txt", status=0):
        (tmp_path / name).write_text(text, encoding="utf-8")
        assert main(["convert", str(tmp_path / name), str(tmp_path / "out.toml"), "--force", *options]) == status
        return None if status else load_map(tmp_path / "out.toml"), capsys.readouterr().err

    return convert


def cells(text):
    draft = read_pasted(text)
    return [" ".join(row) for row in np.array(draft.symbols)[draft.codes].tolist()]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("[[2, None], [None, 3]]", ["2 None", "None 3"]),
        ("[[True, False, False],\n [False, True, 2]]", ["True False False", "False True 2"]),
        ("[[ True False]\n [False  True]]", ["True False", "False True"]),
        ("W, F = 1, 0\ngrid = [[W, F], [Cell.GOAL, W]]", ["W F", "CELL.GOAL W"]),
        ("[[-200, 1e3, .5], [+7, -0.04, 100]]", ["-200 1000 0.5", "7 -0.04 100"]),
        ("[[100, 200, 300]]", ["100 200 300"]),
        ("[['start', 'floor', 'goal']]", ["START FLOOR GOAL"]),
        ("['start', 'floor', 'goal']", ["START FLOOR GOAL"]),
        ("['S', 'F', 'G']", ["S F G"]),
        ("row = [2, 0, 3]", ["2 0 3"]),
        ("[['start'], ['goal']]", ["START", "GOAL"]),
        ("[['grass', 'rock'], ['home', 'grass']]", ["GRASS ROCK", "HOME GRASS"]),
        ("[['grass', 'rock', 'home']]", ["GRASS ROCK HOME"]),
        ("[[2], [0], [3]]", ["2", "0", "3"]),
        ("((2, 0), (1, 3))", ["2 0", "1 3"]),
        ("[2, 0],\n[1, 3],", ["2 0", "1 3"]),
        ("[[',', '#'], [']', \"'\"]]  # signs [1, 2]", [", #", "] '"]),
        ("start = (0, 0)\nmaze = np.array([[2, 0], [1, 3]], dtype=np.int8)", ["2 0", "1 3"]),
        ("[[np.int64(2), np.int64(0)], [np.int64(1), np.int64(3)]]", ["2 0", "1 3"]),
        ("[list('SF'), list('HG')]", ["S F", "H G"]),
        ("[' S#', ' G ']", ["space S #", "space G space"]),
        ("[[“S”, ‘F’], [null, “G”]]", ["S F", "None G"]),
        ("Bob's maze\n[[2, 0], [1, 3]]", ["2 0", "1 3"]),
        ("| S | . | 10 |\n|---|---|---|\n| . | # | -1 |", ["S . 10", ". # -1"]),
        ("Room (2, 3)\nS.\n.A", ["S .", ". A"]),
        ("  .   .  20\n  S   # -20\n", [". . 20", "S # -20"]),
        ("S  −1.5 #\n10    # G\n", ["S -1.5 #", "10 # G"]),
        ("   0  1  2\n0  2  0  0\n1  1  0  3", ["2 0 0", "1 0 3"]),
    ],
)
def test_the_real_structure_is_read(text, rows):
    assert cells(text) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[0] * 4, [2, 0, 0, 3]]", "worked out by code"),
        ("[[2, 0, 3]] * 3", "worked out by code"),
        ("[[0, 1] for _ in range(3)]", "worked out by code"),
        ("['S' + 'F' * 3, 'FFFG']", "worked out by code"),
        ("['SF' 'FF', 'FFFG']", "worked out by code"),
        ("[[2, 0 - 1], [0, 3]]", "worked out by code"),
        ("[[2, f(1)], [0, 3]]", "worked out by code"),
        ("[[2 0 ... 0]\n ...\n [0 0 ... 3]]", "cut short"),
        ("[[2, 0], [0, 3]", "never closed"),
        ("S  10\n   -1  #", "blank cells cannot be counted"),
        ("[[2, 0], 3]", "mixes rows"),
        ("[[2, 0], [0], [0, 3]]", "row 2 has 1 tiles"),
    ],
)
def test_a_list_that_would_be_misread_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_pasted(text)


@pytest.mark.parametrize(
    ("text", "options", "tiles"),
    [
        ("[[2, 0, None, 0],\n [0, None, 0, 0],\n [0, 0, None, 3]]", ["--symbols=None=wall"], "S.#. .#.. ..#A"),
        ("[['S', ' ', ' ', 5],\n [-200, -200, -200, -200]]", ["--symbols=-200=punishment,5=goal,S=start"], "S..A XXXX"),
        ("[['start', 'floor', 'wall'],\n ['floor', 'floor', 'goal']]", [], "S.# ..A"),
        ("  .   .  20\n  S   # -20\n", ["--symbols=20=goal,-20=punishment,S=start"], "..A S#X"),
    ],
)
def test_lists_and_columns_convert(convert, text, options, tiles):
    assert convert(text, *options)[0].text.split() == tiles.split()


def test_none_is_asked_about(convert):
    assert "the meaning of 'None' is unknown." in convert("[[2, None, 3]]", status=2)[1]


def test_a_moving_ai_footer_is_left_out_but_an_extra_row_is_not(convert):
    header = "type octile\nheight 2\nwidth 3\nmap\n..T\n...\n"
    world, said = convert(header + "\n//////////\nsource: my own drawing\n//////////\n")
    assert (world.text, "Left out what follows the map's rows: 3 lines" in said) == ("..#\n...\n", True)
    assert "there are 3 × 3" in convert(header + "@..\n", status=2)[1]


def test_convert_prints_the_editors_checks(convert):
    assert "No goal can be reached from the start at (1, 1)" in convert("HHHHHH\nHSFHGH\nHFFHFH\nHHHHHH\n")[1]


def test_a_lake_brings_frozenlakes_rules(convert):
    world, said = convert("SFFF\nFHFH\nFFFH\nHFFG\n")
    assert world.solve().start_value == pytest.approx(0.542026, abs=1e-6)
    assert "FrozenLake's rules" in said
    world, said = convert("SFFF\nFHFH\nFFFH\nHFFG\n", "--rules", "default")
    assert (world.rules, "default rules" in said) == (Rules(), True)


def test_simple_rls_lava_costs_but_does_not_end(convert):
    assert convert("alg")[0].solve().q()[0, 1] == pytest.approx(-1 + 0.99 * 1)
    assert convert("wwww\nal-g")[0].solve().values[5] == pytest.approx(0.99)
    assert convert("alg", "--rules", "default")[0] == GridWorld.from_text("SXA")


def test_cs188s_grid_has_its_exit_action(convert):
    for world in (convert(BOOK_GRID)[0], convert(",,,1\n,#,,-1\nS,,,\n", "--rules", "cs188")[0]):
        assert world.solve().values[[0, 1, 2, 3, 8]] == pytest.approx([0.645, 0.744, 0.848, 1, 0.4907], abs=5e-4)
    assert convert(BOOK_GRID, "--rules=default")[0] == GridWorld.from_text("...A\n.#.X\nS...")
    assert "--dialect cs188" in convert(",,,1\n,#,,-1\nS,,,\n", status=2)[1]


@pytest.mark.parametrize("name", ["in.sok", "in.txt"])
def test_a_sokoban_level_is_worth_one_less_its_moves(convert, name):
    world, said = convert(LEVELS, name=name)
    assert (world.text.split(), world.solve().start_value) == (["######", "###..#", "#S.$o#", "######"], 1 - 2)
    assert "level 1 of 2, “First”" in said
    for level in ("2", "round about"):
        assert convert(LEVELS, "--level", level, name=name)[0].solve().start_value == 1 - 9
    assert "the file has 2" in convert(LEVELS, "--level", "3", name=name, status=2)[1]


@pytest.mark.parametrize(
    "text",
    ["2-4#|3#2-#|#p-b.#|6#", "  ####\n\n###  #\n\n#@ $.#\n\n######\n", "['  ####', '###  #', '#@ $.#', '######']"],
)
def test_other_spellings_of_a_level(convert, text):
    assert convert(text, name="in.txt" if "[" in text else "in.xsb")[0] == convert(LEVELS)[0]


def test_another_games_map_is_not_taken_for_sokoban():
    assert read_pasted("######\n#@..$#\n######").questions == ("$", "@")


def tiled(layers, tileset, size='width="4" height="1"'):
    body = "".join(
        f'<layer name="L" {size} {extra}><data encoding="csv">{data}</data></layer>' for extra, data in layers
    )
    return f'<map {size} tilewidth="16" tileheight="16">{tileset}{body}</map>'


ENDS = '<tile id="0" type="start"/><tile id="1" class="Goal"/>'


@pytest.mark.parametrize(
    ("offset", "tiles", "note"),
    [
        ('offsetx="32"', "S..A", "2 right and 0 down"),
        ('offsetx="19" offsety="-3"', "S.A.", "rounded to whole tiles"),
        ('offsetx="-32" offsety="16"', ".S... A....", "enlarged"),
    ],
)
def test_a_tiled_layers_offset_counts(convert, offset, tiles, note):
    world, said = convert(tiled([("", "1,0,0,0"), (offset, "0,2,0,0")], f'<tileset firstgid="1">{ENDS}</tileset>'))
    assert (world.text.split(), note in said) == (tiles.split(), True)


def test_tiled_classes_and_rewards_need_no_question(convert, tmp_path):
    mud = '<tile id="2" type="mud"><properties><property name="Reward" type="float" value="-5"/></properties></tile>'
    (tmp_path / "set.tsx").write_text(f"<tileset>{ENDS}{mud}</tileset>")
    world, _ = convert(tiled([("", "1,3,0,2")], '<tileset firstgid="1" source="art/set.tsx"/>'))
    assert world == GridWorld.from_text("Sm.A", tile={"m": {"name": "mud", "reward": -5}})

    goal = {"id": 1, "type": "goal", "properties": [{"name": "reward", "type": "int", "value": 10}]}
    tileset = {"firstgid": 5, "tiles": [{"id": 0, "type": "start"}, goal]}
    layer = {"type": "tilelayer", "width": 3, "height": 1, "data": [5, 6, 7]}
    (tmp_path / "a.tmj").write_text(json.dumps({"layers": [layer], "tilesets": [tileset]}))
    draft = read_map(tmp_path / "a.tmj")
    assert (draft.questions, draft.settled["6"].reward, draft.settled["6"].ends) == (("7",), 10, "goal")


def test_a_damaged_tileset_is_named(tmp_path):
    (tmp_path / "set.tsx").write_text("<tileset>")
    (tmp_path / "a.tmx").write_text(tiled([("", "1,0,0,2")], '<tileset firstgid="1" source="set.tsx"/>'))
    with pytest.raises(InputError, match=r"set\.tsx: this Tiled tileset is damaged"):
        read_map(tmp_path / "a.tmx")


def test_a_sheets_empty_margin_is_no_part_of_a_cs188_grid(convert):
    assert convert("_,_,1,\nS,#,-1,\n,,,\n", "--dialect", "cs188")[0].tiles.shape == (2, 3)


def test_our_own_file_pastes_with_its_kinds():
    world = GridWorld.from_text("S$m", gamma=0.5, tile={"m": {"reward": -2}, "z": {}, "$": {"box": True}})
    assert read_pasted(format_world(world)).world() == world
