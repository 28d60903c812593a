import base64
import contextlib
import gzip
import io
import json
import zlib

import numpy as np
import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from reloclab.domains.grid.tiles import Tile, format_tiles
from reloclab.errors import InputError
from reloclab.formats import read_map

MOVING_AI = "type octile\nheight 2\nwidth 3\nmap\n.GT\nS@.\n"
SCENARIO = "version 1\n0\tmaps/a.map\t3\t2\t0\t0\t1\t0\t1\n0 a.map 3 2 0 1 2 1 2.4\n"
NUMBERS = np.array([1, 2, 0, 2 | 1 << 31, 1, 7], "<u4")
MAZE = np.array([[0, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 0]], np.uint8) * 255


def picture(pixels, mode=None):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, "PNG")
    return file.getvalue()


def packed(content, compression):
    return f'<data encoding="base64" compression="{compression}">\n {base64.b64encode(content).decode()}\n</data>'


def tmx(*layers, attributes="", width=3):
    body = "".join(f'<layer name="L{n}" width="{width}" height="2">{data}</layer>' for n, data in enumerate(layers))
    header = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE map SYSTEM "map.dtd">\n'
    return f'{header}<map {attributes}><tileset firstgid="1"><tile id="6" class="Goal"/></tileset>{body}</map>'


CSV_LAYER = f'<data encoding="csv">\n{",".join(map(str, NUMBERS))}\n</data>'
TILED = {
    "csv.tmx": tmx(CSV_LAYER),
    "xml.tmx": tmx("<data>" + "".join(f'<tile gid="{n}"/>' if n else "<tile/>" for n in NUMBERS) + "</data>"),
    "raw.tmx": tmx(packed(NUMBERS.tobytes(), "")),
    "zlib.tmx": tmx(packed(zlib.compress(NUMBERS.tobytes()), "zlib")),
    "gzip.tmx": tmx(packed(gzip.compress(NUMBERS.tobytes(), mtime=0), "gzip")),
    "zstd.tmx": tmx(packed(zstandard.compress(NUMBERS.tobytes()), "zstd")),
    "layers.xml": tmx('<data encoding="csv">1,1,0,1,1,1</data>', '<data encoding="csv">0,2,0,2,0,7</data>'),
    "infinite.tmx": tmx(
        '<data encoding="csv"><chunk x="-2" y="-2" width="2" height="2">0,1,0,2</chunk>'
        '<chunk x="0" y="-2" width="2" height="3">2,0,1,7,0,0</chunk></data>',
        attributes='infinite="1"',
    ),
    "group.json": json.dumps(
        {
            "layers": [
                {"type": "group", "layers": [{"type": "tilelayer", "width": 3, "height": 2, "data": NUMBERS.tolist()}]},
                {"type": "tilelayer", "visible": False, "width": 3, "height": 2, "data": [9] * 6},
            ]
        }
    ),
}


@pytest.fixture
def read(tmp_path):
    (tmp_path / "a.map").write_text(MOVING_AI)

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_map(tmp_path / name, **options)

    return read


def rows(draft):
    return format_tiles(draft.world().tiles).split()


def numbers(draft):
    return np.array(draft.symbols, int)[draft.codes].tolist()


def test_moving_ai_letters_are_terrain_and_the_scenario_places_the_ends(read):
    assert rows(read("b.map", MOVING_AI.upper())) == ["..#", ".#."]
    assert rows(read("a.scen", SCENARIO)) == ["SA#", ".#."]
    assert rows(read("a.scen", SCENARIO, problem=2)) == ["..#", "S#A"]


@pytest.mark.parametrize("name", TILED)
def test_tiled_numbers_are_read_and_left_to_the_user(read, name):
    draft = read(name, TILED[name])
    assert numbers(draft) == [[1, 2, 0], [2, 1, 7]]
    assert draft.questions == (("1", "2") if name != "group.json" else ("0", "1", "2", "7"))


def test_one_tiled_layer_can_be_chosen_and_classes_suggest_meanings(read):
    draft = read("a.tmx", TILED["layers.xml"], layer="l1")
    assert (numbers(draft), draft.layers) == ([[0, 2, 0], [2, 0, 7]], ("L0", "L1"))
    assert draft.guesses == {"0": Tile.FLOOR, "2": Tile.WALL, "7": Tile.GOAL_A}


@pytest.mark.parametrize(
    "content",
    [
        *(picture(MAZE, mode) for mode in ("1", "L", "P", "RGB", "RGBA")),
        picture(MAZE.astype(np.uint16) * 257),
        picture(MAZE.repeat(5, 0).repeat(5, 1)),
        picture(np.dstack([MAZE * 0, 255 - MAZE])),
    ],
    ids=["1", "L", "P", "RGB", "RGBA", "16 bits", "enlarged", "transparent"],
)
def test_a_picture_of_a_maze(read, content):
    assert rows(read("a.png", content)) == ["#S##", "#..#", "##A#"]


def test_other_colours_are_asked_about(read):
    pixels = np.dstack([MAZE] * 3)
    pixels[1, 1] = 0, 200, 0
    draft = read("a.png", picture(pixels))
    assert draft.questions == ("#00c800",)
    assert format_tiles(draft.world(draft.guesses).tiles).split() == ["#.##", "#S.#", "##.#"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.map", MOVING_AI.replace("height 2", "height 3"), "header says 3 × 3"),
        ("b.map", MOVING_AI.replace("height 2", "height 9999"), "limit"),
        ("a.scen", SCENARIO.replace("a.map", "c.map"), '"c.map", must be in the same folder'),
        ("a.scen", SCENARIO.replace("1\t0\t1\n", "2\t0\t1\n"), r"\(2, 0\) is not an open tile"),
        ("a.tsx", '<tileset name="a"/>', "'tileset', not a Tiled map"),
        ("a.tmx", tmx(CSV_LAYER, attributes='orientation="hexagonal"'), "hexagonal"),
        ("a.tmx", tmx(CSV_LAYER, width=4), "should have 4 × 2 tiles, but has 6"),
        ("a.tmx", tmx(CSV_LAYER, width=10**9), "limit"),
        ("a.tmx", tmx(packed(zlib.compress(bytes(10**6)), "zlib")), "but has more"),
        ("a.tmx", tmx(*[CSV_LAYER] * 9, width=1024).replace('height="2"', 'height="1024"'), "once unpacked"),
        ("a.tmx", '<!DOCTYPE map [<!ENTITY a "b">]><map>&a;</map>', "entities"),
        ("a.png", picture(np.zeros((6000, 6000), bool)), "once unpacked"),
        ("a.png", picture(np.zeros((2, 1025), bool)), "limit"),
        ("a.png", "S..A", "not a sound PNG"),
        ("a.bin", bytes(range(256)), "not a text file"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_explained(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(name, content)


SOUND = TILED | {
    "b.map": MOVING_AI,
    "a.scen": SCENARIO,
    "a.png": picture(MAZE, "P"),
    "a.csv": 'Title,,\n,0,1,2\n0,S,,"#"\n1,,X,A\n',
    "a.txt": 'desc = ["SFF", "FHG"]',
    "b.txt": "2 0 1\n0 4 3\n",
    "a.toml": 'format = 1\ntiles = """\nS.A\n"""\n[rules]\ngamma = 0.9\n',
}


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(SOUND)), st.integers(0, 999), st.integers(0, 999), st.binary(max_size=2) | st.just(b"-9"))
def test_a_damaged_file_gives_a_map_or_a_clear_error(read, name, start, length, junk):
    content = SOUND[name].encode() if isinstance(SOUND[name], str) else SOUND[name]
    start %= len(content)
    with contextlib.suppress(InputError):
        draft = read(name, content[:start] + junk + content[start + (length if length > 900 else length % 4) :])
        assert draft.world(draft.guesses).tiles.shape == draft.codes.shape


@pytest.mark.parametrize(
    ("name", "shape", "walls", "starts", "goals", "punishments"),
    [
        ("rlpy/10x7-ACC2011.txt", (10, 7), 29, 1, 1, 2),
        ("rlpy/11x11-Rooms.txt", (11, 11), 26, 1, 1, 0),
        ("rlpy/4x12-CliffWorld.txt", (4, 12), 0, 1, 1, 10),
        ("simple_rl/octogrid.txt", (13, 13), 96, 1, 12, 0),
        ("mushroom/grid.txt", (6, 5), 19, 1, 1, 1),
        ("movingai/random-32-32-10.map", (32, 32), 102, 0, 0, 0),
        ("movingai/random-32-32-10-random-1.scen", (32, 32), 102, 1, 1, 0),
    ],
)
def test_other_tools_own_files(shared, name, shape, walls, starts, goals, punishments):
    tiles = read_map(shared / "maps" / name).world().tiles
    assert tiles.shape == shape
    assert np.bincount(tiles.ravel(), minlength=6)[1:].tolist() == [walls, starts, goals, 0, punishments]


def test_other_tools_own_pictures_and_tiled_maps(shared):
    for name, side in [("tiny", 10), ("normal", 41)]:
        lines = rows(read_map(shared / "maps" / "png" / f"{name}.png"))
        assert (len(lines), lines[0].strip("#"), lines[-1].strip("#")) == (side, "S", "A")
    for name in ("map.tmx", "map.json"):
        assert numbers(read_map(shared / "maps" / "tiled" / name)) == np.arange(1, 49).reshape(6, 8).tolist()
