import pickle
from pathlib import Path

import numpy as np
import pytest

from grid_reference import Reference
from reloclab import GridWorld, InputError, load_map, save_map
from reloclab.domains.grid.editing import add_kinds, merge, remove_kinds, replace_kind, trimmed, turned
from reloclab.domains.grid.kinds import TileKind
from reloclab.domains.grid.ready_made import ready_made
from reloclab.domains.registry import format_world

EVERY_KIND = tuple(kind for kinds in ready_made().values() for kind in kinds)
PAIR = {"t": {"sends_to": "u"}, "u": {"sends_to": "t"}}


def drawn(text):
    return GridWorld.from_text(text, kinds=EVERY_KIND)


def test_a_file_with_kinds_opens_whatever_the_letter_case(tmp_path):
    text = 'format = 2\ntiles = "S.mM^é.a"\n[tile.M]\nName = "Mud"\nreward = -5\n[tile."^"]\npush = [0, -1]\n[tile."É"]'
    (tmp_path / "map.toml").write_text(text, encoding="utf-8")
    world = load_map(tmp_path / "map.toml")
    assert world.tiles.tolist() == [[2, 0, 6, 6, 7, 8, 0, 3]]
    assert world.kinds[:2] == (TileKind(symbol="m", name="Mud", reward=-5), TileKind(symbol="^", push=(0, -1)))


def test_kinds_survive_saving_and_pickling(tmp_path):
    world = drawn("S$o\n!kA").changed(tile={'"': {}, "\\": {"sends_to": "s"}}, tiles='S$o"""\n!kA\\\\\\')
    save_map(world, tmp_path / "map.toml")
    assert load_map(tmp_path / "map.toml") == world == pickle.loads(pickle.dumps(world))
    assert world != world.changed(tile={"m": {"reward": -6}})


def test_only_a_map_with_something_new_has_format_2():
    assert format_world(GridWorld.from_text("S.A")).startswith("format = 1")
    assert format_world(drawn("SmA")).startswith("format = 2")


@pytest.mark.parametrize(
    ("tile", "message"),
    [
        ({"s": {}}, "tile.s: symbol: S is built in"),
        ({"mud": {}}, "one visible character"),
        ({"m": {}, "M": {}}, "two kinds of tile have the symbol"),
        ({"m": {"rewards": 1}}, 'Did you mean "reward"'),
        ({"m": {"push": [1]}}, "tile.m: push"),
        ({"m": 3}, r"such as \[tile.m\]"),
    ],
)
def test_a_bad_kind_is_named(tile, message):
    with pytest.raises(InputError, match=message):
        GridWorld.from_text("S.A", tile=tile)


def test_pasting_reuses_equal_kinds_and_renames_those_that_clash():
    into = GridWorld.from_text("tw", tile={"t": {"reward": 1}, "w": {"reward": -5}})
    block = GridWorld.from_text("tm#", tile=PAIR | {"m": {"reward": -5}, "z": {"reward": 9}})
    tiles, kinds = merge(into.kinds, block)
    pasted = GridWorld(tiles, kinds=kinds)
    assert pasted.text == "cw#\n"
    assert [(kind.symbol, kind.sends_to) for kind in kinds] == [("t", None), ("w", None), ("c", "u"), ("u", "c")]
    assert merge(kinds, block)[1] == kinds


def test_a_second_teleport_pair_is_its_own():
    pair = ready_made()["Teleport pair"]
    kinds, numbers = add_kinds(pair, pair, reuse=False)
    assert numbers == [8, 9]
    assert (kinds[2].sends_to, kinds[3].sends_to) == (kinds[3].symbol, kinds[2].symbol)


@pytest.mark.parametrize(
    ("turn", "text"),
    [("rotate_right", "> v m"), ("rotate_left", "m ^ <"), ("flip_horizontally", "m<^"), ("flip_vertically", "v>m")],
)
def test_wind_turns_with_the_tiles(turn, text):
    world = trimmed(drawn("^>m"))
    tiles, kinds = turned(world.tiles, world.kinds, turn)
    assert GridWorld(tiles, kinds=kinds).text.split() == text.split()
    assert set(kinds) <= set(EVERY_KIND)


def test_four_turns_restore_the_tiles_and_a_windy_destination_keeps_its_teleport():
    world = GridWorld.from_text("wtu", tile={"w": {"push": [2, 1]}, "t": {"sends_to": "u"}, "u": {"push": [1, 0]}})
    tiles, kinds = turned(world.tiles, world.kinds, "rotate_right")
    assert [kinds[number - 6].push for number in tiles.ravel()] == [(-1, 2), (0, 0), (0, 1)]
    assert kinds[tiles[2, 0] - 6].symbol == "u"
    for _ in range(3):
        tiles, kinds = turned(tiles, kinds, "rotate_right")
    assert np.array_equal(tiles, world.tiles)
    assert kinds[:3] == world.kinds


def test_changing_and_deleting_a_kind():
    world = GridWorld.from_text("tum", tile=PAIR | {"m": {}})
    renamed = replace_kind(world, 7, world.kinds[1].changed(symbol="w"))
    assert (renamed.text, renamed.kinds[0].sends_to) == ("twm\n", "w")
    assert remove_kinds(world, [7]).text == "t.m\n"
    with pytest.raises(InputError, match="two kinds of tile"):
        replace_kind(world, 7, world.kinds[1].changed(symbol="M"))


def test_a_stored_map_of_format_2_keeps_its_meaning():
    world = load_map(Path(__file__).with_name("format-2-map.toml"))
    table = Reference(world).transitions()
    values = dict.fromkeys([*table, None], 0.0)
    for _ in range(150):
        for moment, actions in table.items():
            values[moment] = max(sum(p * (r + 0.8 * values[to]) for (to, r, _), p in one.items()) for one in actions)
    starts = [values[start] for start in Reference(world).starts()]
    assert world.solve().start_value == pytest.approx(np.mean(starts)) == pytest.approx(11.079581, abs=1e-6)
